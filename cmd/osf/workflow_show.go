package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"osf/workflow"
	"osf/workflow/console"
	"osf/workflow/engine"
	"osf/workflow/panel"
	"osf/workflow/store"
)

// statusSteps is how many steps the text of a status lists.
const statusSteps = 30

func (a *app) listWorkflows(ctx context.Context, s workflow.Service, _ []string) error {
	listings, err := s.List(ctx)
	if err != nil {
		return err
	}
	if a.json {
		return a.printJSON(map[string][]workflow.Listing{"workflows": listings})
	}
	var rows [][]string
	for _, l := range listings {
		about := l.Description
		if l.Problems != nil {
			about = "Cannot be loaded"
		}
		if l.File != "" {
			about = strings.TrimSpace(about + " (" + l.File + ")")
		}
		rows = append(rows, []string{l.Name, about})
	}
	a.printColumns(rows)
	for _, l := range listings {
		if l.Problems != nil {
			a.warnf("%v\n", l.Problems)
		}
	}
	return nil
}

func (a *app) printColumns(rows [][]string) {
	var table strings.Builder
	columns := tabwriter.NewWriter(&table, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		_, _ = fmt.Fprintln(columns, strings.TrimRight(strings.Join(row, "\t"), "\t"))
	}
	_ = columns.Flush()
	a.printf("%s", table.String())
}

func (a *app) workflowStatusCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:               "status [ID]",
		Short:             "Show a run's steps, and what it waits for",
		Long:              "Show a run's steps, and what it waits for. The default is the newest run under way, or else the newest.",
		Example:           "  osf workflow status\n  osf workflow status --all\n  osf workflow status 4f1c09ab --json",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeFirst(a.withWorkflows, runIDs),
		RunE: a.withWorkflows(func(_ context.Context, s workflow.Service, args []string) error {
			if all && len(args) > 0 {
				return usagef("--all cannot be combined with an id")
			}
			run, err := s.Current(optional(args))
			switch {
			case errors.Is(err, workflow.ErrNoRuns) && !a.json:
				a.printf("No workflow has run here yet. Try: osf workflow start ping\n")
				return nil
			case all:
				return a.listRuns(s)
			case errors.Is(err, workflow.ErrNoRuns):
				return a.printJSON(nil)
			case err != nil:
				return err
			}
			return a.showRun(s, run)
		}),
	}
	cmd.Flags().BoolVar(&all, "all", false, "list the runs instead")
	return cmd
}

func (a *app) listRuns(s workflow.Service) error {
	runs, err := s.Runs()
	if err != nil {
		return err
	}
	if a.json {
		return a.printJSON(map[string][]engine.Run{"runs": runs})
	}
	var rows [][]string
	for _, run := range runs {
		rows = append(rows, []string{run.ID, run.Name, console.State(run), console.Clock(run.Created), console.Task(run, 40)})
	}
	a.printColumns(rows)
	return nil
}

func (a *app) showRun(s workflow.Service, run engine.Run) error {
	if a.json {
		steps, err := s.Engine.Steps(run, workflow.ShownSteps)
		if err != nil {
			return err
		}
		return a.printJSON(struct {
			engine.Run
			Steps []store.Step `json:"steps"`
		}{run, steps})
	}
	steps, err := s.Engine.Steps(run, statusSteps)
	if err != nil {
		return err
	}
	a.printf("Run %s of %s: %s, started %s\n", run.ID, run.Name, console.State(run), console.Clock(run.Created))
	if task := console.Task(run, 200); task != "" {
		a.printf("Task: %s\n", task)
	}
	if len(steps) > 0 && (steps[0].Number > 1 || steps[0].Depth > 0) {
		a.printf("  …\n")
	}
	for _, step := range steps {
		a.printf("  %s\n", console.StepLine(step))
	}
	if text := outcome(s, run); text != "" {
		a.printf("\n%s", text)
	}
	return a.mentionOthers(s, run)
}

// mentionOthers keeps a run that waits from being hidden by a newer one.
func (a *app) mentionOthers(s workflow.Service, shown engine.Run) error {
	runs, err := s.Runs()
	for _, run := range runs {
		if run.ID != shown.ID && run.UnderWay() {
			a.warnf("Run %s of %s is %s too.\n", run.ID, run.Name, run.Status)
		}
	}
	return err
}

func (a *app) workflowGraphCommand() *cobra.Command {
	var mermaid bool
	cmd := &cobra.Command{
		Use:               "graph [NAME | ID]",
		Short:             "Draw a workflow, or a run with its progress",
		Example:           "  osf workflow graph autoimplement\n  osf workflow graph ship --mermaid",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeFirst(a.withWorkflows, workflowNames),
		RunE: a.withWorkflows(func(ctx context.Context, s workflow.Service, args []string) error {
			shape, steps, err := s.Picture(ctx, optional(args))
			switch {
			case errors.Is(err, workflow.ErrNoRuns):
				return usagef("name a workflow; `osf workflow list` shows them")
			case err != nil:
				return err
			case a.json:
				return a.printJSON(shape)
			case mermaid:
				a.printf("%s\n", console.Mermaid(shape))
			default:
				a.printf("%s\n", console.Draw(shape, steps))
			}
			return nil
		}),
	}
	cmd.Flags().BoolVar(&mermaid, "mermaid", false, "print a Mermaid flowchart")
	return cmd
}

func (a *app) workflowWatchCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "watch [ID]",
		Short:             "Follow and steer runs in a terminal panel",
		Example:           "  osf workflow watch",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeFirst(a.withWorkflows, runIDs),
		RunE: a.withWorkflows(func(ctx context.Context, s workflow.Service, args []string) error {
			if _, err := s.Current(optional(args)); err != nil && !errors.Is(err, workflow.ErrNoRuns) {
				return err
			}
			if !a.interactive() || !isTerminal(a.stdout) {
				return usagef("watch needs a terminal; `osf workflow status` prints the same as text or JSON")
			}
			return panel.Watch(ctx, s, optional(args), a.stdin, a.stdout)
		}),
	}
}

func workflowNames(ctx context.Context, s workflow.Service) (choices []string) {
	listings, _ := s.List(ctx)
	for _, l := range listings {
		choices = append(choices, cobra.CompletionWithDesc(console.Clip(l.Name, 80), console.Clip(cmp.Or(l.Description, l.File), 80)))
	}
	return choices
}

func runIDs(_ context.Context, s workflow.Service) (choices []string) {
	runs, _ := s.Runs()
	for _, run := range runs {
		choices = append(choices, cobra.CompletionWithDesc(run.ID, console.Clip(run.Name+": "+console.State(run), 80)))
	}
	return choices
}
