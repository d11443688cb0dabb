package board

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"osf/workflow/agent"
)

func TestReviewFindsAGapAndThenPasses(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.configure(`"reviewModel":"a/critic","executionModel":"a/coder","thinkingLevel":"low","extraPrompt":"Be brief."`)
	id := p.add("Task", "echo draft >draft", `"thinkingLevel":"high"`)
	p.act(func(t turn) (string, error) {
		switch {
		case t.has("Add a greeting."):
			return t.run("echo hello >>draft")
		case t.Role == reviewerRole && !t.has("+hello"):
			if task := must(p.Task(id)); task.Status != Review || task.ReviewActivity != "running" {
				return "", fmt.Errorf("during the review the card is %s, %s", task.Status, task.ReviewActivity)
			}
			return gaps, nil
		}
		return t.obey()
	})
	p.run()

	task, status := p.is(id, Done), must(p.ReviewStatus(id))
	p.prints("cat draft", "draft\nhello")
	if status.ReviewCount != 1 || len(status.History) != 2 || status.History[0].Gaps[0] != "no greeting" {
		t.Errorf("review status: %+v", status)
	}
	fix, review := p.turnsOf(coderRole)[1], p.turnsOf(reviewerRole)[1]
	if fix.Session.ID != task.SessionID || review.Session.ID != "" {
		t.Errorf("the fix is in session %q and the review in %q; want %q and a new one", fix.Session.ID, review.Session.ID, task.SessionID)
	}
	if contains(t, fix.Text, "Be brief."); fix.Model != "a/coder" || review.Model != "a/critic" || fix.Thinking != "high" {
		t.Errorf("models %q and %q, thinking %q", fix.Model, review.Model, fix.Thinking)
	}
	var steps []string
	for _, m := range must(p.SessionMessages(task.SessionID)) {
		steps = append(steps, m.Step+" "+m.Kind)
	}
	if contains(t, strings.Join(steps, ","), "implement prompt,implement message,fix prompt"); len(must(p.Messages(id))) <= len(steps) {
		t.Error("the task's transcript lacks the reviews")
	}
}

func TestOnlyAPassOrAPersonMergesAReviewedTask(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	verdict := gaps
	p.act(func(t turn) (string, error) {
		if t.Role == reviewerRole {
			return verdict, nil
		}
		return t.obey()
	})
	id := p.add("Task", "echo new >new")
	reviews := func(want int) {
		t.Helper()
		if p.prints("git ls-files", "notes"); len(p.turnsOf(reviewerRole)) != want {
			t.Fatalf("%d reviews, want %d", len(p.turnsOf(reviewerRole)), want)
		}
	}
	p.run()
	p.is(id, Stuck, "no greeting")
	reviews(2)
	p.repair(id, QueueImplementation)
	p.is(id, Stuck)
	reviews(3)
	p.repair(id, FailTask)
	p.repair(id, Retry)
	p.is(id, Stuck)
	p.repair(id, MoreReviews)
	p.is(id, Stuck, "5 of 5")
	reviews(5)

	verdict = "Looks good to me."
	p.repair(id, MoreReviews)
	p.is(id, Failed, "no verdict")
	verdict = `{"status":"blocked","summary":"Cannot read it."}`
	p.repair(id, Retry)
	p.is(id, Stuck, "Cannot read it.")
	reviews(7)

	p.repair(id, MergeAnyway)
	p.is(id, Done)
	p.prints("cat new", "new")
}

func TestTaskThatChangesNothing(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	reviewed, unreviewed := p.add("Reviewed", "true"), p.add("Unreviewed", "true", `"review":false`)
	p.run()
	p.is(reviewed, Stuck, "changed no file")
	p.is(unreviewed, Done, "nothing to merge")
	p.prints("git log --format=%s", "first")
}

func TestLongDiffReachesTheReviewerAsAFile(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	id := p.add("Task", "seq 100000 >numbers")
	p.act(func(t turn) (string, error) {
		if t.Role != reviewerRole {
			return t.obey()
		}
		if len(t.Text) > 2*patchBudget || !t.has("work.diff") {
			return "", errors.New("the prompt holds the whole diff")
		}
		_, err := t.run("grep -q '^+100000' .osf/state/work.diff")
		return passes, err
	})
	p.run()
	p.is(id, Done)
	p.prints("git ls-files", "notes\nnumbers")
}

func TestCommandRunsFirstAndCanFailTheTask(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.sh("echo .env >.gitignore; git add .; git commit -qm ignore")
	p.configure(`"command":"cp \"$OSF_PROJECT_DIR/.env\" ."`)
	id := p.add("Task", "cp .env seen")
	p.run()
	p.is(id, Failed, "pre-execution command failed", ".env")
	p.sh("echo key >.env")
	p.repair(id, Retry)
	p.prints("cat seen", "key")
}

func TestPlanIsRevisedAndApproved(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.act(func(t turn) (string, error) {
		switch {
		case t.Role != plannerRole:
			return t.obey()
		case t.has("Use b.") && t.has("echo a >plan"):
			return "$ cat other >plan", nil
		}
		return "$ echo a >plan", nil
	})
	id := p.add("Planned", "true", `"planmode":true`, `"planModel":"a/planner"`)
	dependent := p.add("Dependent", "cp plan copy", after(id))
	other := p.add("Other", "echo b >other")
	if _, err := p.ApprovePlan(t.Context(), id, ""); !errors.Is(err, ErrInvalid) {
		t.Errorf("approval without a plan: %v", err)
	}
	p.run()
	if task := p.is(id, Review); !task.AwaitingPlanApproval || task.ExecutionPhase != PlanWaiting || task.Plan != "$ echo a >plan" {
		t.Fatalf("%+v", task)
	}
	p.is(other, Done)
	p.isTidy()

	if _, err := p.RevisePlan(t.Context(), id, " "); !errors.Is(err, ErrInvalid) {
		t.Errorf("blank feedback: %v", err)
	}
	must(p.RevisePlan(t.Context(), id, "Use b."))
	p.wait()
	if task := p.is(id, Review); task.PlanRevisionCount != 1 || p.turnsOf(plannerRole)[1].Model != "a/planner" {
		t.Fatalf("%+v", task)
	}
	must(p.ApprovePlan(t.Context(), id, "Go ahead."))
	must(p.ApprovePlan(t.Context(), id, "Again."))
	p.wait()
	p.is(dependent, Done)
	p.prints("cat copy", "b")
	contains(t, p.turnsOf(coderRole)[1].Text, "Use b.", "Go ahead.")
	p.isTidy()
}

func TestPlanApprovedByItselfAndRestored(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	plan := " "
	p.act(func(t turn) (string, error) {
		if t.Role == plannerRole {
			return plan, nil
		}
		return t.obey()
	})
	id := p.add("Planned", "echo new >new", `"planmode":true`, `"autoApprovePlan":true`)
	p.run()
	p.is(id, Failed, "reply is empty")
	plan = "$ test -e " + p.dir + "/fixed"
	p.repair(id, Retry)
	p.is(id, Failed, "step implement")

	p.repair(id, RestorePlanApproval)
	p.is(id, Review, "osf/"+id)
	p.sh("touch fixed")
	must(p.ApprovePlan(t.Context(), id, ""))
	p.wait()
	p.is(id, Done)
	p.prints("git show HEAD:new", "new")
}

func TestPermissionIsAPersonsToGrant(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.act(func(t turn) (string, error) {
		allowed, err := t.Permit(t.ctx, agent.Permission{Title: "Run", Detail: "make"})
		return fmt.Sprint(allowed), err
	})
	asking, trusted := p.add("Asking", "", `"review":false`), p.add("Trusted", "", `"review":false`, `"skipPermissionAsking":true`)
	other := p.open(p.dir)
	for _, allow := range []bool{false, true} {
		must(p.Update(t.Context(), asking, patch(`"status":"backlog"`)))
		must(p.Start(t.Context()))
		request := p.await(asking, func(task Task) bool { return len(task.Permissions) > 0 }).Permissions[0]
		if err := other.Permit(trusted, request.ID, true); !errors.Is(err, ErrConflict) || request.Text != "Run\nmake" {
			t.Errorf("answering %q for another task: %v", request.Text, err)
		}
		p.ok(other.Permit(asking, request.ID, allow))
		p.wait()
		if got := p.is(asking, Done).AgentOutput; got != fmt.Sprint(allow) {
			t.Errorf("the agent heard %s, want %t", got, allow)
		}
	}
	if got := p.is(trusted, Done).AgentOutput; got != "true" {
		t.Errorf("the trusted agent heard %s", got)
	}
}

func TestLostSessionIsReplacedOpenly(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	id := p.add("Task", "echo new >new")
	p.act(func(turn) (string, error) { return "", errors.New("provider down") })
	p.run()
	p.act(func(t turn) (string, error) {
		if t.Session.ID != "" {
			return "", agent.ErrSessionLost
		}
		return t.obey()
	})
	p.repair(id, Retry)
	p.is(id, Done)
	if !slices.ContainsFunc(must(p.Messages(id)), func(m Message) bool { return strings.Contains(m.Text, "This is a new session") }) {
		t.Error("the transcript does not say that the session is new")
	}
}
