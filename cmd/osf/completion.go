package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"osf/assets"
	"osf/harnesses"
	"osf/settings"
)

// addCompletionCommand adds cobra's own, with the examples that it lacks.
func addCompletionCommand(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	cmd, _, _ := root.Find([]string{"completion"})
	cmd.Example = `  source <(osf completion bash)    for this shell
  osf completion zsh --help        how to load it in every new one`
	for _, shell := range cmd.Commands() {
		shell.Example = "  osf completion " + shell.Name()
	}
}

// completeList completes a flag whose value is one of names, or several joined by commas.
func completeList(cmd *cobra.Command, flag string, names []string) {
	_ = cmd.RegisterFlagCompletionFunc(flag, func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		return continuations(typed, names), cobra.ShellCompDirectiveNoFileComp
	})
}

// continuations puts each name in place of the last item of a typed list.
func continuations(typed string, names []string) []string {
	done := typed[:strings.LastIndex(typed, ",")+1]
	var options []string
	for _, name := range names {
		options = append(options, done+name)
	}
	return options
}

// completePart completes --with and --without.
func completePart(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	names := slices.Concat(settings.OptionNames(), harnesses.PresetNames())
	pack, _ := assets.Builtin() // a completion has no way to report an error
	for _, skill := range pack.Skills {
		names = append(names, skill.Name)
	}
	return continuations(typed, names), cobra.ShellCompDirectiveNoFileComp
}

// completeRole completes --model as far as its "=".
func completeRole(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	var options []string
	pack, _ := assets.Builtin()
	for _, role := range pack.Roles() {
		options = append(options, role+"=")
	}
	return options, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
}
