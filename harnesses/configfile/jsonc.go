package configfile

import "strings"

// jsoncSyntax is JSON with comments and trailing commas. Every container has brackets,
// except the root of a file that holds no value yet.
type jsoncSyntax struct{ contiguous }

func (jsoncSyntax) parse(src text) (tree, error) {
	s := scanner{src: src, at: src.first(), keepComments: true}
	root := &node{kind: object}
	ok := s.space()
	if ok && s.at < len(src) {
		root.start = s.at
		ok = s.value(root, 0, 1) && s.space() && (s.at == len(src) || s.fail("text follows the end of the top-level value"))
	}
	if !ok {
		return tree{}, src.errorAt(s.at, s.reason)
	}
	return tree{root: root, comments: s.comments, trailingComma: s.trailingComma}, nil
}

func (jsoncSyntax) key(key string, l layout) string { return quote(key) + ":" + l.space }

func (j jsoncSyntax) inline(n *node, l layout) string {
	if n.kind == scalar {
		return n.literal()
	}
	members := n.distinct()
	if l.eol == "" || len(members) == 0 {
		return oneLine(j, n, l)
	}
	if n.kind == array && !hasContainer(members) {
		const width = 80
		if line := oneLine(j, n, l); len(line) <= width {
			return line
		}
	}
	inner := l.deeper()
	lines := make([]string, len(members))
	for i, m := range members {
		lines[i] = inner.newline() + inlineMember(j, n, m, inner)
	}
	return n.brackets()[:1] + strings.Join(lines, ",") + l.newline() + n.brackets()[1:]
}

// insert makes the root.
func (j jsoncSyntax) insert(d *Document, _ Path, t trail, m *node) []splice {
	d.record(Scaffold{})
	root := j.inline(t.last().swapped(nil, m), layout{eol: "\n", unit: defaultUnit, space: " "})
	return []splice{d.src.insertLines(len(d.src), root)}
}

func (jsoncSyntax) remove(d *Document, t trail) []splice { return d.removeBracketed(t) }
