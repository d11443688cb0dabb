package configfile

import (
	"bytes"
	"slices"
	"strings"
)

// This file edits containers written between brackets: all of JSONC, TOML's arrays
// and inline tables, and YAML's flow style.

const defaultUnit = "  "

// layout is how new text is spaced.
type layout struct {
	eol    string // empty when the text must stay on one line
	indent string // of the line on which the text starts
	unit   string
	space  string // after a colon or comma; empty in a minified file
}

// spaced is the layout of one hand-written line.
var spaced = layout{unit: defaultUnit, space: " "}

func (l layout) newline() string { return l.eol + l.indent }

func (l layout) deeper() layout {
	l.indent += l.unit
	return l
}

// layoutAt is the layout for text that takes the place of n.
func (d *Document) layoutAt(n *node) layout {
	l := spaced
	if members := d.root.children(); d.format == JSONC && len(members) > 0 {
		first := members[0]
		if !d.src.startsLine(first.start) {
			l.space = d.src.of(span{max(first.value-1, d.src.skipBack(first.value, " ")), first.value})
		} else if unit := strings.TrimPrefix(d.src.indent(first.start), d.src.indent(d.root.start)); unit != "" {
			l.unit = unit
		}
	}
	if n == d.root || d.src.startsLine(n.start) {
		l.eol, l.indent = d.src.eol(), d.src.indent(n.start)
	}
	return l
}

func hasContainer(nodes []*node) bool {
	return slices.ContainsFunc(nodes, func(n *node) bool { return n.kind != scalar })
}

// inlineMember spells m, with its key unless the parent is an array.
func inlineMember(s syntax, parent, m *node, l layout) string {
	if parent.kind == array {
		return s.inline(m, l)
	}
	return s.key(m.key, l) + s.inline(m, l)
}

// oneLine spells a container between brackets, on one line.
func oneLine(s syntax, n *node, l layout) string {
	l.eol = ""
	var parts []string
	for _, m := range n.distinct() {
		parts = append(parts, inlineMember(s, n, m, l))
	}
	pad := ""
	if n.kind == object && len(parts) > 0 {
		pad = l.space
	}
	return n.brackets()[:1] + pad + strings.Join(parts, ","+l.space) + pad + n.brackets()[1:]
}

// interior is the span between a container's brackets.
func (n *node) interior() span { return span{n.value + 1, n.end - 1} }

// commaAfter is the offset of the comma that follows a member, or -1.
func (t text) commaAfter(m *node) int {
	if at := t.nextToken(m.end); t.has(at, ",") {
		return at
	}
	return -1
}

// insertBracketed adds m after the last member and any comments that follow it.
func (d *Document) insertBracketed(p Path, parent, m *node) []splice {
	src, members, inside := d.src, parent.children(), parent.interior()
	l := d.layoutAt(parent)
	if len(bytes.Trim(src[inside.from:inside.to], blanks)) == 0 {
		d.record(Scaffold{Path: p, Was: src.of(span{parent.value, parent.end})})
		return []splice{{span{parent.value, parent.end}, d.syntax().inline(parent.swapped(nil, m), l)}}
	}

	at := src.skipBack(inside.to, whitespace)
	// A line comment owns the blanks at its end.
	if end := src.skip(at, blanks); src.has(end, "\n") || src.has(end, "\r") {
		at, l.eol, l.indent = end, src.eol(), src.indent(parent.value)+l.unit
	} else {
		l.eol = ""
	}
	var splices []splice
	trailing := ""
	if len(members) > 0 {
		last := members[len(members)-1]
		if src.startsLine(last.start) {
			l.indent = src.indent(last.start)
		}
		if src.commaAfter(last) >= 0 {
			trailing = ","
		} else {
			splices = append(splices, insertion(last.end, ","))
		}
	}
	lead := l.space
	if l.eol != "" {
		lead = l.newline()
	}
	return append(splices, insertion(at, lead+inlineMember(d.syntax(), parent, m, l)+trailing))
}

// removeBracketed takes out a member, one comma and the space that led to the member. Comments stay.
func (d *Document) removeBracketed(t trail) []splice {
	parent, m := t.up().last(), t.last()
	src, members := d.src, parent.children()
	from, to := m.start, m.end
	var splices []splice
	switch comma, i := src.commaAfter(m), slices.Index(members, m); {
	case comma >= 0 && comma == src.skip(to, blanks):
		to = comma + 1
	case comma >= 0:
		splices = append(splices, cut(comma, comma+1))
	case i > 0:
		comma = src.commaAfter(members[i-1])
		splices = append(splices, cut(comma, comma+1))
	}

	before, after := src.skipBack(from, blanks), src.skip(to, blanks)
	endsLine := src.has(after, "\n") || src.has(after, "\r")
	if kept := d.commentLines(d.commentsIn(span{from, to}), from); kept != "" {
		if endsLine {
			kept = strings.TrimSuffix(kept, src.eol()+src.indent(from))
		}
		return append(splices, splice{span{from, to}, kept})
	}
	switch {
	case src.startsLine(from) && endsLine:
		from, to = src.beforeBreak(before), after
	case src.startsLine(from), before == parent.value+1 && len(members) > 1:
		to = after
	default:
		from = before
	}
	return append(splices, cut(from, to))
}

// commentLines spells comments one to a line, each followed by the indentation found at the offset.
func (d *Document) commentLines(comments []span, at int) string {
	if len(comments) == 0 {
		return ""
	}
	newline := d.src.eol() + d.src.indent(at)
	var out strings.Builder
	for _, c := range comments {
		out.WriteString(d.src.of(c) + newline)
	}
	return out.String()
}
