package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"osf/validate"
)

func (a *app) validateCommand() *cobra.Command {
	var strict bool
	cmd := &cobra.Command{
		Use:   "validate",
		Short: "Find what your harnesses would refuse or drop",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			site, err := a.site()
			if err != nil {
				return err
			}
			report := validate.Check(site, validate.Options{})
			if a.json {
				err = a.printJSON(report)
			} else {
				a.printFindings(a.printf, report.Findings)
			}
			if err == nil && (report.Count(validate.Error) > 0 || strict && len(report.Findings) > 0) {
				return errReported
			}
			return err
		},
	}
	a.addScopeFlags(cmd)
	cmd.Flags().BoolVar(&strict, "strict", false, "fail on warnings too")
	return cmd
}

// printFindings writes findings through print, which is a.printf or a.warnf.
func (a *app) printFindings(print func(string, ...any), findings []validate.Finding) {
	for _, f := range findings {
		place := f.Path
		if f.Line > 0 {
			place = fmt.Sprintf("%s:%d", f.Path, f.Line)
		}
		print("%s: %s: %s [%s]\n  fix: %s\n", place, f.Severity, f.Message, f.Code, f.Fix)
	}
}
