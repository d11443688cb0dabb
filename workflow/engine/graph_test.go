package engine

import (
	"context"
	"errors"
	"strings"
	"testing"

	"osf/workflow/store"
)

func TestRouting(t *testing.T) {
	yes, no := Const(true), Const(false)
	broken := func(context.Context, *Step) (bool, error) { return false, errors.New("bad condition") }
	for name, c := range map[string]struct {
		output string
		edges  []Edge
		status store.Status
		want   string
	}{
		"no edge ends the run":          {`1`, nil, store.Done, `1`},
		"a condition beats the default": {`1`, []Edge{{To: "b"}, {To: "c", When: yes}}, store.Done, `"c"`},
		"the first true condition wins": {`1`, []Edge{{To: "a", When: no}, {To: "b", When: yes}, {To: "c", When: yes}}, store.Done, `"b"`},
		"the default is last":           {`1`, []Edge{{To: "b"}, {To: "c", When: no}}, store.Done, `"b"`},
		"a choice hides other edges":    {`{"choice":"x"}`, []Edge{{To: "b", When: yes}, {Choice: "x", To: "c"}}, store.Done, `"c"`},
		"other choices use plain edges": {`{"choice":"y"}`, []Edge{{To: "b"}, {Choice: "x", To: "c"}}, store.Done, `"b"`},
		"a choice is a string":          {`{"choice":1}`, []Edge{{To: "b"}, {Choice: "1", To: "c"}}, store.Done, `"b"`},
		"a choice's edges all fail":     {`{"choice":"x"}`, []Edge{{To: "b"}, {Choice: "x", To: "c", When: no}}, store.Failed, "no edge from a applies"},
		"an unrouted choice fails":      {`{"choice":"y"}`, []Edge{{Choice: "x", To: "c"}}, store.Failed, `for the choice "y"`},
		"a broken condition fails":      {`1`, []Edge{{To: "b", When: broken}}, store.Failed, "edge from a to b: bad condition"},
		"a cycle has a bound":           {`1`, []Edge{{To: "a"}}, store.Failed, "limit of 3 steps"},
	} {
		t.Run(name, func(t *testing.T) {
			for i := range c.edges {
				c.edges[i].From = "a"
			}
			nodes := map[string]Node{"a": gives(c.output), "b": gives(`"b"`), "c": gives(`"c"`)}
			tr := newTrial(t, &Graph{Name: "g", Start: "a", Nodes: nodes, Edges: c.edges, MaxSteps: 3})
			wantRun(t, tr.execute(Options{}), c.status, c.want)
		})
	}
}

func TestCheck(t *testing.T) {
	decides := func(gate *float64, choices ...string) Node { return Decision{Choices: choices, MinConfidence: gate} }
	withExits := chain(gives(`1`))
	withExits.Exits = map[string]string{"ready": "a"}
	for want, spoil := range map[string]func(*Graph){
		"the name is blank":       func(g *Graph) { g.Name = " " },
		`it starts at "x"`:        func(g *Graph) { g.Start = "x" },
		`an edge starts at "x"`:   func(g *Graph) { g.Edges[0].From = "x" },
		`an edge leads to "x"`:    func(g *Graph) { g.Edges[0].To = "x" },
		"have no condition":       func(g *Graph) { g.Edges = append(g.Edges, g.Edges[0]) },
		`exit "e" is at "x"`:      func(g *Graph) { g.Exits = map[string]string{"e": "x"} },
		"has an outgoing edge":    func(g *Graph) { g.Exits = map[string]string{"e": "a"} },
		"give each its own node":  func(g *Graph) { g.Exits = map[string]string{"e": "b", "f": "b"} },
		"has no choices":          func(g *Graph) { g.Nodes["a"] = decides(nil) },
		"lists a choice twice":    func(g *Graph) { g.Nodes["a"] = decides(nil, "x", "x") },
		"minConfidence from 0 to": func(g *Graph) { g.Nodes["a"] = decides(new(65.0), "x") },
		`an edge from "b.x"`:      func(g *Graph) { g.Nodes["b"] = decides(nil, "x") },
		`an edge from "b.ready"`:  func(g *Graph) { g.Nodes["b"] = Include{Graph: withExits} },
		"from within itself":      func(g *Graph) { g.Nodes["b"] = Include{Graph: g} },
		`an edge from "a.uncertain"`: func(g *Graph) {
			g.Nodes["a"], g.Edges[0].Choice = decides(new(0.5), "x"), "x"
		},
		`"a" never ends in "y"`: func(g *Graph) {
			g.Nodes["a"], g.Edges = decides(nil, "x"), append(g.Edges, Edge{From: "a", Choice: "y", To: "b"})
		},
	} {
		g := chain(gives(`1`), gives(`2`))
		if problems := g.Check(); problems != nil {
			t.Fatal(problems)
		}
		spoil(g)
		if problems := g.Check(); len(problems) != 1 || !strings.Contains(problems[0].Message, want) {
			t.Errorf("got %v; want one problem with %q", problems, want)
		}
	}
}
