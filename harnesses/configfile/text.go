package configfile

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"
)

const bom = "\xef\xbb\xbf"

// text is the source of a file, addressed by byte offset. It is never changed in place.
type text []byte

// span is the range of offsets [from, to).
type span struct{ from, to int }

// splice replaces a span.
type splice struct {
	span
	with string
}

func insertion(at int, with string) splice { return splice{span{at, at}, with} }
func cut(from, to int) splice              { return splice{span: span{from, to}} }

// apply returns a copy with the splices made. They must not overlap.
func (t text) apply(splices ...splice) text {
	slices.SortStableFunc(splices, func(a, b splice) int { return cmp.Compare(a.from, b.from) })
	size := len(t)
	for _, s := range splices {
		size += len(s.with)
	}
	out, at := make(text, 0, size), 0
	for _, s := range splices {
		out = append(append(out, t[at:max(at, s.from)]...), s.with...)
		at = max(at, s.to)
	}
	return append(out, t[at:]...)
}

func (t text) has(at int, prefix string) bool {
	return at >= 0 && len(t)-at >= len(prefix) && string(t[at:at+len(prefix)]) == prefix
}

func (t text) of(s span) string { return string(t[s.from:s.to]) }

// first is the offset after any byte order mark.
func (t text) first() int {
	if t.has(0, bom) {
		return len(bom)
	}
	return 0
}

// eol is the line ending of the first line.
func (t text) eol() string {
	if t.has(bytes.IndexByte(t, '\n')-1, "\r") {
		return "\r\n"
	}
	return "\n"
}

// skip moves forward over the bytes in set.
func (t text) skip(at int, set string) int {
	for at < len(t) && strings.IndexByte(set, t[at]) >= 0 {
		at++
	}
	return at
}

// skipBack moves backward over the bytes in set.
func (t text) skipBack(at int, set string) int {
	for at > 0 && strings.IndexByte(set, t[at-1]) >= 0 {
		at--
	}
	return at
}

const (
	blanks     = " \t"
	whitespace = " \t\r\n"
)

func (t text) lineStart(at int) int {
	return max(bytes.LastIndexByte(t[:at], '\n')+1, t.first())
}

// nextLine is the start of the following line, or the end of the text.
func (t text) nextLine(at int) int {
	if i := bytes.IndexByte(t[at:], '\n'); i >= 0 {
		return at + i + 1
	}
	return len(t)
}

// lineEnd is the offset of the line's ending.
func (t text) lineEnd(at int) int { return max(at, t.beforeBreak(t.nextLine(at))) }

// beforeBreak steps back over the line ending that stops at the offset, if there is one.
func (t text) beforeBreak(at int) int {
	switch {
	case t.has(at-2, "\r\n"):
		return at - 2
	case t.has(at-1, "\n"):
		return at - 1
	}
	return at
}

// startsLine reports whether only indentation precedes the offset on its line.
func (t text) startsLine(at int) bool {
	at = t.skipBack(at, blanks)
	return at == t.first() || t.has(at-1, "\n")
}

// indent is the indentation of the line that holds the offset.
func (t text) indent(at int) string {
	start := t.lineStart(at)
	return string(t[start:t.skip(start, blanks)])
}

// insertLines adds LF-separated lines at the start of a line or at the end of the text.
// A text without a final line ending stays without, so cutLines needs no record to undo it.
func (t text) insertLines(at int, lines string) splice {
	lines = strings.ReplaceAll(lines, "\n", t.eol())
	if at > t.first() && t[at-1] != '\n' {
		return insertion(at, t.breakAt(at)+lines)
	}
	return insertion(at, lines+t.eol())
}

// breakAt is a line ending to insert at the offset that beforeBreak will take back exactly.
func (t text) breakAt(at int) string {
	if t.has(at-1, "\r") { // a bare LF would fuse with it
		return "\r\n"
	}
	return t.eol()
}

// cutLines removes the whole lines that the span touches.
func (t text) cutLines(s span) splice {
	from, to := t.lineStart(s.from), t.nextLine(s.to)
	if !t.has(to-1, "\n") {
		from = t.beforeBreak(from)
	}
	return cut(from, to)
}

// commentEnd is the end of the comment that starts at the offset: the offset itself
// if none does, and -1 if it is never closed. It knows every format's comments.
func (t text) commentEnd(at int) int {
	switch {
	case t.has(at, "//"), t.has(at, "#"):
		if i := bytes.IndexAny(t[at:], "\r\n"); i >= 0 {
			return at + i
		}
		return len(t)
	case t.has(at, "/*"):
		if i := bytes.Index(t[at+2:], []byte("*/")); i >= 0 {
			return at + i + len("/**/")
		}
		return -1
	}
	return at
}

// nextToken skips the whitespace and comments between two tokens of a valid file.
func (t text) nextToken(at int) int {
	for {
		at = t.skip(at, whitespace)
		end := t.commentEnd(at)
		if end <= at {
			return at
		}
		at = end
	}
}

// lineStarts lists the offset of every line.
func (t text) lineStarts() []int {
	starts := []int{t.first()}
	for at := t.nextLine(0); at < len(t); at = t.nextLine(at) {
		starts = append(starts, at)
	}
	return starts
}

func (t text) errorAt(at int, reason string) error {
	at = max(t.first(), min(at, len(t)))
	return &SyntaxError{
		Line:   1 + bytes.Count(t[:at], []byte("\n")),
		Column: 1 + utf8.RuneCount(t[t.lineStart(at):at]),
		Reason: reason,
	}
}

// appendParagraph adds lines at the end, after a blank line unless nothing precedes.
func (t text) appendParagraph(lines string) splice {
	if len(t) > t.first() {
		lines = "\n" + lines
	}
	return t.insertLines(len(t), lines)
}

// cutParagraph is cutLines with one blank line before.
func (t text) cutParagraph(s span) splice {
	start := t.lineStart(s.from)
	if blank := t.beforeBreak(start); blank < start && t.lineStart(blank) == blank {
		s.from = blank
	}
	return t.cutLines(s)
}
