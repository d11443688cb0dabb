//go:build harness

package harnesstest

// Gemini is the Gemini CLI.
var Gemini = &Harness{
	ID: "gemini", Name: "gemini", Program: "gemini",
	Dispatch: func(agent, prompt string) Script {
		return Call("invoke_agent", Args{"agent_name": agent, "prompt": prompt})
	},
	Collect:   Say("ok"),
	LoadSkill: func(name string) Script { return Call("activate_skill", Args{"name": name}) },
	Read:      func(path string) Script { return Call("read_file", Args{"file_path": path}) },
	Write: func(path, content string) Script {
		return Call("write_file", Args{"file_path": path, "content": content})
	},
	Shell:      func(command string) Script { return Call("run_shell_command", Args{"command": command}) },
	MCP:        func(server, tool string, args Args) Script { return Call("mcp_"+server+"_"+tool, args) },
	Unattended: []string{"--approval-mode", "yolo"},

	connect: func(s *Sandbox) {
		s.Setenv("GOOGLE_GEMINI_BASE_URL", s.Model.URL)
		s.Setenv("GEMINI_API_KEY", "dummy")
		s.Setenv("GEMINI_CLI_NO_RELAUNCH", "true") // It would start twice, only to get a larger heap.
		s.Write("~/.gemini/settings.json", encode(object{
			"model":    object{"name": DefaultModel},
			"security": object{"auth": object{"selectedType": "gemini-api-key"}},
			"privacy":  object{"usageStatisticsEnabled": false},
		})+"\n")
	},
	trust: func(s *Sandbox, dir string) {
		s.setJSON("~/.gemini/trustedFolders.json", "TRUST_FOLDER", dir)
	},
	prompt: printFlag,
}
