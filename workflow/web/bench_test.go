package web

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"
)

// fill adds 1,000 cards with prompts of a usual length, in chains of ten, and returns the last one's id.
func (s *served) fill() (id string) {
	prompt := strings.Repeat("Change the handler, and add a test that shows the new behaviour. ", 8)
	for i := range 1000 {
		requirements := `"` + id + `"`
		if i%10 == 0 {
			requirements = ""
		}
		id = s.add(fmt.Sprintf(`"name":"Task %d","prompt":%q,"requirements":[%s]`, i, prompt, requirements))
	}
	return id
}

// BenchmarkAPI reports the 95th percentile of calls over loopback to a board of 1,000 cards.
func BenchmarkAPI(b *testing.B) {
	s := serve(b)
	id := s.fill()
	for _, c := range []struct{ name, method, path, body string }{
		{"list", "GET", "/api/tasks", ""},
		{"get", "GET", "/api/tasks/" + id, ""},
		{"preview", "GET", "/api/execution-graph", ""},
		{"update", "PATCH", "/api/tasks/" + id, `{"name":"Name COUNT"}`},
		{"reorder", "PUT", "/api/tasks/reorder", `{"id":"` + id + `","newIdx":COUNT}`},
		{"create", "POST", "/api/tasks", `{"name":"Name COUNT","prompt":"Do it."}`},
	} {
		b.Run(c.name, func(b *testing.B) {
			var times []time.Duration
			for b.Loop() {
				request, err := http.NewRequest(c.method, s.url+c.path, strings.NewReader(strings.Replace(c.body, "COUNT", fmt.Sprint(len(times)%1000), 1)))
				check(b, err)
				request.Header = http.Header{"Authorization": {"Bearer " + s.token}, "Content-Type": {"application/json"}}
				start := time.Now()
				response, err := http.DefaultClient.Do(request)
				check(b, err)
				_, err = io.Copy(io.Discard, response.Body)
				times = append(times, time.Since(start))
				if response.Body.Close(); err != nil || response.StatusCode >= 300 {
					b.Fatal(response.Status, err)
				}
			}
			slices.Sort(times)
			b.ReportMetric(times[len(times)*95/100].Seconds()*1000, "p95-ms")
		})
	}
}
