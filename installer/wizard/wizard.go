// Package wizard asks a person what to install. It turns the answers into an
// installer.Request, and nothing is written before they confirm its plan.
package wizard

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"os"

	"osf/harnesses"
	"osf/installer"
	"osf/settings"
)

// Options is what the wizard starts from.
type Options struct {
	// Sites are the places on offer: a project, the global site, or both in that order.
	Sites []harnesses.Site
	// Request holds the flags, which supply the first answers.
	Request installer.Request
	// DryRun returns the confirmed plan without applying it.
	DryRun bool
	// In and Out are the terminal.
	In, Out *os.File
}

// Run asks its questions and applies the plan that the user confirms. If they
// leave instead, the error is context.Canceled.
func Run(ctx context.Context, o Options) (*installer.Plan, error) {
	w := &wizard{Options: o, ctx: ctx, listings: listings{}}
	defer w.listings.stop()
	var failure error
	err := terminalFor(o.In, o.Out)(ctx, func(yield func(*question) bool) { failure = w.walk(yield) })
	if w.applied { // whatever became of the terminal since
		return w.plan, nil
	}
	return w.plan, cmp.Or(err, failure)
}

// terminal puts each question to the user, until there are no more or the user leaves.
type terminal func(ctx context.Context, questions iter.Seq[*question]) error

// step asks any number of questions and returns the step after it, or nil at the end.
type step func() (step, error)

// errBack ends a step whose user wants the one before.
var errBack = errors.New("back")

type wizard struct {
	Options
	ctx  context.Context
	site harnesses.Site
	// request and models are the answers so far, and plan is what follows from them.
	request installer.Request
	models  settings.Models
	plan    *installer.Plan
	// reviewed is the plan whose differences the user has been shown.
	reviewed *installer.Plan
	applied  bool
	// recorded holds the site's settings, and global the global ones where they supply a new project's first answers.
	recorded, global harnesses.Setup
	listings         listings

	yield func(*question) bool
	// history holds the finished steps that asked something, and asked is whether the current one has.
	history []step
	asked   bool
	// notice goes above the next question.
	notice string
}

// walk runs the steps, and hands their questions to yield.
func (w *wizard) walk(yield func(*question) bool) error {
	w.yield = yield
	for current := step(w.start); current != nil; {
		w.asked = false
		next, err := current()
		changed, located := errors.AsType[*harnesses.FileError](err)
		switch last := len(w.history) - 1; {
		case located && errors.Is(err, installer.ErrStale):
			w.notice = changed.File + " changed while the wizard was open. Nothing was written; this is the new plan."
			next, w.history = w.review, nil
		case errors.Is(err, errBack) && last < 0:
			return context.Canceled
		case errors.Is(err, errBack):
			next, w.history = w.history[last], w.history[:last]
		case err != nil:
			return err
		case w.asked:
			w.history = append(w.history, current)
		}
		current = next
	}
	return nil
}

// apply is the last step, and the only one that writes.
func (w *wizard) apply() (step, error) {
	if w.DryRun {
		return nil, nil
	}
	err := w.plan.Apply(w.ctx)
	w.applied = err == nil
	return nil, err
}

// ask returns once q has its answer.
func (w *wizard) ask(q *question) error {
	q.notice, q.first = w.notice, len(w.history) == 0 && !q.nested
	w.notice, w.asked = "", true
	switch {
	case !w.yield(q):
		return context.Canceled
	case q.back:
		return errBack
	}
	return nil
}

// pick asks a question with one answer.
func (w *wizard) pick(q question) (string, error) {
	if err := w.ask(&q); err != nil {
		return "", err
	}
	return q.answer[0], nil
}

// replan works out the plan for the answers so far.
func (w *wizard) replan() (err error) {
	request := w.request
	request.Models = w.modelChoices()
	w.plan, err = installer.Install(w.site, request)
	return err
}

// chosen returns the harnesses of the current plan.
func (w *wizard) chosen() []*harnesses.Harness { return harnesses.Named(w.plan.Config.Harnesses...) }
