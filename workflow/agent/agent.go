// Package agent sends prompts to a coding harness that runs without a terminal.
package agent

import "context"

// A Driver runs turns on one harness in one folder. It starts a process when
// the first turn needs one and keeps it for later turns. Turns in different
// sessions may run at the same time.
type Driver interface {
	// Prompt runs one turn and returns the agent's last message. Ending ctx
	// cancels the turn. A provider failure or a time limit is an error.
	Prompt(ctx context.Context, turn Turn) (reply string, err error)
	// Close ends every process of the driver. A later turn starts a new one.
	Close()
}

// A Turn is one prompt and the callbacks that follow it. Any callback may be
// nil, and none is called after Prompt has returned.
type Turn struct {
	// Text is sent as it is, so it may start with a slash command.
	Text string
	// Session is the conversation to continue. The zero value opens a new one.
	Session Session
	// Role is one of the pack's roles, such as "coder". Empty means the
	// harness's default agent.
	Role string
	// Model takes the place of the model that models.json gives the role.
	Model string
	// Thinking is a level of reasoning, such as "high". One that an ACP session
	// does not offer is left alone, with a notice.
	Thinking string
	// Env holds KEY=value entries to add to the agent's environment. A change
	// between turns costs a new process.
	Env []string

	// Started is called once the session is open and before Text is sent.
	// An error abandons the turn.
	Started func(Session) error
	// Observe receives the turn's events in order. The agent waits for it.
	Observe func(Event)
	// Permit answers the agent's permission requests, one at a time, and may
	// take as long as a person needs. Without it every request is refused.
	Permit func(context.Context, Permission) (allow bool, err error)
}

// A Session names a conversation that the harness keeps.
type Session struct {
	ID string `json:"id"`
	// File is where the harness saved it, if the harness tells.
	File string `json:"file,omitempty"`
}

// An Event is something the agent said or did. Its text is not safe to print
// on a terminal as it is.
type Event struct {
	Kind EventKind `json:"kind"`
	Text string    `json:"text"`
}

// EventKind says what an event's text is.
type EventKind string

// The kinds of event.
const (
	Message EventKind = "message" // A piece of the agent's reply.
	Thought EventKind = "thought" // A piece of its reasoning.
	Tool    EventKind = "tool"    // One line about a tool call.
	Notice  EventKind = "notice"  // One line from the harness or the driver, such as a retry.
)

// A Permission is the agent's request to do one thing, once.
type Permission struct {
	// Title says what the agent wants to do.
	Title string `json:"title"`
	// Detail is the command, path or arguments, where Title leaves them out.
	Detail string `json:"detail,omitempty"`
}
