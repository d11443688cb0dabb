// Package hook is the #workflow review: it takes the events that a harness forwards from its chats,
// and has a fresh, read-only agent check the work that a tagged prompt asked for.
package hook

import (
	"context"
	"errors"
	"slices"
	"strings"

	"osf/harnesses"
	"osf/workflow/agent"
	"osf/workflow/console"
)

// An Event is what a harness tells of a chat. See harnesses.Hooks.
type Event struct {
	Name    string `json:"hook_event_name"`
	Session string `json:"session_id"`
	// Subagent is set when the session is not the one that the user talks to.
	Subagent string `json:"agent_id"`
	Prompt   string `json:"prompt"`
	// Editable says that the reply can replace the prompt, which only plugins can do.
	Editable bool `json:"editable"`
	// CutShort says that the user or a failure ended the turn. Only plugins hear of such turns.
	CutShort bool `json:"cut_short"`
	// Background is what goes on after the turn.
	Background []Task `json:"background_tasks"`
}

// A Task is work that a chat runs in the background.
type Task struct {
	Type string `json:"type"`
}

// finished reports whether an idle chat has done its work. It does not wait for shells, which may be servers.
func (e Event) finished() bool {
	return !e.CutShort && !slices.Contains(e.Background, Task{"subagent"})
}

// A Reply is what the harness should do about an event. None makes the agent go on.
type Reply struct {
	// Message is for the user alone.
	Message string `json:"systemMessage,omitempty"`
	// Context is for the model alone.
	Context Context `json:"hookSpecificOutput,omitzero"`
	// Prompt takes the place of the one typed.
	Prompt string `json:"prompt,omitempty"`
}

// Context is text that the model gets along with a prompt.
type Context struct {
	Event string `json:"hookEventName"`
	Text  string `json:"additionalContext"`
}

// A Handler answers the events of one harness.
type Handler struct {
	Env     harnesses.Env
	Harness *harnesses.Harness
	// Project finds the folder that the chat works in. Only a tagged prompt calls it.
	Project func() (string, error)
}

// Handle answers an event, after a review if one is due. What goes wrong is told in the reply.
func (h Handler) Handle(ctx context.Context, e Event) Reply {
	if strings.TrimSpace(e.Session) == "" || e.Subagent != "" || h.Env.Getenv(agent.Variable) != "" {
		return Reply{}
	}
	switch {
	case e.Name == h.Harness.Hooks.Prompt && h.fromUser(e.Prompt):
		return h.prompt(ctx, e)
	case e.Name == h.Harness.Hooks.Idle && e.finished():
		return Reply{Message: h.idle(ctx, chatOf(h.Env, e.Session))}
	}
	return Reply{}
}

func (h Handler) fromUser(prompt string) bool {
	notices := h.Harness.Hooks.Notices
	return prompt != "" && (notices == "" || !strings.HasPrefix(prompt, notices))
}

func (h Handler) prompt(ctx context.Context, e Event) (reply Reply) {
	note := chatOf(h.Env, e.Session).takeNote()
	if line := h.Harness.Hooks.Attachments; line != "" {
		e.Prompt, _, _ = strings.Cut(e.Prompt, line)
	}
	if task, tagged := cutTag(e.Prompt); tagged {
		if e.Editable {
			reply.Prompt = task
		} else {
			note = strings.TrimSpace(note + "\n\n" + tagNote)
		}
		if started, err := h.start(ctx, request{Task: task, Session: e.Session}); err != nil {
			reply.Message = console.Printable("osf will not review this work: " + err.Error())
		} else if started {
			reply.Message = "osf will review this work when the agent has finished."
		}
	}
	if note != "" {
		reply.Context = Context{e.Name, note}
	}
	return reply
}

func (h Handler) start(ctx context.Context, r request) (started bool, err error) {
	dir, err := h.Project()
	if err != nil {
		return false, err
	}
	s, err := Open(h.Env.Project(dir))
	if err != nil {
		return false, err
	}
	started, err = s.start(ctx, h.Harness, r)
	return started, errors.Join(err, s.Close())
}

func (h Handler) idle(ctx context.Context, c chat) (message string) {
	l, found := c.link()
	if !found {
		return ""
	}
	s, err := Open(h.Env.Project(l.Dir))
	if err == nil {
		message, err = s.idle(ctx, c, l.Run)
		err = errors.Join(err, s.Close())
	}
	if err != nil && c.unlink(l.Run) {
		return console.Printable("osf could not review this work: " + err.Error())
	}
	return message
}
