package main

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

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
			if mine && theirs {
				return usagef("choose either --mine or --new")
			}
			plan, err := a.currentPlan()
			if err != nil {
				return err
			}
			if len(args) == 0 {
				return a.listConflicts(plan, mine || theirs)
			}
			changes := openChanges(plan, args[0])
			if len(changes) == 0 {
				return fmt.Errorf("no conflict waits at %s; `osf status` lists them", args[0])
			}
			request := installer.Request{Version: version, Answers: map[string]installer.Side{}}
			for _, c := range changes {
				switch {
				case mine:
					request.Answers[c.Name()] = installer.Mine
				case theirs:
					request.Answers[c.Name()] = installer.New
				default:
					a.printf("%s\n%s", c.Name(), c.Diff())
				}
			}
			if !mine && !theirs {
				return usagef("nothing was settled: add --mine or --new")
			}
			plan, err = installer.Run(cmd.Context(), plan.Site, func() (*installer.Plan, error) { return installer.Install(plan.Site, request) })
			if err != nil {
				return err
			}
			return a.reportInstall(plan)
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

func (a *app) listConflicts(plan *installer.Plan, sideChosen bool) error {
	if len(plan.With(installer.Conflict)) == 0 {
		a.printf("No conflict waits.\n")
		return nil
	}
	a.printChanges(plan, installer.Conflict)
	if sideChosen {
		return usagef("nothing was settled: name one of these")
	}
	return nil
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
