package hook

import (
	"context"
	"reflect"
	"slices"
	"strings"
	"time"

	"osf/workflow"
	"osf/workflow/console"
	"osf/workflow/engine"
	"osf/workflow/loop"
	"osf/workflow/store"
)

const (
	watchInterval = 500 * time.Millisecond
	// lingering is how long the chip shows a run of the project's that has stopped.
	lingering = time.Minute
	// viewSteps is how many of the newest steps the panel lists.
	viewSteps = 12
)

// A View is a chip for a chat's footer, and the lines of its panel.
type View struct {
	Chip  Line   `json:"chip,omitzero"`
	Lines []Line `json:"lines"`
}

// A Line is text, and the name of its colour if it has one.
type Line struct {
	Text string `json:"text"`
	Tone string `json:"tone,omitempty"`
}

// Watch calls show with a session's view, and again whenever that changes, until ctx ends or show fails.
func (s Service) Watch(ctx context.Context, session string, show func(View) error) error {
	var shown View
	for {
		view, err := s.view(session)
		if err != nil {
			view = View{Lines: []Line{{console.Printable(err.Error()), "error"}}}
		}
		if !reflect.DeepEqual(view, shown) {
			if err := show(view); err != nil {
				return err
			}
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(watchInterval):
			shown = view
		}
	}
}

func (s Service) view(session string) (View, error) {
	run, found, err := s.activeRun(session)
	if !found {
		return View{Lines: []Line{{Text: "Nothing is running. Start or end a prompt with #workflow to have its work reviewed."}}}, err
	}
	steps, err := s.engine.Steps(run, viewSteps)
	if err != nil {
		return View{}, err
	}
	mark, state, details := run.Status, console.State(run), runDetails(run)
	if run.Kind == Kind {
		report, err := s.Report(run.ID)
		if err != nil {
			return View{}, err
		}
		if state = report.Headline(); run.Exit == nodeGaps || run.Exit == nodeBlocked {
			mark = store.Failed
		}
		_, details, _ = strings.Cut(report.String(), "\n")
	} else if run.Status == store.Running && len(steps) > 0 {
		state = steps[len(steps)-1].Node
	}
	view := View{Chip: Line{console.Mark(mark) + " " + console.Clip(run.Name, 20) + ": " + console.Clip(state, 24), tone(mark)}}
	view.Lines = []Line{view.Chip, {Text: console.Task(run, 200)}, {}}
	for _, step := range steps {
		view.Lines = append(view.Lines, Line{console.StepLine(step), tone(step.Status)})
	}
	view.Lines = append(view.Lines, Line{}, Line{Text: console.Printable(details)})
	return view, nil
}

// activeRun picks, of the project's workflows and loops and the session's latest review, one that
// is running or waits for a person, or else the one that changed last.
func (s Service) activeRun(session string) (run engine.Run, found bool, err error) {
	var runs []engine.Run
	for _, kind := range []string{Kind, workflow.Kind, loop.Kind} {
		all, err := s.engine.Runs(kind)
		if err != nil {
			return run, false, err
		}
		if i := slices.IndexFunc(all, func(r engine.Run) bool { return r.Kind == Kind && requestOf(r).Session == session }); i >= 0 {
			runs = append(runs, all[i])
		}
		runs = append(runs, slices.DeleteFunc(all, func(r engine.Run) bool {
			return r.Kind == Kind || !r.UnderWay() && time.Since(r.Updated) > lingering
		})...)
	}
	if len(runs) == 0 {
		return run, false, nil
	}
	slices.SortStableFunc(runs, func(a, b engine.Run) int { return b.Updated.Compare(a.Updated) })
	return runs[max(slices.IndexFunc(runs, func(r engine.Run) bool { return r.Active || r.Kind != Kind && r.UnderWay() }), 0)], true, nil
}

// runDetails returns the result of a run that is not a review, or what it needs.
func runDetails(run engine.Run) string {
	switch run.Status {
	case store.Done:
		return console.Result(run.Output)
	case store.Failed:
		return run.Error + "\nContinue it with: " + console.HowToResume(run)
	}
	var questions []string
	for _, q := range run.Questions {
		questions = append(questions, console.Question(q), console.HowToAnswer(run, q))
	}
	return strings.Join(questions, "\n")
}

func tone(status store.Status) string {
	return map[store.Status]string{store.Running: "info", store.Waiting: "warning", store.Done: "success", store.Failed: "error"}[status]
}
