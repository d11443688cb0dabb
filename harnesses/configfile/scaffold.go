package configfile

import (
	"cmp"
	"slices"
	"strings"
)

// Scaffold is a container that an edit created or opened up to make room for a member.
// It holds none of the user's text.
type Scaffold struct {
	Path Path `json:"path"`
	// Was is how the empty container was written, such as "{ }". It is a space for a YAML key
	// that had no value, and empty if there was no container.
	Was string `json:"was,omitempty"`
}

// Scaffolds lists what the edits since Parse added besides the members themselves.
func (d *Document) Scaffolds() []Scaffold { return slices.Clone(d.scaffolds) }

// record keeps the first scaffold for each path, because that one knows the original.
func (d *Document) record(s Scaffold) {
	if !slices.ContainsFunc(d.scaffolds, func(other Scaffold) bool { return slices.Equal(other.Path, s.Path) }) {
		s.Path = append(Path{}, s.Path...)
		d.scaffolds = append(d.scaffolds, s)
	}
}

// Dismantle undoes each scaffold whose container has no members or comments, and returns
// those still in use. Scaffolds may be stale or forged: the worst one can do is drop an empty container.
func (d *Document) Dismantle(scaffolds []Scaffold) (left []Scaffold) {
	// Innermost first, and of two for one path the older last.
	ordered := slices.Clone(scaffolds)
	slices.SortStableFunc(ordered, func(a, b Scaffold) int { return cmp.Compare(len(a.Path), len(b.Path)) })
	for _, s := range slices.Backward(ordered) {
		_ = d.dismantle(s) // one that cannot be undone safely stays
	}
	for _, s := range scaffolds {
		if n := d.root.find(s.Path); n != nil && n.kind != scalar && d.inUse(n) {
			left = append(left, s)
		}
	}
	return left
}

// inUse reports whether a container has members, or comments in or just under it.
func (d *Document) inUse(n *node) bool { return len(n.children()) > 0 || d.hasComments(n) }

func (d *Document) hasComments(n *node) bool {
	src, end := d.src, n.end
	isHeader := d.format == TOML && n.isSection()
	if isHeader || d.format == YAML && src.startsLine(n.start) {
		next := src.skip(src.nextLine(end), blanks)
		if end = src.lineEnd(end); isHeader || src.column(next) > src.column(n.start) {
			end = next + 1
		}
	}
	return len(d.commentsIn(span{n.start, max(n.start, end)})) > 0
}

func (d *Document) dismantle(s Scaffold) error {
	t, err := d.editable(s.Path)
	if err != nil || !t.reaches(s.Path) || t.last().kind == scalar {
		return err
	}
	n := t.last()
	whole := span{n.value, n.end}
	switch {
	case s.Was == wasBlank:
		if d.opensAsBlock(t) {
			blank := &node{key: n.key, json: []byte("null")}
			return d.commit(s.Path[:len(s.Path)-1], t.up(), n, blank, []splice{cut(n.value-len(" "), n.end)})
		}
	case s.Was != "":
		if n.bracketed && len(n.children()) == 0 && len(d.commentsIn(whole)) == 0 && isEmptyContainer(s.Was, n.brackets()) {
			return d.commit(s.Path, t, nil, nil, []splice{{whole, s.Was}})
		}
	case d.hasComments(n), len(s.Path) > 0 && t.up().last().kind == array:
	case len(n.children()) > 0:
		// Tables of their own need no header above them.
		if d.format == TOML && len(s.Path) > 0 && n.isSection() && !n.implied && !slices.ContainsFunc(n.members, (*node).isKeyValue) {
			return d.commit(s.Path, t, nil, nil, []splice{d.removeLines(whole)})
		}
	case len(s.Path) > 0:
		return d.delete(s.Path)
	case n.bracketed:
		edit := splice{span: whole}
		if d.src.startsLine(n.value) && d.src.skip(n.end, blanks) == d.src.lineEnd(n.end) {
			edit = d.src.cutLines(whole)
		}
		return d.commit(s.Path, t, nil, nil, []splice{edit})
	}
	return nil
}

func isEmptyContainer(s, brackets string) bool {
	inside, opened := strings.CutPrefix(s, brackets[:1])
	return opened && strings.TrimLeft(inside, blanks) == brackets[1:]
}
