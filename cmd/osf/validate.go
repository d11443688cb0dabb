package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"osf/harnesses"
	"osf/installer"
	"osf/settings"
	"osf/validate"
	"osf/workflow/loop"
)

type validateOptions struct {
	harnesses    []string
	live, strict bool
	timeout      time.Duration
}

func (a *app) validateCommand() *cobra.Command {
	var o validateOptions
	cmd := &cobra.Command{
		Use:   "validate",
		Short: "Find what your harnesses would refuse or drop",
		Long: "Check the config, agents, commands, skills and MCP servers that your harnesses read, whoever wrote them.\n" +
			"Without --live nothing is started. Exits 1 if there is an error.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.validate(cmd.Context(), o) },
	}
	a.addScopeFlags(cmd)
	flags := cmd.Flags()
	flags.StringSliceVar(&o.harnesses, "harness", nil, "check for these `harnesses` (default: those in use)")
	flags.BoolVar(&o.live, "live", false, "also ask each harness what it loaded, and start each enabled MCP server")
	flags.BoolVar(&o.strict, "strict", false, "fail on warnings too")
	flags.DurationVar(&o.timeout, "timeout", time.Minute, "with --live, the `time` that each harness and server gets")
	completeList(cmd, "harness", harnesses.Names())
	return cmd
}

func (a *app) validate(ctx context.Context, o validateOptions) error {
	if o.timeout <= 0 {
		return usagef("--timeout must be above zero")
	}
	for i, name := range o.harnesses {
		if o.harnesses[i] = settings.Normalize(name); !slices.Contains(harnesses.Names(), o.harnesses[i]) {
			return usagef("unknown harness %q; %s", name, settings.Suggest(name, harnesses.Names()))
		}
	}
	site, err := a.site()
	if err != nil {
		return err
	}
	opts := validate.Options{Harnesses: harnesses.Named(o.harnesses...), FormerRoles: formerRoles(site)}
	var report validate.Report
	if o.live {
		progress := func(line string) { a.warnf("%s\n", line) }
		report, err = validate.Live(ctx, site, validate.LiveOptions{Options: opts, Timeout: o.timeout, Progress: progress})
	} else {
		report = validate.Check(site, opts)
	}
	if err != nil {
		return err
	}
	report.Add(workflowFindings(ctx, site)...)

	if a.json {
		err = a.printJSON(report)
	} else {
		a.printReport(report)
	}
	if err == nil && (report.Count(validate.Error) > 0 || o.strict && len(report.Findings) > 0) {
		return errReported
	}
	return err
}

// formerRoles asks the lock about a role that the settings name and the pack does not have.
func formerRoles(site harnesses.Site) []string {
	if !installer.IsInstalled(site) {
		return nil
	}
	if _, problems, _ := site.Load(); problems.Err() == nil {
		return nil
	}
	plan, err := installer.Install(site, installer.Request{Version: version})
	if err != nil {
		return nil // The check reports why.
	}
	return plan.Roles
}

// workflowFindings checks the files of the runtime, which no harness reads.
func workflowFindings(_ context.Context, site harnesses.Site) (findings []validate.Finding) {
	add := func(path string, line int, message, fix string) {
		findings = append(findings, validate.Finding{Severity: validate.Error, Code: validate.Workflow, Path: path, Line: line, Message: message, Fix: fix})
	}
	if _, err := os.Lstat(site.Path(loop.DefaultFile)); err == nil && !site.Global {
		for _, p := range loop.Check(site.Path(loop.DefaultFile), loop.DefaultFile) {
			add(p.File, p.Line, p.Message, p.Fix)
		}
	}
	return findings
}

func (a *app) printReport(report validate.Report) {
	a.printFindings(a.printf, report.Findings)
	var titles []string
	width := 0
	for _, c := range report.Context {
		titles, width = append(titles, c.Title), max(width, len(c.Title))
	}
	if len(report.Findings) == 0 {
		a.printf("No problems found for %s.\n", strings.Join(titles, ", "))
	} else {
		a.printf("\n%s and %s for %s.\n",
			count(report.Count(validate.Error), "error"), count(report.Count(validate.Warning), "warning"), strings.Join(titles, ", "))
	}
	a.printf("Context added to every request:\n")
	for _, c := range report.Context {
		a.printf("  %-*s  %d bytes (skills %d, instructions %d)\n", width, c.Title, c.Skills+c.Instructions, c.Skills, c.Instructions)
	}
}

// printFindings writes findings through printf, which is a.printf or a.warnf.
func (a *app) printFindings(printf func(string, ...any), findings []validate.Finding) {
	for _, f := range findings {
		where := f.Path
		if f.Line > 0 {
			where = fmt.Sprintf("%s:%d", f.Path, f.Line)
		}
		printf("%s: %s: %s [%s]\n  fix: %s\n", where, f.Severity, f.Message, f.Code, f.Fix)
	}
}
