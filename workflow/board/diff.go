package board

import (
	"context"

	"osf/workflow/git"
)

// Diff returns what a task has changed: its merged commit, or else what is in its worktree now.
func (b *Board) Diff(ctx context.Context, id string) (git.Diff, error) {
	c, err := b.card(id)
	switch {
	case err != nil:
		return git.Diff{}, err
	case c.Commit != "":
		return git.Show(ctx, b.site.Root, c.Commit)
	}
	return b.workspace(c, c.Workspace).Diff(ctx)
}

// CandidateDiff returns what one worker of best-of-N changed.
func (b *Board) CandidateDiff(ctx context.Context, id, candidateID string) (git.Diff, error) {
	c, err := b.card(id)
	if err != nil {
		return git.Diff{}, err
	}
	candidate, err := c.candidate(candidateID)
	if err != nil {
		return git.Diff{}, err
	}
	return git.Show(ctx, b.site.Root, candidate.Commit)
}
