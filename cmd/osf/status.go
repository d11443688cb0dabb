package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"osf/harnesses"
	"osf/installer"
)

func (a *app) statusCommand() *cobra.Command {
	var check bool
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show what is installed, edited, missing, outdated or in conflict",
		Example: `  osf status
  osf status --check    in CI: fail if a re-run would change something`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			plan, err := a.currentPlan()
			if err != nil {
				return err
			}
			if a.json {
				err = a.printJSON(newPlanResult(plan))
			} else {
				a.printStatus(plan)
			}
			if err == nil && check && (plan.Installed == "" || !plan.Empty() || len(plan.With(installer.Conflict)) > 0) {
				return errReported
			}
			return err
		},
	}
	a.addScopeFlags(cmd)
	cmd.Flags().BoolVar(&check, "check", false, "exit 1 if a re-run would change something or a conflict waits")
	return cmd
}

// currentPlan returns what a bare re-run would do.
func (a *app) currentPlan() (*installer.Plan, error) {
	site, err := a.site()
	if err != nil {
		return nil, err
	}
	return installer.Status(site, version)
}

func (a *app) printStatus(plan *installer.Plan) {
	if plan.Installed == "" {
		a.printf("%s\n", notInstalled(plan.Site))
		return
	}
	a.printf("osf %s is installed for %s %s.\n", plan.Installed, harnesses.Titles(harnesses.Named(plan.Config.Harnesses...)), where(plan.Site))
	a.printf("  %s, %s, %s\n", count(len(plan.Pack.Agents), "agent"), count(len(plan.Pack.Skills), "skill"), count(len(plan.Pack.Commands), "command"))
	for _, line := range plan.Config.Describe() {
		a.printf("  %s\n", line)
	}
	// Nothing has been merged yet: to the user it is an edited unit that is outdated.
	for i, c := range plan.Changes {
		if c.Action == installer.Merge {
			plan.Changes[i].Action, plan.Changes[i].Note = installer.Update, "your edits will be merged"
		}
	}
	a.printChanges(plan, installer.Edited, installer.Kept, installer.Repair, installer.Update, installer.Add, installer.Remove, installer.PutBack, installer.Left, installer.Conflict)
	switch conflicts := len(plan.With(installer.Conflict)); {
	case installer.IsDowngrade(plan.Installed, version):
		a.printf("\nThis is the older osf %s. Upgrade osf before you run it here.\n", version)
	case plan.Empty() && conflicts > 0:
		a.printf("\n%s; all else is up to date.\n", conflictsWaiting(conflicts))
	case plan.Empty():
		a.printf("\nUp to date.\n")
	default:
		a.printf("\nRunning osf %s would change %s; `osf%s --dry-run` shows how.\n", version, count(len(plan.Files()), "file"), scopeFlag(plan.Site))
	}
}

// notInstalled says so, and points to the global install if that may be the one meant.
func notInstalled(site harnesses.Site) string {
	switch {
	case site.Global:
		return "osf has no global install."
	case installer.IsInstalled(site.GlobalSite()):
		return fmt.Sprintf("osf is not installed %s. For your global install, add --global.", where(site))
	default:
		return fmt.Sprintf("osf is not installed %s.", where(site))
	}
}
