//go:build harness

package main

import (
	"strings"

	"osf/harnesses/harnesstest"
)

func init() {
	conformanceRows = append(conformanceRows, conformanceRow{
		Harness: harnesstest.Omp,
		loaded:  ompInventory,
		configure: func(box *harnesstest.Sandbox, global bool) {
			const own = "task: # Mine.\n  agentModelOverrides:\n    osf-tester: mock/" + harnesstest.ThirdModel + "\n"
			if global {
				box.Write("~/.omp/agent/config.yml", box.Read("~/.omp/agent/config.yml")+own)
			} else {
				box.Write(".omp/config.yml", own)
			}
		},
		flags:       harnesstest.Omp.Unattended,
		hasOwnModel: true, enforcesReadOnly: true,
		options: &optionFacts{
			variable: "PI_CODING_AGENT_DIR", from: "~/.omp/agent", to: "~/moved",
			serversFile: ".omp/mcp.json", loadsSessionNotes: true,
		},
	})
}

func ompInventory(box *harnesstest.Sandbox) inventory {
	rpc := box.Cmd("omp", "--mode", "rpc", "--no-session")
	rpc.Stdin = strings.NewReader(`{"type":"get_available_commands"}` + "\n" + `{"type":"get_state"}` + "\n")
	replies := box.RunCmd(rpc).OK().Stdout
	commands := namesAt(replies, `..#(command=="get_available_commands").data.commands.#.name`)
	return inventory{
		agents:   captures(replies, "\\\\n- `(osf-[a-z-]+)`"),
		skills:   captures(strings.Join(commands, "\n"), `(?m)^skill:(.*)`),
		commands: commands,
	}
}
