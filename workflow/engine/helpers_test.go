package engine

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"osf/workflow/agent"
	"osf/workflow/store"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func engineAt(t testing.TB, dir string) Engine {
	t.Helper()
	e := Engine{must(store.New(dir))}
	t.Cleanup(func() { _ = e.Store.Close() })
	return e
}

// A trial is one run of a graph in a store of its own.
type trial struct {
	Engine
	t     testing.TB
	id    string
	graph *Graph
}

func newTrial(t testing.TB, g *Graph) trial {
	t.Helper()
	e := engineAt(t, t.TempDir())
	return trial{e, t, must(e.Create(Request{Kind: "test", Graph: g, Input: json.RawMessage(`{"task":"t"}`)})), g}
}

func (tr trial) execute(opts Options) Run {
	return must(tr.Execute(tr.t.Context(), tr.id, tr.graph, opts))
}

// background executes the run, and returns the function that waits for the result.
func (tr trial) background(ctx context.Context, opts Options) func() Run {
	result := make(chan Run, 1)
	go func() { result <- must(tr.Execute(ctx, tr.id, tr.graph, opts)) }()
	return func() Run { return <-result }
}

func (tr trial) steps() []store.Step { return must(tr.Store.Steps(tr.id, 1000)) }

func (tr trial) wantSteps(want string) {
	tr.t.Helper()
	var got []string
	for _, s := range tr.steps() {
		got = append(got, strings.TrimSuffix(s.Path+":"+string(s.Status), ":done"))
	}
	if got := strings.Join(got, " "); got != want {
		tr.t.Fatalf("steps: got %q, want %q", got, want)
	}
}

func (tr trial) nextQuestion() (q store.Question) {
	eventually(tr.t, func() bool {
		open := must(tr.Run(tr.id)).Questions
		if len(open) > 0 {
			q = open[0]
		}
		return len(open) > 0
	})
	return q
}

func eventually(t testing.TB, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the condition never held")
		}
	}
}

// wantRun checks a run's status, and a part of its error or else its whole output.
func wantRun(t testing.TB, run Run, status store.Status, text string) {
	t.Helper()
	if run.Status != status || (status == store.Failed && !strings.Contains(run.Error, text)) || (status != store.Failed && string(run.Output) != text) {
		t.Fatalf("got %s with output %s and error %q; want %s with %s", run.Status, run.Output, run.Error, status, text)
	}
}

// chain returns a graph that runs its nodes in order, as a, b, c and so on.
func chain(nodes ...Node) *Graph {
	g := &Graph{Name: "chain", Start: "a", Nodes: map[string]Node{}}
	for i, node := range nodes {
		id := string(rune('a' + i))
		g.Nodes[id] = node
		if i > 0 {
			g.Edges = append(g.Edges, Edge{From: string(rune('a' + i - 1)), To: id})
		}
	}
	return g
}

func gives(output string) Node { return Compute{Const[any](json.RawMessage(output))} }

func says(text string) Agent { return Agent{Turn: Const(agent.Turn{Text: text})} }

func asks(prompt string) Node { return Checkpoint{Const(prompt)} }

func outputOf(node string) Node {
	return Compute{func(_ context.Context, s *Step) (any, error) { return s.Outputs[node], nil }}
}

func givesInput() Node {
	return Compute{func(_ context.Context, s *Step) (any, error) { return s.Input, nil }}
}

func failsOnce() Node {
	var failed atomic.Bool
	return Compute{func(context.Context, *Step) (any, error) {
		if failed.CompareAndSwap(false, true) {
			return nil, errors.New("boom")
		}
		return "mended", nil
	}}
}

type fakeDriver struct {
	reply  func(context.Context, agent.Turn) (string, error)
	closed atomic.Int32
}

func (d *fakeDriver) Prompt(ctx context.Context, turn agent.Turn) (string, error) {
	if turn.Session.ID == "" {
		turn.Session.ID = "session-1"
	}
	if err := turn.Started(turn.Session); err != nil {
		return "", err
	}
	return d.reply(ctx, turn)
}

func (d *fakeDriver) Close() { d.closed.Add(1) }

func replying(text string) *fakeDriver {
	return &fakeDriver{reply: func(context.Context, agent.Turn) (string, error) { return text, nil }}
}

// hanging returns a driver whose turn never ends by itself, and a channel closed once it began.
func hanging() (*fakeDriver, <-chan struct{}) {
	began := make(chan struct{})
	return &fakeDriver{reply: func(ctx context.Context, _ agent.Turn) (string, error) {
		close(began)
		<-ctx.Done()
		return "", ctx.Err()
	}}, began
}
