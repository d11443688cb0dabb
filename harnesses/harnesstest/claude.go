//go:build harness

package harnesstest

// Claude is Claude Code. Its ACP adapter, claude-agent-acp, is on the PATH too.
var Claude = &Harness{
	ID: "claude", Name: "claude", Program: "claude",
	Dispatch: func(agent, prompt string) Script {
		return Call("Agent", Args{"subagent_type": agent, "description": "Delegated work", "prompt": prompt, "run_in_background": false})
	},
	Collect:    Say("ok"),
	LoadSkill:  func(name string) Script { return Call("Skill", Args{"skill": name}) },
	Read:       func(path string) Script { return Call("Read", Args{"file_path": path}) },
	Write:      func(path, content string) Script { return Call("Write", Args{"file_path": path, "content": content}) },
	Shell:      func(command string) Script { return Call("Bash", Args{"command": command}) },
	MCP:        func(server, tool string, args Args) Script { return Call("mcp__"+server+"__"+tool, args) },
	Unattended: []string{"--permission-mode", "bypassPermissions"},

	connect: func(s *Sandbox) {
		s.Setenv("ANTHROPIC_BASE_URL", s.Model.URL)
		s.Setenv("ANTHROPIC_API_KEY", "dummy")
		s.Setenv("ANTHROPIC_MODEL", DefaultModel)
		s.Setenv("ANTHROPIC_DEFAULT_HAIKU_MODEL", choreModel)
		s.Setenv("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
		s.Setenv("ENABLE_TOOL_SEARCH", "false") // Offer MCP tools outright.
		s.Setenv("IS_SANDBOX", "1")             // It is one; elsewhere root may not run unattended.
		s.Setenv("CLAUDE_CODE_EXECUTABLE", s.lookPath("claude"))
		s.Write("~/.claude.json", `{"hasCompletedOnboarding": true, "customApiKeyResponses": {"approved": ["dummy"]}}`)
	},
	trust: func(s *Sandbox, dir string) {
		s.setJSON("~/.claude.json", true, "projects", dir, "hasTrustDialogAccepted")
	},
	prompt: printFlag,
}
