package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"osf/workflow/store"
)

const (
	// pollInterval is how soon a run notices what another process stored for it.
	pollInterval = 100 * time.Millisecond
	// queueGrace is how long a queued run may lack an owner before it counts as failed.
	queueGrace = 30 * time.Second
	// stopLimit is how long Cancel waits for the owner to end its agents.
	stopLimit = 30 * time.Second
)

// An Engine creates, executes and reports the runs of one store. Any number of processes may
// use the same store at once.
type Engine struct {
	Store *store.Store
}

// A Request describes a run to create.
type Request struct {
	// Kind names the feature that will execute the run.
	Kind  string
	Dir   string
	Graph *Graph
	Input json.RawMessage
	// Spec is stored for the feature to build the graph again; see store.Definition.
	Spec json.RawMessage
}

// Create checks the graph, stores a queued run and returns its id. Execute should follow at once.
func (e Engine) Create(r Request) (string, error) {
	definition, err := define(r.Graph, r.Spec)
	if err != nil {
		return "", err
	}
	now := time.Now()
	run := store.Run{
		ID: fmt.Sprintf("%08x", rand.Uint32()), Kind: r.Kind, Name: r.Graph.Name, Dir: r.Dir,
		Status: store.Queued, Created: now, Updated: now, Input: r.Input,
	}
	return run.ID, e.Store.AddRun(run, definition)
}

// IsID reports whether text has the form of a run's id.
func IsID(text string) bool { return len(text) == 8 && strings.Trim(text, "0123456789abcdef") == "" }

// Redefine replaces what a run has stored of its graph.
func (e Engine) Redefine(id string, g *Graph, spec json.RawMessage) error {
	definition, err := define(g, spec)
	if err != nil {
		return err
	}
	return e.Store.SetDefinition(id, definition)
}

func define(g *Graph, spec json.RawMessage) (store.Definition, error) {
	if problems := g.Check(); len(problems) > 0 {
		return store.Definition{}, problems[0]
	}
	shape, err := json.Marshal(g.Shape())
	return store.Definition{Shape: shape, Spec: spec}, err
}

// Answer answers one of a run's questions. If it reports parked, no process is there to take the
// answer up, and the caller should Execute the run.
func (e Engine) Answer(q store.Question, answer json.RawMessage) (parked bool, err error) {
	if !json.Valid(answer) {
		return false, errors.New("the answer is not JSON")
	}
	was, err := e.Store.Answer(q, answer)
	if err != nil || q.Kind == store.Permission {
		return false, err
	}
	if !needsOwner(was) {
		return true, nil
	}
	owned, err := e.ifUnowned(q.Run, func() error { return nil })
	return !owned, err
}

// Permit answers a permission request.
func (e Engine) Permit(q store.Question, allow bool) error {
	_, err := e.Answer(q, fmt.Append(nil, allow))
	return err
}

// ParsePermission reads a person's answer to a permission request.
func ParsePermission(text string) (allow, understood bool) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "allow", "yes", "y":
		return true, true
	case "deny", "no", "n":
		return false, true
	}
	return false, false
}

// Requeue marks a failed or waiting run as about to be executed.
func (e Engine) Requeue(id string) error {
	_, err := e.Store.MoveRun(id, store.Outcome{Status: store.Queued}, store.Queued, store.Running, store.Waiting, store.Failed)
	return err
}

// Fail records why a queued run could not be executed.
func (e Engine) Fail(id string, cause error) error {
	_, err := e.Store.MoveRun(id, store.Outcome{Status: store.Failed, Error: cause.Error()}, store.Queued)
	return err
}

// Cancel ends a run for good, and returns once its owner has ended its agents.
func (e Engine) Cancel(ctx context.Context, id string) error {
	was, err := e.Store.MoveRun(id, store.Outcome{Status: store.Cancelled}, store.Queued, store.Running, store.Waiting, store.Failed)
	if err != nil {
		return err
	}
	if was.Final() {
		return finishedError(id, was)
	}
	release, err := e.own(ctx, id, stopLimit)
	if errors.Is(err, ErrOwned) {
		return fmt.Errorf("run %s is cancelled, but its process has not ended after %s", id, stopLimit)
	}
	if err != nil {
		return err
	}
	defer release()
	return e.Store.AbandonSteps(id)
}

func finishedError(id string, status store.Status) error {
	return fmt.Errorf("run %s is already %s", id, status)
}

// Prune deletes the runs of one kind that have stopped and are not among the newest keep.
func (e Engine) Prune(kind string, keep int) error {
	runs, err := e.Runs(kind)
	if err != nil {
		return err
	}
	for _, run := range runs[min(keep, len(runs)):] {
		if run.UnderWay() {
			continue
		}
		if err := e.Store.DeleteRun(run.ID); err != nil {
			return err
		}
		e.removeLock(run.ID)
	}
	return nil
}
