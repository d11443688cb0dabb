package main

import "github.com/spf13/cobra"

// version is stamped by a release build. The lock records it, to notice a downgrade.
var version = "0.1.0"

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print osf's version",
		Example: "  osf version --json",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if a.json {
				return a.printJSON(map[string]string{"version": version})
			}
			a.printf("osf %s\n", version)
			return nil
		},
	}
}
