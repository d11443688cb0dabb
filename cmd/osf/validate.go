package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"osf/harnesses"
	"osf/installer"
	"osf/settings"
	"osf/validate"
	"osf/workflow"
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
		Use:        "validate",
		SuggestFor: []string{"check", "doctor", "lint"},
		Short:      "Find what your harnesses would refuse or drop",
		Long: `Check the config, agents, commands, skills and MCP servers that your harnesses
read, whoever wrote them, and osf's own settings, loop and workflow files.

An error stops a harness or makes it drop something you configured, and gives
exit code 1. Without --live, nothing is started and nothing is sent.`,
		Example: `  osf validate                    this project, and your global files beneath it
  osf validate --global           only the files that serve all your projects
  osf validate --harness codex    would this project work in Codex?
  osf validate --live             ask the harnesses, and start the MCP servers
  osf validate --json --strict    for scripts; fail on warnings too`,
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
	if errors.Is(err, harnesses.ErrHomeIsNoProject) && !a.projectFlag {
		site, err = a.env.GlobalSite(), nil
	}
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
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}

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
func workflowFindings(ctx context.Context, site harnesses.Site) (findings []validate.Finding) {
	add := func(path string, line int, message, fix string) {
		findings = append(findings, validate.Finding{Severity: validate.Error, Code: validate.Workflow, Path: path, Line: line, Message: message, Fix: fix})
	}
	if _, err := os.Lstat(site.Path(loop.DefaultFile)); err == nil && !site.Global {
		for _, p := range loop.Check(site.Path(loop.DefaultFile), loop.DefaultFile) {
			add(p.File, p.Line, p.Message+"; the loop will not start", p.Fix)
		}
	}
	for _, p := range workflow.Check(ctx, site) {
		cause, fix, _ := strings.Cut(p.Message, "; ")
		add(p.File, p.Line, cause+"; the workflow will not start", cmp.Or(fix, "correct that line"))
	}
	return findings
}
