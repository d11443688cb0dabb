package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"osf/installer"
)

func (a *app) restoreCommand() *cobra.Command {
	var yes, dryRun bool
	cmd := &cobra.Command{
		Use:        "restore",
		SuggestFor: []string{"undo"},
		Short:      "Undo osf's last change from its backup",
		Long: `Undo the last install, upgrade, resolve or uninstall from its backup. Run it
again to go back further. It asks before overwriting a file that has changed
since, and keeps a copy of that file.`,
		Example: `  osf restore
  osf restore --global --dry-run`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.restore(cmd.Context(), yes, dryRun) },
	}
	a.addScopeFlags(cmd)
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "overwrite newer files without asking")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "print the changes as diffs, and write nothing")
	return cmd
}

func (a *app) restore(ctx context.Context, yes, dryRun bool) error {
	site, err := a.site()
	if err != nil {
		return err
	}
	makePlan := func() (*installer.Plan, error) { return installer.Restore(site) }
	if dryRun {
		return a.preview(makePlan)
	}
	plan, err := makePlan()
	if err != nil {
		return err
	}
	if newer := plan.With(installer.Replace); len(newer) > 0 && !yes {
		a.warnf("These files have changed since osf's last run:\n")
		for _, c := range newer {
			a.warnf("  %s\n", c.Path)
		}
		if !a.interactive() {
			return errors.New("nothing was restored; add --yes to overwrite them, which keeps a copy")
		}
		if err := a.confirm(ctx, "Overwrite them? A copy is kept."); err != nil {
			return err
		}
	}
	if err := plan.Apply(ctx); err != nil {
		return err
	}
	if a.json {
		return a.printJSON(newPlanResult(plan))
	}
	a.printf("Undid the last change %s%s.\n", where(site), aside(tally(plan)))
	a.printChanges(plan, installer.Replace)
	return nil
}
