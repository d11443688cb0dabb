package web

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"osf/workflow"
	"osf/workflow/engine"
)

func TestTasksAreWrittenOrderedAndDeleted(t *testing.T) {
	s := serve(t)
	s.want(200, "GET", "/api/tasks", "").is("@this", "[]")
	a := s.want(201, "POST", "/api/tasks", `{"name":"<A>","prompt":"a"}`).
		is("name", "<A>", "status", "backlog", "review", "true", "skipPermissionAsking", "false").Get("id").Str
	b := s.add(`"name":"B","requirements":["` + a + `"]`)

	s.want(200, "PATCH", "/api/tasks/"+a, `{"name":"First"}`).is("name", "First", "prompt", "a")
	s.want(200, "PATCH", "/api/tasks/"+a+"/review-limits", `{"maxReviewRunsOverride":5}`).is("ok", "true", "task.maxReviewRunsOverride", "5")
	s.want(200, "GET", "/api/tasks/"+a+"/review-status", "").is("effectiveLimit", "5")
	s.want(200, "PUT", "/api/tasks/reorder", `{"id":"`+b+`","newIdx":0}`).is("ok", "true")
	s.want(200, "GET", "/api/tasks", "").is("#.name", `["B","First"]`)
	s.want(200, "GET", "/api/execution-graph", "").is("batches.#.taskNames", `[["First"],["B"]]`)

	s.want(204, "DELETE", "/api/tasks/"+a, "")
	s.want(200, "GET", "/api/tasks/"+b, "").is("requirements", "[]")
	s.want(200, "PATCH", "/api/tasks/"+b, `{"status":"done"}`)
	s.want(200, "DELETE", "/api/tasks/done/all", "").is("deleted", "1", "archived", "0")
}

func TestOptionsBranchesAndModels(t *testing.T) {
	s := serve(t)
	s.want(200, "PUT", "/api/options", `{"parallelTasks":3,"harness":"claude"}`).is("parallelTasks", "3", "maxReviews", "2")
	s.want(200, "GET", "/api/options", "").is("parallelTasks", "3")
	s.want(200, "GET", "/api/branches", "").is("branches", `["main"]`, "current", "main")
	s.want(200, "GET", "/api/models", "").is("providers", "[]")
}

func TestBadRequestsSayWhy(t *testing.T) {
	s := serve(t)
	s.want(400, "POST", "/api/start", "")
	task := "/api/tasks/" + s.add(`"name":"A"`)
	for _, c := range []struct {
		status                   int
		method, path, body, says string
	}{
		{400, "POST", "/api/tasks", ``, "JSON"},
		{400, "POST", "/api/tasks", `{"name":"A",}`, "not JSON"},
		{400, "POST", "/api/tasks", `{"name":"A","prompt":"a","requirements":["missing"]}`, "missing"},
		{400, "PUT", "/api/options", `{"paralelTasks":2}`, "parallelTasks"},
		{400, "PUT", "/api/tasks/reorder", `{"id":"a"}`, "newIdx"},
		{400, "PUT", "/api/tasks/reorder", `{"id":"a","newIdx":"1"}`, "whole number"},
		{400, "PATCH", task + "/review-limits", `{"skipPermissionAsking":true}`, "no field"},
		{400, "POST", task + "/approve-plan", ``, "no plan"},
		{400, "POST", task + "/repair-state", `{"action":"smart"}`, "reset_backlog"},
		{400, "POST", task + "/permissions/1", `{}`, "allow"},
		{400, "POST", task + "/permissions/one", `{"allow":true}`, "whole number"},
		{409, "POST", task + "/permissions/1", `{"allow":true}`, "no longer open"},
		{400, "GET", task + "/best-of-n-summary", ``, "best-of-N"},
		{404, "GET", "/api/task", ``, "no route"},
		{405, "GET", "/api/start", ``, "POST"},
	} {
		if got := s.want(c.status, c.method, c.path, c.body).Get("error").Str; !strings.Contains(got, c.says) {
			t.Errorf("%s %s %s: %q does not mention %q", c.method, c.path, c.body, got, c.says)
		}
	}
}

func TestUnknownIDsAreNotFound(t *testing.T) {
	s := serve(t)
	bodies := map[string]string{"PATCH": "{}", "repair-state": `{"action":"retry"}`, "permissions": `{"allow":true}`}
	for pattern := range s.endpoints() {
		if !strings.Contains(pattern, "{id}") {
			continue
		}
		var body string
		for part, suited := range bodies {
			if strings.Contains(pattern, part) {
				body = suited
			}
		}
		method, path, _ := strings.Cut(strings.NewReplacer("{id}", "missing", "{step}", "1", "{question}", "1", "{candidate}", "c1").Replace(pattern), " ")
		s.want(404, method, path, body)
	}
}

func TestEveryRouteIsDocumented(t *testing.T) {
	manual, err := os.ReadFile("../../docs/board-api.md")
	check(t, err)
	for pattern := range new(Server).endpoints() {
		if !strings.Contains(string(manual), "`"+pattern+"`") {
			t.Errorf("docs/board-api.md lacks %s", pattern)
		}
	}
}

func TestATaskRunsWithItsEventsAndPermission(t *testing.T) {
	s := serve(t)
	id := s.add(`"name":"A","prompt":"write:hello ask:deploy","executionModel":"some/model"`)
	task := "/api/tasks/" + id
	events := s.subscribe()
	events.await("snapshot").is("tasks.0.id", id, "options.parallelTasks", "1", "execution.running", "false")

	s.want(200, "POST", task+"/start", "").is("ok", "true", "run.taskIds.0", id)
	events.await("agent_output").is("taskId", id, "kind", "tool", "text", "write hello")
	request := s.until(task, "permissions.0.text", "deploy").Get("permissions.0.id").Raw
	s.want(409, "DELETE", task, "")
	s.want(200, "GET", task+"/diff", "").is("files.0.path", "hello.txt")
	s.want(200, "POST", task+"/permissions/"+request, `{"allow":true}`)

	finished := s.settled(id).is("status", "done")
	if got := s.file("hello.txt"); got != "by some/model\n" {
		t.Errorf("hello.txt holds %q", got)
	}
	session, run := "/api/sessions/"+finished.Get("sessionId").Str, "/api/graph-runs/"+finished.Get("graphRunId").Str
	step := s.want(200, "GET", run, "").is("shape.nodes.0.id", "prepare").Get(`steps.#(node=="implement").id`).Raw
	for _, path := range []string{task + "/messages", session + "/messages", session + "/timeline", run + "/steps/" + step + "/messages"} {
		s.want(200, "GET", path, "").is(`#(kind=="tool").text`, "write hello")
	}
	s.want(200, "GET", run+"/steps/"+step+"/messages?after=999999", "").is("@this", "[]")
	s.want(400, "POST", run+"/cancel", "")
	s.want(200, "DELETE", task, "").is("id", id, "archived", "true")
	events.await("task_deleted").is("id", id)
}

func TestRunsArePausedResumedAndStopped(t *testing.T) {
	s := serve(t)
	first, second := s.add(`"name":"A","prompt":"wait:"`), s.add(`"name":"B","prompt":"wait:"`)
	run := "/api/runs/" + s.want(200, "POST", "/api/start", "").Get("run.id").Str
	s.want(409, "POST", "/api/start", "")
	s.want(409, "DELETE", run, "")
	s.want(200, "POST", run+"/pause", "").is("status", "paused")
	s.want(200, "POST", "/api/tasks/"+first+"/stop", "")
	s.want(200, "GET", "/api/execution", "").is("active", "0", "queued", "1")
	s.want(200, "POST", run+"/resume", "").is("status", "running")
	s.until("/api/tasks/"+second, "active", "true")
	s.want(200, "POST", run+"/stop", "").is("status", "stopping")
	s.want(200, "POST", "/api/stop", "")
	s.settled(second).is("status", "backlog")
	s.want(204, "DELETE", run, "")
	s.want(200, "GET", "/api/runs", "").is("@this", "[]")
}

func TestAPlanIsRevisedAndAStuckTaskRepaired(t *testing.T) {
	s := serve(t)
	id := s.add(`"name":"A","prompt":"write:flawed","planmode":true,"review":true,"maxReviewRunsOverride":1`)
	task := "/api/tasks/" + id
	s.want(200, "POST", "/api/start", "")
	s.settled(id).is("plan", "A long plan.")
	s.want(400, "POST", task+"/request-plan-revision", `{"feedback":" "}`)
	s.want(200, "POST", task+"/request-plan-revision", `{"feedback":"Shorter."}`)
	s.settled(id).is("plan", "A short plan.")
	s.want(200, "POST", task+"/approve-plan", `{"message":"Go."}`)
	s.settled(id).is("status", "stuck")
	s.want(200, "GET", task+"/review-status", "").is("history.0.gaps.0", "There is no test.")
	s.want(200, "POST", task+"/repair-state", `{"action":"merge_anyway"}`)
	s.settled(id).is("status", "done")
}

const bestOfTwo = `"executionStrategy":"best_of_n","bestOfNConfig":{"selectionMode":"pick_best","minSuccessfulWorkers":1,"finalApplier":{"model":"default"},
	"workers":[{"model":"default","count":1,"taskSuffix":"write:one"},{"model":"default","count":1,"taskSuffix":"write:two"}],
	"reviewers":[{"model":"default","count":1}]}`

func TestAPersonPicksACandidate(t *testing.T) {
	s := serve(t)
	id := s.add(`"name":"A",` + bestOfTwo)
	task := "/api/tasks/" + id
	s.want(200, "POST", "/api/start", "")
	s.settled(id).is("bestOfNSubstage", "blocked_for_manual_review")

	second := s.want(200, "GET", task+"/runs", "").is("#.phase", `["worker","worker","reviewer","final_applier"]`).Get("1")
	candidate := second.Get("candidateId").Str
	s.want(200, "GET", "/api/task-runs/"+second.Get("id").Str+"/messages", "").is(`#(kind=="tool").text`, "write two")
	s.want(200, "GET", task+"/candidates", "").is("#", "2")
	s.want(200, "GET", task+"/candidates/"+candidate+"/diff", "").is("files.#.path", `["two.txt"]`)
	s.want(200, "POST", task+"/candidates/"+candidate+"/select", "")
	s.settled(id).is("status", "done")
	s.want(200, "GET", task+"/best-of-n-summary", "").is("selectedCandidate", candidate)
}

// parkedWorkflow runs a workflow up to its question, and returns the run's id.
func (s *served) parkedWorkflow() string {
	s.t.Helper()
	graph := &engine.Graph{Name: "release", Start: "build", Nodes: map[string]engine.Node{
		"build":   engine.Compute{Run: engine.Const[any]("built")},
		"confirm": engine.Checkpoint{Prompt: engine.Const("Ship it?")},
		"ship":    engine.Compute{Run: engine.Const[any]("shipped")},
	}, Edges: []engine.Edge{{From: "build", To: "confirm"}, {From: "confirm", Choice: "yes", To: "ship"}, {From: "confirm", To: "build"}}}
	id, err := s.Workflows.Engine.Create(engine.Request{Kind: workflow.Kind, Graph: graph, Input: json.RawMessage(`{"task":"Version 2"}`)})
	check(s.t, err)
	_, err = s.Workflows.Engine.Execute(s.t.Context(), id, graph, engine.Options{})
	check(s.t, err)
	return id
}

func TestWorkflowRunsAreShownAndCancelled(t *testing.T) {
	s := serve(t)
	events := s.subscribe()
	events.await("snapshot")
	id := s.parkedWorkflow()
	run := "/api/graph-runs/" + id
	events.await("graph_run_updated").is("id", id)
	s.want(200, "GET", "/api/graph-runs", "").is("#.name", `["release"]`)
	s.want(200, "GET", run, "").is("shape.nodes.#", "3", "steps.#.status", `["done","waiting"]`, "questions.0.prompt", "Ship it?")
	s.want(200, "POST", run+"/cancel", "")
	s.want(200, "GET", run, "").is("status", "cancelled")
	s.want(409, "POST", run+"/resume", "")
	s.want(409, "POST", run+"/questions/1", `{"answer":"yes"}`)
}
