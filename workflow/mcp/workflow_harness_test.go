//go:build harness

package mcp

import (
	"strings"
	"testing"

	"github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"

	ht "osf/harnesses/harnesstest"
)

// The step that is never reached makes osf work out which harness the chat is in.
const relayWorkflow = `import { agent, checkpoint, compute, defineWorkflow } from "osf/dsl"
export default defineWorkflow({
  name: "relay",
  startAt: "sum",
  nodes: {
    sum: agent({ session: "origin", output: "assistant", prompt: "Sum up" }),
    ask: checkpoint({ prompt: "Go on?" }),
    end: compute({ run: ({ outputs }) => outputs.sum + " " + outputs.ask.text }),
    work: agent({ prompt: "Work" }),
  },
  edges: [{ from: "sum", to: "ask" }, { from: "ask", to: "work", when: () => false }, { from: "ask", to: "end" }],
})
`

// wantWorkflowInChat takes a chat through a workflow, of which only the start and the answer are put to the user.
func wantWorkflowInChat(t *testing.T, box *ht.Sandbox, h *ht.Harness, user *chat) {
	t.Helper()
	box.Write(".osf/workflows/relay.workflow.js", relayWorkflow)
	start := h.MCP("osf", "workflow", ht.Args{"action": "start", "name": "relay"})
	turn := func(prompt string, answer acp.PermissionOptionKind, want string, calls ...ht.Script) {
		t.Helper()
		before := len(user.questions())
		box.Model.On(prompt, calls...)
		user.send(prompt, answer)
		run := box.Run("osf", "workflow", "status", "--json").OK().Stdout
		if got, asked := gjson.Get(run, "[status,questions.0.prompt,output]|@ugly").Raw, user.questions()[before:]; got != want || len(asked) != 1 {
			t.Fatalf("%s left the run at %s, want %s; the user was asked %q", prompt, got, want, asked)
		}
	}
	turn("REFUSE-RELAY", acp.PermissionOptionKindRejectOnce, `[]`, start)
	turn("START-RELAY", acp.PermissionOptionKindAllowOnce, `["waiting","Go on?"]`, start,
		h.MCP("osf", "workflow_follow", ht.Args{"action": "submit", "result": "Summed"}),
		h.MCP("osf", "workflow_follow", ht.Args{"action": "status"}))
	turn("ANSWER-RELAY", acp.PermissionOptionKindAllowOnce, `["done","Summed yes"]`,
		h.MCP("osf", "workflow", ht.Args{"action": "answer", "value": "yes"}))
	if handed := box.Model.Result("START-RELAY", 0); !strings.Contains(handed, "Sum up") {
		t.Errorf("the chat was handed: %s", handed)
	}
}
