// Package engine runs durable graphs. Each step is stored before and after it
// runs, so a run survives its process: executing it again continues at the
// first step that has not finished.
package engine

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/tidwall/gjson"
)

// DefaultMaxSteps bounds a graph that sets no MaxSteps.
const DefaultMaxSteps = 100

// A Graph is a set of nodes of which one runs at a time. Cycles are allowed.
type Graph struct {
	Name        string
	Description string
	// NeedsTask says that a person must give the graph's input a task.
	NeedsTask bool
	Start     string
	Nodes     map[string]Node
	Edges     []Edge
	// Exits names the ways the graph can end, each by its last node.
	Exits map[string]string
	// MaxSteps bounds the steps of one pass through this graph. A child graph has its own.
	MaxSteps int
}

// An Edge leads from one node to the next. A node without edges ends its graph.
type Edge struct {
	From string
	// Choice limits the edge to outputs whose "choice" field has this value.
	// Where such edges exist for an output, the node's other edges do not count.
	Choice string
	To     string
	// When makes the edge conditional. The first that holds wins over the edge without one.
	When Func[bool]
	// Condition says in a few words what When tests, for drawings.
	Condition string
}

// A Func computes a value from the state of a step.
type Func[T any] func(context.Context, *Step) (T, error)

// Const returns a Func that always gives v.
func Const[T any](v T) Func[T] {
	return func(context.Context, *Step) (T, error) { return v, nil }
}

// A Node is a Compute, Agent, Decision, Checkpoint, Wait, Include or Map.
type Node interface {
	Kind() Kind
	// run returns the node's output, which is stored as JSON.
	run(context.Context, *Step) (any, error)
}

// Kind names a type of Node.
type Kind string

// The kinds of node.
const (
	KindCompute    Kind = "compute"
	KindAgent      Kind = "agent"
	KindDecision   Kind = "decision"
	KindCheckpoint Kind = "checkpoint"
	KindWait       Kind = "wait"
	KindInclude    Kind = "include"
	KindMap        Kind = "map"
)

// Child returns the graph that a node runs, or nil.
func Child(n Node) *Graph {
	switch n := n.(type) {
	case Include:
		return n.Graph
	case Map:
		return n.Graph
	}
	return nil
}

// ExitAt returns the name of the exit at node, or "".
func (g *Graph) ExitAt(node string) string {
	for _, name := range sortedKeys(g.Exits) {
		if g.Exits[name] == node {
			return name
		}
	}
	return ""
}

func (g *Graph) edgesFrom(node, choice string) []Edge {
	var edges []Edge
	for _, e := range g.Edges {
		if e.From == node && e.Choice == choice {
			edges = append(edges, e)
		}
	}
	return edges
}

func (g *Graph) isLast(node string) bool {
	for _, e := range g.Edges {
		if e.From == node {
			return false
		}
	}
	return true
}

// route returns the node after the finished step s, or "" at the end of the graph.
func (g *Graph) route(ctx context.Context, s *Step) (string, error) {
	node := s.record.Node
	if g.isLast(node) {
		return "", nil
	}
	choice := choiceOf(s.Outputs[node])
	edges := g.edgesFrom(node, choice)
	if len(edges) == 0 {
		edges = g.edgesFrom(node, "")
	}
	next := ""
	for _, e := range edges {
		if e.When == nil {
			next = e.To
			continue
		}
		holds, err := e.When(ctx, s)
		if err != nil {
			return "", fmt.Errorf("edge from %s to %s: %w", node, e.To, err)
		}
		if holds {
			return e.To, nil
		}
	}
	switch {
	case next != "":
		return next, nil
	case len(edges) == 0 && choice != "":
		return "", fmt.Errorf("no edge leads from %s for the choice %q", node, choice)
	}
	return "", fmt.Errorf("no edge from %s applies; add one without a condition", node)
}

func choiceOf(output json.RawMessage) string {
	return gjson.GetBytes(output, "choice").Str
}
