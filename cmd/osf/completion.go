package main

import (
	"strings"

	"github.com/spf13/cobra"
)

// completeList completes a flag whose value is one of names, or several joined by commas.
func completeList(cmd *cobra.Command, flag string, names []string) {
	_ = cmd.RegisterFlagCompletionFunc(flag, func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		done := typed[:strings.LastIndex(typed, ",")+1]
		var options []string
		for _, name := range names {
			options = append(options, done+name)
		}
		return options, cobra.ShellCompDirectiveNoFileComp
	})
}
