package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"osf/workflow/agent"
	"osf/workflow/store"
)

func TestOnlyTheFailedStepIsTriedAgain(t *testing.T) {
	calls := 0
	counts := Compute{func(context.Context, *Step) (any, error) { calls++; return calls, nil }}
	tr := newTrial(t, chain(counts, Include{Graph: chain(counts, failsOnce())}, outputOf("b")))
	wantRun(t, tr.execute(Options{}), store.Failed, "step b/b: boom")
	tr.wantSteps("a b:failed b/a b/b:failed")
	wantRun(t, tr.execute(Options{}), store.Done, `{"choice":"done","exit":"done","outputs":{"a":2,"b":"mended"}}`)
	tr.wantSteps("a b b/a b/b c")
	if _, err := tr.Execute(t.Context(), tr.id, tr.graph, Options{}); err == nil {
		t.Error("a finished run was executed")
	}
}

func TestFromGivesUpTheOpenStep(t *testing.T) {
	tr := newTrial(t, chain(gives(`"kept"`), asks("?"), outputOf("a")))
	tr.execute(Options{})
	run := tr.execute(Options{From: "c"})
	wantRun(t, run, store.Done, `"kept"`)
	tr.wantSteps("a b:cancelled c")
}

func TestCheckpointHoldsNoProcessAndTakesOneAnswer(t *testing.T) {
	driver := replying("hi")
	tr := newTrial(t, chain(says("x"), asks("Go on?"), outputOf("b")))
	run := tr.execute(Options{Driver: driver})
	if run.Status != store.Waiting || run.Active || run.Questions[0].Prompt != "Go on?" || driver.closed.Load() == 0 {
		t.Fatalf("got %+v", run)
	}
	if again := tr.execute(Options{}); again.Questions[0].ID != run.Questions[0].ID {
		t.Error("the question was asked twice")
	}
	tr.Engine = engineAt(t, tr.Store.Root())
	if !must(tr.Answer(run.Questions[0], json.RawMessage(`{"ok":true}`))) {
		t.Error("the run was not reported as parked")
	}
	if _, err := tr.Answer(run.Questions[0], json.RawMessage(`2`)); !errors.Is(err, store.ErrAnswered) {
		t.Errorf("second answer: %v", err)
	}
	wantRun(t, tr.execute(Options{}), store.Done, `{"ok":true}`)
}

func TestIncludeRoutesOnExits(t *testing.T) {
	child := &Graph{Name: "child", Start: "look", Exits: map[string]string{"ready": "yes"}, MaxSteps: 2,
		Nodes: map[string]Node{"look": givesInput(), "yes": gives(`1`), "stray": gives(`2`)},
		Edges: []Edge{{From: "look", Choice: "yes", To: "yes"}, {From: "look", To: "stray"}}}
	parent := func(choice string) *Graph {
		g := chain(Include{Graph: child, Input: Const[any](map[string]string{"choice": choice})}, gives(`"end"`))
		g.Edges[0].Choice, g.Exits, g.MaxSteps = "ready", map[string]string{"shipped": "b"}, 2
		return g
	}
	run := newTrial(t, parent("yes")).execute(Options{})
	if wantRun(t, run, store.Done, `"end"`); run.Exit != "shipped" {
		t.Errorf("exit %q", run.Exit)
	}
	wantRun(t, newTrial(t, parent("no")).execute(Options{}), store.Failed, "child ended at stray, which is none of its exits")
}

func TestMapRunsBranchesTogetherAndKeepsTheirOrder(t *testing.T) {
	var arrived sync.WaitGroup
	arrived.Add(3)
	meets := Compute{func(_ context.Context, s *Step) (any, error) {
		arrived.Done()
		arrived.Wait()
		if string(s.Input) == "2" {
			return nil, errors.New("boom")
		}
		return s.Input, nil
	}}
	tr := newTrial(t, chain(Map{Graph: chain(meets), Items: Const([]any{1, 2, 3}), KeepGoing: true}))
	wantRun(t, tr.execute(Options{}), store.Done,
		`[{"exit":"done","outputs":{"a":1}},{"error":"step a[1]/a: boom"},{"exit":"done","outputs":{"a":3}}]`)
}

func TestMapResumesWithTheSameItems(t *testing.T) {
	items := []any{"x", "y"}
	tr := newTrial(t, chain(Map{Graph: chain(givesInput(), failsOnce()), Items: Const(items), Limit: 1}))
	wantRun(t, tr.execute(Options{}), store.Failed, "step a[0]/b: boom")
	tr.wantSteps("a:failed a[0]/a a[0]/b:failed")
	items[1] = "changed"
	if run := tr.execute(Options{}); !strings.Contains(string(run.Output), `"y"`) {
		t.Errorf("got %s", run.Output)
	}
	tr.wantSteps("a a[0]/a a[0]/b a[1]/a a[1]/b")
}

func TestAnswerWhileAnotherBranchRunsIsTakenUp(t *testing.T) {
	release := make(chan struct{})
	branch := &Graph{Name: "branch", Start: "pick",
		Nodes: map[string]Node{"pick": givesInput(), "ask": asks("?"), "work": Compute{func(context.Context, *Step) (any, error) { <-release; return 0, nil }}},
		Edges: []Edge{{From: "pick", Choice: "ask", To: "ask"}, {From: "pick", To: "work"}}}
	tr := newTrial(t, chain(Map{Graph: branch, Items: Const([]any{map[string]string{"choice": "ask"}, 0})}, gives(`"end"`)))
	result := tr.background(t.Context(), Options{})
	if must(tr.Answer(tr.nextQuestion(), json.RawMessage(`1`))) {
		t.Error("an owned run was reported as parked")
	}
	close(release)
	wantRun(t, result(), store.Done, `"end"`)
}

func TestWaitingRunHasAQuestionWhileOthersAnswer(t *testing.T) {
	const rounds = 100
	g := chain(asks("?"), gives(`1`))
	g.Edges, g.MaxSteps = []Edge{{From: "a", Choice: "enough", To: "b"}, {From: "a", To: "a"}}, rounds
	tr := newTrial(t, g)
	reader := engineAt(t, tr.Store.Root())
	ctx, stop := context.WithCancel(t.Context())
	var reading sync.WaitGroup
	reading.Go(func() {
		for ctx.Err() == nil {
			if run := must(reader.Run(tr.id)); run.Status == store.Waiting && len(run.Questions) == 0 {
				t.Error("the run waits for nothing")
				return
			}
		}
	})
	for range rounds {
		must(tr.Answer(tr.execute(Options{}).Questions[0], json.RawMessage(`1`)))
	}
	stop()
	reading.Wait()
}

func TestWaitKeepsItsEndAndFreesTheAgent(t *testing.T) {
	tr := newTrial(t, chain(Wait{Const(time.Hour)}))
	var wakes []time.Time
	for range 2 {
		driver := replying("")
		ctx, interrupt := context.WithCancel(t.Context())
		result := tr.background(ctx, Options{Driver: driver})
		eventually(t, func() bool { return driver.closed.Load() > 0 })
		interrupt()
		wantRun(t, result(), store.Failed, "interrupted")
		wakes = append(wakes, tr.steps()[0].Wakes)
	}
	if !wakes[0].Equal(wakes[1]) || time.Until(wakes[0]) < 50*time.Minute {
		t.Errorf("wakes at %v", wakes)
	}
	overdue := tr.steps()[0]
	overdue.Wakes = time.Now().Add(-time.Minute)
	if err := tr.Store.SaveStep(&overdue); err != nil {
		t.Fatal(err)
	}
	wantRun(t, tr.execute(Options{}), store.Done, `{"waitedMs":3600000}`)
}

func TestOneOwnerAndCancelFromOutside(t *testing.T) {
	t.Parallel()
	driver, began := hanging()
	tr := newTrial(t, chain(says("x"), gives(`1`)))
	result := tr.background(t.Context(), Options{Driver: driver})
	<-began
	other := engineAt(t, tr.Store.Root())
	if _, err := other.Execute(t.Context(), tr.id, tr.graph, Options{}); !errors.Is(err, ErrOwned) {
		t.Errorf("second owner: %v", err)
	}
	if err := other.Cancel(t.Context(), tr.id); err != nil || driver.closed.Load() == 0 {
		t.Errorf("cancel returned %v before the agent ended", err)
	}
	wantRun(t, result(), store.Cancelled, "")
	tr.wantSteps("a:cancelled")
}

func TestRetryKnowsTheSessionOfTheFailedAttempt(t *testing.T) {
	var sessions []string
	node := Agent{Turn: func(_ context.Context, s *Step) (agent.Turn, error) {
		sessions = append(sessions, s.Session().ID)
		return agent.Turn{}, nil
	}}
	tr := newTrial(t, chain(node))
	failing := &fakeDriver{reply: func(context.Context, agent.Turn) (string, error) { return "", errors.New("no quota") }}
	wantRun(t, tr.execute(Options{Driver: failing}), store.Failed, "no quota")
	wantRun(t, tr.execute(Options{Driver: replying("<ok>")}), store.Done, `"<ok>"`)
	if fmt.Sprint(sessions) != "[ session-1]" {
		t.Errorf("got %q", sessions)
	}
}

func TestPermissionRequestsReachAPerson(t *testing.T) {
	driver := &fakeDriver{reply: func(ctx context.Context, turn agent.Turn) (string, error) {
		allowed, err := turn.Permit(ctx, agent.Permission{Title: "bash", Detail: "make"})
		return fmt.Sprint(allowed), err
	}}
	for _, allow := range []bool{true, false} {
		tr := newTrial(t, chain(says("x")))
		result := tr.background(t.Context(), Options{Driver: driver})
		q := tr.nextQuestion()
		if run := must(tr.Run(tr.id)); run.Status != store.Waiting || q.Prompt != "bash\nmake" {
			t.Errorf("got %+v", run)
		}
		if err := tr.Permit(q, allow); err != nil {
			t.Fatal(err)
		}
		wantRun(t, result(), store.Done, fmt.Sprintf(`"%t"`, allow))
	}
	wantRun(t, newTrial(t, chain(says("x"))).execute(Options{Driver: driver, AllowAll: true}), store.Done, `"true"`)
}

func TestOriginStepGoesToTheChatOrElseAChild(t *testing.T) {
	origin := says("What was asked?")
	origin.Origin = true
	tr := newTrial(t, chain(origin, origin))
	q := tr.execute(Options{Chat: true}).Questions[0]
	if q.Kind != store.Handover || q.Prompt != "What was asked?" {
		t.Fatalf("got %+v", q)
	}
	must(tr.Answer(q, json.RawMessage(`"from the chat"`)))
	wantRun(t, tr.execute(Options{Chat: true}), store.Waiting, "")
	wantRun(t, tr.execute(Options{Driver: replying("from a child")}), store.Done, `"from a child"`)
	if got := string(tr.steps()[0].Output); got != `"from the chat"` {
		t.Errorf("got %s", got)
	}
}

func streaming(chunks int) *fakeDriver {
	return &fakeDriver{reply: func(_ context.Context, turn agent.Turn) (string, error) {
		for i := range chunks {
			turn.Observe(agent.Event{Kind: agent.Message, Text: fmt.Sprintln(i)})
		}
		return "", nil
	}}
}

func TestStreamedChunksAreAllLogged(t *testing.T) {
	const chunks = 100_000
	tr := newTrial(t, chain(says("x")))
	tr.execute(Options{Driver: streaming(chunks)})
	var got, want strings.Builder
	for _, e := range must(tr.Store.Transcript(tr.steps()[0].ID, 0)) {
		got.WriteString(e.Text)
	}
	for i := range chunks {
		fmt.Fprintln(&want, i)
	}
	if got.String() != want.String() {
		t.Errorf("logged %d bytes of %d", got.Len(), want.Len())
	}
}

func TestPruneKeepsNewAndWaitingRuns(t *testing.T) {
	tr := newTrial(t, chain(asks("?")))
	tr.execute(Options{})
	waiting := tr.id
	tr.graph = chain(gives(`1`))
	for range 3 {
		tr.id = must(tr.Create(Request{Kind: "test", Graph: tr.graph}))
		tr.execute(Options{})
	}
	if err := tr.Prune("test", 1); err != nil {
		t.Fatal(err)
	}
	if runs := must(tr.Runs("test")); len(runs) != 2 || runs[0].ID != tr.id || runs[1].ID != waiting {
		t.Errorf("kept %+v", runs)
	}
}
