package configfile

import (
	"bytes"
	"slices"
	"strings"
)

// Restore puts the member at p back as it is written in from, a copy of the file from before
// a Set replaced it. Comments added to the member since then stay. If the file has changed so much
// that the old text no longer fits, the old value is written afresh. If from has no such member, neither will d.
func (d *Document) Restore(p Path, from *Document) error {
	saved := from.root.find(p)
	if saved == nil {
		return d.Delete(p)
	}
	if d.isOneSetAfter(from, p) {
		d.src = from.src
		d.reparse()
		return nil
	}
	want, err := parseValue(saved.key, saved.appendJSON(nil, false))
	if err != nil {
		return err
	}
	if d.transplant(p, from, want) == nil {
		return nil
	}
	if err := d.atomically(func() error { return d.set(p, want) }); err != nil {
		return err
	}
	_ = d.transplant(p, from, want) // the meaning is back either way
	return nil
}

// isOneSetAfter reports whether d is exactly what setting p in from gives.
func (d *Document) isOneSetAfter(from *Document, p Path) bool {
	replay, err := Parse(d.format, from.src)
	return err == nil && replay.Set(p, []byte(d.Get(p).Raw)) == nil && bytes.Equal(replay.src, d.src)
}

// transplant writes the source of from's member over that of d's.
func (d *Document) transplant(p Path, from *Document, want *node) error {
	t, err := d.editable(p)
	if err != nil {
		return err
	}
	if len(p) == 0 || !t.reaches(p) {
		return d.refuse(t.last(), p, "is not a member")
	}
	var paragraphs []string
	restored := map[string]int{} // the comments that come back with the text
	for _, s := range from.sourceOf(from.root.trail(p)) {
		paragraphs = append(paragraphs, from.src.of(s))
		for _, c := range from.commentsIn(s) {
			restored[from.src.of(c)]++
		}
	}
	comesBack := func(c span) bool {
		restored[d.src.of(c)]--
		return restored[d.src.of(c)] >= 0
	}

	places := d.sourceOf(t)
	var added []span
	for _, s := range places {
		added = append(added, slices.DeleteFunc(slices.Clone(d.commentsIn(s)), comesBack)...)
	}
	source := strings.Join(paragraphs, from.src.eol()+from.src.eol())
	if eol := d.src.eol(); eol != from.src.eol() {
		source = strings.NewReplacer("\r\n", eol, "\n", eol).Replace(source)
	}
	first := d.widen(places[0], comesBack)
	splices := []splice{{first, d.commentLines(added, first.from) + source}}
	for _, s := range places[1:] {
		splices = append(splices, d.src.cutParagraph(d.widen(s, comesBack)))
	}
	return d.commit(p[:len(p)-1], t.up(), t.last(), want, splices)
}

// sourceOf lists the text of a member, with the comment at the end of each line that it owns.
func (d *Document) sourceOf(t trail) []span {
	if t.up().last().bracketed {
		return []span{{t.last().start, t.last().end}}
	}
	spans := d.syntax().extent(d.src, t.last())
	for i, s := range spans {
		spans[i].to = d.src.lineEnd(s.to)
	}
	return spans
}

// widen takes in the neighbouring comments that belong, which an edit may have left outside a member.
func (d *Document) widen(s span, belongs func(span) bool) span {
	for _, c := range d.commentsIn(span{s.to, len(d.src)}) {
		if d.src.skip(s.to, whitespace) != c.from || !belongs(c) {
			break
		}
		s.to = c.to
	}
	for _, c := range slices.Backward(d.commentsIn(span{0, s.from})) {
		if d.src.skip(c.to, whitespace) != s.from || !d.src.startsLine(c.from) || !belongs(c) {
			break
		}
		s.from = c.from
	}
	return s
}
