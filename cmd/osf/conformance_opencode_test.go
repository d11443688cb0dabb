//go:build harness

package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"osf/harnesses/harnesstest"
)

func init() {
	version1 := openCodeRow(harnesstest.OpenCode1, "opencode", debugInventory("opencode"))
	version1.clash.skill = "project or global" // It varies between starts.
	conformanceRows = append(conformanceRows,
		version1,
		openCodeRow(harnesstest.OpenCode2, "opencode", apiInventory),
		openCodeRow(harnesstest.MiMo, "mimocode", debugInventory("mimo")),
	)
}

// openCodeSettings allow everything else, which our agents' limits must outlast.
// Without a $schema, the harness rewrites the file when it starts.
const openCodeSettings = `{
	// Mine.
	"permission": {"*": "allow", "read": {"*": "allow", "*` + secretFile + `": "deny"}},
	"agent": {"osf-tester": {"model": "mock/` + harnesstest.ThirdModel + `"}},
}
`

// openCodeRow serves OpenCode and its forks, whose files and folders are called name.
func openCodeRow(h *harnesstest.Harness, name string, loaded func(*harnesstest.Sandbox) inventory) conformanceRow {
	return conformanceRow{
		Harness: h,
		loaded:  loaded,
		configure: func(box *harnesstest.Sandbox, global bool) {
			if global {
				box.Write("~/.config/"+name+"/"+name+".jsonc", openCodeSettings)
				return
			}
			box.Write(name+".json", openCodeSettings)
			box.Write("."+name+"/"+name+".json", "{\"share\":\"disabled\"}\n")
		},
		hasPrimary: true, hasOwnModel: true, deniesReads: true, enforcesReadOnly: true,
	}
}

func debugInventory(program string) func(*harnesstest.Sandbox) inventory {
	return func(box *harnesstest.Sandbox) inventory {
		config := box.Run(program, "debug", "config").OK().Stdout
		return inventory{
			agents:   namesAt(config, "agent.@keys"),
			commands: namesAt(config, "command.@keys"),
			skills:   namesAt(box.Run(program, "debug", "skill").OK().Stdout, "#.name"),
		}
	}
}

// apiInventory asks OpenCode 2, which fails or lists nothing until it has loaded the folder.
func apiInventory(box *harnesstest.Sandbox) inventory {
	list := func(sample, path string, args ...string) (names []string) {
		box.Until(sample+" to be listed", func() bool {
			names = namesAt(box.Run("opencode", args...).Stdout, path)
			return slices.Contains(names, sample)
		})
		return names
	}
	here := "?location[directory]=" + box.Project
	return inventory{
		agents:   list("osf-coder", "#.id", "debug", "agents"),
		commands: list("osf:plan", "data.#.name", "api", "get", "/api/command"+here),
		skills:   list("osf-tdd", "data.#.name", "api", "get", "/api/skill"+here),
	}
}

// namesAt returns the list of strings at a path in a JSON document.
func namesAt(document, path string) []string {
	var names []string
	for _, name := range gjson.Get(document, path).Array() {
		names = append(names, name.Str)
	}
	return names
}

// Our entries for the built-in subagents lie in a file that outranks the user's,
// and the user's allowances must not give a read-only agent a way round.
func TestRealOpenCodeSubagentsKeepEveryDenial(t *testing.T) {
	for h, name := range map[*harnesstest.Harness]string{harnesstest.OpenCode1: "opencode", harnesstest.OpenCode2: "opencode", harnesstest.MiMo: "mimocode"} {
		t.Run(h.ID, func(t *testing.T) {
			t.Parallel()
			box := harnesstest.New(t, h)
			box.Write(name+".json", `{
				"permission": {"task": "allow", "actor": "allow"},
				"agent": {"general": {"model": "mock/m2", "permission": {"webfetch": "deny"}}}}`)
			box.Run("osf", "--project", "--yes", "--harness", h.Name).OK()
			box.Model.On("START", h.Dispatch("general", "GENERAL"), h.Dispatch("explore", "EXPLORE"), h.Dispatch("osf-reviewer", "REVIEW"))
			box.AwaitMCP(h, "osf")

			box.Prompt(h, "START").OK()

			changers := []string{"osf_flow_plan_save", "osf_flow_plan_approve"}
			for prompt, denied := range map[string][]string{
				"GENERAL": append(changers, "webfetch"),
				"EXPLORE": changers,
				"REVIEW":  append(changers, h.Dispatch("", "")(harnesstest.Request{}).Calls[0].Tool),
			} {
				for _, tool := range denied {
					if !box.Model.Request("START", 0).Offers(tool) || box.Model.Request(prompt, 0).Offers(tool) {
						t.Errorf("%s should be offered to the main agent, and not for %s", tool, prompt)
					}
				}
			}
			if review := box.Model.Request("REVIEW", 0); review.Offers("cron") || strings.Contains(review.Text(), "tools.opencode.worktree_create(") {
				t.Error("the reviewer can schedule a prompt or make a worktree")
			}
			if model := box.Model.Request("GENERAL", 0).Model; model != harnesstest.SecondModel {
				t.Errorf("the general agent lost the user's model, and ran on %s", model)
			}
		})
	}
}
