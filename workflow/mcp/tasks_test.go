package mcp

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"osf/workflow/board"
	"osf/workflow/store"
)

func openBoard(t *testing.T) (*board.Board, client) {
	t.Helper()
	t.Helper()
	dir := t.TempDir()
	st, err := store.New(dir)
	if err != nil {
		t.Fatal(err)
	}
	b := board.New(board.Config{Store: st})
	t.Cleanup(func() {
		b.Close()
		_ = st.Close()
	})
	return b, connect(t, serverIn(dir))
}

func TestTasksToolIsCompact(t *testing.T) {
	server := &Server{Ask: true}
	if encoded, err := json.Marshal(server.definition(server.tasksTool())); err != nil || len(encoded) >= 1000 {
		t.Errorf("the definition takes %d bytes (%v)", len(encoded), err)
	}
}

func TestAgentTurnsAPlanIntoCards(t *testing.T) {
	b, c := openBoard(t)
	saved := c.accept("tasks", `{"tasks":[{"id":"","name":"Use it","prompt":"p","requirements":["Make it"],"planmode":true},
		{"name":"Make it","prompt":"p","requirements":[]},{"name":"Later","prompt":"p","status":"template"}]}`)
	use, made := saved.Get("tasks.0.id").Str, saved.Get("tasks.1.id").Str
	c.accept("tasks", fmt.Sprintf(`{"tasks":[{"id":%q,"prompt":"better","planmode":false}]}`, use))

	task, err := b.Task(use)
	if err != nil || task.Prompt != "better" || !task.PlanMode || !reflect.DeepEqual(task.Requirements, []string{made}) || task.Queued || task.SkipPermissionAsking {
		t.Errorf("%+v, %v", task, err)
	}
	if got := c.accept("tasks", `{}`).Get("tasks.#.status").Raw; got != `["backlog","backlog","template"]` {
		t.Errorf("the list has %s", got)
	}
	if got := c.accept("tasks", fmt.Sprintf(`{"tasks":[{"id":%q}]}`, use)).Get("tasks.0.prompt").Str; got != "better" {
		t.Errorf("the prompt reads %q", got)
	}
}

func TestAgentGainsNothingThroughTheBoard(t *testing.T) {
	b, c := openBoard(t)
	add := func(members string) string {
		task, err := b.Create(board.Patch([]byte(`{"name":"Theirs","prompt":"p"` + members + `}`)))
		if err != nil {
			t.Fatal(err)
		}
		return task.ID
	}
	plain, failed, trusted := add(""), add(""), add(`,"skipPermissionAsking":true,"status":"template"`)
	verified := add(`,"bestOfNConfig":{"workers":[{"count":1}],"verificationCommand":"make"}`)
	if _, err := b.Repair(t.Context(), failed, board.RepairRequest{Action: board.FailTask}); err != nil {
		t.Fatal(err)
	}
	before, _ := b.Tasks()
	const fresh = `"name":"New","prompt":"p",`
	for members, says := range map[string]string{
		fresh + `"skipPermissionAsking":true`:                 "unknown field",
		fresh + `"bestOfNConfig":{"verificationCommand":"x"}`: "unknown field",
		fresh + `"review":false`:                              "unknown field",
		fresh + `"status":"executing"`:                        "use one of",
		fresh + `"requirements":["Theirs"]`:                   "4 tasks are called",
		fresh + `"requirements":["New"]`:                      "cycle",
		`"id":"` + plain + `","status":"done"`:                "use one of",
		`"id":"` + failed + `","status":"backlog"`:            "has been started",
		`"id":"` + trusted + `","prompt":"mine"`:              "granted it permissions",
		`"id":"` + trusted + `","status":"backlog"`:           "granted it permissions",
		`"id":"` + verified + `","prompt":"mine"`:             "runs a command",
	} {
		reply, refused := c.call("tasks", `{"tasks":[{"name":"Fine","prompt":"p"},{`+members+`}]}`)
		if !refused || !strings.Contains(reply.Get("summary").Str, says) {
			t.Errorf("%s: %s; want a refusal that says %q", members, reply, says)
		}
	}
	if after, _ := b.Tasks(); !reflect.DeepEqual(after, before) {
		t.Errorf("a refused call changed the board to %+v", after)
	}
}
