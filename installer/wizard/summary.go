package wizard

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"osf/harnesses"
	"osf/installer"
	"osf/settings"
)

func (w *wizard) askSummary() (step, error) {
	if err := w.replan(); err != nil {
		return nil, err
	}
	// A yes to replacing a file does not cover an edit made since its diff was shown.
	if len(w.request.Answers) > 0 {
		if err := w.reviewed.Fresh(); err != nil {
			return nil, err
		}
	}
	title, confirm := w.proposal()
	q := question{
		stage: stageReview, title: title, body: w.summary(),
		choices: []choice{confirm, showChanges(), cancellation()},
	}
	if w.plan.Empty() {
		q.title, q.choices = "There is nothing to change", []choice{{"confirm", "Finish", ""}}
	}
	_, err := w.decide(q)
	return w.apply, err
}

// decide asks about the plan, and shows its diff as often as the user wants.
func (w *wizard) decide(q question) (string, error) {
	for {
		switch answer, err := w.pick(q); {
		case err == nil && answer == "cancel":
			return "", context.Canceled
		case err != nil || answer != "diff":
			return answer, err
		}
		diff := question{stage: q.stage, title: "What would change", body: diffLines(w.plan.Diff()), choices: []choice{{label: "Back to the summary"}}, nested: true}
		if err := w.ask(&diff); err != nil && !errors.Is(err, errBack) {
			return "", err
		}
	}
}

// proposal returns the question that the plan puts, and the answer that carries it out.
func (w *wizard) proposal() (title string, confirm choice) {
	from, to := w.plan.Installed, w.Request.Version
	confirm = choice{"confirm", "Upgrade", "`osf restore` undoes it"}
	what := "osf from " + from + " to " + to
	switch {
	case from == "":
		confirm.label, confirm.note, what = "Install", "`osf uninstall` takes it out again", "osf "+to
	case from == to:
		confirm.label, what = "Update", "this install"
	case installer.IsDowngrade(from, to):
		confirm.label = "Downgrade"
	}
	title = confirm.label + " " + what + "?"
	if w.DryRun {
		confirm.label, confirm.note = "Preview", "a dry run writes nothing"
	}
	return title, confirm
}

func showChanges() choice { return choice{"diff", "Show the changes", "as a diff"} }

func cancellation() choice { return choice{"cancel", "Cancel", ""} }

// summary describes the plan: the choices, where it writes, and each change that touches something of the user's.
func (w *wizard) summary() []line {
	p := w.plan
	models := w.modelsOf(w.chosen(), p.Pack.Roles()...)
	if i := slices.Index(models, settings.Inherit); i >= 0 {
		models = append(slices.Delete(models, i, i+1), "whichever the harness is using")
	}
	var lines []line
	row := func(label string, items ...string) {
		if len(items) > 0 {
			lines = append(lines, line{label: label, text: strings.Join(items, ", ")})
		}
	}
	row("Place", place(w.site))
	row("Harnesses", harnesses.Titles(w.chosen()))
	row("Pack", fmt.Sprintf("%d agents, %d skills, %d commands", len(p.Pack.Agents), len(p.Pack.Skills), len(p.Pack.Commands)))
	row("Team packs", p.Config.Packs...)
	row("Without", p.Config.Without...)
	row("Models", models...)
	row("Extras", w.extras()...)
	row("Writes to", topFolders(p.Files())...)
	for _, section := range []struct {
		action installer.Action
		title  string
	}{
		{installer.Replace, "Yours, replaced after a backup"},
		{installer.Conflict, "In conflict, so yours stay"},
		{installer.Merge, "Your edits, merged with osf's changes"},
		{installer.Kept, "Yours, kept in place of osf's"},
		{installer.Left, "No longer needed, but edited, so left in place"},
		{installer.PutBack, "Yours, put back"},
		{installer.Remove, "Removed"},
		{installer.Repair, "Missing, so written again"},
		{installer.Update, "Updated"},
	} {
		changes := p.With(section.action)
		if len(changes) > 0 {
			lines = append(lines, line{}, line{text: fmt.Sprintf("%s (%d)", section.title, len(changes)), tone: heading})
		}
		for _, c := range changes {
			lines = append(lines, line{text: "  " + c.Name()})
		}
	}
	return lines
}

// topFolders sums up sorted paths, looking past the folders that hold everything, such as ~/.config.
func topFolders(paths []string) []string {
	var tops []string
	for _, path := range paths {
		end := 0
		for part := range strings.SplitAfterSeq(path, "/") {
			if end += len(part); !slices.Contains([]string{"/", "~/", ".config/"}, part) {
				break
			}
		}
		tops = append(tops, path[:end])
	}
	return slices.Compact(tops)
}
