package script

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"osf/assets"
	"osf/workflow/engine"
	"osf/workflow/store"
)

const (
	intent     = `{"problem":"Slow start"}`
	options    = `{"options":[{"id":"cache","approach":"Cache it"},{"id":"lazy","approach":"Load it lazily"}]}`
	choice     = `{"chosen":"lazy","rejected":[]}`
	steps      = `{"steps":[{"change":"Defer the index","check":"make test"}]}`
	found      = `{"found":true,"plan":"Defer the index"}`
	notFound   = `{"found":false,"reason":"Looked in docs"}`
	written    = `{"files":["docs/plan.md"]}`
	report     = `{"summary":"Deferred it"}`
	passed     = `{"passed":true,"checks":[{"command":"make test","exitCode":0}]}`
	failed     = `{"passed":false,"checks":[{"command":"make test","exitCode":2}],"failures":["index_test fails"]}`
	hollowPass = `{"passed":true,"checks":[]}`
	falsePass  = `{"passed":true,"checks":[{"command":"make test","exitCode":1}]}`
	defect     = `{"defect":"Drops the last row","where":"csv.go:9","trigger":"No final newline","proposal":"Flush"}`
	fixed      = `{"fixed":true,"summary":"Flushed"}`
	building   = `{"state":"Still building","action":""}`
	flaky      = `{"state":"A flaky job failed","action":"Retry job 7"}`
	green      = `{"state":"All green"}`
	changes    = `{"base":"main","changes":[{"path":"a.go"}]}`
	review     = `{"recommendation":"simplify"}`
)

// sure is a classifier that makes the given choices in order, with confidence.
type sure []string

func (s *sure) Classify(context.Context, string, []string, json.RawMessage) (engine.Verdict, error) {
	choice := (*s)[0]
	*s = (*s)[1:]
	return engine.Verdict{Choice: choice, Confidence: new(0.9)}, nil
}

type walk struct {
	name, input string
	// replies are the agents', answers the person's and choices the classifier's.
	replies, answers, choices []string
	// path is the top graph's steps, of which the last is the exit; says is a part of the output.
	path, says string
}

func list(items ...string) []string { return items }

func walks() []walk {
	planned := list(intent, options, choice, steps, "The plan")
	const watching = `{"task":"Watch CI","everyMinutes":0.0001}`
	return []walk{
		{name: "ping", input: `{}`, path: "pong", says: `{"ok":true,"echo":"pong"}`},
		{name: "ping", path: "pong", says: `{"ok":true,"echo":"Start faster"}`},
		{name: "echo", replies: list("Hello"), path: "reply", says: "Hello"},

		{name: "wire", answers: list(`{"text":"Yes"}`), replies: list(`{"exitCode":0}`, `{"exitCode":0,"findings":[]}`), path: "confirm install prove ready", says: "the harness loads it"},
		{name: "wire", answers: list(`true`), replies: list(`{"exitCode":0}`, `{"exitCode":0,"findings":[{"severity":"error","message":"No agents"}]}`), path: "confirm install prove blocked", says: "No agents"},
		{name: "wire", answers: list(`"y"`), replies: list(`{"exitCode":1,"output":"Bad config"}`), path: "confirm install blocked", says: "Bad config"},
		{name: "wire", answers: list(`{}`), path: "confirm declined", says: "Nothing was installed"},
		{name: "wire", answers: list(`{"text":"yes, but not yet"}`), path: "confirm declined"},

		{name: "autoplan", replies: planned, path: "capture candidates choose plan summary ready", says: "Defer the index"},
		{name: "autoplan", input: `{}`, replies: list(`{"problem":""}`), path: "capture blocked", says: "nothing to plan"},

		{name: "autodoc", replies: list(found, written), path: "begin find write ready", says: "docs/plan.md"},
		{name: "autodoc", replies: list(notFound), path: "begin find blocked", says: "Looked in docs"},
		{name: "autodoc", input: `{"plan":"P"}`, replies: list(`{"files":[],"reason":"Read-only"}`), path: "begin write blocked", says: "Read-only"},

		{name: "autoimplement", replies: list(found, report, passed), path: "begin find implement verify ready", says: "not committed"},
		{name: "autoimplement", replies: list(notFound), path: "begin find blocked", says: "No plan was found"},
		{name: "autoimplement", replies: list(found, report, failed, report, passed), path: "begin find implement verify fix verify ready"},
		{name: "autoimplement", replies: list(found, report, hollowPass, report, falsePass), path: "begin find implement verify fix verify blocked", says: "make test: exit 1"},
		{name: "autoimplement", input: `{"plan":"P","merge":true}`, replies: list(report, passed, `{"merged":true,"summary":"On main"}`), path: "begin implement verify merge ready", says: "On main"},
		{name: "autoimplement", input: `{"plan":"P","merge":true}`, replies: list(report, passed, `{"merged":false,"summary":"Diverged"}`), path: "begin implement verify merge blocked", says: "Diverged"},
		{name: "autoimplement", input: `{"plan":"P","merge":true}`, replies: list(report, failed, report, failed), path: "begin implement verify fix verify blocked"},

		{name: "sanity-check", replies: list(changes, review, "drop", "Report"), path: "evidence review verdict report ready", says: `"verdict":"uncertain","recommendation":"simplify"`},
		{name: "sanity-check", replies: list(changes, review, "Report"), choices: list("keep"), path: "evidence review verdict report ready", says: `"verdict":"keep"`},
		{name: "sanity-check", replies: list(`{"base":"main","changes":[]}`), path: "evidence blocked", says: "no change to judge against main"},

		{name: "monitor", input: watching, replies: list(building, "wait", flaky, "act", "yes", `{}`, green, "stop"), answers: list(`{"text":"yes"}`),
			path: "begin observe next tally pause observe next tally allowed confirm act observe next tally ready", says: "All green"},
		{name: "monitor", input: watching, replies: list(flaky, "act", "yes"), answers: list(`{"text":"no"}`), path: "begin observe next tally allowed confirm blocked", says: "Not done: Retry job 7"},
		{name: "monitor", input: watching, replies: list(building, "act", building, "stuck"), path: "begin observe next tally pause observe next tally blocked"},
		{name: "monitor", input: watching, replies: list(flaky), choices: list("act", "no"), path: "begin observe next tally allowed blocked"},
		{name: "monitor", input: watching, replies: append(slices.Repeat(list(flaky, `{}`), 3), flaky), choices: slices.Repeat(list("act", "yes"), 4),
			path: "begin" + strings.Repeat(" observe next tally allowed act", 3) + " observe next tally blocked"},

		{name: "ship", replies: append(planned, written, report, passed), path: "plan document implement ready", says: `The plan\n\nThe plan is recorded in:\n- docs/plan.md\n\nDeferred it`},
		{name: "ship", replies: list(`{"problem":""}`), path: "plan blocked", says: "nothing to plan"},
		{name: "ship", replies: append(planned, `{"files":[]}`), path: "plan document blocked"},
		{name: "ship", replies: append(planned, written, report, failed, report, failed), path: "plan document implement blocked", says: "index_test fails"},

		{name: "harden", replies: list(defect, "fix", fixed, passed), answers: list(`{"text":"yes"}`), path: "observe triage confirm fix verify ready", says: "Flushed"},
		{name: "harden", replies: list(defect, "fix"), answers: list(`{"text":"no"}`), path: "observe triage confirm blocked", says: "Not fixed: csv.go:9"},
		{name: "harden", replies: list(`{"defect":""}`), path: "observe blocked", says: "No defect was found"},
		{name: "harden", replies: list(defect), choices: list("blocked"), path: "observe triage blocked"},
		{name: "harden", replies: list(defect, `{"fixed":false,"summary":"Cannot reproduce"}`), choices: list("fix"), path: "observe triage fix blocked", says: "Cannot reproduce"},
		{name: "harden", replies: list(defect, fixed, failed), choices: list("fix"), path: "observe triage fix verify blocked", says: "index_test fails"},
	}
}

// take runs a walk, and returns its steps.
func (w walk) take(t *testing.T, g *engine.Graph) (path []string) {
	t.Helper()
	e, id := startRun(t, g, cmp.Or(w.input, `{"task":"Start faster"}`))
	driver := &replies{answers: w.replies}
	opts := engine.Options{Driver: driver}
	if w.choices != nil {
		opts.Classifier = new(sure(w.choices))
	}
	run := check(e.Execute(t.Context(), id, g, opts))
	for _, answer := range w.answers {
		check(e.Answer(run.Questions[0], json.RawMessage(answer)))
		run = check(e.Execute(t.Context(), id, g, opts))
	}
	texts := list(string(run.Output))
	for _, step := range check(e.Steps(run, 100)) {
		if texts = append(texts, step.Prompt); step.Depth == 0 {
			path = append(path, step.Node)
		}
	}
	if got := strings.Join(path, " "); run.Status != store.Done || got != w.path || len(driver.turns) != len(w.replies) ||
		run.Exit != g.ExitAt(path[len(path)-1]) || !strings.Contains(string(run.Output), w.says) {
		t.Errorf("%s took %q in %d turns, and is %s with %s%s\nwant %q and %s", w.name, got, len(driver.turns), run.Status, run.Output, run.Error, w.path, w.says)
	}
	for _, text := range texts {
		if strings.Contains(text, "undefined") || strings.Contains(text, "[object") {
			t.Errorf("%s on the way %q has a gap in: %s", w.name, w.path, text)
		}
	}
	return path
}

func TestBundledWorkflowsTakeEveryEdgeAndExit(t *testing.T) {
	folder := Bundled()
	folder.Roles = check(assets.Builtin()).Roles
	workflows := check(folder.Load(t.Context()))
	if len(workflows) != 10 {
		t.Errorf("there are %d workflows", len(workflows))
	}
	for _, w := range workflows {
		if w.Problems != nil || w.Source.Entry != bundledDir+"/"+w.Name+".workflow.ts" {
			t.Fatalf("%s in %s: %v", w.Name, w.Source.Entry, w.Problems)
		}
		untaken := map[string]bool{"→" + w.Graph.Start: true}
		for _, e := range w.Graph.Edges {
			untaken[e.From+"→"+e.To] = true
		}
		readyWithoutKey := len(w.Graph.Exits) == 0
		for _, walk := range slices.DeleteFunc(walks(), func(walk walk) bool { return walk.name != w.Name }) {
			from := ""
			for _, node := range walk.take(t, w.Graph) {
				delete(untaken, from+"→"+node)
				from = node
			}
			readyWithoutKey = readyWithoutKey || from == "ready" && walk.choices == nil
		}
		if len(untaken) > 0 || !readyWithoutKey {
			t.Errorf("%s: ready without a key: %t; never taken: %v", w.Name, readyWithoutKey, slices.Sorted(maps.Keys(untaken)))
		}
	}
}

func TestShipHandsItsPlanOn(t *testing.T) {
	ship, _, err := Bundled().Find(t.Context(), "ship")
	if err != nil {
		t.Fatal(err)
	}
	e, id := startRun(t, ship.Graph, `{}`)
	driver := &replies{answers: list(intent, options, choice, steps, "The plan", written, report, passed)}
	check(e.Execute(t.Context(), id, ship.Graph, engine.Options{Driver: driver}))
	for _, turn := range driver.turns[5:8] {
		if !strings.Contains(turn.Text, "Defer the index") || !strings.Contains(turn.Text, "Slow start") {
			t.Errorf("the plan is not in: %s", turn.Text)
		}
	}
}

func BenchmarkLoadBundled(b *testing.B) {
	for b.Loop() {
		check(Bundled().Load(b.Context()))
	}
}
