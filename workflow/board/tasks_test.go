package board

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestNewTaskHasSafeDefaults(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	must(p.Tasks())
	p.prints("ls -A", ".git\nnotes")
	task := must(p.Task(p.add(" A\tname ", "true")))
	contains(t, string(encode(task)), `"name":"A name"`, `"status":"backlog"`, `"requirements":[]`, `"executionModel":"default"`, `"review":true`,
		`"autoCommit":true`, `"skipPermissionAsking":false`, `"bestOfNConfig":null`, `"executionPhase":"not_started"`, `"idx":0`)
	if same := must(p.Update(t.Context(), task.ID, Patch(encode(task)))); !reflect.DeepEqual(same.Input, task.Input) {
		t.Errorf("sending a task back changed it to %+v", same)
	}
}

func TestBadInputIsRefusedAndChangesNothing(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	a := p.add("A", "true")
	b, template := p.add("B", "true", after(a)), p.add("T", "true", `"status":"template"`)
	before := must(p.Tasks())
	config := func(members string) string {
		return `"executionStrategy":"best_of_n","bestOfNConfig":{` + members + `}`
	}
	for members, says := range map[string]string{
		`"name":" "`:          "name is blank",
		`"name":"a\u001b[0m"`: "control character",
		`"prompt":null`:       "prompt is blank",
		`"prompt":"` + strings.Repeat("x", MaxText+1) + `"`: "longer than",
		`"planMode":true`:                 `did you mean "planmode"`,
		`"review":"yes"`:                  "review must be true or false",
		`"review":null`:                   "review must be true or false",
		`"review":tru`:                    "not JSON",
		`"status":"executing"`:            "only the board",
		`"status":"template"`:             "needs this task",
		`"branch":"--force"`:              "not the name of a branch",
		`"thinkingLevel":"max"`:           "thinkingLevel",
		`"executionModel":"two words"`:    "no model id",
		`"maxReviewRunsOverride":0`:       "from 1 to",
		after("missing"):                  `no task "missing"`,
		after(a):                          "cycle",
		after(b):                          "cycle",
		after(template):                   "never runs",
		`"executionStrategy":"best_of_n"`: "needs a bestOfNConfig",
		config(``):                        "total count of bestOfNConfig.workers",
		config(`"workers":[{"count":9}]`): "from 1 to 8",
		config(`"workers":[{"cuont":1}]`): "cuont",
		config(`"workers":[{"count":2}],"minSuccessfulWorkers":3`):  "from 1 to 2",
		config(`"workers":[{"count":8}],"reviewers":[{"count":4}]`): "limit is 12",
		config(`"workers":[{"count":2}],"selectionMode":"vote"`):    "selectionMode",
		config(`"workers":[{"count":2}]`) + `,"planmode":true`:      "cannot be combined",
	} {
		if _, err := p.Update(t.Context(), a, patch(members)); !errors.Is(err, ErrInvalid) || !strings.Contains(err.Error(), says) {
			t.Errorf("%.80s: %v; want a refusal that says %q", members, err, says)
		}
	}
	if _, err := p.Create(patch(`"name":"n","prompt":"p","status":"done"`)); !errors.Is(err, ErrInvalid) {
		t.Errorf("a new task that is done: %v", err)
	}
	if _, err := p.Update(t.Context(), "missing", patch()); !errors.Is(err, ErrNotFound) {
		t.Errorf("an unknown task: %v", err)
	}
	for _, members := range []string{`"parallelTasks":0`, `"port":70000`, `"harness":"vim"`, `"maxReviews":1.5`} {
		if _, err := p.SetOptions(PatchOptions([]byte("{" + members + "}"))); !errors.Is(err, ErrInvalid) {
			t.Errorf("%s: %v", members, err)
		}
	}
	if !reflect.DeepEqual(must(p.Tasks()), before) || must(p.Options()) != defaultOptions() {
		t.Error("a refusal changed the board")
	}
}

// Two boards take turns at random changes. A subscriber's copy, built from events, must end up as the board.
func TestEventsRebuildTheBoard(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	events := must(p.open(p.dir).Subscribe(p.patience()))
	boards, random := []*Board{p.Board, p.open(p.dir)}, rand.New(rand.NewPCG(1, 2))
	ids := []string{p.add("First", "true")}
	for i := range 300 {
		b, id, other := boards[i%2], ids[random.IntN(len(ids))], ids[random.IntN(len(ids))]
		var err error
		switch random.IntN(5) {
		case 0:
			_, err = b.Delete(t.Context(), id)
		case 1:
			err = b.Reorder(id, random.IntN(len(ids)))
		case 2:
			_, err = b.Update(t.Context(), id, func(in *Input) error { in.Requirements = append(in.Requirements, other); return nil })
		default:
			ids = append(ids, must(b.Create(patch(fmt.Sprintf(`"name":"%d","prompt":"p"`, i)))).ID)
		}
		if err != nil && !errors.Is(err, ErrInvalid) && !errors.Is(err, ErrNotFound) {
			t.Fatal(err)
		}
	}
	p.configure(`"maxReviews":9`)

	records, order := map[string]Record{}, []string{}
	for event := range events {
		switch payload := event.Payload.(type) {
		case Task:
			if records[payload.ID] = payload.Record; event.Type == TaskCreated {
				order = append(order, payload.ID)
			}
		case Ref:
			delete(records, payload.ID)
		case Order:
			order = payload.IDs
		}
		if event.Type == OptionsUpdated {
			break
		}
	}
	tasks := must(p.Tasks())
	if len(tasks) != len(records) || len(tasks) != len(order) || len(must(p.ExecutionGraph()).Batches) != len(tasks) {
		t.Fatalf("%d tasks, but %d in the copy, %d in its order, or some that can never run", len(tasks), len(records), len(order))
	}
	for i, task := range tasks {
		if order[i] != task.ID || !reflect.DeepEqual(records[task.ID], task.Record) {
			t.Fatalf("place %d holds %+v, and the copy %+v", i, task, records[order[i]])
		}
	}
}

func TestSubscriberFollowsATaskInAnotherProcess(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	id := p.add("Task", "echo >new")
	events := must(p.open(p.dir).Subscribe(p.patience()))
	must(p.Start(t.Context()))
	var said, done bool
	for event := range events {
		switch payload := event.Payload.(type) {
		case Message:
			said = said || payload.TaskID == id && payload.Step == implementNode && payload.Text == "Did it."
		case Task:
			done = payload.Status == Done
		}
		if said && done {
			return
		}
	}
	t.Errorf("saw the reply: %t; saw the task done: %t", said, done)
}

func TestBoardOutlivesItsStateFolder(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.add("Old", "true")
	events := must(p.Subscribe(p.patience()))
	p.ok(os.RemoveAll(filepath.Join(p.dir, ".osf")))
	task := must(p.open(p.dir).Create(patch(`"name":"New","prompt":"$ echo >new"`)))
	for event := range events {
		if event.Type == TaskCreated {
			break
		}
	}
	p.run()
	if tasks := must(p.Tasks()); !slices.EqualFunc(tasks, []Task{task}, func(a, b Task) bool { return a.ID == b.ID && a.Status == Done }) {
		t.Errorf("%+v", tasks)
	}
}

func FuzzPatch(f *testing.F) {
	f.Add(`{"name":"n","prompt":"p","requirements":["a","a"],"maxReviewRunsOverride":3}`)
	f.Add(`{"name":"n","prompt":"p","executionStrategy":"best_of_n","bestOfNConfig":{"workers":[{"count":2}]}}`)
	f.Fuzz(func(t *testing.T, object string) {
		in := DefaultInput()
		err := Patch([]byte(object))(&in)
		if err == nil {
			err = in.tidy()
		}
		if err != nil {
			if !errors.Is(err, ErrInvalid) {
				t.Fatalf("not a refusal: %v", err)
			}
			return
		}
		again := DefaultInput()
		if err := errors.Join(Patch(encode(in))(&again), again.tidy()); err != nil || !reflect.DeepEqual(in, again) {
			t.Fatalf("%+v came back as %+v: %v", in, again, err)
		}
	})
}

func TestIDCanBeShortenedWhileItIsUnique(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	byInitial := map[byte]string{}
	for {
		id := p.add("Task", "true")
		if got := must(p.FullID(strings.ToUpper(id[:7]))); got != id {
			t.Fatalf("the start of %s gave %s", id, got)
		}
		if byInitial[id[0]] != "" {
			if _, err := p.FullID(id[:1]); !errors.Is(err, ErrInvalid) {
				t.Errorf("a start that two ids share gave %v", err)
			}
			return
		}
		if _, err := p.FullID(""); !errors.Is(err, ErrNotFound) {
			t.Fatalf("an empty id gave %v", err)
		}
		byInitial[id[0]] = id
	}
}

func TestDroppingARequirementStartsNothing(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	id := p.add("Waits", "true", after(p.add("Planned", "true", `"planmode":true`)))
	p.run()
	if !p.is(id, Backlog).Queued {
		t.Fatal("the task does not wait for the plan")
	}
	must(p.Update(t.Context(), id, patch(`"requirements":[]`)))
	if p.is(id, Backlog).Queued {
		t.Error("the task is still queued")
	}
}
