package web

import (
	"net/http"
	"slices"

	"osf/workflow"
	"osf/workflow/board"
	"osf/workflow/engine"
	"osf/workflow/loop"
	"osf/workflow/store"
)

// graphRuns returns the runs of workflows and loops, newest first. A task's run is found by its card.
func (s *Server) graphRuns() ([]engine.Run, error) {
	all := []engine.Run{}
	for _, kind := range []string{workflow.Kind, loop.Kind} {
		runs, err := s.Workflows.Engine.Runs(kind)
		if err != nil {
			return nil, err
		}
		all = append(all, runs...)
	}
	slices.SortStableFunc(all, func(a, b engine.Run) int { return b.Created.Compare(a.Created) })
	return all, nil
}

// A picture is a run with what it takes to draw it.
type picture struct {
	engine.Run
	Shape *engine.Shape `json:"shape"`
	Steps []store.Step  `json:"steps"`
}

func (s *Server) graphRun(id string) (p picture, err error) {
	e := s.Workflows.Engine
	if p.Run, err = e.Run(id); err != nil {
		return p, err
	}
	if p.Shape, err = e.Shape(id); err != nil {
		return p, err
	}
	p.Steps, err = e.Steps(p.Run, workflow.ShownSteps)
	return p, err
}

func (s *Server) stepMessages(c call) (any, error) {
	step, err := c.number("step")
	if err != nil {
		return nil, err
	}
	after, err := c.number("after")
	if err != nil {
		return nil, err
	}
	if _, err := s.Workflows.Engine.Store.RunStatus(c.id); err != nil {
		return nil, err
	}
	events, err := s.Workflows.Engine.Store.Transcript(step, after)
	return append([]store.Event{}, slices.DeleteFunc(events, func(e store.Event) bool { return e.Run != c.id })...), err
}

type answer struct {
	Answer string `json:"answer"`
}

func (s *Server) answer(c call, a answer) (any, error) {
	number, err := c.number("question")
	if err != nil {
		return nil, err
	}
	return s.steer(c, func(run engine.Run) (bool, error) {
		run, question, err := s.Workflows.Asking(run.ID, number)
		if err != nil {
			return false, err
		}
		return s.Workflows.Answer(run, question, a.Answer)
	})
}

func (s *Server) resumeWorkflow(c call) (any, error) {
	return s.steer(c, func(run engine.Run) (bool, error) {
		return true, s.Workflows.Resume(c.ctx, run, workflow.Changes{})
	})
}

func (s *Server) cancelWorkflow(c call) (any, error) {
	return s.steer(c, func(run engine.Run) (bool, error) {
		_, err := s.Workflows.Cancel(c.ctx, run)
		return false, err
	})
}

// steer acts on the run that a call names, and has a process of its own take it up if act says so.
func (s *Server) steer(c call, act func(engine.Run) (parked bool, err error)) (any, error) {
	run, err := s.Workflows.Engine.Run(c.id)
	if err != nil {
		return nil, err
	}
	if run.Kind == board.Kind {
		return nil, invalidf("run %s belongs to a task; use the task's routes", run.ID)
	}
	parked, err := act(run)
	if err != nil {
		return nil, failure{err, http.StatusConflict}
	}
	if parked {
		err = s.Workflows.Background(run, false)
	}
	return done(err)
}
