package mcp

import (
	"encoding/json"
	"errors"
	"fmt"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"osf/harnesses"
)

// A required field keeps a client that accepts empty forms by itself from answering for the user.
const answerSchema = `{"type":"object","required":["answer"],"properties":{"answer":{"type":"string","enum":["Approve","Reject"]}}}`

var errSubagent = errors.New("only the main agent may call this tool; put what you found in your report to it")

func (t tool) notApproved() error {
	return fmt.Errorf("the user did not approve; ask what to change, or, if they saw no question, have them run `%s` in a terminal", t.fallback)
}

// authorize returns nothing when a call may go ahead. If it returns a question, the client repeats
// the call with the user's answer.
func (s *Server) authorize(t tool, request *sdk.CallToolRequest) (question *sdk.CallToolResult, err error) {
	meta, err := json.Marshal(request.Params.Meta)
	if err != nil {
		return nil, err
	}
	if !t.readOnly && harnesses.CalledBySubagent(meta) {
		return nil, errSubagent
	}
	if !s.Ask || t.question == nil || t.question(request.Params.Arguments) == "" {
		return nil, nil
	}
	if response, ok := request.Params.InputResponses[t.name].(*sdk.ElicitResult); ok {
		if response.Action != "accept" || response.Content["answer"] != "Approve" {
			return nil, t.notApproved()
		}
		return nil, nil
	}
	if client := request.ClientCapabilities(); client == nil || client.Elicitation == nil {
		return nil, t.notApproved()
	}
	form := &sdk.ElicitParams{Mode: "form", Message: t.question(request.Params.Arguments), RequestedSchema: json.RawMessage(answerSchema)}
	return &sdk.CallToolResult{InputRequests: sdk.InputRequestMap{t.name: form}}, nil
}
