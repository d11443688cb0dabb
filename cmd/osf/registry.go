package main

import (
	"github.com/spf13/cobra"

	"osf/harnesses"
	"osf/installer"
)

func (a *app) registryCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "registry",
		Short: "List every skill your harnesses can see, for the orchestrator",
		Long: `Write ` + installer.RegistryPath + `: the name, description and path of every skill that
your harnesses can see from this project, whoever installed it. Git ignores the file.`,
		Example: "  osf registry",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			project, err := a.project()
			if err != nil {
				return err
			}
			skills, err := installer.WriteRegistry(project, harnesses.InUse(project))
			if err != nil {
				return err
			}
			if a.json {
				return a.printJSON(map[string][]installer.RegisteredSkill{"skills": skills})
			}
			a.printf("Listed %s in %s.\n", count(len(skills), "skill"), installer.RegistryPath)
			return nil
		},
	}
}
