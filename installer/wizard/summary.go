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
	verb := "Install"
	if w.plan.Installed != "" {
		verb = "Update"
	}
	q := question{
		stage: stageReview, title: verb + " osf " + w.Request.Version + "?", body: w.summary(),
		choices: []choice{w.confirmation(verb, ""), {"diff", "Show the changes", "as a diff"}, cancellation()},
	}
	if w.plan.Empty() {
		q.title, q.choices = "There is nothing to change", []choice{{"confirm", "Finish", ""}}
	}
	for {
		switch answer, err := w.pick(q); {
		case err != nil || answer == "confirm":
			return nil, err
		case answer == "cancel":
			return nil, context.Canceled
		}
		diff := question{stage: stageReview, title: "What would change", body: diffLines(w.plan.Diff()), choices: []choice{{label: "Back to the summary"}}}
		if err := w.ask(&diff); err != nil && !errors.Is(err, errBack) {
			return nil, err
		}
	}
}

func (w *wizard) confirmation(verb, note string) choice {
	if w.DryRun {
		return choice{"confirm", "Preview", "a dry run writes nothing"}
	}
	return choice{"confirm", verb, note}
}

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
	row("Extras", extras(p.Config)...)
	row("Changes", topFolders(p.Files())...)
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
		top := ""
		for part := range strings.SplitAfterSeq(path, "/") {
			if top += part; !slices.Contains([]string{"/", "~/", ".config/"}, part) {
				break
			}
		}
		tops = append(tops, top)
	}
	return slices.Compact(tops)
}
