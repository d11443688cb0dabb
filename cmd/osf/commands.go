package main

import "github.com/spf13/cobra"

func (a *app) rootCommand() *cobra.Command {
	root := a.installCommand()
	root.Use, root.Short, root.Args = "osf", "Give your AI coding harness a disciplined workflow", nil
	root.Version = version
	root.SilenceUsage, root.SilenceErrors = true, true
	root.PersistentPreRun = func(*cobra.Command, []string) { a.parsed = true }
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.PersistentFlags().StringVar(&a.dir, "dir", "", "the project's `folder` (default: found from the current one)")
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print the result as JSON")
	root.AddCommand(
		a.installCommand(),
		a.statusCommand(),
		a.validateCommand(),
		a.resolveCommand(),
		a.restoreCommand(),
		a.uninstallCommand(),
		a.registryCommand(),
		a.versionCommand(),

		// The workflow runtime.
		a.mcpCommand(),
		a.flowCommand(),
		a.loopCommand(),
		a.workflowCommand(),
		a.boardCommand(),
		a.reviewCommand(),
		a.hookCommand(),
	)
	return root
}
