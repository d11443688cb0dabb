package main

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"osf/workflow/board"
)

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
			task, err := findTask(b, args[0])
			id, answer, text := task.ID, args[1], strings.Join(args[2:], " ")
			switch {
			case err != nil:
				return err
			case !slices.Contains(taskAnswers(), answer):
				return usagef("there is no answer %q; this task takes %s", answer, cmp.Or(strings.Join(answersTo(task), ", "), "none now"))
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

// answersTo returns the answers that suit a task as it is now, the likeliest first.
func answersTo(task board.Task) (answers []string) {
	switch {
	case len(task.Permissions) > 0:
		answers = []string{"allow", "deny"}
	case task.AwaitingPlanApproval:
		answers = []string{"approve", "revise"}
	case task.Status == board.Review && !task.Active:
		answers = []string{"select"}
	}
	for _, action := range task.Repairs {
		answers = append(answers, string(action))
	}
	return answers
}

func findTask(b *board.Board, prefix string) (board.Task, error) {
	id, err := b.FullID(prefix)
	if err != nil {
		return board.Task{}, err
	}
	return b.Task(id)
}

func (a *app) completeTaskAnswer(cmd *cobra.Command, args []string, typed string) (answers []string, _ cobra.ShellCompDirective) {
	switch len(args) {
	case 0:
		return a.completeTask(cmd, args, typed)
	case 1:
		_ = a.withBoard(func(_ context.Context, b *board.Board, _ []string) error {
			task, err := findTask(b, args[0])
			answers = answersTo(task)
			return err
		})(cmd, args)
	}
	return answers, cobra.ShellCompDirectiveNoFileComp
}
