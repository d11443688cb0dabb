package configfile

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
)

// Scaffold is a container that an edit created or opened up to make room for a member.
// It holds none of the user's text.
type Scaffold struct {
	Path Path `json:"path"`
	// Was is how the empty container was written, such as "{ }". It is empty if there was none.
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

func (d *Document) inUse(n *node) bool {
	return len(n.children()) > 0 || len(d.commentsIn(span{n.start, n.end})) > 0
}

func (d *Document) dismantle(s Scaffold) error {
	t, err := d.editable(s.Path)
	if err != nil || !t.reaches(s.Path) {
		return err
	}
	n := t.last()
	whole := span{n.value, n.end}
	switch {
	case n.kind == scalar || d.inUse(n):
	case s.Was != "":
		if n.bracketed && isEmptyContainer(s.Was, n.brackets()) {
			return d.commit(s.Path, t, nil, nil, []splice{{whole, s.Was}})
		}
	case len(s.Path) > 0:
		if t.up().last().kind == object {
			return d.delete(s.Path)
		}
	case n.bracketed:
		edit := splice{span: whole}
		if d.src.startsLine(n.value) && len(bytes.Trim(d.src[n.end:d.src.lineEnd(n.end)], blanks)) == 0 {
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
