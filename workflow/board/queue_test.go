package board

import (
	"errors"
	"fmt"
	"slices"
	"testing"
)

func TestSlotRefillsWhileASlowTaskGoesOn(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.configure(`"parallelTasks":2`)
	slow, g := p.add("Slow", "echo slow >slow"), p.holdAfterWork("Slow")
	var quick []string
	for i := range 3 {
		quick = append(quick, p.add("Quick", fmt.Sprintf("echo >quick%d", i)))
	}
	must(p.Start(t.Context()))
	late := p.add("Late", "echo >late")
	p.await(quick[2], func(task Task) bool {
		if active := must(p.Execution()).Active; active > 2 {
			t.Errorf("%d tasks in 2 slots", active)
		}
		return task.Status == Done
	})
	close(g.open)
	p.wait()
	p.is(slow, Done)
	p.is(late, Backlog)
	p.prints("git ls-files; git log --oneline --merges", "notes\nquick0\nquick1\nquick2\nslow")
}

func TestTasksThatFinishTogetherAllMerge(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.configure(`"parallelTasks":6`)
	g := p.holdAfterWork("")
	for i := range 6 {
		p.add("Task", fmt.Sprintf("echo >%d", i), `"review":false`)
	}
	run := must(p.Start(t.Context()))
	for range 6 {
		p.arrival(g)
	}
	close(g.open)
	p.wait()
	p.prints("git ls-files | xargs; git rev-list --count HEAD; git status --porcelain", "0 1 2 3 4 5 notes\n7")
	if got := must(p.Runs())[0]; got.ID != run.ID || got.Status != RunCompleted {
		t.Errorf("%+v", got)
	}
	p.isTidy()
}

func TestFailureHoldsBackOnlyItsDependents(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	broken := p.add("Broken", "false")
	child := p.add("Child", "echo >child", after(broken))
	grandchild := p.add("Grandchild", "echo >grandchild", after(child))
	free := p.add("Free", "echo >free")
	template := p.add("Template", "echo >template", `"status":"template"`)
	p.run()

	p.is(broken, Failed)
	p.is(free, Done)
	p.is(template, Template)
	if p.is(grandchild, Backlog).Queued || must(p.Runs())[0].Status != RunFailed {
		t.Errorf("the run is not over: %+v", must(p.Runs()))
	}
	_, all := p.Start(t.Context())
	_, one := p.StartTasks(t.Context(), grandchild)
	if !errors.Is(all, ErrInvalid) || !errors.Is(one, ErrInvalid) {
		t.Errorf("starts behind a failure: %v; %v", all, one)
	}

	p.repair(broken, MarkDone)
	unrelated := p.add("Unrelated", "echo >unrelated")
	must(p.StartTasks(t.Context(), grandchild))
	p.wait()
	p.is(unrelated, Backlog)
	p.prints("git log --format=%s", "Grandchild\nChild\nFree\nfirst")
}

func TestAnotherProcessStartsAndStopsTasks(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.configure(`"parallelTasks":2`)
	first, g := p.add("First", "echo first >>log"), p.holdAfterWork("")
	must(p.Start(t.Context()))
	p.arrival(g)

	other := p.open(p.dir)
	if _, err := other.Start(t.Context()); !errors.Is(err, ErrConflict) {
		t.Errorf("a second start: %v", err)
	}
	if _, err := other.Delete(t.Context(), first); !errors.Is(err, ErrConflict) {
		t.Errorf("deleting a running task: %v", err)
	}
	second, third := p.add("Second", "echo >second"), p.add("Third", "echo >third")
	must(other.Start(t.Context()))
	p.arrival(g)
	other.Close()
	if !must(p.Task(second)).Active || !must(p.Task(third)).Queued {
		t.Error("closing a board that runs nothing has stopped the one that does")
	}
	p.ok(p.open(p.dir).Stop(p.patience()))
	p.is(first, Backlog, "Stopped")
	if p.is(third, Backlog).Queued {
		t.Error("a task is still queued")
	}

	close(g.open)
	p.run()
	p.prints("cat log", "first\nfirst")
	p.isTidy()
}

func TestStoppingOneTaskLeavesTheRest(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	first, second, g := p.add("First", "echo >first"), p.add("Second", "echo >second"), p.holdAfterWork("First")
	must(p.Start(t.Context()))
	p.arrival(g)
	p.ok(p.StopTask(p.patience(), first))
	p.wait()
	p.is(first, Backlog)
	p.is(second, Done)
}

func TestCloseLeavesNothingRunningOrQueued(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	first, g := p.add("First", "echo >first"), p.holdAfterWork("")
	p.add("Second", "echo >second")
	must(p.Start(t.Context()))
	p.arrival(g)
	p.Close()
	p.Board = p.open(p.dir)
	if p.is(first, Backlog, "Stopped"); must(p.Execution()) != (Execution{}) {
		t.Errorf("%+v", must(p.Execution()))
	}
}

func TestRunIsPausedResumedAndStopped(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	first, second, third := p.add("First", "echo >1"), p.add("Second", "echo >2"), p.add("Third", "echo >3")
	g := p.holdAfterWork("")
	run := must(p.Start(t.Context()))
	must(p.PauseRun(run.ID))
	g.open <- struct{}{}
	p.wait()
	p.is(first, Done)
	if err := p.DeleteRun(run.ID); !p.is(second, Backlog).Queued || !errors.Is(err, ErrConflict) {
		t.Errorf("a paused run: %v", err)
	}
	must(p.ResumeRun(t.Context(), run.ID))
	must(p.StopRun(run.ID))
	close(g.open)
	p.wait()
	p.is(second, Done)
	p.is(third, Backlog)
	if p.ok(p.DeleteRun(run.ID)); len(must(p.Runs())) != 0 {
		t.Error("the run is still listed")
	}
}

func TestExecutionGraphFollowsOrderAndRequirements(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.configure(`"parallelTasks":2`)
	a := p.add("A", "", `"planmode":true`)
	b := p.add("B", "", after(a))
	p.add("C", "")
	p.add("D", "")
	p.add("E", "", after(a, b))
	p.add("Template", "", `"status":"template"`)
	g := must(p.ExecutionGraph())
	var batches []string
	for _, batch := range g.Batches {
		batches = append(batches, fmt.Sprint(batch.TaskNames))
	}
	if !slices.Equal(batches, []string{"[A C]", "[B D]", "[E]"}) || len(g.Edges) != 3 || g.TotalTasks != 5 || g.Nodes[0].EstimatedRunCount != 3 {
		t.Errorf("%+v", g)
	}
}

func TestAgentCannotChangeAQueuedTask(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	first := p.add("First", "", `"planmode":true`)
	second := p.add("Second", "", after(first))
	p.run()
	if _, err := p.SaveDrafts([]Draft{{ID: second, Requirements: []string{}}}); !errors.Is(err, ErrConflict) || !p.is(second, Backlog).Queued {
		t.Errorf("freeing a queued task of its requirement: %v", err)
	}
}
