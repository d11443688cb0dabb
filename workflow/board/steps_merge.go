package board

import (
	"context"
	"errors"
	"fmt"

	"osf/workflow/agent"
	"osf/workflow/engine"
	"osf/workflow/git"
)

// mostResolutions bounds the conflicts of one start. An agent gets one attempt at each, and there
// is another only if the target moved again meanwhile.
const mostResolutions = 3

func (j *job) commit(ctx context.Context, _ *engine.Step, w git.Workspace) (any, error) {
	j.driver.Close() // Nothing that the agent started may write from here on.
	c := j.card()
	if !c.AutoCommit {
		return route{finishNode}, nil
	}
	return route{mergeNode}, w.Commit(ctx, c.Name+"\n\nTask: "+c.Workspace)
}

// A mergeResult is the output of the merge node.
type mergeResult struct {
	route
	Conflict git.Conflict `json:"conflict,omitzero"`
}

func (j *job) merge(ctx context.Context, _ *engine.Step, w git.Workspace) (any, error) {
	commit, err := w.Merge(ctx)
	if conflict, ok := errors.AsType[git.Conflict](err); ok && j.resolutions < mostResolutions {
		j.resolutions++
		return mergeResult{route{resolveNode}, conflict}, nil
	}
	if err != nil {
		return nil, notMerged(w, err)
	}
	return route{finishNode}, j.update(func(c *card) { c.Commit = commit })
}

func notMerged(w git.Workspace, cause error) error {
	if _, ok := errors.AsType[git.Conflict](cause); ok {
		return fmt.Errorf("the work and %s have %w\nIt is on the branch %s. Retry the task, after `git rebase %s` in %s if you want to resolve them yourself",
			w.Target, cause, w.Branch(), w.Target, w.Dir())
	}
	return fmt.Errorf("%w\nThe work is on the branch %s. Retry the task once that is settled", cause, w.Branch())
}

func (j *job) resolveTurn(_ context.Context, s *engine.Step, w git.Workspace) (agent.Turn, error) {
	merged, err := s.Output[mergeResult](mergeNode)
	return j.coderTurn(resolvePrompt(j.card(), j.options, w, merged.Conflict)), err
}

func (j *job) afterResolve(ctx context.Context, s *engine.Step, reply string) (any, error) {
	j.driver.Close()
	merged, err := s.Output[mergeResult](mergeNode)
	if err != nil {
		return nil, err
	}
	w := j.workspace()
	if err := w.Resolve(ctx, merged.Conflict); err != nil {
		return nil, notMerged(w, err)
	}
	return reply, nil
}

func (j *job) finish(_ context.Context, _ *engine.Step, w git.Workspace) (any, error) {
	c := j.card()
	var notice string
	if !c.AutoCommit {
		notice = fmt.Sprintf("Not committed or merged, so tasks that depend on it will not see its changes. They are in %s.", w.Dir())
	} else if c.Commit == "" {
		notice = "There was nothing to merge."
	}
	if c.AutoCommit && c.DeleteWorktree {
		notice = sentences(notice, closeWorkspace(w))
	}
	return nil, j.update(func(c *card) {
		if c.Notice = notice; !w.Exists() {
			c.WorktreeDir, c.WorkBranch = "", ""
		}
	})
}
