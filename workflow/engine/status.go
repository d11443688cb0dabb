package engine

import (
	"encoding/json"
	"errors"
	"slices"
	"time"

	"osf/workflow/store"
)

// A Run is a stored run as it stands now. It is waiting while any question is open, and failed
// if its owner has died.
type Run struct {
	store.Run
	// Active says that a process is executing the run, or is about to.
	Active bool `json:"active"`
	// Questions are those still open.
	Questions []store.Question `json:"questions,omitempty"`
}

// UnderWay reports whether the run is running or waiting.
func (r Run) UnderWay() bool { return r.Active || r.Status == store.Waiting }

// Run returns one run.
func (e Engine) Run(id string) (Run, error) {
	var run Run
	look := func() (err error) {
		run.Run, run.Questions, err = e.Store.RunAndQuestions(id)
		return err
	}
	owned, err := false, look()
	if err == nil && needsOwner(run.Status) {
		// An owner stores the run's end before it lets go, so look again while nobody can own it.
		owned, err = e.ifUnowned(id, look)
	}
	if err != nil {
		return Run{}, err
	}
	switch {
	case run.Status.Final():
		return Run{Run: run.Run}, nil
	case owned, run.Status == store.Queued && time.Since(run.Updated) < queueGrace:
		run.Status, run.Active = store.Running, true
	case needsOwner(run.Status):
		run.Status, run.Error = store.Failed, "its process ended before the run did"
	}
	run.Questions = slices.DeleteFunc(run.Questions, func(q store.Question) bool {
		return q.Answer != nil || q.Kind == store.Permission && !owned
	})
	if run.Active && len(run.Questions) > 0 {
		run.Status = store.Waiting
	}
	return run, nil
}

// Runs returns the runs of one kind, newest first.
func (e Engine) Runs(kind string) ([]Run, error) {
	stored, err := e.Store.Runs(kind)
	if err != nil {
		return nil, err
	}
	runs := make([]Run, 0, len(stored))
	for _, listed := range stored {
		run := Run{Run: listed}
		if !run.Status.Final() {
			run, err = e.Run(run.ID)
		}
		switch {
		case err == nil:
			runs = append(runs, run)
		case errors.Is(err, store.ErrNoRun): // It was deleted meanwhile.
			err = nil
		default:
			return nil, err
		}
	}
	return runs, nil
}

// Steps returns the newest steps of a run, at most limit, with each step before those below it.
func (e Engine) Steps(run Run, limit int) ([]store.Step, error) {
	steps, err := e.Store.Steps(run.ID, limit)
	for i := range steps {
		s := &steps[i]
		asks := slices.ContainsFunc(run.Questions, func(q store.Question) bool { return q.Step == s.ID })
		switch {
		case asks:
			s.Status = store.Waiting
		case run.Status == store.Failed && s.Finished.IsZero():
			s.Status = store.Failed
		}
	}
	return nested(steps), err
}

// nested puts the steps of parallel branches, which are stored interleaved, branch after branch.
func nested(steps []store.Step) []store.Step {
	below := map[int64][]store.Step{}
	for _, s := range steps {
		parent := s.Parent
		if parent < steps[0].ID {
			parent = 0
		}
		below[parent] = append(below[parent], s)
	}
	ordered := make([]store.Step, 0, len(steps))
	var add func(parent int64)
	add = func(parent int64) {
		if parent != 0 {
			slices.SortStableFunc(below[parent], func(a, b store.Step) int { return a.Branch - b.Branch })
		}
		for _, s := range below[parent] {
			ordered = append(ordered, s)
			add(s.ID)
		}
	}
	add(0)
	return ordered
}

// Shape returns the shape of a run's graph.
func (e Engine) Shape(id string) (shape *Shape, err error) {
	definition, err := e.Store.Definition(id)
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal(definition.Shape, &shape)
	return shape, err
}

func needsOwner(s store.Status) bool { return s == store.Queued || s == store.Running }
