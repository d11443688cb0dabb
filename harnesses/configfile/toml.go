package configfile

import (
	"cmp"
	"slices"
	"strings"
)

type tomlSyntax struct{}

// isSection reports whether n is a container written line by line, without brackets.
func (n *node) isSection() bool { return n.kind != scalar && !n.bracketed }

func tomlKey(p ...string) string {
	keys := slices.Clone(p)
	for i, key := range keys {
		if key == "" || strings.ContainsFunc(key, func(r rune) bool { return !isBare(r) }) {
			keys[i] = quote(key)
		}
	}
	return strings.Join(keys, ".")
}

func (tomlSyntax) key(key string, _ layout) string { return tomlKey(key) + " = " }

func (s tomlSyntax) inline(n *node, l layout) string {
	if n.kind == scalar {
		return n.literal()
	}
	return oneLine(s, n, l)
}

// table spells n under a header, and the objects in it as tables of their own.
func (s tomlSyntax) table(header string, p Path, n *node) string {
	own, paragraphs := header, []string(nil)
	for _, m := range n.distinct() {
		if sub := child(p, m.key); m.kind == object {
			paragraphs = append(paragraphs, s.table("["+tomlKey(sub...)+"]", sub, m))
		} else {
			own += "\n" + inlineMember(s, n, m, spaced)
		}
	}
	if own != header || len(paragraphs) == 0 || strings.HasPrefix(header, "[[") {
		paragraphs = slices.Insert(paragraphs, 0, own)
	}
	return strings.Join(paragraphs, "\n\n")
}

// insert puts a new table at the end of the file, and a new key after the others of its table.
func (s tomlSyntax) insert(d *Document, p Path, t trail, m *node) []splice {
	src, parent := d.src, t.last()
	atEnd := func(header string, p Path, n *node) []splice {
		return []splice{src.appendParagraph(s.table(header, p, n))}
	}
	// A header cannot name an element of an array of tables.
	nameable := !slices.ContainsFunc(t, func(n *node) bool { return n.kind == array })
	switch {
	case parent.kind == array:
		return atEnd("[["+tomlKey(p...)+"]]", p, m)
	case nameable && m.kind == object:
		return atEnd("["+tomlKey(child(p, m.key)...)+"]", child(p, m.key), m)
	case parent.implied && !parent.dotted:
		d.record(Scaffold{Path: p})
		return atEnd("["+tomlKey(p...)+"]", p, &node{kind: object, members: []*node{m}})
	}

	key := Path{m.key}
	for i := len(p); t[i].dotted; i-- {
		key = slices.Insert(key, 0, p[i-1])
	}
	line := tomlKey(key...) + " = " + s.inline(m, spaced)
	last := parent
	for _, sibling := range parent.members {
		if sibling.isKeyValue() && sibling.end >= last.end {
			last = sibling
		}
	}
	if last == d.root {
		return []splice{src.insertLines(d.beforeFirstTable(), line)}
	}
	return []splice{src.insertLines(src.nextLine(last.end), src.indent(last.start)+line)}
}

// isKeyValue reports whether n is written with an equals sign rather than a header.
func (n *node) isKeyValue() bool { return !n.isSection() || n.dotted }

// beforeFirstTable is the place for a first top-level key: above the first header, the comments
// that touch it and the blank lines before those, but below a directive such as #:schema.
func (d *Document) beforeFirstTable() int {
	src := d.src
	if len(d.root.members) == 0 {
		return len(src)
	}
	at := src.lineStart(src.nextToken(src.first()))
	for _, comment := range slices.Backward(d.commentsIn(span{0, at})) {
		if src.nextLine(comment.to) != at || src.has(comment.from, "#:") {
			break
		}
		at = src.lineStart(comment.from)
	}
	if at = src.skipBack(at, whitespace); at <= src.first() {
		return src.first()
	}
	return src.nextLine(at)
}

// extent merges the headers and key-values that make up n, which need not be neighbours.
func (tomlSyntax) extent(src text, n *node) []span {
	var statements, merged []span
	var collect func(*node)
	collect = func(n *node) {
		if !n.implied {
			statements = append(statements, span{n.start, n.end})
		}
		if n.isSection() {
			for _, m := range n.members {
				collect(m)
			}
		}
	}
	collect(n)
	slices.SortFunc(statements, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	for _, s := range statements {
		if last := len(merged) - 1; last >= 0 && src.nextToken(merged[last].to) == s.from {
			merged[last].to = s.to
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}

func (s tomlSyntax) remove(d *Document, t trail) (splices []splice) {
	for _, lines := range s.extent(d.src, t.last()) {
		splices = append(splices, d.removeLines(lines))
	}
	return splices
}
