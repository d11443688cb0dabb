package engine

import (
	"cmp"
	"slices"
	"strings"
)

// A Shape is what can be drawn of a graph.
type Shape struct {
	Name string `json:"name"`
	// Nodes begins with the start, and has each node before those it leads to, cycles aside.
	Nodes []ShapeNode `json:"nodes"`
}

// A ShapeNode is a node with its outgoing edges.
type ShapeNode struct {
	ID    string      `json:"id"`
	Kind  Kind        `json:"kind"`
	Exit  string      `json:"exit,omitempty"`
	Edges []ShapeEdge `json:"edges,omitempty"`
	Child *Shape      `json:"child,omitempty"`
}

// A ShapeEdge is an edge without its condition's code.
type ShapeEdge struct {
	To string `json:"to"`
	// Label says when the edge is taken, unless that is always.
	Label string `json:"label,omitempty"`
}

// Shape returns the shape of a graph that has no problems.
func (g *Graph) Shape() *Shape {
	edges := map[string][]ShapeEdge{}
	for _, e := range g.Edges {
		edges[e.From] = append(edges[e.From], ShapeEdge{e.To, g.label(e)})
	}
	shape, seen := &Shape{Name: g.Name}, map[string]bool{}
	var visit func(id string)
	visit = func(id string) {
		if seen[id] {
			return
		}
		seen[id] = true
		for _, e := range slices.Backward(edges[id]) {
			visit(e.To)
		}
		node := ShapeNode{ID: id, Kind: g.Nodes[id].Kind(), Exit: g.ExitAt(id), Edges: edges[id]}
		if child := Child(g.Nodes[id]); child != nil {
			node.Child = child.Shape()
		}
		shape.Nodes = append(shape.Nodes, node)
	}
	for _, root := range append([]string{g.Start}, sortedKeys(g.Nodes)...) {
		first := len(shape.Nodes)
		visit(root)
		slices.Reverse(shape.Nodes[first:])
	}
	return shape
}

// Unreachable returns the paths of the nodes that no edges lead to from their graph's start.
func (s *Shape) Unreachable() (paths []string) {
	reached := map[string]bool{s.Nodes[0].ID: true}
	// In the order of Nodes, each that can be reached has an edge from an earlier one.
	for _, node := range s.Nodes {
		if !reached[node.ID] {
			paths = append(paths, node.ID)
			continue
		}
		for _, e := range node.Edges {
			reached[e.To] = true
		}
		if node.Child != nil {
			for _, path := range node.Child.Unreachable() {
				paths = append(paths, node.ID+"/"+path)
			}
		}
	}
	return paths
}

func (g *Graph) label(e Edge) string {
	isRival := func(other Edge) bool {
		return other.From == e.From && (other.When != nil || other.Choice != "") && (e.Choice == "" || other.Choice == e.Choice && other.When != nil)
	}
	switch {
	case e.When != nil:
		return strings.TrimSpace(e.Choice + " if " + cmp.Or(e.Condition, "…"))
	case slices.ContainsFunc(g.Edges, isRival):
		return strings.TrimSpace(e.Choice + " otherwise")
	}
	return e.Choice
}
