package loop

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/tidwall/gjson"

	"osf/workflow/agent"
	"osf/workflow/engine"
	"osf/workflow/store"
)

// DefaultState is where a run's state is exported.
const DefaultState = ".agentflow/state.json"

// Status is where a run stands.
type Status string

// The states of a run.
const (
	Running   Status = "running"
	Paused    Status = "paused"
	Halted    Status = "halted"
	Failed    Status = "failed"
	Completed Status = "completed"
)

// State is a run as AgentFlow's state file describes it. It is derived from the store, and never read back.
type State struct {
	SchemaVersion int    `json:"schema_version"`
	RunID         string `json:"run_id"`
	Status        Status `json:"status"`
	RepoRoot      string `json:"repo_root"`
	ConfigPath    string `json:"config_path"`
	Current       struct {
		Position
		SessionID   *string `json:"session_id"`
		SessionFile *string `json:"session_file"`
	} `json:"current"`
	PendingControl *Control `json:"pending_control"`
	LastError      *string  `json:"last_error"`

	// Items is the length of the run.
	Items int64 `json:"-"`
	// Asking is the permission that the agent is waiting for, if any.
	Asking string `json:"-"`
}

// A Position is one prompt of one item.
type Position struct {
	Counter     int64  `json:"counter"`
	ItemID      string `json:"item_id"`
	Iteration   int64  `json:"iteration"`
	PromptIndex int    `json:"prompt_index"`
	PromptID    string `json:"prompt_id"`
}

func (p Position) index() int64 { return p.Iteration - 1 }

func (p Position) forMessage() Position {
	p.PromptID = messageNode
	return p
}

func (p *Pass) position(index int64, prompt int) Position {
	return Position{p.input.Span.counter(index), p.variables(index)["item_id"].text, index + 1, prompt, p.file.prompts[prompt].id}
}

// input is what a run is started with, and keeps.
type input struct {
	Version   int      `json:"version"`
	Provider  string   `json:"provider"`
	File      string   `json:"file"`
	StateFile string   `json:"stateFile"`
	Span      span     `json:"span"`
	First     Position `json:"first"`
}

// spec is the latest message that a run was resumed with, and where it stood then.
type spec struct {
	Message string   `json:"message"`
	At      progress `json:"at"`
}

// progress is the output of every turn, and all that later steps need.
type progress struct {
	Choice string `json:"choice"`
	// Turns tells which output is the latest.
	Turns int64 `json:"turns"`
	// Last is the prompt that Session belongs to. Next is nil when none is left.
	Last    Position      `json:"last"`
	Next    *Position     `json:"next"`
	Session agent.Session `json:"session"`
	// Fresh is whether Next needs a new session.
	Fresh   bool     `json:"fresh"`
	Control *Control `json:"control,omitempty"`
}

func (at progress) nextNode() string {
	if at.Next == nil {
		return completedNode
	}
	return at.Next.PromptID
}

func (in input) latest(outputs map[string]json.RawMessage) (at progress, err error) {
	var newest json.RawMessage
	for _, output := range outputs {
		if turns := gjson.GetBytes(output, "turns").Int(); turns > at.Turns {
			at.Turns, newest = turns, output
		}
	}
	if newest == nil {
		return progress{Last: in.First, Next: &in.First, Fresh: true}, nil
	}
	return at, json.Unmarshal(newest, &at)
}

// A record is what the store holds of a run.
type record struct {
	run   engine.Run
	input input
	spec  spec
	// last is the run's last step. at counts it as the turn that a message would follow, even if it failed.
	last store.Step
	at   progress
	// notifyError is from the stop that the run is at.
	notifyError string
}

func (l Loop) record(id string) (r record, err error) {
	if r.run, err = l.Engine.Run(id); err != nil {
		return r, err
	}
	definition, err := l.Engine.Store.Definition(id)
	if err != nil {
		return r, err
	}
	steps, err := l.Engine.Store.Progress(store.Scope{Run: id})
	if err = errors.Join(err, json.Unmarshal(r.run.Input, &r.input), json.Unmarshal(definition.Spec, &r.spec)); err != nil {
		return r, err
	}
	outputs := map[string]json.RawMessage{}
	for _, r.last = range steps {
		if r.last.Status == store.Done {
			outputs[r.last.Node] = r.last.Output
		}
	}
	r.notifyError = gjson.GetBytes(outputs[notifyNode], "error").Str
	if r.at, err = r.input.latest(outputs); err == nil && r.last.Status != store.Done && r.last.Kind == string(engine.KindAgent) {
		r.countUnfinishedTurn()
	}
	return r, err
}

// countUnfinishedTurn moves r.at to the prompt and the session of a turn that is running or has failed.
func (r *record) countUnfinishedTurn() {
	if r.last.Node == messageNode {
		r.at = r.spec.At
	} else {
		r.at.Last = *r.at.Next
		if r.at.Fresh {
			r.at.Session, r.at.Fresh = agent.Session{}, false
		}
	}
	r.at.Control = nil
	if r.last.Session != "" {
		r.at.Session = agent.Session{ID: r.last.Session, File: r.last.SessionFile}
	}
}

func (r record) status() Status {
	switch {
	case r.run.Active:
		return Running
	case r.run.Status == store.Waiting:
		return Paused
	case r.run.Status == store.Done:
		return Status(r.run.Exit)
	case r.run.Status == store.Cancelled:
		return Halted
	}
	return Failed
}

func (r record) state() State {
	s := State{
		SchemaVersion: 1, RunID: r.run.ID, Status: r.status(), RepoRoot: r.run.Dir, ConfigPath: r.input.File,
		LastError: orNull(r.run.Error), Items: r.input.Span.Items,
	}
	s.Current.Position, s.Current.SessionID, s.Current.SessionFile = r.at.Last, orNull(r.at.Session.ID), orNull(r.at.Session.File)
	if r.at.Next != nil && s.Status != Halted {
		s.Current.Position = *r.at.Next
	}
	if r.run.Status == store.Cancelled {
		s.PendingControl = &Control{Halt, "The run was cancelled."}
	} else if s.Status == Paused || s.Status == Halted {
		s.PendingControl, s.LastError = r.at.Control, orNull(r.notifyError)
	}
	if i := slices.IndexFunc(r.run.Questions, func(q store.Question) bool { return q.Kind == store.Permission }); i >= 0 {
		s.Asking = r.run.Questions[i].Prompt
	}
	return s
}

func orNull(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
