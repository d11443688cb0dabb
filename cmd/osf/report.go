package main

import (
	"fmt"
	"slices"
	"strings"

	"osf/harnesses"
	"osf/installer"
	"osf/validate"
)

// planResult is what --json prints of a plan.
type planResult struct {
	Version   string   `json:"version"`
	Installed string   `json:"installed"`
	Scope     string   `json:"scope"`
	Harnesses []string `json:"harnesses"`
	// Files are those written or removed, and Changes leaves out what was already as wanted.
	Files    []string           `json:"files"`
	Changes  []installer.Change `json:"changes"`
	Backup   string             `json:"backup,omitempty"`
	Diff     string             `json:"diff,omitempty"`
	Findings []validate.Finding `json:"findings,omitempty"`
}

func newPlanResult(plan *installer.Plan) planResult {
	result := planResult{
		Version: version, Installed: plan.Installed, Scope: "project", Backup: plan.Backup,
		Harnesses: append([]string{}, plan.Config.Harnesses...),
		Files:     append([]string{}, plan.Files()...),
		Changes:   slices.DeleteFunc(append([]installer.Change{}, plan.Changes...), func(c installer.Change) bool { return c.Action == installer.Current }),
	}
	if plan.Site.Global {
		result.Scope = "global"
	}
	return result
}

// reportInstall validates what an install has written, and tells the user how it went.
func (a *app) reportInstall(plan *installer.Plan) error {
	chosen := harnesses.Named(plan.Config.Harnesses...)
	findings := validate.Check(plan.Site, validate.Options{Harnesses: chosen, Setup: &plan.Setup, FormerRoles: plan.Roles}).Findings
	var failures, others []validate.Finding
	for _, f := range findings {
		if f.Fatal || f.Severity == validate.Error && plan.Wrote(f.File, f.Key) {
			failures = append(failures, f)
		} else {
			others = append(others, f)
		}
	}
	if a.json {
		result := newPlanResult(plan)
		result.Findings = findings
		if err := a.printJSON(result); err != nil {
			return err
		}
	} else {
		a.printInstall(plan, chosen, failures, others)
	}
	if len(failures) > 0 {
		return errReported
	}
	return nil
}

func (a *app) printInstall(plan *installer.Plan, chosen []*harnesses.Harness, failures, others []validate.Finding) {
	target := fmt.Sprintf("for %s %s", harnesses.Titles(chosen), where(plan.Site))
	switch conflicts := len(plan.With(installer.Conflict)); {
	case plan.Empty() && conflicts > 0:
		a.printf("Nothing was changed: osf %s is installed %s, and %s.\n", version, target, conflictsWaiting(conflicts))
	case plan.Empty():
		a.printf("Nothing to do: osf %s is up to date %s.\n", version, target)
	case plan.Installed == "":
		a.printf("Installed osf %s %s: %s, %s and %s.\n", version, target,
			count(len(plan.Pack.Agents), "agent"), count(len(plan.Pack.Skills), "skill"), count(len(plan.Pack.Commands), "command"))
	case plan.Installed != version:
		a.printf("Changed osf %s to %s %s%s.\n", plan.Installed, version, target, aside(tally(plan)))
	default:
		a.printf("Updated osf %s %s%s.\n", version, target, aside(tally(plan)))
	}
	if plan.Empty() && len(failures) == 0 {
		a.printChanges(plan, installer.Conflict)
		return
	}
	a.printChanges(plan, installer.Merge, installer.Replace, installer.PutBack, installer.Kept, installer.Left, installer.Conflict)
	if len(failures) > 0 {
		a.printSomeFindings(failures)
		a.warnf("osf: the harness will not work until the errors above are fixed.\n")
		return
	}
	var steps []string
	var warnings []validate.Finding
	for _, f := range others {
		if f.Code == validate.StepRemaining {
			undone, _, _ := strings.Cut(f.Message, "; ")
			steps = append(steps, strings.ToUpper(f.Fix[:1])+f.Fix[1:]+aside(undone))
		} else if f.Code != validate.Prerequisite {
			warnings = append(warnings, f)
		}
	}
	a.printSomeFindings(warnings)
	for i, p := range plan.Missing() {
		if i == 0 {
			a.warnf("\nStill missing:\n")
		}
		a.warnf("  %s\n    %s\n", p.Describe(), p.Fix)
	}
	if plan.Installed == "" {
		steps = append(steps, firstCommands(chosen, len(steps) > 0)...)
	}
	if len(steps) > 0 {
		a.printf("\nNext:\n  %s\n", strings.Join(steps, "\n  "))
	}
}

// firstCommands says what a newcomer types in each harness. Earlier steps may already say to start it.
func firstCommands(chosen []*harnesses.Harness, afterSteps bool) (lines []string) {
	for _, h := range chosen {
		if afterSteps {
			lines = append(lines, fmt.Sprintf("In %s, type %sosf:grill", h.Title, h.Sigil))
		} else {
			lines = append(lines, fmt.Sprintf("Start %s and type %sosf:grill", h.Binaries[0], h.Sigil))
		}
	}
	return lines
}

// printSomeFindings keeps a project's many old warnings from burying the result.
func (a *app) printSomeFindings(findings []validate.Finding) {
	const shown = 8
	if len(findings) > 0 {
		a.warnf("\n")
	}
	a.printFindings(a.stderr, findings[:min(shown, len(findings))])
	if len(findings) > shown {
		a.warnf("... and %d more; `osf validate` lists them all.\n", len(findings)-shown)
	}
}

// printChanges lists the changes that have these actions, under a heading for each.
func (a *app) printChanges(plan *installer.Plan, actions ...installer.Action) {
	headings := map[installer.Action]string{
		installer.Add:      "Not installed yet:",
		installer.Repair:   "Missing:",
		installer.Update:   "Outdated:",
		installer.Remove:   "No longer wanted:",
		installer.Edited:   "Edited by you:",
		installer.Merge:    "Your edits merged with the pack's changes:",
		installer.Replace:  "Replaced; your versions are in " + plan.Site.GlobalSite().Show(plan.Backup) + ":",
		installer.PutBack:  "Your own versions are back:",
		installer.Kept:     "Kept your own (--force replaces them, after a backup):",
		installer.Left:     "Left in place:",
		installer.Conflict: "In conflict; yours stays until `osf resolve" + scopeFlag(plan.Site) + " PATH --mine` or `--new`:",
	}
	for _, action := range actions {
		changes := plan.With(action)
		if len(changes) > 0 {
			a.printf("\n%s\n", headings[action])
		}
		for _, c := range changes {
			if c.Waiting != "" {
				c.Note = "the new one is " + c.Waiting
			}
			a.printf("  %s%s\n", c.Name(), aside(c.Note))
		}
	}
}

// tally counts a plan's changes, as in "2 added, 1 removed".
func tally(plan *installer.Plan) string {
	var parts []string
	add := func(done string, actions ...installer.Action) {
		if n := len(plan.With(actions...)); n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, done))
		}
	}
	add("added", installer.Add, installer.Repair)
	add("updated", installer.Update)
	add("merged", installer.Merge)
	add("replaced", installer.Replace)
	add("removed", installer.Remove)
	add("restored", installer.PutBack)
	return list(parts)
}
