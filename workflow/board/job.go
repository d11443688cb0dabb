package board

import (
	"context"

	"osf/workflow/review"
)

const (
	plannerRole  = "researcher"
	coderRole    = "coder"
	reviewerRole = review.Role

	prepareNode = "prepare"
	reviewNode  = "review"
	fixNode     = "fix"
	commitNode  = "commit"
	tallyNode   = "tally"
	adoptNode   = "adopt"
	applyNode   = "apply"
)

func (b *Board) work(_ context.Context, c *card, _ Options) {
	_, _ = b.change(func(s *state) error {
		delete(b.jobs, c.ID)
		c := s.edit(c.ID)
		c.leave(Failed)
		c.ErrorMessage = "this build cannot run tasks yet"
		return nil
	})
}

func (b *Board) clearAway(context.Context, *card) (*state, error) { return b.read() }
