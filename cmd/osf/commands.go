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
	_ = root.MarkPersistentFlagDirname("dir")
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
	)
	for _, cmd := range root.Commands() {
		if cmd.ValidArgsFunction == nil {
			cmd.ValidArgsFunction = cobra.NoFileCompletions
		}
	}
	// The workflow runtime.
	root.AddCommand(
		a.mcpCommand(),
		a.flowCommand(),
		a.loopCommand(),
		a.workflowCommand(),
		a.boardCommand(),
		a.reviewCommand(),
		a.hookCommand(),
	)
	addCompletionCommand(root)
	return root
}
