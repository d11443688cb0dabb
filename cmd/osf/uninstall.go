package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"osf/harnesses"
	"osf/installer"
	"osf/settings"
	"osf/validate"
)

type uninstallOptions struct {
	harnesses   []string
	yes, dryRun bool
}

func (a *app) uninstallCommand() *cobra.Command {
	var o uninstallOptions
	cmd := &cobra.Command{
		Use:        "uninstall",
		SuggestFor: []string{"remove"},
		Short:      "Remove what osf installed, and nothing of yours",
		Example: `  osf uninstall
  osf uninstall --harness mimo --yes
  osf uninstall --global --dry-run`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			for i, name := range o.harnesses {
				o.harnesses[i] = settings.Normalize(name)
			}
			// An unset variable in a script must not turn one harness into all of them.
			if cmd.Flags().Changed("harness") && strings.Join(o.harnesses, "") == "" {
				return usagef("--harness names no harness; leave it out to remove osf from all of them")
			}
			return a.uninstall(cmd.Context(), o)
		},
	}
	a.addScopeFlags(cmd)
	cmd.Flags().StringSliceVar(&o.harnesses, "harness", nil, "remove osf from these `harnesses` only")
	cmd.Flags().BoolVarP(&o.yes, "yes", "y", false, "ask nothing")
	cmd.Flags().BoolVar(&o.dryRun, "dry-run", false, "print the changes as diffs, and write nothing")
	completeList(cmd, "harness", harnesses.Names())
	return cmd
}

func (a *app) uninstall(ctx context.Context, o uninstallOptions) error {
	site, err := a.site()
	if err != nil {
		return err
	}
	makePlan := func() (*installer.Plan, error) { return installer.Uninstall(site, o.harnesses) }
	if o.dryRun {
		return a.preview(makePlan)
	}
	if !o.yes && a.interactive() {
		plan, err := makePlan()
		if err != nil {
			return err
		}
		if plan.Installed != "" {
			if err := a.confirm(ctx, "Remove osf "+removedFrom(plan, o.harnesses)+"? What you changed or added stays."); err != nil {
				return err
			}
		}
	}
	plan, err := installer.Run(ctx, site, makePlan)
	switch {
	case err != nil:
		return err
	case a.json:
		return a.printJSON(newPlanResult(plan))
	case plan.Installed == "":
		a.printf("%s\n", notInstalled(site))
		return nil
	}
	a.printf("Removed osf %s.\n", removedFrom(plan, o.harnesses))
	for _, c := range plan.Changes {
		if c.Action == installer.Remove && c.Note != "" {
			a.warnf("Removed %s%s.\n", c.Name(), aside(c.Note))
		}
	}
	a.printChanges(plan, installer.PutBack, installer.Left)
	// Something of the user's may still name an agent that is now gone.
	for _, f := range validate.Check(site, validate.Options{}).Findings {
		if f.Fatal {
			a.printFindings(a.stderr, []validate.Finding{f})
		}
	}
	return nil
}

func removedFrom(plan *installer.Plan, names []string) string {
	if len(plan.Config.Harnesses) == 0 {
		return "from " + place(plan.Site)
	}
	return "from " + harnesses.Titles(harnesses.Named(names...)) + " " + where(plan.Site)
}
