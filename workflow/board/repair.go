package board

import (
	"cmp"
	"context"
	"slices"

	"osf/workflow/review"
)

// An Action is a way for a person to move a task that has stopped.
type Action string

// The actions. Those that run an agent or a merge start the task.
const (
	Retry               Action = "retry"                      // Try the step that failed again.
	MoreReviews         Action = "continue_with_more_reviews" // Raise the limit, fix the gaps and review again.
	MergeAnyway         Action = "merge_anyway"               // Take the work as it is, without a passed review or verification.
	QueueImplementation Action = "queue_implementation"       // Implement again, on top of the work so far.
	RestorePlanApproval Action = "restore_plan_approval"      // Set the work aside and wait for approval of the plan.
	ResetBacklog        Action = "reset_backlog"              // Set the work aside and start from nothing.
	MarkDone            Action = "mark_done"                  // Merge nothing, and let dependents run.
	FailTask            Action = "fail_task"
)

// Actions returns every action.
func Actions() []Action {
	return []Action{Retry, MoreReviews, MergeAnyway, QueueImplementation, RestorePlanApproval, ResetBacklog, MarkDone, FailTask}
}

// A RepairRequest names an action.
type RepairRequest struct {
	Action Action `json:"action"`
	// AdditionalReviewCount is for MoreReviews. Zero means 2.
	AdditionalReviewCount int `json:"additionalReviewCount"`
}

// repairs returns the actions that suit a card, the likeliest first.
func (c *card) repairs() (actions []Action) {
	if c.Active || c.IsArchived || c.Status == Template || c.Status == Backlog && c.Workspace == "" {
		return nil
	}
	open := c.Status != Done
	built := open && c.WorktreeDir != "" && c.ExecutionPhase == ImplementationDone
	offer := func(action Action, suits bool) {
		if suits {
			actions = append(actions, action)
		}
	}
	offer(Retry, c.Status == Failed)
	offer(MoreReviews, built && len(c.Reviews) > 0)
	offer(QueueImplementation, open && (!c.PlanMode || c.Plan != ""))
	offer(MergeAnyway, built)
	offer(RestorePlanApproval, open && c.Plan != "" && !c.AwaitingPlanApproval)
	offer(ResetBacklog, true)
	offer(MarkDone, open)
	offer(FailTask, open && c.Status != Failed)
	return actions
}

// Repair applies one of the actions that a task lists.
func (b *Board) Repair(ctx context.Context, id string, r RepairRequest) (Task, error) {
	more := cmp.Or(r.AdditionalReviewCount, 2)
	err := cmp.Or(between("additionalReviewCount", more, 1, mostReviews),
		oneOf("action", r.Action, Actions()...))
	if err != nil {
		return Task{}, err
	}
	switch r.Action {
	case ResetBacklog, MarkDone, FailTask:
		to := map[Action]Status{ResetBacklog: Backlog, MarkDone: Done, FailTask: Failed}[r.Action]
		return b.revise(ctx, id, func(s *state, c *card) error { return cmp.Or(s.move(c, to), s.checkRequirements(c)) })
	case RestorePlanApproval:
		return b.revise(ctx, id, func(s *state, c *card) error {
			err := c.allows(r.Action)
			c.restorePlan()
			s.dequeue(id)
			return err
		})
	default:
		return b.resume(ctx, id, func(c *card) error {
			if err := c.allows(r.Action); err != nil {
				return err
			}
			c.redirect(r.Action, more)
			return nil
		})
	}
}

func (c *card) allows(action Action) error {
	if !slices.Contains(c.repairs(), action) {
		return invalid("%s does not apply to %s as it is now; its repairs are %q", action, c.title(), c.repairs())
	}
	return nil
}

func (c *card) restorePlan() {
	plan, feedback, target := c.Plan, c.Feedback, c.TargetBranch
	c.reset()
	c.Plan, c.Feedback, c.PlanRevisionCount, c.TargetBranch = plan, feedback, len(feedback), target
	c.Status, c.ExecutionPhase, c.AwaitingPlanApproval = Review, PlanWaiting, true
}

func (c *card) redirect(action Action, moreReviews int) {
	switch {
	case action == Retry:
		c.retry()
	case action == MergeAnyway:
		c.ResumeAt = commitNode
	case action == MoreReviews:
		c.Review, c.MaxReviewRunsOverride, c.ResumeAt = true, new(min(c.ReviewCount+moreReviews, mostReviews)), inspectNode
		if c.Reviews[len(c.Reviews)-1].Status == review.GapsFound {
			c.ResumeAt = fixNode
		}
	case c.ExecutionStrategy == Standard:
		c.ExecutionPhase, c.ResumeAt = ImplementationPending, prepareNode
	case len(c.Candidates) == 0:
		c.ResumeAt = prepareNode
	case c.ExecutionPhase == ImplementationDone:
		c.ResumeAt = applyNode
	default:
		c.ResumeAt = adoptNode
	}
}

// retry readies a failed card. The engine repeats the step that failed, unless that would only fail again.
func (c *card) retry() {
	if c.Status = Backlog; c.Step == tallyNode && c.ResumeAt == "" {
		c.ResumeAt = prepareNode
	}
}
