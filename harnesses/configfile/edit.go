package configfile

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

var (
	errRoot = errors.New("the top level of a config file must stay an object")
	errNull = errors.New("TOML has no null to write")
)

// Set makes the value at p equal to a JSON value. A new member goes last, in new parents
// if need be. An existing object is updated key by key, so its comments stay where they are.
func (d *Document) Set(p Path, value []byte) error {
	n, err := d.parseWritable(value)
	if err != nil {
		return err
	}
	return d.atomically(func() error { return d.set(p, n) })
}

// Delete removes the member at p, if there is one, and keeps the comments in and around it.
func (d *Document) Delete(p Path) error {
	if d.root.find(p) == nil {
		return nil
	}
	return d.atomically(func() error { return d.delete(p) })
}

// Append adds a JSON value to the array at p, which it creates if need be.
func (d *Document) Append(p Path, element []byte) error {
	n, err := d.parseWritable(element)
	if err != nil {
		return err
	}
	return d.atomically(func() error { return d.append(p, n) })
}

// Remove takes the last element that is Equal to a JSON value out of the array at p, if there is one.
func (d *Document) Remove(p Path, element []byte) error {
	n, err := parseValue("", element)
	if err != nil {
		return err
	}
	if list := d.root.find(p); list != nil && list.kind == array {
		for i, m := range slices.Backward(list.children()) {
			if equal(m, n) {
				return d.Delete(child(p, strconv.Itoa(i)))
			}
		}
	}
	return nil
}

func (d *Document) parseWritable(value []byte) (*node, error) {
	n, err := parseValue("", value)
	if err == nil && d.format == TOML && holdsNull(n) {
		return nil, errNull
	}
	return n, err
}

func holdsNull(n *node) bool { return n.isNull() || slices.ContainsFunc(n.children(), holdsNull) }

// atomically undoes all the steps of an edit if one fails.
func (d *Document) atomically(edit func() error) error {
	src, scaffolds := d.src, d.scaffolds
	err := edit()
	if err != nil {
		d.scaffolds = scaffolds
		if !bytes.Equal(src, d.src) {
			d.src = src
			d.reparse()
		}
	}
	return err
}

// editable follows p as far as it exists, and refuses a way on which an edit would be ambiguous.
func (d *Document) editable(p Path) (trail, error) {
	if d.format == YAML {
		if err := checkInvisibleBreaks(d.src); err != nil {
			return nil, err
		}
	}
	t := d.root.trail(p)
	for i, n := range t {
		switch {
		case n.repeats:
			return nil, d.refuse(n, p[:i], "is a duplicate key; keep only one")
		case n.shared:
			return nil, d.refuse(n, p[:i], "uses a YAML anchor, alias or merge; write it out in full")
		}
	}
	return t, nil
}

func (d *Document) refuse(n *node, p Path, reason string) error {
	name := "the top level"
	if len(p) > 0 {
		name = strconv.Quote(strings.Join(p, "."))
	}
	return d.src.errorAt(n.start, fmt.Sprint(name, " ", reason))
}

func (d *Document) set(p Path, want *node) error {
	if old := d.root.find(p); old != nil && equal(old, want) {
		return nil
	}
	t, err := d.editable(p)
	if err != nil {
		return err
	}
	if len(p) > 0 {
		want.key = p[len(p)-1]
	}
	switch old := t.last(); {
	case !t.reaches(p):
		return d.create(p, t, want)
	case old.kind == object && want.kind == object:
		return d.updateObject(p, old, want)
	case len(p) == 0:
		return errRoot
	case old.kind == array && want.kind == array && d.keepsElements(old):
		return d.updateArray(p, len(old.children()), want)
	}
	return d.replace(p, t, want)
}

// create inserts the member at p, and the parents that t lacks.
func (d *Document) create(p Path, t trail, m *node) error {
	existing := len(t) - 1
	t, err := d.fillBlank(p[:existing], t, object)
	if err != nil {
		return err
	}
	if t.last().kind != object {
		return d.refuse(t.last(), p[:existing], "is not an object, so it cannot take an entry")
	}
	for i := len(p) - 1; i > existing; i-- {
		m = &node{kind: object, key: p[i-1], members: []*node{m}}
		d.record(Scaffold{Path: p[:i]})
	}
	return d.insert(p[:existing], t, m)
}

func (d *Document) updateObject(p Path, old, want *node) error {
	members := old.distinct()
	// Members that exist go first, in the file's order, so the text depends on want's order only for new ones.
	var updates []*node
	for _, m := range members {
		if next := want.member(m.key); next != nil {
			updates = append(updates, next)
		}
	}
	for _, m := range want.distinct() {
		if old.member(m.key) == nil {
			updates = append(updates, m)
		}
	}
	for _, m := range updates {
		if err := d.set(child(p, m.key), m); err != nil {
			return err
		}
	}
	for _, m := range members {
		if want.member(m.key) == nil {
			if err := d.delete(child(p, m.key)); err != nil {
				return err
			}
		}
	}
	if d.root.find(p) == nil { // an implied TOML table went with its last member
		return d.set(p, want)
	}
	return nil
}

// keepsElements reports whether an array has comments or a YAML block style that replacing it whole would lose.
func (d *Document) keepsElements(list *node) bool {
	if list.isSection() {
		return d.format == YAML
	}
	return len(d.commentsIn(list.interior())) > 0
}

func (d *Document) updateArray(p Path, length int, want *node) (err error) {
	elements := want.children()
	for i := 0; i < max(length, len(elements)) && err == nil; i++ {
		switch {
		case i >= length:
			err = d.append(p, elements[i])
		case i >= len(elements):
			err = d.delete(child(p, strconv.Itoa(len(elements))))
		default:
			err = d.set(child(p, strconv.Itoa(i)), elements[i])
		}
	}
	return err
}

func (d *Document) append(p Path, element *node) error {
	t, err := d.editable(p)
	if err == nil && t.reaches(p) {
		t, err = d.fillBlank(p, t, array)
	}
	switch {
	case err != nil:
		return err
	case !t.reaches(p):
		d.record(Scaffold{Path: p})
		return d.create(p, t, &node{kind: array, key: p[len(p)-1], members: []*node{element}})
	case t.last().kind != array:
		return d.refuse(t.last(), p, "is not a list, so it cannot take an element")
	}
	return d.insert(p, t, element)
}

// insert adds m to the container at p.
func (d *Document) insert(p Path, t trail, m *node) error {
	if t.last().bracketed && !d.opensAsBlock(t) {
		return d.commit(p, t, nil, m, d.insertBracketed(p, t.last(), m))
	}
	return d.commit(p, t, nil, m, d.syntax().insert(d, p, t, m))
}

// fillBlank turns the YAML key at p, which has no value, into an empty container.
// Inside brackets it does not, since Dismantle could not undo that.
func (d *Document) fillBlank(p Path, t trail, k kind) (trail, error) {
	if !t.last().isBlank() || !t.up().last().isSection() {
		return t, nil
	}
	d.record(Scaffold{Path: p, Was: wasBlank})
	err := d.replace(p, t, &node{kind: k, key: t.last().key})
	return d.root.trail(p), err
}

func (d *Document) delete(p Path) error {
	if len(p) == 0 {
		return errRoot
	}
	t, err := d.editable(p)
	if err != nil {
		return err
	}
	remove := d.syntax().remove
	if t.up().last().bracketed {
		remove = (*Document).removeBracketed
	}
	return d.commit(p[:len(p)-1], t.up(), t.last(), nil, remove(d, t))
}

// removeLines takes out the lines of a member, and the blank line that set a TOML table apart.
// Its comments stay.
func (d *Document) removeLines(s span) splice {
	src := d.src
	s.to = src.lineEnd(s.to)
	if kept := d.commentLines(d.commentsIn(s), s.from); kept != "" {
		return splice{s, strings.TrimSuffix(kept, src.eol()+src.indent(s.from))}
	}
	if d.format != TOML || !src.has(s.from, "[") {
		return src.cutLines(s)
	}
	if next := src.nextLine(s.to); s.from == src.first() && src.lineEnd(next) == next {
		s.to = next
	}
	return src.cutParagraph(s)
}

// replace writes want over the whole value at p. Comments inside the old value move ahead of it.
func (d *Document) replace(p Path, t trail, want *node) error {
	old := t.last()
	if d.format == TOML && old.isSection() {
		if err := d.delete(p); err != nil {
			return err
		}
		return d.set(p, want)
	}
	value := splice{span{old.value, old.end}, d.syntax().inline(want, d.layoutAt(old))}
	if old.isSection() || old.isBlank() {
		value.with = " " + value.with
	}
	comments := insertion(old.start, d.commentLines(d.commentsIn(value.span), old.start))
	return d.commit(p[:len(p)-1], t.up(), old, want, []splice{comments, value})
}
