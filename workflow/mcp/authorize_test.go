package mcp

import (
	"context"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestAskingServerApprovesOnlyOnTheUsersYes(t *testing.T) {
	for name, c := range map[string]struct {
		answer   *sdk.ElicitResult
		approval string
	}{
		"approved":   {&sdk.ElicitResult{Action: "accept", Content: map[string]any{"answer": "Approve"}}, "approved"},
		"rejected":   {&sdk.ElicitResult{Action: "accept", Content: map[string]any{"answer": "Reject"}}, "pending"},
		"dismissed":  {&sdk.ElicitResult{Action: "cancel"}, "pending"},
		"cannot ask": {nil, "pending"},
	} {
		t.Run(name, func(t *testing.T) {
			server, options := serverIn(t.TempDir()), &sdk.ClientOptions{}
			server.Ask = true
			if c.answer != nil {
				options.ElicitationHandler = func(_ context.Context, request *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
					if !strings.HasSuffix(request.Params.Message, "\n$ make test") {
						t.Errorf("the user was asked %q", request.Params.Message)
					}
					return c.answer, nil
				}
			}
			client := connectWith(t, server, options)
			client.accept("flow_plan_save", samplePlan(1))
			reply, refused := client.call("flow_plan_approve", `{"commands":"$ make test"}`)
			approval := client.accept("flow_status", "{}").Get("session.approval").Str
			if approval != c.approval || refused != (approval == "pending") {
				t.Errorf("approval is %s after %s", approval, reply)
			}
		})
	}
}

func TestSubagentThatSaysSoCanOnlyRead(t *testing.T) {
	c := connect(t, serverIn(t.TempDir()))
	for _, tool := range flowTools() {
		meta := sdk.Meta{"x-codex-turn-metadata": map[string]string{"thread_source": "subagent"}}
		result, err := c.CallTool(t.Context(), &sdk.CallToolParams{Name: tool.name, Meta: meta})
		if err != nil {
			t.Fatal(err)
		}
		if text := result.Content[0].(*sdk.TextContent).Text; strings.Contains(text, "only the main agent") == tool.readOnly {
			t.Errorf("%s: %s", tool.name, text)
		}
	}
}
