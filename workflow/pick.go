package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"osf/workflow/engine"
	"osf/workflow/store"
)

// ErrNoRuns means that no workflow has been started in the project.
var ErrNoRuns = errors.New("no workflow has run here yet")

// Runs returns the runs of workflows, newest first.
func (s Service) Runs() ([]engine.Run, error) { return s.Engine.Runs(Kind) }

// Current returns the run with an id, or with "" the newest that is under way, or else the newest.
func (s Service) Current(id string) (engine.Run, error) {
	if id != "" {
		return s.run(id)
	}
	runs, err := s.Runs()
	if err != nil || len(runs) == 0 {
		return engine.Run{}, cmp.Or(err, ErrNoRuns)
	}
	return runs[max(slices.IndexFunc(runs, engine.Run.UnderWay), 0)], nil
}

// run returns the run with an id, of which the start is enough.
func (s Service) run(id string) (engine.Run, error) {
	id = strings.ToLower(id)
	if !engine.IsID(id) {
		switch matches, err := s.Engine.Store.RunIDs(id); {
		case err != nil:
			return engine.Run{}, err
		case len(matches) > 1:
			return engine.Run{}, fmt.Errorf("more than one run's id starts with %s; give more of it", id)
		case len(matches) == 1:
			id = matches[0]
		}
	}
	run, err := s.Engine.Run(id)
	if errors.Is(err, store.ErrNoRun) {
		err = fmt.Errorf("%w; list them with: osf workflow status --all", err)
	}
	return run, err
}

// shortestID is the least of an id that will hardly be a word or a number by chance.
const shortestID = 4

// NamesRun reports whether a word that could also be an answer or a name is meant as a run's id.
func (s Service) NamesRun(word string) bool {
	word = strings.ToLower(word)
	if len(word) < shortestID || engine.IsID(word) {
		return engine.IsID(word)
	}
	matches, _ := s.Engine.Store.RunIDs(word) // Whatever reads the run next reports a faulty store.
	return len(matches) > 0
}

// only returns the run with an id, or with "" the only one that fits. state says what fitting means.
func (s Service) only(id, state string, fits func(engine.Run) bool) (engine.Run, error) {
	if id != "" {
		return s.run(id)
	}
	runs, err := s.Runs()
	if err != nil {
		return engine.Run{}, err
	}
	runs = slices.DeleteFunc(runs, func(run engine.Run) bool { return !fits(run) })
	switch len(runs) {
	case 0:
		return engine.Run{}, fmt.Errorf("no run %s", state)
	case 1:
		return runs[0], nil
	}
	var named []string
	for _, run := range runs {
		named = append(named, fmt.Sprintf("%s (%s)", run.ID, run.Name))
	}
	return engine.Run{}, fmt.Errorf("more than one run %s; name one of %s", state, strings.Join(named, ", "))
}

// Cancellable returns the run with an id, or with "" the only one under way.
func (s Service) Cancellable(id string) (engine.Run, error) {
	return s.only(id, "is under way", engine.Run.UnderWay)
}

// Resumable returns the run with an id, or with "" the newest if that can be resumed, or else
// the only one that can.
func (s Service) Resumable(id string) (engine.Run, error) {
	resumable := func(run engine.Run) bool {
		return !run.Active && (run.Status == store.Failed || len(questionsOf(run, store.Handover)) > 0)
	}
	if runs, err := s.Runs(); id == "" && err == nil && len(runs) > 0 && resumable(runs[0]) {
		return runs[0], nil
	}
	return s.only(id, "can be resumed", resumable)
}

func questionsOf(run engine.Run, kinds ...store.QuestionKind) []store.Question {
	return slices.DeleteFunc(slices.Clone(run.Questions), func(q store.Question) bool { return !slices.Contains(kinds, q.Kind) })
}

// ForPerson returns the questions of a run that are for a person.
func ForPerson(run engine.Run) []store.Question {
	return questionsOf(run, store.Checkpoint, store.Permission)
}

// Asking returns a question for a person, and its run. id and number may be left out where only
// one fits.
func (s Service) Asking(id string, number int64) (engine.Run, store.Question, error) {
	return s.asking(id, number, "an answer", store.Checkpoint, store.Permission)
}

func (s Service) asking(id string, number int64, awaited string, kinds ...store.QuestionKind) (engine.Run, store.Question, error) {
	fitting := func(run engine.Run) []store.Question {
		return slices.DeleteFunc(questionsOf(run, kinds...), func(q store.Question) bool { return number != 0 && q.ID != number })
	}
	run, err := s.only(id, "waits for "+awaited, func(run engine.Run) bool { return len(fitting(run)) > 0 })
	if err != nil {
		return run, store.Question{}, err
	}
	switch questions := fitting(run); {
	case len(questions) == 1:
		return run, questions[0], nil
	case len(questions) > 1:
		err = fmt.Errorf("run %s has %d open questions; name one by its number, which its status shows", run.ID, len(questions))
	case number != 0:
		err = fmt.Errorf("run %s has no open question %d", run.ID, number)
	default:
		err = fmt.Errorf("run %s does not wait for %s", run.ID, awaited)
	}
	return run, store.Question{}, err
}

// ShownSteps is how many of a run's newest steps are read for display.
const ShownSteps = 500

// Picture returns the graph of a workflow, or of a run with its steps. With "" that is the current run.
func (s Service) Picture(ctx context.Context, nameOrID string) (*engine.Shape, []store.Step, error) {
	if nameOrID != "" && !engine.IsID(nameOrID) {
		w, err := s.Find(ctx, nameOrID)
		if err == nil {
			return w.Graph.Shape(), nil, nil
		}
		if !s.NamesRun(nameOrID) {
			return nil, nil, err
		}
	}
	run, err := s.Current(nameOrID)
	if err != nil {
		return nil, nil, err
	}
	shape, err := s.Engine.Shape(run.ID)
	if err != nil {
		return nil, nil, err
	}
	steps, err := s.Engine.Steps(run, ShownSteps)
	return shape, steps, err
}
