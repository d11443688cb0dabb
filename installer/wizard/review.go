package wizard

import (
	"fmt"
	"slices"
	"strings"

	"osf/assets"
	"osf/installer"
)

// review starts the questions about the user's own versions. An answer holds
// only for the difference that was shown, so earlier ones are forgotten.
func (w *wizard) review() (step, error) {
	w.listings.stop()
	w.request.Answers = map[string]installer.Side{}
	if err := w.replan(); err != nil {
		return nil, err
	}
	w.reviewed = w.plan
	return w.askEach(w.plan.With(installer.Conflict), 0, w.askReplace(w.kept(), w.leftovers())), nil
}

// askEach shows the changes from index i on as diffs, and then goes to after.
func (w *wizard) askEach(changes []installer.Change, i int, after step) step {
	if i == len(changes) {
		return after
	}
	return func() (step, error) {
		c := changes[i]
		q := question{stage: stageReview, hint: c.Name(), body: diffLines(c.Diff())}
		if c.Action == installer.Conflict {
			q.title = fmt.Sprintf("Conflict %d of %d: you and osf changed the same part", i+1, len(changes))
			q.choices = []choice{{"later", "Decide later", "yours stays, and `osf resolve` settles it"}}
		} else {
			q.title = fmt.Sprintf("Same name %d of %d: you have your own", i+1, len(changes))
		}
		q.choices = append(q.choices, choice{"mine", "Keep mine", ""}, choice{"new", "Take the new one", "yours goes into a backup"})
		sides := map[string]installer.Side{"mine": installer.Mine, "new": installer.New}
		for value, side := range sides {
			if w.request.Answers[c.Name()] == side {
				q.answer = []string{value}
			}
		}
		answer, err := w.pick(q)
		if err != nil {
			return nil, err
		}
		w.request.Answers[c.Name()] = sides[answer]
		return w.askEach(changes, i+1, after), nil
	}
}

// kept returns the user's own units that osf could replace.
func (w *wizard) kept() []installer.Change {
	return slices.DeleteFunc(w.plan.With(installer.Kept), func(c installer.Change) bool { return !c.Open() })
}

// leftovers are the kept units that oh-see-flow, which uses the same names, seems to have installed.
type leftovers struct {
	changes []installer.Change
	// broken is whether its commands still have the "prompt" key that stops a harness from starting.
	found, broken bool
}

func (w *wizard) leftovers() leftovers {
	var left leftovers
	var skills, commands bool
	for _, c := range w.kept() {
		switch {
		case len(c.Key) == 0 && strings.Contains(c.Path, "skills/"+assets.Prefix):
			skills = true
		case len(c.Key) > 0 && strings.HasPrefix(c.Key[len(c.Key)-1], "osf:"):
			commands = true
			if !left.broken {
				doc, err := w.site.ReadConfig(w.site.Resolve(c.Path))
				left.broken = err == nil && doc.Get(append(slices.Clip(c.Key), "prompt")).Exists()
			}
		default:
			continue
		}
		left.changes = append(left.changes, c)
	}
	left.found = left.broken || skills && commands
	return left
}

// askReplace offers osf's versions in place of the user's same-named units.
func (w *wizard) askReplace(kept []installer.Change, left leftovers) step {
	if len(kept) == 0 {
		return w.askSummary
	}
	q := question{
		stage: stageReview,
		title: "You already have these, under names that osf uses",
		hint:  "Where you keep yours, osf's version is not installed.",
		choices: []choice{
			{"keep", "Keep mine", ""},
			{"replace", "Replace them", "after a backup; `osf restore` undoes it"},
			{"each", "Decide one by one", "with a diff of each"},
		},
	}
	offered, after := kept, step(w.askSummary)
	if left.found {
		// What else the user has is a separate question.
		offered = left.changes
		rest := slices.DeleteFunc(slices.Clone(kept), func(c installer.Change) bool {
			return slices.ContainsFunc(offered, func(o installer.Change) bool { return o.Name() == c.Name() })
		})
		after = w.askReplace(rest, leftovers{})
		q.title = "These look like oh-see-flow's. Replace them with osf's?"
	}
	if left.broken {
		q.hint = `Its commands have "prompt" in place of "template", and your harness will not start until they are replaced or fixed.`
	}
	for _, c := range offered {
		q.body = append(q.body, line{text: c.Name()})
	}
	return func() (step, error) {
		answer, err := w.pick(q)
		if err != nil || answer == "each" {
			return w.askEach(offered, 0, after), err
		}
		for _, c := range offered {
			if delete(w.request.Answers, c.Name()); answer == "replace" {
				w.request.Answers[c.Name()] = installer.New
			}
		}
		return after, nil
	}
}
