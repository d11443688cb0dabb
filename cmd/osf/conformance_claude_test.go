//go:build harness

package main

import (
	"strings"

	"osf/harnesses/harnesstest"
)

func init() {
	conformanceRows = append(conformanceRows, conformanceRow{
		Harness: harnesstest.Claude,
		loaded: func(box *harnesstest.Sandbox) inventory {
			events := box.Prompt(harnesstest.Claude, "/context", "--output-format", "stream-json", "--verbose").OK().Stdout
			start, _, _ := strings.Cut(events, "\n")
			return inventory{namesAt(start, "agents"), namesAt(start, "skills"), namesAt(start, "slash_commands")}
		},
		configure: func(box *harnesstest.Sandbox, global bool) {
			box.Write(scoped(global, ".claude/settings.json"), `{"permissions": {"deny": ["Read(/`+box.Path(secretFile)+`)"]}}`)
		},
		flags:       harnesstest.Claude.Unattended,
		deniesReads: true, enforcesReadOnly: true,
		clash: scopeClash{command: "global", skill: "global"},
		options: &optionFacts{
			variable: "CLAUDE_CONFIG_DIR", from: "~/.claude.json", to: "~/moved/.claude.json",
			serversFile: ".mcp.json", loadsSessionNotes: true,
		},
	})
}

// scoped names a file that has the same place in a project and in the home folder.
func scoped(global bool, name string) string {
	if global {
		return "~/" + name
	}
	return name
}
