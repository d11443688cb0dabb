package script

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"osf/workflow/agent"
	"osf/workflow/engine"
	"osf/workflow/store"
)

const imports = `import { agent, checkpoint, compute, decision, defineWorkflow, includeWorkflow, mapWorkflow, wait } from "osf/dsl"` + "\n"

// withNode returns a file whose only node, a, is on line 3.
func withNode(node string) string {
	return imports + "export default defineWorkflow({ name: \"w\", startAt: \"a\", nodes: {\na: " + node + ",\n} })\n"
}

func computing(body string) string { return withNode("compute({ run: " + body + " })") }

func sourceOf(text string) Source {
	return Source{Entry: "flows/w.workflow.ts", Files: map[string]string{"flows/w.workflow.ts": text}}
}

// replies is a driver that gives its answers in order, and keeps the turns.
type replies struct {
	mu      sync.Mutex
	answers []string
	turns   []agent.Turn
}

func (r *replies) Prompt(_ context.Context, turn agent.Turn) (string, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.turns = append(r.turns, turn); len(r.turns) > len(r.answers) {
		return "", errors.New("no reply is scripted")
	}
	return r.answers[len(r.turns)-1], nil
}

func (*replies) Close() {}

func check[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func startRun(t testing.TB, g *engine.Graph, input string) (engine.Engine, string) {
	t.Helper()
	e := engine.Engine{Store: check(store.New(t.TempDir()))}
	t.Cleanup(func() { _ = e.Store.Close() })
	return e, check(e.Create(engine.Request{Graph: g, Input: json.RawMessage(input)}))
}

// outcomeOf loads and runs a file, and returns its output, or else its error.
func outcomeOf(t testing.TB, text string, answers ...string) string {
	t.Helper()
	g, err := sourceOf(text).Graph(t.Context())
	if err != nil {
		return "load: " + err.Error()
	}
	e, id := startRun(t, g, `{"task":"T"}`)
	run := check(e.Execute(t.Context(), id, g, engine.Options{Driver: &replies{answers: answers}}))
	return string(run.Output) + run.Error
}

// The shape of a file written for OpenCode's plugin: its import, a cast, and no output setting.
func TestPluginsFileRunsAsItIs(t *testing.T) {
	got := outcomeOf(t, `import { agent, defineWorkflow, includeWorkflow } from "@phall1/opencode-workflows/dsl"
		export default defineWorkflow({
			name: "echo", startAt: "reply", edges: [],
			nodes: { reply: agent({ prompt: ({ input }) => `+"`Say: ${(input as { task?: string }).task}`"+` }) },
		})`, `{"answer": "Hello"}`)
	if got != `{"answer":"Hello"}` {
		t.Errorf("got %s", got)
	}
}

func TestNodes(t *testing.T) {
	const child = `defineWorkflow({ name: "c", startAt: "x", nodes: { x: compute({ run: ({ input }) => input }) } })`
	for name, c := range map[string]struct{ node, reply, want string }{
		"compute":             {`compute({ run: ({ input }: { input: any }) => ({ ...input, n: 1n > 0 }) })`, "", `{"task":"T","n":true}`},
		"nothing is null":     {`compute({ run() {} })`, "", `null`},
		"async":               {`compute({ run: async () => (await Promise.all([1, Promise.resolve(2)])).at(-1) })`, "", `2`},
		"async iteration":     {`compute({ run: async () => { for await (const n of (async function* () { yield 3 })()) return n } })`, "", `3`},
		"JSON in prose":       {`agent({ prompt: "p" })`, "Use {braces}:\n```json\n{\"a\": {\"b\": 1}}\n```\nDone.", `{"a":{"b":1}}`},
		"text":                {`agent({ prompt: async () => "p", output: "assistant" })`, `{"a": "<b>"}`, `"{\"a\": \"<b>\"}"`},
		"no object":           {`agent({ prompt: "p" })`, "[1]", `step a: the reply holds no JSON object: "[1]"`},
		"valid":               {`agent({ prompt: "p", validate: (o, { input }) => o.a === input.task })`, `{"a":"T"}`, `{"a":"T"}`},
		"invalid":             {`agent({ prompt: "p", validate: async (o) => o.b })`, `{"a":1}`, `step a: flows/w.workflow.ts:3: validate refused the agent's result: {"a":1}`},
		"wait":                {`wait({ ms: ({ input }) => input.task.length })`, "", `{"waitedMs":1}`},
		"include":             {`includeWorkflow(` + child + `, { input: () => 7 })`, "", `{"choice":"done","exit":"done","outputs":{"x":7}}`},
		"include, same input": {`includeWorkflow(` + child + `)`, "", `{"choice":"done","exit":"done","outputs":{"x":{"task":"T"}}}`},
		"map":                 {`mapWorkflow(` + child + `, { items: () => [1, "b"] })`, "", `[{"exit":"done","outputs":{"x":1}},{"exit":"done","outputs":{"x":"b"}}]`},
		"map of nothing":      {`mapWorkflow(` + child + `, { items: () => [] })`, "", `[]`},
	} {
		if got := outcomeOf(t, withNode(c.node), c.reply); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestErrorsNameTheirLine(t *testing.T) {
	const edges = imports + `const one = compute({ run: () => 1 })
export default defineWorkflow({
  name: "w",
  startAt: "a",
  nodes: { a: one, b: one },
  edges: [
    { from: "a", to: "b", when: () => false },
    { from: "a", to: "b" },
  ],
  exits: {
    ready: { from: "b" },
  },
})`
	edited := func(from, to string) string { return strings.Replace(edges, from, to, 1) }
	for _, c := range []struct{ text, want string }{
		{"\n\nlet x = = 1", `load: flows/w.workflow.ts:3: Unexpected "="`},
		{"export const x = 1", "load: flows/w.workflow.ts: it has no default export"},
		{"export default 1", "the default export must be an object, not 1"},
		{`import { agnet } from "osf/dsl"; agnet()`, `w.workflow.ts:1: osf/dsl has no "agnet"`},
		{"type T = 1\n\nthrow new Error('early')", "load: flows/w.workflow.ts:3: early"},
		{withNode("compute({ run: () => 1 }),\na: compute({ run: () => 2 })"), `:4: Duplicate key "a"`},
		{withNode(`{ run() {} }`), `:3: node "a" must be made by compute`},
		{withNode(`compute({})`), `:3: node "a" needs "run"`},
		{withNode("agent({\nprompt: 'p',\noutput: 'text' })"), `:5: "output" of node "a" is "text"; use one of assistant, json`},
		{withNode("decision({ prompt: 'p', choices: ['x'],\nminConfidense: 1 })"), `:4: node "a" has the unknown key "minConfidense"; did you mean "minConfidence"?`},
		{withNode("decision({ prompt: 'p', choices: ['x'] })"), `:3: "a" can end in "x", which has no route`},
		{withNode(`checkpoint({ prompt: " " })`), "load: flows/w.workflow.ts:3: the prompt is blank"},
		{withNode(`wait({ ms: NaN })`), "load: flows/w.workflow.ts:3: cannot wait for NaN ms"},
		{withNode(`includeWorkflow(undefined)`), `:3: the workflow of node "a" must be an object, not undefined`},
		{edited(`"w"`, `"Status"`), `:4: the name "Status" is taken`},
		{edited(`At: "a"`, `At: "c"`), `:5: it starts at "c", which is not a node (use one of: a, b)`},
		{edited(`"b" },`, `"c" },`), `:9: an edge leads to "c"`},
		{edited(`{ from: "b" }`, `"a"`), `:12: exit "ready" is at "a", which has an outgoing edge`},
		{edited(`nodes:`, `maxSteps: Infinity, nodes:`), `:6: "maxSteps" of the workflow must be a whole number`},
		{edited(`nodes:`, `includes: { b: one }, nodes:`), `"b" names both a node and an include`},
		{edited(`false`, `missing.x`), "edge from a to b: flows/w.workflow.ts:8: ReferenceError: missing is not defined"},
		{imports + "const w = defineWorkflow({ name: 'w', startAt: 'a', nodes: {} })\nw.nodes.a = includeWorkflow(w)\nexport default w", ":3: a workflow cannot include itself"},
		{computing("({ outputs }) => {\nreturn outputs.x.y }"), "step a: flows/w.workflow.ts:4: TypeError"},
		{computing("async () => {\nawait 0\nthrow new Error('late') }"), "step a: flows/w.workflow.ts:5: late"},
		{computing("() => { throw { toString() { throw 1 } } }"), ":3: the code threw a value that has no text"},
		{computing("() => { const a = []; a.push(a); return a }"), ":3: TypeError: Converting circular structure"},
		{computing("() => new Promise(() => {})"), ":3: the function waits for something that never happens"},
		{computing("function f() { return f() }"), ":3: calls nest more than 2000 deep"},
		{withNode(`agent({ prompt: () => { "forgot to return" } })`), `:3: "prompt" must return a string, not undefined`},
	} {
		if got := outcomeOf(t, c.text); !strings.Contains(got, c.want) {
			t.Errorf("got %s\nwant %s\nfrom %s", got, c.want, c.text)
		}
	}
}

func TestCodeReachesNothingOutside(t *testing.T) {
	names := `["require", "process", "fetch", "XMLHttpRequest", "WebSocket", "Deno", "Bun", "setTimeout"]`
	if got := outcomeOf(t, computing("() => "+names+".filter((name) => name in Function('return this')())")); got != "[]" {
		t.Errorf("these exist: %s", got)
	}
	for text, want := range map[string]string{
		"\n\nimport fs from 'fs'\nfs.rm()":                         `load: flows/w.workflow.ts:3: cannot import "fs": a workflow runs without Node`,
		`import fs from "node:fs"; export default fs`:              "a workflow runs without Node",
		`import x from "/tmp/x.js"; export default x`:              "a workflow runs without Node",
		`import x from "data:text/javascript,1"; export default x`: "a workflow runs without Node",
		`import x from "../x.js"; export default x`:                "it is outside flows",
		`import x from "./a/../../x.js"; export default x`:         "it is outside flows",
		`import x from "osf/workflows/../x"; export default x`:     "a workflow runs without Node",
		`import x from "./.env" with { type: "text" }; x()`:        "cannot import",
		computing(`() => require("child_process")`):                "a workflow runs without Node",
		computing(`() => import("node:fs")`):                       "a workflow runs without Node",
		computing(`({ input }) => require("./" + input.task)`):     "already running",
		computing(`({ input }) => import(input.task)`):             "a workflow runs without Node",
		computing("({ input }) => import(`./${input.task}.js`)"):   "already running",
	} {
		if got := outcomeOf(t, text); !strings.Contains(got, want) {
			t.Errorf("got %s\nwant %s\nfrom %s", got, want, text)
		}
	}
}

func TestSourceMapCommentsOpenNoFile(t *testing.T) {
	file := filepath.Join(t.TempDir(), "other.map")
	sourceMap := `{"version":3,"sources":["from-the-disk"],"names":[],"mappings":"AAAA;AAAA;AAAA;AAAA"}`
	if err := os.WriteFile(file, []byte(sourceMap), 0o600); err != nil {
		t.Fatal(err)
	}
	comment := "//# sourceMappingURL=file:///" + strings.TrimPrefix(filepath.ToSlash(file), "/")
	if got := outcomeOf(t, computing("() => missing")+comment); !strings.Contains(got, "w.workflow.ts:3: ReferenceError") {
		t.Errorf("got %s", got)
	}
	code := fmt.Sprintf("() => eval(%q)", "new Error().stack\n"+comment)
	if got := outcomeOf(t, computing(code)); !strings.Contains(got, "eval") || strings.Contains(got, "from-the-disk") {
		t.Errorf("got %s", got)
	}
}

func TestLimits(t *testing.T) {
	for want, text := range map[string]string{
		"w.workflow.ts:3: the code ran for more than 5s": computing("() => { for (;;) try { for (;;) {} } catch {} }"),
		"more than 512 MiB of memory":                    computing("() => { const all = []; for (;;) all.push(new ArrayBuffer(1 << 26)) }"),
		"larger than 256 KiB":                            strings.Repeat(" ", maxFileSize+1),
		"nest more than 500 deep":                        strings.Repeat("(", 100_000),
		"not UTF-8":                                      "\xff\xfei\x00",
		"more than 5000 nodes and edges": imports + `let w = defineWorkflow({ name: "w", startAt: "a", nodes: { a: compute({ run() {} }) } })
			for (let i = 0; i < 40; i++) w = defineWorkflow({ name: "w", startAt: "a", nodes: { a: includeWorkflow(w), b: includeWorkflow(w) } })
			export default w`,
	} {
		t.Run(want, func(t *testing.T) {
			if got := outcomeOf(t, text); !strings.Contains(got, want) {
				t.Errorf("got %s", got)
			}
		})
	}
}

func TestStateIsACopy(t *testing.T) {
	const text = imports + `export default defineWorkflow({ name: "w", startAt: "a.b", nodes: {
		"a.b": compute({ run: () => ({ choice: "v1.2", n: 1 }) }),
		spoil: compute({ run: ({ input, outputs }) => { input.task = outputs["a.b"].n = 0; console.log("n is", outputs["a.b"]) } }),
		read: compute({ run: (context) => context }),
	}, edges: [{ from: "a.b.v1.2", to: "spoil", when: ({ output }) => output.n }, { from: "spoil", to: "read" }] })`
	if got, want := outcomeOf(t, text), `{"input":{"task":"T"},"outputs":{"a.b":{"choice":"v1.2","n":1},"spoil":null}}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(computing("() => 1"))
	f.Add(withNode(`decision({ prompt: "p", choices: ["x"], minConfidence: 0.5 })`))
	f.Add(`export default { name: "w", startAt: "a", nodes: { a: { type: "wait", ms: 1 } }, edges: [{ from: "a.x", to: "a" }], exits: { e: "a" } }`)
	f.Fuzz(func(t *testing.T, text string) {
		g, err := sourceOf(text).Graph(t.Context())
		if err != nil {
			if strings.Contains(err.Error(), "runtime error") {
				t.Fatal(err)
			}
		} else if problems := g.Check(); problems != nil || len(g.Shape().Nodes) != len(g.Nodes) {
			t.Fatalf("loaded a graph with problems: %v", problems)
		}
	})
}

// BenchmarkScriptSteps reports the time per step of a file's compute node and condition.
func BenchmarkScriptSteps(b *testing.B) {
	const steps = 10_000
	text := imports + fmt.Sprintf(`export default defineWorkflow({ name: "w", startAt: "a", maxSteps: %d,
		nodes: { a: compute({ run: ({ outputs }) => (outputs.a ?? 1) + 1 }), end: compute({ run: () => "end" }) },
		edges: [{ from: "a", to: "a", when: ({ output }) => output < %[1]d }, { from: "a", to: "end" }] })`, steps)
	for b.Loop() {
		if got := outcomeOf(b, text); got != `"end"` {
			b.Fatal(got)
		}
	}
	b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*steps), "ms/step")
}
