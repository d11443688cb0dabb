package console

import (
	"fmt"
	"strings"
	"unicode"

	"osf/workflow/engine"
)

// Mermaid returns a graph as a Mermaid flowchart.
func Mermaid(shape *engine.Shape) string {
	return "flowchart TD\n" + strings.Join(flowchart(shape, "n", "  "), "\n")
}

// flowchart numbers the nodes, since their own ids could be Mermaid's keywords.
func flowchart(shape *engine.Shape, prefix, indent string) (lines []string) {
	ids := map[string]string{}
	for i, node := range shape.Nodes {
		id := fmt.Sprint(prefix, i)
		ids[node.ID] = id
		if node.Child == nil {
			lines = append(lines, indent+id+box(node))
			continue
		}
		lines = append(lines, fmt.Sprintf("%ssubgraph %s[%s]", indent, id, quote(node.ID+": "+node.Child.Name)))
		lines = append(lines, flowchart(node.Child, id+"_", indent+"  ")...)
		lines = append(lines, indent+"end")
	}
	for _, node := range shape.Nodes {
		for _, e := range node.Edges {
			arrow := "-->"
			if e.Label != "" {
				arrow += "|" + quote(Clip(e.Label, labelWidth)) + "|"
			}
			lines = append(lines, fmt.Sprintf("%s%s %s %s", indent, ids[node.ID], arrow, ids[e.To]))
		}
	}
	return lines
}

func box(node engine.ShapeNode) string {
	label := quote(node.ID)
	switch {
	case node.Exit != "" && node.Exit != node.ID:
		return "([" + quote(node.ID+": "+node.Exit) + "])"
	case node.Exit != "":
		return "([" + label + "])"
	case node.Kind == engine.KindDecision:
		return "{" + label + "}"
	case node.Kind == engine.KindCheckpoint:
		return "[/" + label + "/]"
	case node.Kind == engine.KindAgent:
		return "(" + label + ")"
	}
	return "[" + label + "]"
}

// quote writes as an entity whatever Mermaid could take for its own syntax, or for HTML.
func quote(text string) string {
	var quoted strings.Builder
	for _, r := range text {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" .,:_-=!?()…", r) {
			quoted.WriteRune(r)
		} else {
			fmt.Fprintf(&quoted, "#%d;", r)
		}
	}
	return `"` + quoted.String() + `"`
}
