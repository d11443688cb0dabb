package harnesstest

import (
	"io"
	"net/http"
	"reflect"
	"strings"
	"testing"
)

// conversations hold the same exchange in each wire format, by path.
var conversations = map[string]string{
	"/v1/chat/completions": `{"model": "m2", "tools": [{"function": {"name": "look"}}], "messages": [
		{"role": "system", "content": "Be brief"},
		{"role": "user", "content": [{"type": "text", "text": "GO"}]},
		{"role": "assistant", "content": "Looking", "tool_calls": [{}]},
		{"role": "tool", "content": "seen"}]}`,
	"/v1/messages": `{"model": "m2", "tools": [{"name": "look"}], "system": [{"text": "Be brief"}], "messages": [
		{"role": "user", "content": "GO"},
		{"role": "assistant", "content": [{"type": "text", "text": "Looking"}, {"type": "tool_use"}]},
		{"role": "user", "content": [{"type": "tool_result", "content": [{"text": "seen"}]}]}]}`,
	"/v1/responses": `{"model": "m2", "tools": [{"name": "look"}], "instructions": "Be brief", "input": [
		{"role": "user", "content": [{"text": "GO"}]},
		{"role": "assistant", "content": [{"text": "Looking"}]},
		{"type": "function_call", "call_id": "1"},
		{"type": "function_call_output", "call_id": "1", "output": "seen"}]}`,
	"/v1beta/models/m2:generateContent": `{"tools": [{"functionDeclarations": [{"name": "look"}]}],
		"systemInstruction": {"parts": [{"text": "Be brief"}]}, "contents": [
		{"role": "user", "parts": [{"text": "GO"}]},
		{"role": "model", "parts": [{"text": "Looking"}, {"functionCall": {}}]},
		{"role": "user", "parts": [{"functionResponse": {"response": {"output": "seen"}}}]}]}`,
}

func post(t *testing.T, url, body string) (status int, answer io.Reader) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = response.Body.Close() })
	return response.StatusCode, response.Body
}

func wantAnswer(t *testing.T, url, body string, wantStatus int, wantText string) {
	t.Helper()
	status, answer := post(t, url, body)
	text, err := io.ReadAll(answer)
	if err != nil || status != wantStatus || !strings.Contains(string(text), wantText) {
		t.Errorf("got %d %s, %v; want %d with %q", status, text, err, wantStatus, wantText)
	}
}

func TestEveryWireFormatGivesTheSameLogAndStep(t *testing.T) {
	for path, body := range conversations {
		t.Run(path, func(t *testing.T) {
			model := NewModel(t)
			model.On("GO", Say("first"), Say("sec", "ond"))

			wantAnswer(t, model.URL+path, body, http.StatusOK, "second")

			got := model.Request("GO", 1)
			want := Request{
				Model: SecondModel, System: "Be brief\n", Tools: []string{"look"}, Body: []byte(body),
				Messages: []Message{{User, "GO"}, {Assistant, "Looking"}, {Tool, "seen"}},
			}
			if !reflect.DeepEqual(got, want) {
				t.Errorf("got %+v, want %+v", got, want)
			}
			if result := model.Result("GO", 0); result != "seen" {
				t.Errorf("the first step's result is %q", result)
			}
		})
	}
}

func TestTurnsPastTheLastStepFallBack(t *testing.T) {
	model := NewModel(t)
	model.On("GO", Say("first"))
	model.On("seen", Say("a tool result is no trigger"))
	model.Otherwise(Fail(http.StatusUnauthorized, "no such key"))
	wantAnswer(t, model.URL+"/v1/messages", conversations["/v1/messages"], http.StatusUnauthorized, "no such key")
}
