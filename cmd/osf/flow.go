package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"osf/workflow"
	"osf/workflow/console"
	"osf/workflow/flow"
)

const historyLimit = 20

func (a *app) flowCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "flow",
		Short: "Follow and steer the gated session",
		Long: "A gated session takes an agent's work from plan to archive. You approve the plan, and a\n" +
			"feature completes only after osf has seen its commands pass on the files as they are.",
		Example: "  osf flow status\n  osf flow approve\n  osf flow close abandoned",
		Args:    cobra.NoArgs,
		RunE:    a.inWorkspace(a.flowStatus),
	}
	var limit int
	history := &cobra.Command{
		Use:               "history [ID]",
		Short:             "List archived sessions, or show one",
		Example:           "  osf flow history\n  osf flow history k3x",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeFirst(a.inWorkspace, archivedIDs),
		RunE: a.inWorkspace(func(_ context.Context, w flow.Workspace, args []string) error {
			if len(args) == 1 {
				return a.flowArchived(w, args[0])
			}
			return a.flowHistory(w, limit)
		}),
	}
	history.Flags().IntVar(&limit, "limit", historyLimit, "list at most this `number` of sessions")
	cmd.AddCommand(&cobra.Command{
		Use:     "status",
		Short:   "Show the plan, the progress and the evidence",
		Example: "  osf flow status --json",
		Args:    cobra.NoArgs,
		RunE:    a.inWorkspace(a.flowStatus),
	}, &cobra.Command{
		Use:     "approve",
		Short:   "Read the draft plan and approve it",
		Example: "  osf flow approve",
		Args:    cobra.NoArgs,
		RunE:    a.inWorkspace(a.flowApprove),
	}, &cobra.Command{
		Use:     "check",
		Short:   "Run the active feature's approved commands and record the results",
		Example: "  osf flow check",
		Args:    cobra.NoArgs,
		RunE:    a.inWorkspace(a.flowCheck),
	}, &cobra.Command{
		Use:     "reset FEATURE",
		Short:   "Make a feature and its dependents pending again",
		Example: "  osf flow reset add-login",
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("name a feature; `osf flow status` shows them")
			}
			return cobra.ExactArgs(1)(cmd, args)
		},
		ValidArgsFunction: completeFirst(a.inWorkspace, featureIDs),
		RunE: a.inWorkspace(func(ctx context.Context, w flow.Workspace, args []string) error {
			return a.flowDo(ctx, w, flow.Reset{FeatureID: args[0]})
		}),
	}, &cobra.Command{
		Use:       "close completed|deferred|abandoned [SUMMARY]",
		Short:     "Archive the session",
		Example:   `  osf flow close deferred "Waiting for the new API"`,
		ValidArgs: []string{string(flow.ClosedCompleted), string(flow.ClosedDeferred), string(flow.ClosedAbandoned)},
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 || cobra.OnlyValidArgs(cmd, args[:1]) != nil {
				return errors.New("say how the session ends: completed, deferred or abandoned")
			}
			return nil
		},
		RunE: a.inWorkspace(func(ctx context.Context, w flow.Workspace, args []string) error {
			return a.flowDo(ctx, w, flow.Close{Kind: flow.ClosureKind(args[0]), Summary: strings.Join(args[1:], " ")})
		}),
	}, history)
	return cmd
}

func (a *app) inWorkspace(run action[flow.Workspace]) runFunc {
	return a.withWorkflows(func(ctx context.Context, s workflow.Service, args []string) error {
		return run(ctx, flow.Workspace{Dir: s.Site.Root, Store: s.Engine.Store}, args)
	})
}

func featureIDs(ctx context.Context, w flow.Workspace) (ids []string) {
	if situation, _ := w.Status(ctx); situation.Session != nil {
		for _, feature := range situation.Session.Plan.Features {
			ids = append(ids, cobra.CompletionWithDesc(feature.ID, string(feature.Status)))
		}
	}
	return ids
}

func archivedIDs(_ context.Context, w flow.Workspace) (ids []string) {
	sessions, _ := w.History("", historyLimit)
	for _, session := range sessions {
		ids = append(ids, cobra.CompletionWithDesc(session.ID, console.Clip(session.Goal, 80)))
	}
	return ids
}

func (a *app) flowStatus(ctx context.Context, w flow.Workspace, _ []string) error {
	situation, err := w.Status(ctx)
	if err != nil {
		return err
	}
	if a.json {
		return a.printJSON(situation.Reply())
	}
	a.printf("%s", situation.Text())
	return nil
}

// flowApprove has no flag that answers its question, because an agent would pass it.
func (a *app) flowApprove(ctx context.Context, w flow.Workspace, _ []string) error {
	situation, err := w.Status(ctx)
	if err != nil {
		return err
	}
	var approval flow.Approve
	if s := situation.Session; s != nil {
		approval.Commands = s.Plan.Commands()
		if !s.Approved() && approval.Commands != "" {
			if !isTerminal(a.stdin) {
				return errors.New("a plan is approved by a person: run this in a terminal, or answer the harness when the agent calls flow_plan_approve")
			}
			a.warnf("%s\n", s.Text())
			if err := a.confirm(ctx, "Approve this plan, and let `osf flow check` run its commands?"); err != nil {
				return err
			}
		}
	}
	return a.flowDo(ctx, w, approval)
}

func (a *app) flowCheck(ctx context.Context, w flow.Workspace, _ []string) error {
	output := flow.CheckOutput{
		Stdout:   a.stdout,
		Stderr:   a.stderr,
		Started:  func(command string) { a.warnf("$ %s\n", command) },
		Finished: func(check flow.Check) { a.warnf("osf: %s\n", check.Result()) },
	}
	if a.json {
		output.Stdout = a.stderr
	}
	reply, err := w.Check(ctx, output)
	if err != nil {
		return err
	}
	return a.printFlowReply(reply)
}

func (a *app) flowDo(ctx context.Context, w flow.Workspace, call flow.Call) error {
	reply, err := w.Do(ctx, call)
	if err != nil {
		return err
	}
	if reply.Status == flow.MissingSession {
		reply.Recovery = "Start one with /osf:plan in your harness."
	}
	return a.printFlowReply(reply)
}

func (a *app) printFlowReply(reply flow.Reply) error {
	switch {
	case a.json:
		if err := a.printJSON(reply); err != nil || reply.Status == flow.OK {
			return err
		}
	case reply.Status == flow.OK:
		a.printf("%s\n", reply.Summary)
		return nil
	default:
		a.warnf("osf: %s %s\n", reply.Summary, reply.Recovery)
	}
	return errReported
}

func (a *app) flowHistory(w flow.Workspace, limit int) error {
	if limit < 1 {
		return usagef("--limit must be at least 1")
	}
	sessions, err := w.History("", limit)
	if err != nil {
		return err
	}
	if a.json {
		return a.printJSON(map[string][]*flow.Session{"sessions": sessions})
	}
	a.printf("%s", flow.HistoryText(sessions))
	return nil
}

func (a *app) flowArchived(w flow.Workspace, id string) error {
	matches, err := w.History(id, 2)
	switch {
	case err != nil:
		return err
	case len(matches) == 0:
		return fmt.Errorf("no archived session has the id %s; `osf flow history` lists them", id)
	case len(matches) > 1:
		return fmt.Errorf("more than one session's id starts with %s; give more of it", id)
	case a.json:
		return a.printJSON(matches[0])
	}
	a.printf("%s", matches[0].Text())
	return nil
}
