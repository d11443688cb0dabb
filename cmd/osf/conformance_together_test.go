//go:build harness

package main

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"osf/harnesses"
	"osf/harnesses/harnesstest"
)

// The harnesses read each other's folders, so each must be shown to run its own version of the pack.
func TestRealHarnessSharesAProject(t *testing.T) {
	eachTrial(t, conformanceRows, "project", func(c trial) {
		c.installBesideOwnSettings("--harness", strings.Join(harnesses.Names(), ","))
		c.listsThePack()
		c.runsThePack()
		c.ranItsOwnVersion("THE-GOAL")

		others := slices.DeleteFunc(harnesses.Names(), func(name string) bool { return name == c.Harness.Name })
		c.osf("uninstall", "--yes", "--harness", strings.Join(others, ","))
		c.runsAlone()
		c.startsAfterUninstall()
	})
}

func (c trial) runsAlone() {
	c.Helper()
	const goal, task = "LEFT-ALONE", "LONE-BRIEF"
	model := c.box.Model
	model.On(goal, c.LoadSkill("osf-tdd"), c.MCP(harnesses.RuntimeServer, "flow_status", nil), c.Dispatch("osf-coder", task), c.Collect)
	model.On(task, harnesstest.Finish("Finished"))
	c.box.EndProcesses()
	c.box.AwaitMCP(c.Harness, harnesses.RuntimeServer)
	c.box.SlashCommand(c.Harness, "osf:plan", goal, c.flags...).OK()

	c.ranItsOwnVersion(goal)
	c.wantText("the standing instructions", model.Request(goal, 0).Text(), standingInstruction)
	c.wantText("the skill", model.Result(goal, 0), c.lastLineOfSkill("osf-tdd"))
	c.wantText("the MCP tool's answer", model.Result(goal, 1), "missing_session")
	if got := model.Request(task, 0).Model; got != harnesstest.SecondModel {
		c.Errorf("the coder ran on %s", got)
	}
}

// A scopeClash says from which scope the model gets a command and a skill that
// both scopes have: "global", "both", "neither", or "" for the project alone.
type scopeClash struct{ command, skill string }

// A global install with another skill, command and agent stands in for an older version.
func TestRealHarnessHasBothScopes(t *testing.T) {
	eachTrial(t, conformanceRows, "project", func(c trial) {
		c.box.Write("~/old/skills/osf-tdd/SKILL.md", "---\nname: osf-tdd\ndescription: Old.\n---\nOLD-VERSION\n")
		c.box.Write("~/old/commands/plan.md", "---\ndescription: Old.\n---\nOLD-VERSION $ARGUMENTS\n")
		c.box.Write("~/old/agents/coder.md", "---\ndescription: Old.\n---\nOLD-VERSION\n")
		global := c
		global.global = true
		global.install("--pack", c.box.Path("~/old"))
		c.install()

		c.runsVersions("BOTH-SCOPES", c.clash)
		if c.clash != (scopeClash{}) {
			global.osf("uninstall", "--yes", "--harness", c.Harness.Name)
			c.runsVersions("AFTER-THE-FIX", scopeClash{})
		}
	})
}

// runsVersions checks from which scope the plan command, a skill and an agent reach the model.
func (c trial) runsVersions(goal string, want scopeClash) {
	c.Helper()
	model := c.box.Model
	model.On(goal, c.LoadSkill("osf-tdd"), c.Dispatch("osf-coder", brief("coder")), c.Collect)
	c.box.EndProcesses()
	c.box.SlashCommand(c.Harness, "osf:plan", goal, c.flags...).OK()
	check := func(what, text, current, want string) {
		scope := "neither"
		switch project, global := strings.Contains(text, current), strings.Contains(text, "OLD-VERSION"); {
		case project && global:
			scope = "both"
		case project:
			scope = "project"
		case global:
			scope = "global"
		}
		if want = cmp.Or(want, "project"); !strings.Contains(want, scope) {
			c.Errorf("%s: the scope of the %s is %s, not %s", goal, what, scope, want)
		}
	}
	check("command", model.Request(goal, 0).Input(), "Plan this work.", want.command)
	check("skill", model.Result(goal, 0), c.lastLineOfSkill("osf-tdd"), want.skill)
	check("agent", model.Request(brief("coder"), 0).System, c.opening("coder"), "project")
}

// ranItsOwnVersion tells the versions apart by the one sentence in which they must differ.
func (c trial) ranItsOwnVersion(goal string) {
	c.Helper()
	text := c.box.Model.Request(goal, 0).Text()
	for _, h := range harnesses.All() {
		want := 0
		if h.Name == c.Harness.Name {
			want = 1
		}
		if got := strings.Count(text, h.Dispatch); got != want {
			c.Errorf("the model was told %d times how to dispatch in %s", got, h.Title)
		}
	}
}
