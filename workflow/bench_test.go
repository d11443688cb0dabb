package workflow

import (
	"fmt"
	"testing"

	"osf/harnesses"
	"osf/workflow/engine"
	"osf/workflow/store"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// BenchmarkStoredRuns times starting a workflow and finding the current run, beside the finished
// runs of other features. Workflows keep only their newest.
func BenchmarkStoredRuns(b *testing.B) {
	for _, stored := range []int{0, 10_000} {
		dir, home := b.TempDir(), b.TempDir()
		env := harnesses.Env{Home: home, ConfigHome: home, StateHome: home, Getenv: func(string) string { return "" }}
		s := Service{Site: env.Project(dir), Engine: engine.Engine{Store: must(store.New(dir))}}
		b.Cleanup(func() { _ = s.Engine.Store.Close() })
		ping := func() { must(s.Execute(b.Context(), must(s.Create(b.Context(), Request{Name: "ping"})), false)) }
		graph := must(s.Find(b.Context(), "ping")).Graph
		for range stored {
			id := must(s.Engine.Create(engine.Request{Kind: "other", Dir: dir, Graph: graph, Input: []byte("{}")}))
			must(s.Engine.Execute(b.Context(), id, graph, engine.Options{}))
		}
		for range keptRuns {
			ping()
		}
		b.Run(fmt.Sprint(stored, "/start"), func(b *testing.B) {
			for b.Loop() {
				ping()
			}
		})
		b.Run(fmt.Sprint(stored, "/status"), func(b *testing.B) {
			for b.Loop() {
				must(s.Engine.Steps(must(s.Current("")), ShownSteps))
			}
		})
	}
}
