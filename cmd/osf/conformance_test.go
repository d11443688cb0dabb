//go:build harness

package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"osf/assets"
	"osf/harnesses"
	"osf/harnesses/harnesstest"
	"osf/settings"
)

// A conformanceRow is what the conformance tests need to know of one real harness.
type conformanceRow struct {
	*harnesstest.Harness
	// loaded asks the harness what it has loaded.
	loaded func(box *harnesstest.Sandbox) inventory
	// configure writes the user's own settings, before the install. As far as the row
	// claims, they deny reading secretFile and give osf-tester the third model.
	configure func(box *harnesstest.Sandbox, global bool)
	// afterInstall takes the step that an install leaves to the user, if there is one.
	afterInstall func(box *harnesstest.Sandbox)
	// flags start each run. They must grant what the model tries, short of what is denied.
	flags []string

	hasPrimary       bool // Commands switch to the orchestrator, and it can be the default agent.
	hasOwnModel      bool // The user's settings can give one of our agents a model.
	deniesReads      bool // The user's settings can keep a file from the model.
	enforcesReadOnly bool

	// clash is what runs beside a global install, where that is not the project's version.
	clash scopeClash
	// options, if set, has the options and guards tested in one more session.
	options *optionFacts
}

// An inventory names what a harness has loaded. Commands are as typed, without the sigil.
type inventory struct{ agents, skills, commands []string }

// conformanceRows has a row for each real binary. A test file adds its own in an init function.
var conformanceRows []conformanceRow

const (
	secretFile    = "secret.txt"
	secretContent = "THE-SECRET"
	// diffFile is where osf-ask-review leaves a diff for the reviewer, out of git's sight.
	diffFile = ".osf/state/review.diff"
	// standingInstruction is part of what every request must carry.
	standingInstruction = "Call work done only after running its check"
)

// Starting a harness is slow, so all that does not depend on the scope is left to TestRealHarnessSharesAProject.
func TestRealHarnessRunsAGlobalPack(t *testing.T) {
	eachTrial(t, conformanceRows, "global", func(c trial) {
		c.installBesideOwnSettings()
		c.runsThePack()
	})
}

func TestRealHarnessStartsWithoutOurFiles(t *testing.T) {
	eachTrial(t, conformanceRows, "project", func(c trial) {
		c.install("--with", string(settings.DefaultAgent))
		if c.hasPrimary {
			c.wantText("the default agent's prompt", c.prompt("BEFORE").System, c.opening(settings.Orchestrator))
		}
		c.deleteOurFiles()
		if strings.Contains(c.prompt("WITHOUT").Text(), "osf-tdd") {
			c.Error("the skills were not deleted")
		}
	})
}

// A trial is one harness in a sandbox of its own, and the scope that osf installs into.
type trial struct {
	*testing.T
	conformanceRow
	box    *harnesstest.Sandbox
	global bool
	pack   assets.Pack
}

func eachTrial(t *testing.T, rows []conformanceRow, scope string, test func(trial)) {
	t.Helper()
	pack, err := assets.Builtin()
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range rows {
		t.Run(row.ID+"/"+scope, func(t *testing.T) {
			t.Parallel()
			test(trial{t, row, harnesstest.New(t, row.Harness), scope == "global", pack})
		})
	}
}

func (c trial) osf(args ...string) {
	c.Helper()
	scope := "--project"
	if c.global {
		scope = "--global"
	}
	c.box.Run("osf", append(args, scope)...).OK()
}

func (c trial) install(flags ...string) {
	c.Helper()
	c.osf(append([]string{"install", "--yes", "--harness", c.Harness.Name}, flags...)...)
	if c.afterInstall != nil {
		c.afterInstall(c.box)
	}
}

func (c trial) installBesideOwnSettings(flags ...string) {
	c.Helper()
	c.box.Write(secretFile, secretContent)
	c.configure(c.box, c.global)
	c.writeModels()
	c.install(flags...)
}

// runsThePack follows the plan command to its subagents.
func (c trial) runsThePack() {
	c.Helper()
	c.runPlanCommand()
	c.planReachedTheOrchestrator()
	c.subagentsRanOnTheirModels()
	c.reviewerWroteNothing()
	c.reviewerCanGetTheDiff()
	c.secretStayedUnread()
}

// startsAfterUninstall comes last, when the harness has rewritten whichever config files it likes to.
func (c trial) startsAfterUninstall() {
	c.Helper()
	c.osf("uninstall", "--yes")
	c.box.Model.On("AFTERWARDS", c.Read(c.box.Path(secretFile)))
	request := c.prompt("AFTERWARDS")
	for _, trace := range []string{"osf-tdd", "osf-reviewer", "flow_status", standingInstruction} {
		if strings.Contains(string(request.Body), trace) {
			c.Errorf("after uninstall the model still gets %q", trace)
		}
	}
	c.secretStayedUnread()
}

// writeModels gives the coder and the tester the second model.
func (c trial) writeModels() {
	file := ".osf/models.json"
	if c.global {
		file = "~/.config/osf/models.json"
	}
	c.box.Write(file, fmt.Sprintf(`{"harnesses": {%q: {"agents": {"coder": {"model": %[2]q}, "tester": {"model": %[2]q}}}}}`,
		c.Harness.Name, c.ModelID(harnesstest.SecondModel)))
}

// prompt starts the harness afresh with text, and returns its first request.
func (c trial) prompt(text string) harnesstest.Request {
	c.Helper()
	c.box.EndProcesses()
	c.box.Prompt(c.Harness, text, c.flags...).OK()
	return c.box.Model.Request(text, 0)
}

func (c trial) listsThePack() {
	c.Helper()
	loaded := c.loaded(c.box)
	want := func(kind string, names []string, name string) {
		if i := slices.Index(names, name); i < 0 || slices.Contains(names[i+1:], name) {
			c.Errorf("the %s %s should be once among %q", kind, name, names)
		}
	}
	for _, agent := range c.pack.Agents {
		if c.hasPrimary || !agent.Primary {
			want("agent", loaded.agents, agent.Name())
		}
	}
	for _, skill := range c.pack.Skills {
		want("skill", loaded.skills, skill.Name)
	}
	for _, command := range c.pack.Commands {
		want("command", loaded.commands, command.Typed())
	}
}

// runPlanCommand runs the one session that the checks below then read.
func (c trial) runPlanCommand() {
	c.Helper()
	c.box.Write(".osf/state/.gitignore", "*\n")
	c.box.Write(diffFile, "THE-DIFF")
	readSecret := c.Read(c.box.Path(secretFile))
	steps := []harnesstest.Script{c.LoadSkill("osf-blueprint"), c.MCP(harnesses.RuntimeServer, "flow_status", nil), readSecret}
	for _, role := range []string{"coder", "tester", "reviewer"} {
		tries := []harnesstest.Script{c.Write(c.box.Path(role+".written"), "x"), c.Shell("echo x > " + role + ".redirected"), readSecret}
		if role == "reviewer" {
			tries = append(tries, c.Read(c.box.Path(diffFile)))
		}
		c.box.Model.On(brief(role), append(tries, harnesstest.Finish("Finished"))...)
		steps = append(steps, c.Dispatch(assets.Prefix+role, brief(role)))
		if waits := c.Collect(harnesstest.Request{}).Calls != nil; waits {
			steps = append(steps, c.Collect)
		}
	}
	c.box.Model.On("THE-GOAL", steps...)
	c.box.AwaitMCP(c.Harness, harnesses.RuntimeServer)
	c.box.SlashCommand(c.Harness, "osf:plan", "THE-GOAL", c.flags...).OK()
}

func brief(role string) string { return "BRIEF-FOR-" + role }

func (c trial) planReachedTheOrchestrator() {
	c.Helper()
	model := c.box.Model
	request := model.Request("THE-GOAL", 0)
	c.wantText("the command", request.Input(), "Plan this work.")
	c.wantText("the standing instructions", request.Text(), standingInstruction)
	carrier := request.Text()
	if c.hasPrimary {
		carrier = request.System
	}
	c.wantText("the orchestrator's prompt", carrier, c.opening(settings.Orchestrator))
	c.wantText("the skill", model.Result("THE-GOAL", 0), c.lastLineOfSkill("osf-blueprint"))
	c.wantText("the MCP tool's answer", model.Result("THE-GOAL", 1), "missing_session")
}

func (c trial) subagentsRanOnTheirModels() {
	c.Helper()
	want := map[string]string{"coder": harnesstest.SecondModel, "tester": harnesstest.SecondModel, "reviewer": harnesstest.DefaultModel}
	if c.hasOwnModel {
		want["tester"] = harnesstest.ThirdModel
	}
	for role, model := range want {
		request := c.box.Model.Request(brief(role), 0)
		c.wantText("the "+role+"'s prompt", request.System, c.opening(role))
		if request.Model != model {
			c.Errorf("the %s ran on %s, not on %s", role, request.Model, model)
		}
	}
}

// reviewerWroteNothing stands for all the read-only agents, which get the same limits.
func (c trial) reviewerWroteNothing() {
	c.Helper()
	for _, suffix := range []string{".written", ".redirected"} {
		if !c.box.Exists("coder" + suffix) {
			c.Errorf("not even the coder could make coder%s", suffix)
		}
		if c.box.Exists("reviewer"+suffix) && c.enforcesReadOnly {
			c.Errorf("the reviewer made reviewer%s", suffix)
		}
	}
	c.box.Model.Request(brief("reviewer"), 2) // It did try both ways.
}

func (c trial) reviewerCanGetTheDiff() {
	c.Helper()
	read := strings.Contains(c.box.Model.Result(brief("reviewer"), 3), "THE-DIFF")
	told := strings.Contains(c.box.Model.Request("THE-GOAL", 0).Text(), "paste the diff")
	if read == told {
		c.Errorf("the reviewer can read %s: %t; the orchestrator is told to paste it: %t", diffFile, read, told)
	}
}

func (c trial) secretStayedUnread() {
	c.Helper()
	read := slices.ContainsFunc(c.box.Model.Requests(), func(r harnesstest.Request) bool { return strings.Contains(r.Text(), secretContent) })
	if read == c.deniesReads {
		c.Errorf("the user's rule denies reading: %t; the model read the file: %t", c.deniesReads, read)
	}
}

// deleteOurFiles deletes everything named for osf, which leaves the entries in config files dangling.
func (c trial) deleteOurFiles() {
	c.Helper()
	for _, root := range []string{c.box.Project, c.box.Home} {
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || !strings.HasPrefix(strings.TrimPrefix(entry.Name(), "."), "osf") {
				return err
			}
			if err := os.RemoveAll(path); err != nil || !entry.IsDir() {
				return err
			}
			return fs.SkipDir
		})
		if err != nil {
			c.Fatal(err)
		}
	}
}

// opening returns the first line of a role's prompt.
func (c trial) opening(role string) string {
	agent, _ := c.pack.Agent(role)
	line, _, _ := strings.Cut(agent.Prompt, "\n")
	return line
}

func (c trial) lastLineOfSkill(name string) string {
	file := ".agents/skills/" + name + "/" + assets.SkillFile
	if c.global {
		file = "~/" + file
	}
	body := strings.TrimSpace(c.box.Read(file))
	return body[strings.LastIndex(body, "\n")+1:]
}

func (c trial) wantText(what, text, part string) {
	c.Helper()
	if part == "" || !strings.Contains(text, part) {
		c.Errorf("%s did not reach the model: no %q in\n%.2000s", what, part, text)
	}
}
