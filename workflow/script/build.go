package script

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/dop251/goja"

	"osf/workflow/engine"
)

// maxParts bounds the nodes and edges of a workflow, counting a child each time it is included.
const maxParts = 5000

// reservedNames mean something else after /workflow.
func reservedNames() []string {
	return []string{"answer", "cancel", "help", "list", "pause", "resume", "status"}
}

// A builder turns a file's default export into a graph.
type builder struct {
	*sandbox
	roles    func() []string
	problems Problems
	parts    int
	// above are the workflows that include the one being built.
	above []*goja.Object
}

func (b *builder) defaultExport(exports goja.Value) *engine.Graph {
	value := exports.ToObject(b.vm).Get("default")
	if value == nil {
		panic(refusal(`it has no default export; end it with "export default defineWorkflow({ ... })"`))
	}
	return b.workflow(fields{builder: b}, value, "the default export")
}

func (b *builder) addPart() {
	if b.parts++; b.parts > maxParts {
		panic(refusal(fmt.Sprintf("the workflow has more than %d nodes and edges", maxParts)))
	}
}

// workflow returns nil if the value has problems.
func (b *builder) workflow(outer fields, value goja.Value, what string) *engine.Graph {
	known := len(b.problems)
	f, ok := outer.open(value, what)
	if !ok {
		return nil
	}
	if slices.Contains(b.above, f.object) {
		outer.report("", "a workflow cannot include itself")
		return nil
	}
	b.above = append(b.above, f.object)
	defer func() { b.above = b.above[:len(b.above)-1] }()

	f.what = "the workflow"
	f.only("name", "description", "needsTask", "startAt", "nodes", "includes", "edges", "exits", "maxSteps")
	f.require("name", "startAt", "nodes")
	g := &engine.Graph{
		Name: f.text("name"), Description: strings.Join(strings.Fields(f.text("description")), " "),
		NeedsTask: f.flag("needsTask"), Start: f.text("startAt"), MaxSteps: f.count("maxSteps"),
		Nodes: map[string]engine.Node{}, Exits: map[string]string{},
	}
	if slices.Contains(reservedNames(), strings.ToLower(g.Name)) {
		f.report("name", "the name %q is taken by a command; choose another", g.Name)
	}
	nodes := b.nodes(f, g)
	edges := b.edges(f, g)
	f.entries("exits", func(name string, value goja.Value) { g.Exits[name] = exitNode(f, name, value) })
	if len(b.problems) > known {
		return nil
	}
	for _, problem := range g.Check() {
		at, key := f, problem.Field
		switch {
		case problem.Edge != nil:
			at = edges[problem.Edge]
		case problem.Exit != "":
			at.near, key = []string{"exits"}, problem.Exit
		case problem.Field == "":
			at = nodes[problem.Node]
		}
		at.report(key, "%s", problem.Message)
	}
	if len(b.problems) > known {
		return nil
	}
	return g
}

func (b *builder) nodes(workflow fields, g *engine.Graph) map[string]fields {
	all := map[string]fields{}
	for _, section := range []string{"nodes", "includes"} {
		workflow.entries(section, func(id string, value goja.Value) {
			b.addPart()
			f, ok := workflow.open(value, fmt.Sprintf("node %q", id), section, id)
			if _, taken := all[id]; taken {
				f.report("", "%q names both a node and an include; rename one", id)
			}
			if all[id] = f; ok {
				g.Nodes[id] = b.node(f)
			}
		})
	}
	return all
}

func (b *builder) edges(workflow fields, g *engine.Graph) map[*engine.Edge]fields {
	values := workflow.list("edges")
	g.Edges = make([]engine.Edge, len(values))
	all := map[*engine.Edge]fields{}
	for i, value := range values {
		b.addPart()
		// An edge is a plain object, so its line is found by counting.
		near := append([]string{"edges"}, slices.Repeat([]string{"from"}, i+1)...)
		f, ok := workflow.open(value, fmt.Sprintf("edge %d", i+1), near...)
		if !ok {
			continue
		}
		f.only("from", "to", "when")
		f.require("from", "to")
		e := &g.Edges[i]
		e.From, e.Choice = splitFrom(g, f.text("from"))
		e.To, e.When, e.Condition = f.text("to"), f.condition(e.From), gist(f.get("when"))
		all[e] = f
	}
	return all
}

// gist returns the body of an arrow function, if that is one expression.
func gist(fn goja.Value) string {
	if !isFunction(fn) {
		return ""
	}
	_, body, _ := strings.Cut(fn.String(), "=> ")
	if strings.Contains(body, "\n") {
		return ""
	}
	return importedName().ReplaceAllString(body, "$1$2")
}

// importedName matches what the compiler makes of a name that was imported.
var importedName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\(0, import_\w+\.(\w+)\)|\bimport_\w+\.(\w+)`)
})

// splitFrom reads "node.choice". Both may hold dots themselves, so the longest node id wins.
func splitFrom(g *engine.Graph, from string) (node, choice string) {
	for end := len(from); end > 0; end = strings.LastIndexByte(from[:end], '.') {
		if _, ok := g.Nodes[from[:end]]; ok {
			return from[:end], strings.TrimPrefix(from[end:], ".")
		}
	}
	return from, ""
}

func exitNode(workflow fields, name string, value goja.Value) string {
	if goja.IsString(value) {
		return value.String()
	}
	f, ok := workflow.open(value, fmt.Sprintf("exit %q", name), "exits", name)
	if !ok {
		return ""
	}
	f.only("from")
	f.require("from")
	return f.text("from")
}
