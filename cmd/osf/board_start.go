package main

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"osf/workflow/board"
)

func (a *app) boardStartCommand() *cobra.Command {
	var parallel int
	cmd := &cobra.Command{
		Use:     "start [ID...]",
		Aliases: []string{"resume"},
		Short:   "Run the backlog, or some tasks, and follow them",
		Long: "Run every backlog task, or the named ones after those they need, and follow the board until it is\n" +
			"idle. The exit code is 1 if a task failed or is stuck. Ctrl-C interrupts what this process runs, and\n" +
			"keeps the work. If another process is running tasks already, it takes these too.",
		Example:           "  osf board start --parallel 4\n  osf board start k3v7xq2m",
		ValidArgsFunction: a.completeTask,
	}
	cmd.RunE = a.withTasks(func(ctx context.Context, b *board.Board, ids []string) error {
		if cmd.Flags().Changed("parallel") {
			if _, err := b.SetOptions(func(o *board.Options) error { o.ParallelTasks = parallel; return nil }); err != nil {
				return usagef("--parallel: %w", err)
			}
		}
		return a.followTasks(ctx, b, func() ([]string, error) {
			if len(ids) > 0 {
				run, err := b.StartTasks(ctx, ids...)
				return run.TaskIDs, err
			}
			run, err := b.Start(ctx)
			return run.TaskIDs, err
		})
	})
	cmd.Flags().IntVar(&parallel, "parallel", 0, "run this `many` tasks at once, from now on (default: the board's option, at first 1)")
	return cmd
}

// followTasks starts tasks, reports on them until the board is idle, and prints how they ended.
func (a *app) followTasks(ctx context.Context, b *board.Board, start func() ([]string, error)) error {
	listening, stop := context.WithCancel(ctx)
	defer stop()
	events, err := b.Subscribe(listening)
	if err != nil {
		return err
	}
	started, err := start()
	if err != nil {
		return err
	}
	idle := make(chan error, 1)
	go func() {
		idle <- b.Wait(ctx)
		stop()
	}()
	told := map[string]string{}
	tell := func(task board.Task) {
		state := taskState(task)
		if task.Active && len(task.Permissions) == 0 {
			state = "step " + cmp.Or(task.Step, "prepare")
		}
		news := state + "\n" + taskNotes(task, "  ")
		if task.Status == board.Review && !task.Active {
			news += "  Read it first with: osf board list " + task.ID + "\n"
		}
		if told[task.ID] != news && !task.Queued {
			told[task.ID] = news
			a.warnf("%s %s: %s", task.ID, task.Name, news)
		}
	}
	for event := range events {
		if task, ok := event.Payload.(board.Task); ok && (task.Active || told[task.ID] != "") {
			tell(task)
		}
	}
	if err := <-idle; err != nil {
		return err
	}
	started = slices.AppendSeq(started, maps.Keys(told))
	for _, id := range started {
		if task, err := b.Task(id); err == nil && (task.Status != board.Backlog || told[id] != "") {
			tell(task) // The subscription may have ended before its last event.
		}
	}
	tasks, err := a.printTasksAmong(b, started)
	if slices.ContainsFunc(tasks, func(task board.Task) bool {
		return task.Status != board.Done && task.Status != board.Review && !task.Queued
	}) {
		return cmp.Or(err, errReported)
	}
	return err
}
