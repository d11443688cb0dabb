package harnesstest

import (
	"iter"
	"slices"
	"strings"
)

// A Role says who a [Message] is from.
type Role string

// The roles of a conversation.
const (
	User      Role = "user"
	Assistant Role = "assistant"
	Tool      Role = "tool"
)

// A Message is one thing the user said, one turn of the model, or one tool result.
type Message struct {
	Role Role
	Text string
}

// A Request is what a harness sent to the model, in any wire format.
type Request struct {
	Model    string
	System   string // System and developer text, wherever it stood.
	Messages []Message
	Tools    []string // A tool in a namespace is "namespace.name".
	Body     []byte

	streamed bool
}

// Offers reports whether the model may call the tool.
func (r Request) Offers(tool string) bool { return slices.Contains(r.Tools, tool) }

// Text returns all the text that the model sees, tool definitions aside.
func (r Request) Text() string { return r.System + "\n" + join(r.Messages) }

// Input returns what is new since the model last spoke: user text and tool results.
func (r Request) Input() string {
	start := len(r.Messages)
	for start > 0 && r.Messages[start-1].Role != Assistant {
		start--
	}
	return join(r.Messages[start:])
}

// TurnsSince counts the model's turns since the latest user message that
// contains trigger. It returns -1 if there is no such message.
func (r Request) TurnsSince(trigger string) int {
	for turns, text := range r.prompts() {
		if strings.Contains(text, trigger) {
			return turns
		}
	}
	return -1
}

// prompts yields the user's messages, latest first, each with the number of
// turns that the model has taken since.
func (r Request) prompts() iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		turns := 0
		for _, message := range slices.Backward(r.Messages) {
			if message.Role == Assistant {
				turns++
			} else if message.Role == User && !yield(turns, message.Text) {
				return
			}
		}
	}
}

// add appends a message, given the name that its wire format has for the role.
func (r *Request) add(role, text string) {
	switch role {
	case "system", "developer":
		r.System += text + "\n"
	case "assistant", "model":
		// Some formats send each part of one turn as a message of its own.
		if last := len(r.Messages) - 1; last >= 0 && r.Messages[last].Role == Assistant {
			r.Messages[last].Text += text
			return
		}
		r.Messages = append(r.Messages, Message{Assistant, text})
	default:
		r.Messages = append(r.Messages, Message{Role(role), text})
	}
}

func join(messages []Message) string {
	texts := make([]string, len(messages))
	for i, message := range messages {
		texts[i] = message.Text
	}
	return strings.Join(texts, "\n")
}
