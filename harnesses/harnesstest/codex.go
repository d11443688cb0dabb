//go:build harness

package harnesstest

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
)

const codexConfig = "~/.codex/config.toml"

// Codex is the Codex CLI. Its ACP adapter, codex-acp, is on the PATH too.
var Codex = &Harness{
	ID: "codex", Name: "codex", Program: "codex",
	Dispatch: func(agent, prompt string) Script {
		return Call("multi_agent_v1.spawn_agent", Args{"agent_type": agent, "message": prompt})
	},
	Collect: func(r Request) Reply {
		spawned := gjson.Get(r.Input(), "agent_id").Str
		return Call("multi_agent_v1.wait_agent", Args{"targets": []string{spawned}, "timeout_ms": patience.Milliseconds()})(r)
	},
	// Codex has the model read skills, like any file, through the shell.
	LoadSkill: func(name string) Script {
		return codexShell(fmt.Sprintf("cat {.,~}/.{agents,codex}/skills/%s/SKILL.md 2>/dev/null", name))
	},
	Read: func(path string) Script { return codexShell("cat " + quote(path)) },
	Write: func(path, content string) Script {
		return codexShell("printf %s " + quote(content) + " >" + quote(path))
	},
	Shell:      codexShell,
	MCP:        func(server, tool string, args Args) Script { return Call("mcp__"+server+"."+tool, args) },
	Unattended: []string{"--dangerously-bypass-approvals-and-sandbox"},

	connect: func(s *Sandbox) {
		s.Setenv("CODEX_PATH", s.lookPath("codex"))
		s.Write(codexConfig, fmt.Sprintf(`model = %q
model_provider = "mock"

[features] # These would wait for the network at every start.
apps = false
plugins = false

[analytics]
enabled = false

[model_providers.mock]
name = "mock"
base_url = "%s/v1"
wire_api = "responses"
`, DefaultModel, s.Model.URL))
	},
	trust: func(s *Sandbox, dir string) {
		s.Write(codexConfig, s.Read(codexConfig)+fmt.Sprintf("\n[projects.%q]\ntrust_level = \"trusted\"\n", dir))
	},
	prompt: subcommand("exec"),
	command: func(s *Sandbox, name, arguments string, flags []string) Result {
		return s.Run("codex", subcommand("exec")("$"+name+" "+arguments, flags)...)
	},
}

func codexShell(command string) Script {
	return Call("exec_command", Args{"cmd": command, "login": false, "yield_time_ms": 30_000})
}

// quote makes text one word for the shell.
func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
