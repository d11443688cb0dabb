package main

import (
	"context"

	"github.com/spf13/cobra"

	"osf/harnesses"
	"osf/installer"
	"osf/settings"
)

// installOptions are the flags of install, which is also what osf does without a command.
type installOptions struct {
	installer.Request
	yes, dryRun bool
}

func (a *app) installCommand() *cobra.Command {
	o := installOptions{Version: version}
	cmd := &cobra.Command{
		Use:        "install",
		SuggestFor: []string{"init", "update", "upgrade"},
		Short:      "Install the workflow pack, or upgrade it (the default command)",
		Long: `Install agents, skills and commands into your AI coding harnesses, or upgrade them.

In a terminal a wizard asks; --yes, --project or --global asks nothing. Every
choice is recorded, so running osf again upgrades and keeps them. Your own
entries and your edits always stay.`,
		Example: `  osf                                    the wizard
  osf --project --harness opencode,claude
  osf --global --mcp github,context7 --with engram
  osf --yes --model reviewer=xiaomi/mimo-v2.6-pro
  osf --dry-run                          show the changes, make none`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.install(cmd.Context(), o) },
	}
	a.addScopeFlags(cmd)
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringSliceVar(&o.Harnesses, "harness", nil, "add these `harnesses`: "+list(harnesses.Names()))
	flags.BoolVarP(&o.yes, "yes", "y", false, "ask nothing")
	flags.BoolVar(&o.dryRun, "dry-run", false, "print the changes as diffs, and write nothing")
	flags.BoolVar(&o.Force, "force", false, "take the pack's version over yours, after a backup")
	flags.StringVar(&o.Preset, "models", "", "set every role from a `preset`: "+list(settings.PresetNames()))
	flags.StringArrayVar(&o.Models, "model", nil, "set one role's model, as `[HARNESS:]ROLE=ID` (repeatable)")
	flags.StringSliceVar(&o.MCP, "mcp", nil, "add these MCP `servers`: "+list(harnesses.PresetNames()))
	flags.StringSliceVar(&o.With, "with", nil, "turn on these `options`: "+list(settings.OptionNames()))
	flags.StringSliceVar(&o.Without, "without", nil, "turn off options, MCP servers, skills or packs, by `name`")
	flags.StringArrayVar(&o.Packs, "pack", nil, "lay the team pack in this `folder` over the built-in one (repeatable)")
	flags.BoolVar(&o.AllowDowngrade, "allow-downgrade", false, "replace an install that a newer osf made")
	flags.BoolVar(&o.RebuildLock, "rebuild-lock", false, "recover from a damaged or lost lock.json")
	completeList(cmd, "harness", harnesses.Names())
	completeList(cmd, "mcp", harnesses.PresetNames())
	completeList(cmd, "models", settings.PresetNames())
	_ = cmd.RegisterFlagCompletionFunc("with", completePart)
	_ = cmd.RegisterFlagCompletionFunc("without", completePart)
	_ = cmd.RegisterFlagCompletionFunc("model", completeRole)
	_ = cmd.MarkFlagDirname("pack")
	return cmd
}

func (a *app) install(ctx context.Context, o installOptions) error {
	if a.wantsWizard(o) {
		return a.runWizard(ctx, o)
	}
	site, err := a.site()
	if err != nil {
		return err
	}
	makePlan := func() (*installer.Plan, error) { return installer.Install(site, o.Request) }
	if o.dryRun {
		return a.preview(makePlan)
	}
	plan, err := installer.Run(ctx, site, makePlan)
	if err != nil {
		return err
	}
	return a.reportInstall(plan)
}

// preview prints what a plan would do.
func (a *app) preview(makePlan func() (*installer.Plan, error)) error {
	plan, err := makePlan()
	if err != nil {
		return err
	}
	if a.json {
		result := newPlanResult(plan)
		result.Diff = plan.Diff()
		return a.printJSON(result)
	}
	a.printf("%s", plan.Diff())
	a.printChanges(plan, installer.Kept, installer.Conflict, installer.Left)
	if plan.Empty() {
		a.printf("Dry run: there is nothing to do.\n")
	} else {
		a.printf("Dry run: %s would change%s. Nothing was written.\n", count(len(plan.Files()), "file"), aside(tally(plan)))
	}
	return nil
}
