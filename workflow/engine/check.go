package engine

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A Problem is a fault that keeps a graph from running.
type Problem struct {
	Graph *Graph
	// Field, Node, Edge and Exit say where the fault is; at most one is set.
	Field   string
	Node    string
	Edge    *Edge
	Exit    string
	Message string
}

func (p Problem) Error() string { return fmt.Sprintf("workflow %s: %s", p.Graph.Name, p.Message) }

// Check returns the problems of g and of the graphs below it.
func (g *Graph) Check() []Problem {
	c := checker{open: map[*Graph]bool{}}
	c.graph(g)
	return c.problems
}

type checker struct {
	// open holds every graph seen so far, and is true for those being checked.
	open     map[*Graph]bool
	problems []Problem
}

func (c *checker) report(at Problem, format string, args ...any) {
	at.Message = fmt.Sprintf(format, args...)
	c.problems = append(c.problems, at)
}

func (c *checker) graph(g *Graph) {
	c.open[g] = true
	defer func() { c.open[g] = false }()

	if strings.TrimSpace(g.Name) == "" {
		c.report(Problem{Graph: g, Field: "name"}, "the name is blank")
	}
	if g.Nodes[g.Start] == nil {
		c.report(Problem{Graph: g, Field: "start"}, "it starts at %q, which is not a node%s", g.Start, oneOf(sortedKeys(g.Nodes)))
	}
	for _, id := range sortedKeys(g.Nodes) {
		c.node(g, id)
	}
	defaults := map[[2]string]bool{}
	for i := range g.Edges {
		c.edge(g, &g.Edges[i], defaults)
	}
	for _, name := range sortedKeys(g.Exits) {
		at, node := Problem{Graph: g, Exit: name}, g.Exits[name]
		switch {
		case g.Nodes[node] == nil:
			c.report(at, "exit %q is at %q, which is not a node%s", name, node, oneOf(sortedKeys(g.Nodes)))
		case !g.isLast(node):
			c.report(at, "exit %q is at %q, which has an outgoing edge; an exit must be a last node", name, node)
		case g.ExitAt(node) != name:
			c.report(at, "exits %q and %q are both at %q; give each its own node", g.ExitAt(node), name, node)
		}
	}
}

func (c *checker) node(g *Graph, id string) {
	at, node := Problem{Graph: g, Node: id}, g.Nodes[id]
	if strings.TrimSpace(id) == "" {
		c.report(at, "a node has a blank id")
	}
	if d, ok := node.(Decision); ok {
		if fault := d.fault(); fault != "" {
			c.report(at, "decision %q %s", id, fault)
		}
	}
	child := Child(node)
	if child != nil {
		if open, seen := c.open[child]; open {
			c.report(at, "%q runs workflow %s from within itself", id, child.Name)
		} else if !seen {
			c.graph(child)
		}
	}
	mayEnd := g.ExitAt(id) != "" || child != nil && len(child.Exits) == 0 && g.isLast(id)
	if mayEnd || len(g.edgesFrom(id, "")) > 0 {
		return
	}
	for _, choice := range choicesOf(node) {
		if len(g.edgesFrom(id, choice)) == 0 {
			c.report(at, "%q can end in %q, which has no route; add an edge from %q", id, choice, id+"."+choice)
		}
	}
}

func (c *checker) edge(g *Graph, e *Edge, defaults map[[2]string]bool) {
	at := Problem{Graph: g, Edge: e}
	if g.Nodes[e.From] == nil {
		c.report(at, "an edge starts at %q, which is not a node%s", e.From, oneOf(sortedKeys(g.Nodes)))
	}
	if g.Nodes[e.To] == nil {
		c.report(at, "an edge leads to %q, which is not a node%s", e.To, oneOf(sortedKeys(g.Nodes)))
	}
	if choices := choicesOf(g.Nodes[e.From]); e.Choice != "" && choices != nil && !slices.Contains(choices, e.Choice) {
		c.report(at, "%q never ends in %q%s", e.From, e.Choice, oneOf(choices))
	}
	if e.When == nil {
		from := [2]string{e.From, e.Choice}
		if defaults[from] {
			c.report(at, "two edges from %q have no condition; only one node can run next", strings.TrimSuffix(e.From+"."+e.Choice, "."))
		}
		defaults[from] = true
	}
}

// choicesOf returns the choices a node can end in, or nil where its own code decides.
func choicesOf(n Node) []string {
	switch n := n.(type) {
	case Decision:
		if n.MinConfidence != nil && !slices.Contains(n.Choices, Uncertain) {
			return append(slices.Clone(n.Choices), Uncertain)
		}
		return n.Choices
	case Include:
		if len(n.Graph.Exits) == 0 {
			return []string{plainExit}
		}
		return sortedKeys(n.Graph.Exits)
	}
	return nil
}

func oneOf(names []string) string {
	const most = 12
	if len(names) == 0 || len(names) > most {
		return ""
	}
	return " (use one of: " + strings.Join(names, ", ") + ")"
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
