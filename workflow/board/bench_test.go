package board

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

func reportPercentile(b *testing.B, times []time.Duration, unit string) {
	b.Helper()
	slices.Sort(times)
	b.ReportMetric(float64(times[len(times)*95/100].Microseconds())/1000, unit)
}

// BenchmarkThousandCards times operations up to their JSON, on chains of ten dependent cards.
func BenchmarkThousandCards(b *testing.B) {
	p := newProject(b)
	var ids []string
	for i := range 1000 {
		ids = append(ids, p.add(fmt.Sprint("Task ", i), strings.Repeat("word ", 100), after(ids[i-min(i%10, 1):]...)))
	}
	for _, operation := range []struct {
		name string
		do   func(id string)
	}{
		{"list", func(string) { encode(must(p.Tasks())) }},
		{"get", func(id string) { encode(must(p.Task(id))) }},
		{"update", func(id string) { encode(must(p.Update(b.Context(), id, patch(`"name":"Renamed"`)))) }},
		{"reorder", func(id string) { p.ok(p.Reorder(id, 0)) }},
		{"create and delete", func(id string) { must(p.Delete(b.Context(), p.add("New", "true", after(id)))) }},
		{"execution graph", func(string) { encode(must(p.ExecutionGraph())) }},
		{"first list of a process", func(string) { encode(must(New(Config{Store: p.store}).Tasks())) }},
	} {
		b.Run(operation.name, func(b *testing.B) {
			var times []time.Duration
			for b.Loop() {
				began := time.Now()
				operation.do(ids[len(times)*7%len(ids)])
				times = append(times, time.Since(began))
			}
			reportPercentile(b, times, "p95-ms")
		})
	}
}

// waitingAgents has each agent wait and then write a file, and returns when each began, by its worktree.
func waitingAgents(p *project, wait time.Duration) *sync.Map {
	began := &sync.Map{}
	p.act(func(t turn) (string, error) {
		began.Store(filepath.Base(t.dir), time.Now())
		time.Sleep(wait)
		return "", os.WriteFile(filepath.Join(t.dir, filepath.Base(t.dir)), nil, 0o666)
	})
	return began
}

// BenchmarkSlotRefill times from the end of one task until the next one's agent has its prompt, in
// its new worktree. An op is a whole task.
func BenchmarkSlotRefill(b *testing.B) {
	p := newProject(b)
	began := waitingAgents(p, 0)
	for range b.N + 1 {
		p.add("Task", "", `"review":false`)
	}
	b.ResetTimer()
	p.run()
	b.StopTimer()
	var times []time.Duration
	tasks := must(p.Tasks())
	for i, next := range tasks[1:] {
		prompted, _ := began.Load(p.is(next.ID, Done).ID)
		times = append(times, prompted.(time.Time).Sub(must(p.store.Run(tasks[i].GraphRunID)).Updated))
	}
	reportPercentile(b, times, "refill-p95-ms")
}

// BenchmarkEightTasks shows what slots gain when agents only wait.
func BenchmarkEightTasks(b *testing.B) {
	for _, slots := range []int{1, 4} {
		b.Run(fmt.Sprint(slots, " slots"), func(b *testing.B) {
			p := newProject(b)
			p.configure(fmt.Sprint(`"parallelTasks":`, slots))
			waitingAgents(p, 3*time.Second)
			for b.Loop() {
				for range 8 {
					p.add("Task", "", `"review":false`)
				}
				p.run()
			}
			p.prints("git rev-list --count HEAD", fmt.Sprint(8*b.N+1))
		})
	}
}
