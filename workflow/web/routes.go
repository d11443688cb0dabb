package web

import (
	"context"
	"net/http"
	"slices"
	"strings"
)

// endpoints is the whole API, by its patterns for [http.ServeMux].
func (s *Server) endpoints() map[string]endpoint {
	b := s.Board
	return map[string]endpoint{
		"GET /api/tasks":             plain(b.Tasks),
		"POST /api/tasks":            s.createTask,
		"PUT /api/tasks/reorder":     taking(s.reorder),
		"DELETE /api/tasks/done/all": withContext(b.ClearDone),
		"GET /api/tasks/{id}":        withID(b.Task),
		"PATCH /api/tasks/{id}":      s.updateTask,
		"DELETE /api/tasks/{id}":     s.deleteTask,

		"POST /api/tasks/{id}/start":                  s.startTask,
		"POST /api/tasks/{id}/stop":                   s.stopTask,
		"POST /api/tasks/{id}/approve-plan":           taking(s.approvePlan),
		"POST /api/tasks/{id}/request-plan-revision":  taking(s.revisePlan),
		"POST /api/tasks/{id}/permissions/{question}": taking(s.permit),
		"POST /api/tasks/{id}/repair-state":           taking(s.repair),
		"PATCH /api/tasks/{id}/review-limits":         taking(s.limitReviews),
		"GET /api/tasks/{id}/review-status":           withID(b.ReviewStatus),
		"GET /api/tasks/{id}/diff":                    withBoth(b.Diff),

		"GET /api/tasks/{id}/runs":                           withID(b.TaskRuns),
		"GET /api/tasks/{id}/best-of-n-summary":              withID(b.BestOfNSummary),
		"GET /api/tasks/{id}/candidates":                     withID(b.Candidates),
		"GET /api/tasks/{id}/candidates/{candidate}/diff":    s.candidateDiff,
		"POST /api/tasks/{id}/candidates/{candidate}/select": s.selectCandidate,

		"GET /api/tasks/{id}/messages":     withID(b.Messages),
		"GET /api/task-runs/{id}/messages": withID(b.TaskRunMessages),
		"GET /api/sessions/{id}/messages":  withID(b.SessionMessages),
		"GET /api/sessions/{id}/timeline":  withID(b.SessionMessages),

		"GET /api/options":  plain(b.Options),
		"PUT /api/options":  s.setOptions,
		"GET /api/branches": withContext(b.Branches),
		"GET /api/models":   withContext(b.Models),

		"POST /api/start":            s.start,
		"POST /api/stop":             s.stop,
		"GET /api/execution":         plain(b.Execution),
		"GET /api/execution-graph":   plain(b.ExecutionGraph),
		"GET /api/runs":              plain(b.Runs),
		"POST /api/runs/{id}/pause":  withID(b.PauseRun),
		"POST /api/runs/{id}/resume": withBoth(b.ResumeRun),
		"POST /api/runs/{id}/stop":   withID(b.StopRun),
		"DELETE /api/runs/{id}":      s.deleteRun,

		"GET /api/graph-runs":                            plain(s.graphRuns),
		"GET /api/graph-runs/{id}":                       withID(s.graphRun),
		"GET /api/graph-runs/{id}/steps/{step}/messages": s.stepMessages,
		"POST /api/graph-runs/{id}/questions/{question}": taking(s.answer),
		"POST /api/graph-runs/{id}/resume":               s.resumeWorkflow,
		"POST /api/graph-runs/{id}/cancel":               s.cancelWorkflow,
	}
}

func (s *Server) routes() http.Handler {
	api := http.NewServeMux()
	for pattern, endpoint := range s.endpoints() {
		api.Handle(pattern, endpoint)
	}
	api.Handle("/", unrouted(api))

	all := http.NewServeMux()
	all.Handle("/api/", s.signedIn(api))
	all.Handle("GET /ws", s.signedIn(http.HandlerFunc(s.serveEvents)))
	all.HandleFunc("/", servePage)
	return all
}

// unrouted gives the refusals of a ServeMux as JSON, like all others.
func unrouted(api *http.ServeMux) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		methods := []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}
		allowed := strings.Join(slices.DeleteFunc(methods, func(method string) bool {
			_, pattern := api.Handler(&http.Request{Method: method, URL: r.URL})
			return pattern == "/"
		}), ", ")
		if allowed == "" {
			refuse(w, failuref(http.StatusNotFound, "the API has no route %.200q", r.URL.Path))
			return
		}
		w.Header().Set("Allow", allowed)
		refuse(w, failuref(http.StatusMethodNotAllowed, "this route takes %s", allowed))
	}
}

// These four make an endpoint of an operation whose result is the response.

func plain[T any](operation func() (T, error)) endpoint {
	return func(call) (any, error) { return operation() }
}

func withID[T any](operation func(id string) (T, error)) endpoint {
	return func(c call) (any, error) { return operation(c.id) }
}

func withContext[T any](operation func(context.Context) (T, error)) endpoint {
	return func(c call) (any, error) { return operation(c.ctx) }
}

func withBoth[T any](operation func(ctx context.Context, id string) (T, error)) endpoint {
	return func(c call) (any, error) { return operation(c.ctx, c.id) }
}
