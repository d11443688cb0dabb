//go:build harness

package harnesstest

import (
	"net"
	"strings"
	"testing"
)

const (
	helperSkill   = "---\nname: demo\ndescription: A demonstration\n---\nSKILL-BODY\n"
	helperAgent   = "---\nname: helper\ndescription: Helps\n---\nAGENT-BODY\n"
	helperCommand = "---\ndescription: Works\n---\nCOMMAND-BODY $ARGUMENTS\n"
	everything    = `{"mcpServers": {"everything": {"command": "mcp-server-everything"}}}`
	openCodeSetup = `{
		"command": {"work": {"template": "COMMAND-BODY $ARGUMENTS"}},
		"agent": {"helper": {"mode": "subagent", "description": "Helps", "prompt": "AGENT-BODY"}},
		"mcp": {"everything": {"type": "local", "command": ["mcp-server-everything"]}}}`
)

// setups give each harness, in its own format, a command, an agent and an MCP server.
var setups = map[string]map[string]string{
	"opencode": {"opencode.json": openCodeSetup},
	"mimo":     {"mimocode.json": openCodeSetup},
	"claude": {
		".claude/commands/work.md": helperCommand, ".claude/agents/helper.md": helperAgent,
		".claude/skills/demo/SKILL.md": helperSkill, ".mcp.json": everything,
	},
	"codex": {
		".codex/skills/work/SKILL.md": "---\nname: work\ndescription: Works\n---\nCOMMAND-BODY\n",
		".codex/agents/helper.toml":   "name = 'helper'\ndescription = 'Helps'\ndeveloper_instructions = 'AGENT-BODY'\n",
		".codex/config.toml":          "[mcp_servers.everything]\ncommand = 'mcp-server-everything'\nrequired = true\n",
	},
	"gemini": {
		".gemini/commands/work.toml": "prompt = 'COMMAND-BODY {{args}}'\n", "~/.gemini/agents/helper.md": helperAgent,
		".gemini/settings.json": everything,
	},
	"omp": {".omp/commands/work.md": helperCommand, ".omp/agents/helper.md": helperAgent, ".omp/mcp.json": everything},
}

func TestRealHarnessesFollowTheSameScripts(t *testing.T) {
	for _, h := range All() {
		t.Run(h.ID, func(t *testing.T) {
			t.Parallel()
			box := New(t, h)
			for name, content := range setups[h.Name] {
				box.Write(name, content)
			}
			box.Write(".agents/skills/demo/SKILL.md", helperSkill)
			box.Model.On("HELP", Finish("AGENT-ANSWER"))
			box.Model.On("START",
				h.Write(box.Path("note.txt"), "WRITTEN"), h.Read(box.Path("note.txt")), h.Shell("echo $((6*7))nd"),
				h.LoadSkill("demo"), h.MCP("everything", "echo", Args{"message": "PING"}),
				h.Dispatch("helper", "HELP"), h.Collect)

			box.AwaitMCP(h, "everything")
			box.SlashCommand(h, "work", "START", h.Unattended...).OK()

			requests := box.Model.Requests()
			for _, check := range []struct{ got, want string }{
				{box.Model.Request("START", 0).Input(), "COMMAND-BODY"},
				{box.Model.Result("START", 1), "WRITTEN"},
				{box.Model.Result("START", 2), "42nd"},
				{box.Model.Result("START", 3), "SKILL-BODY"},
				{box.Model.Result("START", 4), "Echo: PING"},
				{box.Model.Request("HELP", 0).System, "AGENT-BODY"},
				{requests[len(requests)-1].Text(), "AGENT-ANSWER"},
			} {
				if !strings.Contains(check.got, check.want) {
					t.Errorf("the model never got %s, only:\n%.600s", check.want, check.got)
				}
			}
			for _, r := range requests {
				if len(r.Tools) < 2 {
					t.Errorf("one of the harness's own chores reached the script: %s", r.Input())
				}
			}
		})
	}
}

func TestRealRunsHaveOnlyLoopback(t *testing.T) {
	interfaces, err := net.Interfaces()
	if err != nil {
		t.Fatal(err)
	}
	for _, i := range interfaces {
		if up, loopback := i.Flags&net.FlagUp != 0, i.Flags&net.FlagLoopback != 0; up != loopback {
			t.Errorf("%s is %v", i.Name, i.Flags)
		}
	}
}

func TestRealDaemonsAreFoundAndEnded(t *testing.T) {
	box := New(t)
	box.Run("setsid", "--fork", "sleep", "600").OK()
	box.Until("the daemon to show", func() bool { return len(box.Processes()) == 1 })
	box.EndProcesses()
	if box.Run("pgrep", "--full", "--runstates", "S,R", "^sleep 600$").Code != 1 {
		t.Error("the daemon still runs")
	}
}
