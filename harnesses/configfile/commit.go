package configfile

import (
	"errors"
	"slices"
)

const reasonUnsafe = "is written in a way that cannot be edited safely; change it by hand"

// commit makes the splices, but only if the result reads as the present document with next
// in the place of old, in the container at p. Either may be nil, and both if nothing is to change.
func (d *Document) commit(p Path, t trail, old, next *node, splices []splice) error {
	src := d.src.apply(splices...)
	if len(src) > MaxSize {
		return d.src.errorAt(0, "the file would be "+errTooLarge.Error())
	}
	parent := t.last()
	want := parent.swapped(old, next)
	inside := !slices.ContainsFunc(splices, func(s splice) bool { return s.from < parent.value || s.to > parent.end })
	if d.format == JSONC && len(p) > 0 && inside {
		return d.commitContainer(p, t, want, src)
	}

	for i := len(t) - 1; i > 0; i-- {
		if t[i].implied && len(want.members) == 0 {
			want = nil
		}
		want = t[i-1].swapped(t[i], want)
	}
	got, err := d.syntax().parse(src)
	if problem := (*SyntaxError)(nil); errors.As(err, &problem) && problem.Reason == reasonTooDeep {
		return d.src.errorAt(parent.start, reasonTooDeep)
	}
	if err != nil || !equal(want, got.root) {
		return d.refuse(parent, p, reasonUnsafe)
	}
	d.src, d.tree, d.lines = src, got, nil
	return nil
}

// commitContainer reads only the edited JSONC container again, so that an edit costs
// little however large the rest of the file is.
func (d *Document) commitContainer(p Path, t trail, want *node, src text) error {
	old, grown := t.last(), len(src)-len(d.src)
	got := node{key: old.key, start: old.start}
	s := scanner{src: src, at: old.value, keepComments: true}
	if !s.value(&got, len(p), 1) && s.reason == reasonTooDeep {
		return d.src.errorAt(old.start, reasonTooDeep)
	}
	if got.end != old.end+grown || !equal(want, &got) {
		return d.refuse(old, p, reasonUnsafe)
	}

	comments := append(slices.Clip(d.comments[:d.commentsBefore(old.value)]), s.comments...)
	for _, c := range d.comments[d.commentsBefore(old.end):] {
		comments = append(comments, span{c.from + grown, c.to + grown})
	}
	d.root.shift(old.end, grown, old)
	for _, ancestor := range t {
		ancestor.json = nil
	}
	*old = got
	d.src, d.comments, d.lines, d.trailingComma = src, comments, nil, -1
	return nil
}
