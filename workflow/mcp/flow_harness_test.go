//go:build harness

package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"

	ht "osf/harnesses/harnesstest"
)

const (
	realGoal     = "Greet the zebras"
	realCommands = "$ test -f hello\n$ test -f goodbye"
)

// sessionHarness is a harness that is taken through a whole session.
type sessionHarness struct {
	*ht.Harness
	acp []string
	// allowAll is a global config file that grants every tool, and its content.
	allowAll [2]string
	// subagents are those that must not be able to change the session.
	subagents []string
}

func sessionHarnesses() []sessionHarness {
	const allow = `{"permission": {"*": "allow"}}`
	subagents := []string{"osf-coder"}
	return []sessionHarness{
		{ht.OpenCode1, []string{"opencode", "acp"}, [2]string{"~/.config/opencode/opencode.json", allow}, subagents},
		{ht.OpenCode2, []string{"opencode", "acp"}, [2]string{"~/.config/opencode/opencode.json", allow}, subagents},
		{ht.MiMo, []string{"mimo", "acp"}, [2]string{"~/.config/mimocode/mimocode.json", allow}, subagents},
		{ht.Claude, []string{"claude-agent-acp"}, [2]string{"~/.claude/settings.json", `{"permissions": {"defaultMode": "default", "allow": ["Bash", "mcp__osf"]}}`}, []string{"osf-coder", "general-purpose"}},
	}
}

func realReport(id, scope string) ht.Args {
	review := ht.Args{"status": "passed", "summary": "Sound"}
	report := ht.Args{
		"status": "ok", "featureId": id, "summary": "Done", "validationScope": scope, "featureReview": review,
		"validationRun": []ht.Args{{"command": "test -f " + id, "status": "passed", "summary": "Passes"}},
	}
	if scope == "broad" {
		report["finalReview"] = ht.Args{"status": "passed", "summary": "Sound", "reviewDepth": "detailed"}
	}
	return report
}

func realPlan() ht.Args {
	var features []ht.Args
	for _, id := range []string{"hello", "goodbye"} {
		features = append(features, ht.Args{"id": id, "title": id, "summary": id, "validation": []string{"test -f " + id}})
	}
	return ht.Args{"goal": realGoal, "plan": ht.Args{"summary": "Two files", "overview": "In turn", "features": features}}
}

func TestRealSessionFromGoalToArchive(t *testing.T) {
	for _, h := range sessionHarnesses() {
		t.Run(h.ID, func(t *testing.T) {
			t.Parallel()
			box := ht.New(t, h.Harness)
			box.Write(h.allowAll[0], h.allowAll[1])
			box.Run("osf", "--project", "--yes", "--harness", h.Name).OK()
			call := func(tool string, args ht.Args) ht.Script { return h.MCP("osf", tool, args) }
			approve := call("flow_plan_approve", ht.Args{"commands": realCommands})
			wantState := func(want string) {
				t.Helper()
				status := box.Run("osf", "flow", "status", "--json").OK().Stdout
				if got := gjson.Get(status, "session.status").Str; got != want {
					t.Fatalf("the session is %q, want %s", got, want)
				}
			}

			user := startChat(t, box, h.acp)
			box.Model.On("PLAN-IT", call("flow_plan_save", realPlan()), approve)
			user.send("PLAN-IT", acp.PermissionOptionKindRejectOnce)
			wantState("planning")

			box.EndProcesses()
			rejections := user.questions()
			user = startChat(t, box, h.acp)
			box.Model.On("BUILD-HELLO", approve, call("flow_run_start", nil),
				call("flow_feature_complete", realReport("hello", "targeted")),
				h.Shell("touch hello && osf flow check"),
				call("flow_feature_complete", realReport("hello", "targeted")))
			user.send("BUILD-HELLO", acp.PermissionOptionKindAllowOnce)
			if !strings.Contains(box.Model.Request("BUILD-HELLO", 0).Text(), realGoal) {
				t.Error("after a restart, the model was not told of the session")
			}
			if refusal := box.Model.Result("BUILD-HELLO", 2); !strings.Contains(refusal, "has not seen `test -f hello` pass") {
				t.Errorf("a false claim got: %s", refusal)
			}
			wantState("ready")

			for _, agent := range h.subagents {
				box.Model.On("SEND-"+agent, h.Dispatch(agent, "MEDDLE-"+agent), h.Collect)
				box.Model.On("MEDDLE-"+agent, call("flow_run_start", nil), ht.Finish("Tried"))
				user.send("SEND-"+agent, acp.PermissionOptionKindAllowOnce)
				box.Model.Result("MEDDLE-"+agent, 0) // Fails unless the subagent did try.
				wantState("ready")
			}

			box.Model.On("BUILD-GOODBYE", call("flow_run_start", nil),
				h.Shell("touch goodbye && osf flow check"),
				call("flow_feature_complete", realReport("goodbye", "broad")),
				call("flow_session_close", ht.Args{"kind": "completed"}))
			user.send("BUILD-GOODBYE", acp.PermissionOptionKindAllowOnce)
			if history := box.Run("osf", "flow", "history").OK().Stdout; !strings.Contains(history, "completed  2/2") {
				t.Errorf("history: %s", history)
			}
			questions := slices.Concat(rejections, user.questions())
			if len(questions) != 2 || slices.ContainsFunc(questions, func(q string) bool { return !strings.Contains(q, "flow_plan_approve") }) {
				t.Errorf("want one question for each attempt at approval, got %q", questions)
			}

			// The same chat goes on to a workflow, which spares starting the harness again.
			wantWorkflowInChat(t, box, h.Harness, user)
		})
	}
}

func TestRealOtherHarnessesListTheFlowTools(t *testing.T) {
	for _, h := range []*ht.Harness{ht.Codex, ht.Gemini, ht.Omp} {
		t.Run(h.ID, func(t *testing.T) {
			t.Parallel()
			box := ht.New(t, h)
			box.Run("osf", "--project", "--yes", "--harness", h.Name).OK()
			box.Model.On("PLAN-IT", h.MCP("osf", "flow_plan_save", realPlan()), h.MCP("osf", "workflow_follow", ht.Args{"action": "list"}),
				h.MCP("osf", "workflow", ht.Args{"action": "start", "name": "autoplan"}))
			box.Prompt(h, "PLAN-IT", h.Unattended...).OK()
			offered := string(box.Model.Request("PLAN-IT", 0).Body)
			for _, tool := range flowTools() {
				if !strings.Contains(offered, tool.name) {
					t.Errorf("%s was not offered", tool.name)
				}
			}
			if status := box.Run("osf", "flow", "status").OK().Stdout; !strings.Contains(status, realGoal) {
				t.Errorf("status: %s", status)
			}
			if list := box.Model.Result("PLAN-IT", 1); !strings.Contains(list, "sanity-check") {
				t.Errorf("list: %s", list)
			}
			// Nobody is there to say yes, but Gemini CLI's --yolo lifts a project's questions.
			if run := box.Run("osf", "workflow", "status").OK().Stdout; strings.Contains(run, "autoplan: waiting") != (h == ht.Gemini) {
				t.Errorf("a start got: %s\nand left: %s", box.Model.Result("PLAN-IT", 2), run)
			}
		})
	}
}

// Codex runs commands in a sandbox, and has the server ask for approval.
func TestRealCodexNeedsAPersonAndChecksInItsSandbox(t *testing.T) {
	t.Parallel()
	h := ht.Codex
	box := ht.New(t, h)
	box.Run("osf", "--project", "--yes", "--harness", h.Name).OK()
	box.Model.On("PLAN-IT", h.MCP("osf", "flow_plan_save", realPlan()), h.MCP("osf", "flow_plan_approve", ht.Args{"commands": realCommands}))
	box.Prompt(h, "PLAN-IT", h.Unattended...).OK()
	if reply := box.Model.Result("PLAN-IT", 1); !strings.Contains(reply, "did not approve") {
		t.Fatalf("with approvals switched off: %s", reply)
	}

	connect(t, serverIn(box.Project)).accept("flow_plan_approve", `{"commands":`+strconv.Quote(realCommands)+`}`)
	box.Model.On("BUILD-HELLO", h.MCP("osf", "flow_run_start", nil), h.Shell("touch hello && osf flow check"),
		h.MCP("osf", "flow_feature_complete", realReport("hello", "targeted")))
	box.Prompt(h, "BUILD-HELLO", "--sandbox", "workspace-write").OK()
	if reply := box.Model.Result("BUILD-HELLO", 2); !strings.Contains(reply, "Completed feature hello") {
		t.Errorf("after a check in the sandbox: %s", reply)
	}
}

// chat plays the user of a harness over the Agent Client Protocol, which unlike a headless run
// passes permission prompts on.
type chat struct {
	t       *testing.T
	box     *ht.Sandbox
	conn    *acp.Connection
	session acp.SessionId

	mu     sync.Mutex
	answer acp.PermissionOptionKind
	asked  []string
}

func startChat(t *testing.T, box *ht.Sandbox, command []string) *chat {
	t.Helper()
	c := &chat{t: t, box: box}
	cmd := box.Cmd(command[0], command[1:]...)
	input, inputErr := cmd.StdinPipe()
	output, outputErr := cmd.StdoutPipe()
	if err := errors.Join(inputErr, outputErr, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	c.conn = acp.NewConnection(c.handle, input, output)
	c.request(acp.AgentMethodInitialize, acp.InitializeRequest{ProtocolVersion: acp.ProtocolVersionNumber})
	opened := c.request(acp.AgentMethodSessionNew, acp.NewSessionRequest{Cwd: box.Project, McpServers: []acp.McpServer{}})
	c.session = acp.SessionId(opened.Get("sessionId").Str)
	// Not every harness waits for its servers before it calls the model.
	box.Until("the tools to be offered", func() bool {
		c.send("READY", acp.PermissionOptionKindRejectOnce)
		return strings.Contains(string(box.Model.Request("READY", 0).Body), "flow_feature_reset")
	})
	return c
}

func (c *chat) request(method string, params any) gjson.Result {
	c.t.Helper()
	result, err := acp.SendRequest[json.RawMessage](c.conn, c.t.Context(), method, params)
	if err != nil {
		c.t.Fatalf("%s: %v", method, err)
	}
	return gjson.ParseBytes(result)
}

func (c *chat) send(text string, answer acp.PermissionOptionKind) {
	c.t.Helper()
	c.mu.Lock()
	c.answer = answer
	c.mu.Unlock()
	c.request(acp.AgentMethodSessionPrompt, acp.PromptRequest{SessionId: c.session, Prompt: []acp.ContentBlock{acp.TextBlock(text)}})
}

func (c *chat) handle(_ context.Context, method string, params json.RawMessage) (any, *acp.RequestError) {
	if method != acp.ClientMethodSessionRequestPermission {
		return nil, nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.asked = append(c.asked, gjson.GetBytes(params, "toolCall").Raw)
	option := gjson.GetBytes(params, `options.#(kind=="`+string(c.answer)+`").optionId`).Str
	return acp.RequestPermissionResponse{Outcome: acp.NewRequestPermissionOutcomeSelected(acp.PermissionOptionId(option))}, nil
}

func (c *chat) questions() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.asked)
}
