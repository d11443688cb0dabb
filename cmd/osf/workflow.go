package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"osf/harnesses"
	"osf/workflow"
	"osf/workflow/console"
	"osf/workflow/engine"
	"osf/workflow/script"
	"osf/workflow/store"
)

func (a *app) workflowCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "workflow",
		Short: "Run multi-step workflows that survive a restart",
		Long: "A workflow is a graph of agent steps, decisions, waits and questions for you. Each step is\n" +
			"stored as it runs, so a run can be left, answered later and resumed after a failure.",
		Example: "  osf workflow list\n  osf workflow start autoplan \"Add rate limits to the API\"\n  osf workflow watch",
		Args:    cobra.NoArgs,
		RunE:    a.withWorkflows(a.listWorkflows),
	}
	cmd.AddCommand(&cobra.Command{
		Use:     "list",
		Aliases: []string{"ls"},
		Short:   "List the workflows you can start",
		Example: "  osf workflow list --json",
		Args:    cobra.NoArgs,
		RunE:    a.withWorkflows(a.listWorkflows),
	}, &cobra.Command{
		Use:               "cancel [ID]",
		Short:             "End a run and its agents for good",
		Example:           "  osf workflow cancel",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeFirst(a.withWorkflows, runIDs),
		RunE:              a.withWorkflows(a.cancelRun),
	}, &cobra.Command{
		Use:     "types",
		Short:   "Print the type declarations for workflow files",
		Example: "  osf workflow types > .osf/workflows/osf.d.ts",
		Args:    cobra.NoArgs,
		Run:     func(*cobra.Command, []string) { a.printf("%s", script.Types) },
	}, a.workflowStartCommand(), a.workflowAnswerCommand(), a.workflowResumeCommand(), a.workflowExecuteCommand(),
		a.workflowStatusCommand(), a.workflowGraphCommand(), a.workflowWatchCommand())
	return cmd
}

// optional returns the first argument, or "".
func optional(args []string) string { return strings.Join(args[:min(len(args), 1)], "") }

const (
	detachUsage   = "go on in the background, and return at once"
	allowAllUsage = "grant every permission that this run's agents ask for"
)

func (a *app) workflowStartCommand() *cobra.Command {
	var request workflow.Request
	var detach bool
	cmd := &cobra.Command{
		Use:     "start NAME [TASK]",
		Aliases: []string{"run"},
		Short:   "Start a workflow and follow it",
		Long:    "Start a workflow and follow it. The exit code is 0 when it is done or waits for your answer.",
		Example: "  osf workflow start ship \"Add a --quiet flag\"\n" +
			"  osf workflow start monitor \"The CI run of this branch\" --input '{\"everyMinutes\": 5}' --detach",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("name a workflow; `osf workflow list` shows them")
			}
			return nil
		},
		ValidArgsFunction: completeFirst(a.withWorkflows, workflowNames),
		RunE: a.withWorkflows(func(ctx context.Context, s workflow.Service, args []string) error {
			request.Name, request.Task = args[0], strings.Join(args[1:], " ")
			run, err := s.Create(ctx, request)
			switch {
			case errors.Is(err, workflow.ErrInput):
				return usagef("--input: %w", err)
			case errors.Is(err, workflow.ErrNoTask):
				return usagef(`%w, as in: osf workflow start %s "TASK"`, err, request.Name)
			case err != nil:
				return err
			}
			shape, err := s.Engine.Shape(run.ID)
			if err != nil {
				return err
			}
			if nodes := shape.Unreachable(); nodes != nil {
				a.warnf("No edge leads from the start to these nodes, so they will not run: %s\n", strings.Join(nodes, ", "))
			}
			if !detach {
				a.warnf("Started %s as run %s.\n", run.Name, run.ID)
			}
			return a.executeRun(ctx, s, run, detach)
		}),
	}
	cmd.Flags().StringVar(&request.Input, "input", "", "the workflow's input, as a `JSON` object; TASK is added as \"task\"")
	cmd.Flags().StringVar(&request.Harness, "harness", "", "run agents on the harness with this `name` (default: the project's first)")
	cmd.Flags().BoolVar(&request.AllowAll, "allow-all", false, allowAllUsage)
	cmd.Flags().BoolVar(&detach, "detach", false, detachUsage)
	completeHarness(cmd)
	return cmd
}

func completeHarness(cmd *cobra.Command) {
	_ = cmd.RegisterFlagCompletionFunc("harness", cobra.FixedCompletions(harnesses.Names(), cobra.ShellCompDirectiveNoFileComp))
}

func (a *app) workflowAnswerCommand() *cobra.Command {
	var number int64
	var detach bool
	cmd := &cobra.Command{
		Use:   "answer [ID] [ANSWER]",
		Short: "Answer a checkpoint or a permission request",
		Long: "Answer what a run waits for, and follow it from there. A checkpoint gets JSON as it is, other\n" +
			"text as {\"text\": ...} and nothing as {}. A permission request takes allow or deny. Without\n" +
			"ANSWER, a terminal shows the question and asks.",
		Example:           "  osf workflow answer yes\n  osf workflow answer 4f1c09ab '{\"region\": \"eu\"}'\n  osf workflow answer allow",
		ValidArgsFunction: completeFirst(a.withWorkflows, runIDs),
		RunE: a.withWorkflows(func(ctx context.Context, s workflow.Service, args []string) error {
			id := ""
			if s.NamesRun(optional(args)) {
				id, args = args[0], args[1:]
			}
			run, q, err := s.Asking(id, number)
			if err != nil {
				return err
			}
			text := strings.Join(args, " ")
			// An answer cannot be taken back, so a person who has given none is asked.
			if len(args) == 0 && a.interactive() {
				if text, err = a.ask(ctx, console.Question(q)+"\nYour answer: "); err != nil {
					return err
				}
			}
			parked, err := s.Answer(run, q, text)
			if err != nil {
				return err
			}
			if parked {
				return a.executeRun(ctx, s, run, detach)
			}
			a.warnf("Answered: %s\n", console.Clip(q.Prompt, 200))
			return a.reportGoing(s, run)
		}),
	}
	cmd.Flags().Int64Var(&number, "question", 0, "answer the question with this `number`, where several are open")
	cmd.Flags().BoolVar(&detach, "detach", false, detachUsage)
	return cmd
}

func (a *app) workflowResumeCommand() *cobra.Command {
	var changes workflow.Changes
	var detach bool
	cmd := &cobra.Command{
		Use:               "resume [ID]",
		Short:             "Continue a run that failed or was cut off",
		Long:              "Continue a run that failed or was cut off. Finished steps are not repeated.",
		Example:           "  osf workflow resume\n  osf workflow resume 4f1c09ab --reload",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeFirst(a.withWorkflows, runIDs),
		RunE: a.withWorkflows(func(ctx context.Context, s workflow.Service, args []string) error {
			run, err := s.Resumable(optional(args))
			if err != nil {
				return err
			}
			if err := s.Resume(ctx, run, changes); err != nil {
				return err
			}
			if !changes.Reload && s.Edited(ctx, run) {
				a.warnf("The workflow has been edited since this run began. The run keeps its own copy; --reload takes the new one.\n")
			}
			if !detach {
				a.warnf("Resumed run %s of %s.\n", run.ID, run.Name)
			}
			return a.executeRun(ctx, s, run, detach)
		}),
	}
	cmd.Flags().BoolVar(&changes.Reload, "reload", false, "go by the workflow's files as they are now")
	cmd.Flags().BoolVar(&changes.AllowAll, "allow-all", false, allowAllUsage)
	cmd.Flags().BoolVar(&detach, "detach", false, detachUsage)
	return cmd
}

// workflowExecuteCommand is the process behind Service.Background.
func (a *app) workflowExecuteCommand() *cobra.Command {
	var chat, detach bool
	cmd := &cobra.Command{
		Use:    "execute ID",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE: a.withWorkflows(func(ctx context.Context, s workflow.Service, args []string) error {
			run, err := s.Current(args[0])
			if err != nil {
				return err
			}
			if detach {
				return workflow.Detach(run, chat)
			}
			_, err = s.Execute(ctx, run, chat)
			return err
		}),
	}
	cmd.Flags().BoolVar(&chat, "chat", false, "leave origin steps to the chat")
	cmd.Flags().BoolVar(&detach, "detach", false, detachUsage)
	return cmd
}

func (a *app) executeRun(ctx context.Context, s workflow.Service, run engine.Run, detach bool) error {
	if detach {
		if err := s.Background(run, false); err != nil {
			return err
		}
		return a.reportGoing(s, run)
	}
	run, err := a.follower(s.Engine).Follow(ctx, run.ID, func(ctx context.Context) (engine.Run, error) { return s.Execute(ctx, run, false) })
	if err == nil {
		err = a.reportStop(s, run)
	}
	switch {
	case err != nil:
		return err
	case run.Status == store.Cancelled, run.Status == store.Failed && ctx.Err() != nil:
		return context.Canceled
	case run.Status == store.Failed:
		return errReported
	}
	return nil
}

// reportGoing reports a run that another process executes.
func (a *app) reportGoing(s workflow.Service, run engine.Run) error {
	if a.json {
		run, err := s.Current(run.ID)
		if err != nil {
			return err
		}
		return a.printJSON(run)
	}
	a.printf("Run %s of %s goes on in the background. Follow it with: osf workflow watch %s\n", run.ID, run.Name, run.ID)
	return nil
}

// reportStop reports where a followed run has come to.
func (a *app) reportStop(s workflow.Service, run engine.Run) error {
	switch {
	case a.json:
		return a.printJSON(run)
	case run.Status == store.Done:
		a.warnf("Run %s is %s.\n", run.ID, console.State(run))
		a.printf("%s", outcome(s, run))
	case run.Status == store.Failed:
		a.warnf("%s", outcome(s, run))
	default:
		a.printf("%s", outcome(s, run))
	}
	return nil
}

// outcome returns a run's result, or what it needs, as whole lines.
func outcome(s workflow.Service, run engine.Run) string {
	var text strings.Builder
	if run.Status == store.Done && string(run.Output) != "null" {
		fmt.Fprintln(&text, strings.TrimRight(console.Result(run.Output), "\n"))
	}
	if run.Status == store.Failed {
		fmt.Fprintf(&text, "Run %s failed: %s\nContinue it with: %s\n", run.ID, run.Error, console.HowToResume(run))
		if s.Editable(run) {
			text.WriteString("If you edit the workflow first, add --reload.\n")
		}
	}
	for _, q := range run.Questions {
		fmt.Fprintf(&text, "%s\n%s\n", console.Question(q), console.HowToAnswer(run, q))
	}
	return text.String()
}

func (a *app) cancelRun(ctx context.Context, s workflow.Service, args []string) error {
	run, err := s.Cancellable(optional(args))
	if err != nil {
		return err
	}
	if run, err = s.Cancel(ctx, run); err != nil {
		return err
	}
	if a.json {
		return a.printJSON(run)
	}
	a.printf("Cancelled run %s of %s.\n", run.ID, run.Name)
	return nil
}
