package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"osf/workflow"
	"osf/workflow/board"
)

func (a *app) boardTaskCommands() []*cobra.Command {
	return []*cobra.Command{a.boardAddCommand(), a.boardEditCommand(), a.boardRemoveCommand(), {
		Use:               "list [ID]",
		Short:             "List the board's tasks, or show one",
		Example:           "  osf board list\n  osf board list k3v7xq2m\n  osf board list --json",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeTask,
		RunE:              a.withTasks(a.listTasks),
	}, a.boardStartCommand(), {
		Use:               "stop [ID...]",
		Short:             "Interrupt tasks, and keep their work",
		Long:              "Interrupt the named tasks or all, whichever process runs them. They go back to the backlog\nwith their work kept, and the next start goes on from there.",
		Example:           "  osf board stop\n  osf board stop k3v7xq2m",
		ValidArgsFunction: a.completeTask,
		RunE:              a.withTasks(a.stopTasks),
	}, a.boardAnswerCommand()}
}

func (a *app) withBoard(run func(context.Context, *board.Board, []string) error) func(*cobra.Command, []string) error {
	return a.withWorkflows(func(ctx context.Context, s workflow.Service, args []string) error {
		b := board.New(board.Config{Site: s.Site, Store: s.Engine.Store})
		defer b.Close()
		return run(ctx, b, args)
	})
}

// withTasks is withBoard for a command whose arguments are all ids, or the starts of ids.
func (a *app) withTasks(run func(context.Context, *board.Board, []string) error) func(*cobra.Command, []string) error {
	return a.withBoard(func(ctx context.Context, b *board.Board, args []string) error {
		ids, err := fullIDs(b, args)
		if err != nil {
			return err
		}
		return run(ctx, b, ids)
	})
}

func fullIDs(b *board.Board, prefixes []string) (ids []string, err error) {
	for _, prefix := range prefixes {
		id, err := b.FullID(prefix)
		if err != nil {
			return nil, err
		}
		ids = append(ids, id)
	}
	return ids, nil
}

func (a *app) completeTask(cmd *cobra.Command, args []string, _ string) (ids []string, _ cobra.ShellCompDirective) {
	_ = a.withBoard(func(_ context.Context, b *board.Board, _ []string) error {
		tasks, err := b.Tasks()
		for _, task := range tasks {
			ids = append(ids, task.ID+"\t"+task.Name)
		}
		return err
	})(cmd, args)
	return ids, cobra.ShellCompDirectiveNoFileComp
}

func (a *app) listTasks(_ context.Context, b *board.Board, args []string) error {
	if len(args) > 0 {
		return a.showTask(b, args[0])
	}
	tasks, err := b.Tasks()
	if err != nil {
		return err
	}
	if len(tasks) == 0 && !a.json {
		a.warnf("The board is empty. Add a task with: osf board add NAME PROMPT\n")
	}
	return a.printTasks(tasks)
}

func (a *app) printTasks(tasks []board.Task) error {
	if a.json {
		return a.printJSON(tasks)
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, task := range tasks {
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s", task.ID, taskState(task), task.Name)
		if len(task.Requirements) > 0 {
			_, _ = fmt.Fprintf(table, " (after %s)", strings.Join(task.Requirements, ", "))
		}
		_, _ = fmt.Fprintln(table)
	}
	err := table.Flush()
	a.printf("%s", text.String())
	return err
}

func (a *app) showTask(b *board.Board, id string) error {
	task, err := b.Task(id)
	if err != nil {
		return err
	}
	if a.json {
		return a.printJSON(task)
	}
	candidates, err := b.Candidates(id)
	runs, runsErr := b.TaskRuns(id)
	if err := cmp.Or(err, runsErr, a.printTasks([]board.Task{task})); err != nil {
		return err
	}
	a.printf("\n")
	if task.Prompt != task.Name {
		a.printf("%s\n\n", strings.TrimSpace(task.Prompt))
	}
	if task.Plan != "" {
		a.printf("Plan:\n%s\n\n", task.Plan)
	}
	for _, c := range candidates {
		a.printf("Candidate %s, %s, verification %s: git show %s\n", c.ID, c.Status, c.Verification.Status, c.Ref)
	}
	for _, run := range runs {
		if run.Status == board.TaskRunFailed {
			a.printf("A %s on the model %s failed: %s\n", run.Phase, run.Model, run.ErrorMessage)
		}
	}
	a.printf("%s", taskNotes(task, ""))
	return nil
}

func taskState(task board.Task) string {
	switch {
	case len(task.Permissions) > 0:
		return "asks permission"
	case task.AwaitingPlanApproval:
		return "awaits approval"
	case task.Queued:
		return "queued"
	}
	return string(task.Status)
}

// taskNotes returns what a card has to tell a person, and the command that answers it.
func taskNotes(task board.Task, indent string) string {
	notes, answer := []string{task.ErrorMessage, task.Notice}, "osf board answer "+task.ID
	switch {
	case len(task.Permissions) > 0:
		notes = append(notes, task.Permissions[0].Text, "Answer with: "+answer+" allow (or deny)")
	case task.Status == board.Done && task.Commit != "":
		notes = append(notes, fmt.Sprintf("Merged into %s as %.12s.", task.TargetBranch, task.Commit))
	case task.Active || task.Queued || task.IsArchived:
	case task.AwaitingPlanApproval:
		notes = append(notes, "Answer with: "+answer+" approve (or revise FEEDBACK)")
	case task.Status == board.Review:
		notes = append(notes, "Answer with: "+answer+" select CANDIDATE")
	case task.Status == board.Failed || task.Status == board.Stuck:
		notes = append(notes, fmt.Sprintf("Go on with: %s %s (see --help for the others)", answer, task.Repairs[0]))
	}
	var text strings.Builder
	for line := range strings.Lines(strings.Join(slices.DeleteFunc(notes, func(note string) bool { return note == "" }), "\n")) {
		text.WriteString(indent + strings.TrimRight(line, "\n") + "\n")
	}
	return text.String()
}

func (a *app) stopTasks(ctx context.Context, b *board.Board, ids []string) error {
	before, err := b.Tasks()
	if err == nil && len(ids) == 0 {
		err = b.Stop(ctx)
	}
	for _, id := range ids {
		err = errors.Join(err, b.StopTask(ctx, id))
	}
	if err != nil {
		return err
	}
	var stopped []string
	for _, task := range before {
		if (task.Active || task.Queued) && (len(ids) == 0 || slices.Contains(ids, task.ID)) {
			stopped = append(stopped, task.ID)
		}
	}
	if len(stopped) == 0 {
		a.warnf("Nothing was running.\n")
	}
	_, err = a.printTasksAmong(b, stopped)
	return err
}

func (a *app) printTasksAmong(b *board.Board, ids []string) ([]board.Task, error) {
	tasks, err := b.Tasks()
	if err != nil {
		return nil, err
	}
	tasks = slices.DeleteFunc(tasks, func(task board.Task) bool { return !slices.Contains(ids, task.ID) })
	return tasks, a.printTasks(tasks)
}
