package harnesstest

import "strings"

// A Script decides what the model answers to a request.
type Script func(Request) Reply

// A Reply is one turn of the model.
type Reply struct {
	Chunks []string // The text, as it is streamed.
	Calls  []ToolCall
	Status int // If set, the provider fails with this HTTP status and the text as its message.
}

// A ToolCall asks the harness to run a tool, named as in [Request.Tools].
type ToolCall struct {
	Tool string
	Args Args
}

// Args are a tool's arguments, as a JSON object.
type Args = map[string]any

// Always gives the same reply to any request.
func Always(reply Reply) Script {
	return func(Request) Reply { return reply }
}

// Say answers with text, streamed in these chunks.
func Say(chunks ...string) Script { return Always(Reply{Chunks: chunks}) }

// Call calls one tool.
func Call(tool string, args Args) Script {
	if args == nil {
		args = Args{}
	}
	return Always(Reply{Calls: []ToolCall{{tool, args}}})
}

// Fail answers with a provider error.
func Fail(status int, message string) Script {
	return Always(Reply{Status: status, Chunks: []string{message}})
}

func (r Reply) text() string { return strings.Join(r.Chunks, "") }
