package board

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"osf/workflow/agent"
	"osf/workflow/engine"
	"osf/workflow/git"
	"osf/workflow/review"
)

func (j *job) prepare(ctx context.Context, s *engine.Step, w git.Workspace) (any, error) {
	c := j.card()
	if j.options.Command != "" && !c.Prepared {
		if output, err := j.shell(ctx, s, w.WorkDir(), j.options.Command); err != nil {
			return nil, errors.New(joinFilled("\n", []string{"the pre-execution command failed: " + err.Error(), output}))
		}
		if err := j.update(func(c *card) { c.Prepared = true }); err != nil {
			return nil, err
		}
	}
	if c.PlanMode && (c.Plan == "" || c.ExecutionPhase == PlanRevisionPending) {
		return route{planNode}, nil
	}
	return route{implementNode}, nil
}

func (j *job) planTurn(context.Context, *engine.Step, git.Workspace) (agent.Turn, error) {
	c := j.card()
	return j.turn(plannerRole, planPrompt(c, j.options), c.PlanModel, j.options.PlanModel), nil
}

func (j *job) afterPlan(_ context.Context, _ *engine.Step, reply string) (any, error) {
	plan := strings.TrimSpace(reply)
	if plan == "" {
		return nil, errors.New("the planner's reply is empty")
	}
	next, phase := releaseNode, PlanWaiting
	if j.card().AutoApprovePlan {
		next, phase = implementNode, ImplementationPending
	}
	return route{next}, j.update(func(c *card) { c.Plan, c.ExecutionPhase = plan, phase })
}

// release gives up the worktree while a plan waits, so that the work starts from the target as it is then.
func (j *job) release(_ context.Context, _ *engine.Step, w git.Workspace) (any, error) {
	j.driver.Close()
	if err := w.Shelve(); err != nil {
		return nil, err
	}
	return nil, j.update(func(c *card) { c.Base, c.Prepared, c.WorktreeDir, c.WorkBranch = "", false, "", "" })
}

func (j *job) implementTurn(context.Context, *engine.Step, git.Workspace) (agent.Turn, error) {
	return j.coderTurn(implementPrompt(j.card(), j.options)), nil
}

func (j *job) fixTurn(context.Context, *engine.Step, git.Workspace) (agent.Turn, error) {
	return j.coderTurn(fixPrompt(j.card(), j.options)), nil
}

func (j *job) afterWork(_ context.Context, _ *engine.Step, reply string) (any, error) {
	return reply, j.update(func(c *card) { c.AgentOutput, c.ExecutionPhase = clip(reply), ImplementationDone })
}

func (j *job) inspect(ctx context.Context, _ *engine.Step, w git.Workspace) (any, error) {
	if !j.card().Review {
		return route{commitNode}, nil
	}
	diff, err := w.Diff(ctx)
	if err != nil || len(diff.Files) > 0 {
		return route{reviewNode}, err
	}
	return j.hinder(stuckNode, "The agent changed no file, so there is nothing to review.")
}

func (j *job) reviewTurn(ctx context.Context, _ *engine.Step, w git.Workspace) (agent.Turn, error) {
	diff, err := w.Diff(ctx)
	if err != nil {
		return agent.Turn{}, err
	}
	patch, err := patchText(w, "work", diff, patchBudget)
	return j.turn(reviewerRole, review.Prompt(goals(j.card(), j.options), patch), j.options.ReviewModel), err
}

func (j *job) afterReview(_ context.Context, _ *engine.Step, reply string) (any, error) {
	verdict, err := review.Parse(reply)
	if err != nil {
		return nil, err
	}
	err = j.update(func(c *card) {
		if c.Reviews = append(c.Reviews, ReviewResult{verdict, time.Now().Unix()}); verdict.Status == review.GapsFound {
			c.ReviewCount++
		}
	})
	switch c := j.card(); {
	case err != nil:
		return nil, err
	case verdict.Status == review.Pass:
		return route{commitNode}, nil
	case verdict.Status == review.Blocked:
		return j.hinder(stuckNode, "The review is blocked. "+verdict.Findings())
	case c.ReviewCount >= c.reviewLimit(j.options):
		return j.hinder(stuckNode, fmt.Sprintf("Review %d of %d still found gaps. %s", c.ReviewCount, c.reviewLimit(j.options), verdict.Findings()))
	}
	return route{fixNode}, nil
}
