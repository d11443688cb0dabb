package board

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"osf/workflow/review"
	"osf/workflow/store"
)

// ApprovePlan has a task carry out its plan, with an optional note. Approving again does nothing.
func (b *Board) ApprovePlan(ctx context.Context, id, message string) (Task, error) {
	c, err := b.card(id)
	if err != nil {
		return Task{}, err
	}
	if c.Plan != "" && (c.ExecutionPhase == ImplementationPending || c.ExecutionPhase == ImplementationDone) {
		return b.Task(id)
	}
	return b.resume(ctx, id, func(c *card) error {
		c.Approval, c.ExecutionPhase = strings.TrimSpace(message), ImplementationPending
		return cmp.Or(c.answerPlan(), short("message", message))
	})
}

// RevisePlan has a task plan again, from its last plan and the feedback.
func (b *Board) RevisePlan(ctx context.Context, id, feedback string) (Task, error) {
	return b.resume(ctx, id, func(c *card) error {
		if strings.TrimSpace(feedback) == "" {
			return invalid("feedback is blank; say what the plan should do differently")
		}
		c.Feedback, c.ExecutionPhase = append(c.Feedback, strings.TrimSpace(feedback)), PlanRevisionPending
		c.PlanRevisionCount++
		return cmp.Or(c.answerPlan(), short("feedback", feedback))
	})
}

func (c *card) answerPlan() error {
	if !c.AwaitingPlanApproval {
		return invalid("%s has no plan that waits for approval", c.title())
	}
	c.ResumeAt = prepareNode
	return nil
}

// SelectCandidate settles a best-of-N that waits for a person. The applier starts from that candidate.
func (b *Board) SelectCandidate(ctx context.Context, id, candidateID string) (Task, error) {
	return b.resume(ctx, id, func(c *card) error {
		if _, err := c.candidate(candidateID); err != nil {
			return err
		}
		if c.Status == Done {
			return invalid("%s cannot start: %s", c.title(), c.obstacle())
		}
		c.Winner, c.ResumeAt = candidateID, adoptNode
		return nil
	})
}

// resume queues an idle card once decide has said where it goes on.
func (b *Board) resume(ctx context.Context, id string, decide func(*card) error) (Task, error) {
	_, err := b.start(ctx, func(s *state) ([]*card, error) {
		c, err := s.editIdle(id)
		if err == nil {
			err = decide(c)
		}
		if err != nil {
			return nil, err
		}
		c.Status, c.AwaitingPlanApproval = Backlog, false
		chosen := map[string]bool{id: true}
		err = s.gather(c, chosen)
		return s.where(func(c *card) bool { return chosen[c.ID] }), err
	})
	if err != nil {
		return Task{}, err
	}
	return b.Task(id)
}

// Permit answers one of a task's permission requests.
func (b *Board) Permit(id string, request int64, allow bool) error {
	task, err := b.Task(id)
	if err != nil {
		return err
	}
	err = store.ErrAnswered
	if slices.ContainsFunc(task.Permissions, func(p Permission) bool { return p.ID == request }) {
		err = b.engine.Permit(store.Question{ID: request, Run: task.GraphRunID, Kind: store.Permission}, allow)
	}
	if errors.Is(err, store.ErrAnswered) {
		return conflict("that request is no longer open")
	}
	return err
}

// A ReviewResult is one review of a task.
type ReviewResult struct {
	review.Verdict
	CreatedAt int64 `json:"createdAt"`
}

// A ReviewStatus is where a task's review loop stands.
type ReviewStatus struct {
	TaskID string `json:"taskId"`
	// ReviewCount counts the reviews that found gaps.
	ReviewCount           int  `json:"reviewCount"`
	MaxReviewRuns         int  `json:"maxReviewRuns"`
	MaxReviewRunsOverride *int `json:"maxReviewRunsOverride"`
	EffectiveLimit        int  `json:"effectiveLimit"`
	// History is oldest first.
	History []ReviewResult `json:"history"`
}

// ReviewStatus returns a task's reviews and their limit.
func (b *Board) ReviewStatus(id string) (ReviewStatus, error) {
	c, err := b.card(id)
	if err != nil {
		return ReviewStatus{}, err
	}
	options, err := b.Options()
	return ReviewStatus{id, c.ReviewCount, options.MaxReviews, c.MaxReviewRunsOverride, c.reviewLimit(options), listOf(c.Reviews)}, err
}

func (c *card) reviewLimit(options Options) int {
	return *cmp.Or(c.MaxReviewRunsOverride, &options.MaxReviews)
}
