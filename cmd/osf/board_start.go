package main

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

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
	cmd.RunE = a.withBoard(func(ctx context.Context, b *board.Board, ids []string) error {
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
		if news := state + "\n" + taskNotes(task, "  "); told[task.ID] != news && !task.Queued {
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

func (a *app) boardAnswerCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "answer ID ANSWER [TEXT]",
		Short: "Answer a task that waits for you, or repair one",
		Long: `Answer a task, and follow it if that starts it. ANSWER is one of:

  allow, deny                 its oldest permission request
  approve [NOTE]              its plan
  revise FEEDBACK             its plan
  select CANDIDATE            the winner of best-of-N
  retry                       the step that failed
  continue_with_more_reviews  fix the gaps, with two more reviews
  merge_anyway                without a passed review or verification
  queue_implementation        implement again, on top of the work so far
  restore_plan_approval       set the work aside, and go back to the plan
  reset_backlog               set the work aside, and start from nothing
  mark_done, fail_task        without merging anything`,
		Example:           "  osf board answer k3v7xq2m allow\n  osf board answer k3v7xq2m revise \"Keep the old flag working\"",
		Args:              cobra.MinimumNArgs(2),
		ValidArgsFunction: a.completeTaskAnswer,
		RunE: a.withBoard(func(ctx context.Context, b *board.Board, args []string) error {
			id, answer, text := args[0], args[1], strings.Join(args[2:], " ")
			task, err := b.Task(id)
			switch {
			case err != nil:
				return err
			case !slices.Contains(taskAnswers(), answer):
				return usagef("there is no answer %q", answer)
			case answer != "allow" && answer != "deny":
				return a.steerTask(ctx, b, id, answer, text)
			case len(task.Permissions) == 0:
				return errors.New("that task asks for no permission")
			}
			a.warnf("%s: %s\n", answer, task.Permissions[0].Text)
			return b.Permit(id, task.Permissions[0].ID, answer == "allow")
		}),
	}
}

func (a *app) steerTask(ctx context.Context, b *board.Board, id, answer, text string) error {
	steer := func() (_ []string, err error) {
		switch answer {
		case "approve":
			_, err = b.ApprovePlan(ctx, id, text)
		case "revise":
			_, err = b.RevisePlan(ctx, id, text)
		case "select":
			_, err = b.SelectCandidate(ctx, id, text)
		default:
			_, err = b.Repair(ctx, id, board.RepairRequest{Action: board.Action(answer)})
		}
		return []string{id}, err
	}
	// These run nothing themselves. Marking a task done may still start those queued behind it.
	if !slices.Contains([]board.Action{board.ResetBacklog, board.FailTask, board.RestorePlanApproval}, board.Action(answer)) {
		return a.followTasks(ctx, b, steer)
	}
	if _, err := steer(); err != nil {
		return err
	}
	return a.showTask(b, id)
}

func taskAnswers() []string {
	answers := []string{"allow", "deny", "approve", "revise", "select"}
	for _, action := range board.Actions() {
		answers = append(answers, string(action))
	}
	return answers
}

func (a *app) completeTaskAnswer(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	switch len(args) {
	case 0:
		return a.completeTask(cmd, args, typed)
	case 1:
		return taskAnswers(), cobra.ShellCompDirectiveNoFileComp
	}
	return nil, cobra.ShellCompDirectiveNoFileComp
}
