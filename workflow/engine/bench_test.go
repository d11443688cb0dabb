package engine

import (
	"context"
	"fmt"
	"runtime"
	"testing"

	"osf/workflow/store"
)

// BenchmarkSteps reports the engine's time per step and the live heap at the last step.
func BenchmarkSteps(b *testing.B) {
	for _, steps := range []int{100, 1_000, 10_000} {
		b.Run(fmt.Sprint(steps), func(b *testing.B) {
			var memory runtime.MemStats
			g := chain(says("x"), Compute{func(context.Context, *Step) (any, error) {
				runtime.GC()
				runtime.ReadMemStats(&memory)
				return 0, nil
			}})
			g.MaxSteps = steps
			g.Edges = append(g.Edges, Edge{From: "a", To: "a", When: func(_ context.Context, s *Step) (bool, error) {
				return s.record.Number < steps-1, nil
			}})
			for b.Loop() {
				b.StopTimer()
				tr := newTrial(b, g)
				b.StartTimer()
				wantRun(b, tr.execute(Options{Driver: replying("ok")}), store.Done, "0")
			}
			b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*steps), "ms/step")
			b.ReportMetric(float64(memory.HeapAlloc)/1024, "KiB-live")
		})
	}
}

func BenchmarkStream100000Chunks(b *testing.B) {
	for b.Loop() {
		wantRun(b, newTrial(b, chain(says("x"))).execute(Options{Driver: streaming(100_000)}), store.Done, `""`)
	}
}
