package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"osf/harnesses"
	"osf/installer"
)

func (a *app) resolveCommand() *cobra.Command {
	var mine, theirs bool
	cmd := &cobra.Command{
		Use:   "resolve [PATH]",
		Short: "Settle a conflict between your edit and the pack's",
		Long: `Settle a conflict that an upgrade left waiting. PATH is as osf status prints it;
a config file's path alone means every conflict in that file. Without --mine or
--new, the difference is shown. Without PATH, the waiting conflicts are listed.`,
		Example: `  osf resolve .agents/skills/osf-tdd/SKILL.md           show the difference
  osf resolve .agents/skills/osf-tdd/SKILL.md --mine
  osf resolve '.opencode/opencode.json#command.osf:plan' --new`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case mine && theirs:
				return usagef("choose either --mine or --new")
			case len(args) == 0:
				return a.listConflicts(mine || theirs)
			case mine:
				return a.resolve(cmd.Context(), args[0], installer.Mine)
			case theirs:
				return a.resolve(cmd.Context(), args[0], installer.New)
			default:
				return a.showConflict(args[0])
			}
		},
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			var names []string
			if plan, err := a.currentPlan(); err == nil {
				for _, c := range plan.With(installer.Conflict) {
					names = append(names, c.Name())
				}
			}
			return names, cobra.ShellCompDirectiveNoFileComp
		},
	}
	a.addScopeFlags(cmd)
	cmd.Flags().BoolVar(&mine, "mine", false, "keep your version")
	cmd.Flags().BoolVar(&theirs, "new", false, "take the pack's version, after a backup")
	return cmd
}

func (a *app) resolve(ctx context.Context, name string, side installer.Side) error {
	site, changes, err := a.changesAt(name)
	if err != nil {
		return err
	}
	request := installer.Request{Version: version, Answers: map[string]installer.Side{}}
	for _, c := range changes {
		request.Answers[c.Name()] = side
	}
	plan, err := installer.Run(ctx, site, func() (*installer.Plan, error) { return installer.Install(site, request) })
	if err != nil {
		return err
	}
	return a.reportInstall(plan)
}

// conflict is what --json prints of one.
type conflict struct {
	installer.Change
	Diff string `json:"diff"`
}

func (a *app) printConflictsJSON(changes []installer.Change) error {
	conflicts := []conflict{}
	for _, c := range changes {
		conflicts = append(conflicts, conflict{c, c.Diff()})
	}
	return a.printJSON(map[string][]conflict{"conflicts": conflicts})
}

func (a *app) showConflict(name string) error {
	_, changes, err := a.changesAt(name)
	switch {
	case err != nil:
		return err
	case a.json:
		return a.printConflictsJSON(changes)
	}
	for _, c := range changes {
		a.printf("%s\n%s", c.Name(), c.Diff())
	}
	a.warnf("\nAdd --mine or --new to settle it.\n")
	return nil
}

func (a *app) listConflicts(sideChosen bool) error {
	plan, err := a.currentPlan()
	if err != nil {
		return err
	}
	waiting := plan.With(installer.Conflict)
	switch {
	case a.json:
		err = a.printConflictsJSON(waiting)
	case len(waiting) == 0:
		a.printf("No conflict waits.\n")
	default:
		a.printf("%s.\n", conflictsWaiting(len(waiting)))
		a.printChanges(plan, installer.Conflict)
	}
	if err == nil && sideChosen && len(waiting) > 0 {
		return usagef("nothing was settled: name one of these")
	}
	return err
}

// changesAt returns the site, and what there is to settle under name.
func (a *app) changesAt(name string) (harnesses.Site, []installer.Change, error) {
	plan, err := a.currentPlan()
	if err != nil {
		return harnesses.Site{}, nil, err
	}
	changes := openChanges(plan, name)
	if len(changes) == 0 {
		err = fmt.Errorf("no conflict waits at %s; `osf status%s` lists them", name, scopeFlag(plan.Site))
	}
	return plan.Site, changes, err
}

// openChanges returns the conflicts that name means. With none, it may mean a unit
// that the user has edited or has their own version of.
func openChanges(plan *installer.Plan, name string) []installer.Change {
	names := []string{filepath.ToSlash(name)}
	if abs, err := filepath.Abs(name); err == nil {
		names = append(names, plan.Site.Show(abs))
	}
	other := func(c installer.Change) bool {
		return !c.Open() || !slices.ContainsFunc(names, func(n string) bool { return n == c.Name() || n == c.Path || n == c.Waiting })
	}
	if conflicts := slices.DeleteFunc(plan.With(installer.Conflict), other); len(conflicts) > 0 {
		return conflicts
	}
	return slices.DeleteFunc(plan.With(installer.Edited, installer.Kept), func(c installer.Change) bool {
		return other(c) || !slices.Contains(names, c.Name())
	})
}
