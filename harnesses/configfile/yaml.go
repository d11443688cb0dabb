package configfile

import (
	"slices"
	"strings"
	"unicode"
)

type yamlSyntax struct{ contiguous }

// wasBlank is Scaffold.Was for a YAML key that had no value.
const wasBlank = " "

// isBlank reports whether n is the value of a YAML key with nothing after its colon.
func (n *node) isBlank() bool { return n.isNull() && n.value == n.end }

// yamlString quotes all but the strings that every YAML version reads as plain text.
func yamlString(s string) string {
	startsPlain := s != "" && unicode.IsLetter(rune(s[0])) || strings.HasPrefix(s, "./") || strings.HasPrefix(s, "~/")
	special := strings.ContainsFunc(s, func(r rune) bool { return !isBare(r) && !strings.ContainsRune("./@~", r) })
	keyword := slices.Contains([]string{"true", "false", "null", "yes", "no", "on", "off", "y", "n"}, strings.ToLower(s))
	if !startsPlain || special || keyword {
		return quote(s)
	}
	return s
}

func (yamlSyntax) key(key string, _ layout) string { return yamlString(key) + ": " }

func (s yamlSyntax) inline(n *node, l layout) string {
	switch {
	case n.isString():
		return yamlString(unquote(n.json))
	case n.kind == scalar:
		return n.literal()
	}
	return oneLine(s, n, l)
}

// block spells a member in block style, without the indentation of its first line.
func (s yamlSyntax) block(parent kind, m *node, l layout) string {
	members := m.distinct()
	head, inner := "- ", l
	if inner.indent += "  "; parent == object {
		head, inner = s.key(m.key, l), l.deeper()
	}
	if len(members) == 0 {
		return head + s.inline(m, l)
	}
	if parent == object {
		head = strings.TrimSuffix(head, " ") + inner.newline()
	}
	lines := make([]string, len(members))
	for i, sub := range members {
		lines[i] = s.block(m.kind, sub, inner)
	}
	return head + strings.Join(lines, inner.newline())
}

func (t text) column(at int) int { return at - t.lineStart(at) }

// yamlUnit is the indentation of the first nested map.
func (d *Document) yamlUnit() string {
	for _, m := range d.root.members {
		if m.kind == object && m.isSection() && !m.shared && len(m.members) > 0 {
			return strings.Repeat(" ", max(1, d.src.column(m.members[0].start)-d.src.column(m.start)))
		}
	}
	return defaultUnit
}

// opensAsBlock reports whether t leads to a plain "key: {}" or "key: []", which is
// how remove leaves a block collection, and so can become one again with no record.
func (d *Document) opensAsBlock(t trail) bool {
	n := t.last()
	return d.format == YAML && len(t) > 1 && t.up().last().isSection() && d.src.has(n.value-2, ": "+n.brackets())
}

// insert adds m after the last member, and after the comments indented as its siblings.
func (s yamlSyntax) insert(d *Document, _ Path, t trail, m *node) (splices []splice) {
	src, parent := d.src, t.last()
	l := layout{eol: "\n", unit: d.yamlUnit(), space: " "}
	outer, at := -1, src.nextLine(parent.end)
	if parent != d.root {
		outer = src.column(parent.start)
	}
	switch {
	case len(parent.members) > 0:
		l.indent = strings.Repeat(" ", src.column(parent.members[0].start))
	case parent == d.root:
		at = len(src)
	default:
		l.indent = strings.Repeat(" ", outer) + l.unit
		splices = append(splices, cut(parent.value-len(" "), parent.end))
	}
	if end := d.commentsUnder(at, max(len(l.indent), outer+1)); end > at {
		at = src.nextLine(end)
	}
	return append(splices, src.insertLines(at, l.indent+s.block(parent.kind, m, l)))
}

// commentsUnder moves from the end of a line over the comment lines that are indented to at least a column.
func (d *Document) commentsUnder(at, column int) int {
	for _, comment := range d.commentsIn(span{at, len(d.src)}) {
		if d.src.skip(at, whitespace) != comment.from || d.src.column(comment.from) < column {
			break
		}
		at = comment.to
	}
	return at
}

func (yamlSyntax) remove(d *Document, t trail) []splice {
	parent, m := t.up().last(), t.last()
	if !d.src.startsLine(m.start) { // the first member after a list's dash
		to, with := m.end, parent.brackets()
		if len(parent.members) > 1 {
			to, with = parent.members[1].start, ""
		}
		comments := d.commentLines(d.commentsIn(span{m.start, to}), parent.start)
		return []splice{insertion(parent.start, comments), {span{m.start, to}, with}}
	}
	// Left as they are, deeper comments could join a block scalar above.
	end := d.commentsUnder(d.src.lineEnd(m.end), d.src.column(m.start)+1)
	splices := []splice{d.removeLines(span{m.start, end})}
	if len(parent.members) == 1 && parent != d.root {
		// Without brackets, the emptied collection would read as null.
		splices = slices.Insert(splices, 0, insertion(parent.value, " "+parent.brackets()))
	}
	return splices
}
