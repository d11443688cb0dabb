package main

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"osf/workflow/console"
	"osf/workflow/hook"
	"osf/workflow/store"
)

func (a *app) reviewCommand() *cobra.Command {
	var wait bool
	cmd := &cobra.Command{
		Use:   "review [ID]",
		Short: "Show what the review of a #workflow prompt found",
		Long: "With the option chat-hooks, a prompt that starts or ends with #workflow has its work reviewed\n" +
			"when the agent has finished. This shows the newest such review, or the one with an id.",
		Example:           "  osf review\n  osf review 4f1c09ab --wait --json",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeReview,
		RunE: a.withReviews(func(ctx context.Context, s hook.Service, args []string) error {
			return a.showReview(ctx, s, optional(args), wait)
		}),
	}
	cmd.Flags().BoolVar(&wait, "wait", false, "if the review is running, wait for its result")
	cmd.AddCommand(&cobra.Command{
		Use:               "resume [ID]",
		Short:             "Review now: after a failure, or without waiting for the chat",
		Example:           "  osf review resume",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeReview,
		RunE:              a.withReviews(a.resumeReview),
	})
	return cmd
}

func (a *app) withReviews(run func(context.Context, hook.Service, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		dir, err := a.workDir()
		if err != nil {
			return err
		}
		s, err := hook.Open(a.env.Project(dir))
		if err != nil {
			return err
		}
		err = run(cmd.Context(), s, args)
		return errors.Join(err, s.Close())
	}
}

func (a *app) showReview(ctx context.Context, s hook.Service, id string, wait bool) error {
	run, err := s.Find(id)
	if err == nil && wait {
		err = s.Await(ctx, run)
	}
	if err != nil {
		return err
	}
	report, err := s.Report(run.ID)
	if err != nil {
		return err
	}
	return a.printReview(report)
}

func (a *app) resumeReview(ctx context.Context, s hook.Service, args []string) error {
	run, err := s.Find(optional(args))
	if err != nil {
		return err
	}
	report, err := s.Resume(ctx, run)
	if err != nil {
		return err
	}
	if err := a.printReview(report); err != nil || report.Run.Status != store.Failed {
		return err
	}
	return cmp.Or(ctx.Err(), errReported)
}

func (a *app) printReview(report hook.Report) error {
	if a.json {
		return a.printJSON(report)
	}
	a.printf("Run %s, started %s: %s\n%s\n", report.Run.ID, console.Clock(report.Run.Created), console.Task(report.Run, 80), report)
	return nil
}

func (a *app) completeReview(cmd *cobra.Command, args []string, _ string) (choices []string, _ cobra.ShellCompDirective) {
	if len(args) == 0 {
		_ = a.withReviews(func(_ context.Context, s hook.Service, _ []string) error {
			runs, err := s.Runs()
			for _, run := range runs {
				choices = append(choices, cobra.CompletionWithDesc(run.ID, console.Task(run, 80)))
			}
			return err
		})(cmd, args)
	}
	return choices, cobra.ShellCompDirectiveNoFileComp
}
