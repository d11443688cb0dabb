package console

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"osf/workflow/engine"
	"osf/workflow/store"
)

const labelWidth = 44

// Draw returns a graph as lines of text, followed by each graph below it. Nodes are marked with
// the status of their latest step, if there are steps.
func Draw(shape *engine.Shape, steps []store.Step) string {
	return strings.Join(draw(shape, shape.Name, steps, 0), "\n")
}

// A row is one line of a drawing. One that has a target is joined to that node by a lane.
type row struct {
	text, target string
	isNode       bool
}

func draw(shape *engine.Shape, title string, steps []store.Step, parent int64) []string {
	latest := map[string]store.Step{}
	for _, s := range steps {
		if s.Parent == parent {
			latest[s.Node] = s
		}
	}
	lines := append([]string{title, ""}, withLanes(rowsOf(shape, latest))...)
	for _, node := range shape.Nodes {
		if node.Child != nil {
			// No step has the parent -1, which leaves a child that has not run unmarked.
			child := draw(node.Child, fmt.Sprintf("%s/%s: %s", strings.SplitN(title, ":", 2)[0], node.ID, node.Child.Name), steps, cmp.Or(latest[node.ID].ID, -1))
			lines = append(append(lines, ""), child...)
		}
	}
	return lines
}

func rowsOf(shape *engine.Shape, latest map[string]store.Step) []row {
	var rows []row
	for i, node := range shape.Nodes {
		about := string(node.Kind)
		if node.Exit != "" {
			about = "exit " + node.Exit
		}
		rows = append(rows, row{fmt.Sprintf("%s %s (%s)", Mark(latest[node.ID].Status), node.ID, about), node.ID, true})
		var down []string
		var aside []engine.ShapeEdge
		for _, e := range node.Edges {
			if i+1 < len(shape.Nodes) && e.To == shape.Nodes[i+1].ID {
				down = append(down, e.Label)
			} else {
				aside = append(aside, e)
			}
		}
		for j, e := range aside {
			fork := "├─"
			if j == len(aside)-1 && down == nil {
				fork = "╰─"
			}
			rows = append(rows, row{text: strings.TrimSpace(fork + " " + Clip(e.Label, labelWidth)), target: e.To})
		}
		if down != nil {
			rows = append(rows, row{text: strings.TrimSpace("▼ " + Clip(strings.Join(down, ", "), labelWidth))})
		} else if i+1 < len(shape.Nodes) {
			rows = append(rows, row{})
		}
	}
	return rows
}

// A lane is the vertical line that joins a node's row to those of the edges that lead to it.
type lane struct {
	target              string
	first, last, column int
}

// lanesOf gives short lanes the inner columns, which avoids most crossings.
func lanesOf(rows []row) (lanes []lane, columns int) {
	for i, r := range rows {
		if at := slices.IndexFunc(lanes, func(l lane) bool { return l.target == r.target }); at >= 0 {
			lanes[at].last = i
		} else if r.target != "" {
			lanes = append(lanes, lane{target: r.target, first: i, last: i})
		}
	}
	lanes = slices.DeleteFunc(lanes, func(l lane) bool { return l.first == l.last })
	slices.SortStableFunc(lanes, func(a, b lane) int { return (a.last - a.first) - (b.last - b.first) })
	for i := range lanes {
		l, taken := &lanes[i], map[int]bool{}
		for _, other := range lanes[:i] {
			if other.first <= l.last && l.first <= other.last {
				taken[other.column] = true
			}
		}
		for taken[l.column] {
			l.column++
		}
		columns = max(columns, l.column+1)
	}
	return lanes, columns
}

func withLanes(rows []row) []string {
	lanes, columns := lanesOf(rows)
	width := 0
	for _, r := range rows {
		width = max(width, ansi.StringWidth(r.text))
	}
	lines := make([]string, len(rows))
	for i, r := range rows {
		cells, reach := slices.Repeat([]string{" "}, columns), -1
		for _, l := range lanes {
			if l.first <= i && i <= l.last {
				cells[l.column] = "│"
				if l.target == r.target {
					cells[l.column], reach = l.joint(i), l.column
				}
			}
		}
		lines[i] = r.render(width, cells, reach)
	}
	return lines
}

func (l lane) joint(row int) string {
	switch row {
	case l.first:
		return "╮"
	case l.last:
		return "╯"
	}
	return "┤"
}

// render returns the row, with a line from its text to the cell at reach, or to none with -1.
func (r row) render(width int, cells []string, reach int) string {
	var line strings.Builder
	gap := width - ansi.StringWidth(r.text)
	switch {
	case reach < 0:
		line.WriteString(r.text + strings.Repeat(" ", gap+2))
	case r.isNode:
		line.WriteString(r.text + " ◀" + strings.Repeat("─", gap))
	case strings.HasSuffix(r.text, "─"):
		line.WriteString(r.text + strings.Repeat("─", gap+2))
	default:
		line.WriteString(r.text + " " + strings.Repeat("─", gap+1))
	}
	for column, cell := range cells {
		if column <= reach {
			line.WriteString("─" + strings.Replace(cell, " ", "─", 1))
		} else {
			line.WriteString(" " + cell)
		}
	}
	return strings.TrimRight(line.String(), " ")
}
