package configfile

import (
	"bytes"
	"strings"
)

const (
	beginMarker = "<!-- osf:begin -->"
	endMarker   = "<!-- osf:end -->"
)

// outline is what matters of a Markdown file for editing its block.
type outline struct {
	found      bool
	begin, end int // where the two marker lines start
	tail       int // where a new block can go: the end, or the start of a code fence that is never closed
}

func outlineOf(src text) (outline, error) {
	if err := checkEncoding(src); err != nil {
		return outline{}, err
	}
	o := outline{begin: -1}
	var fence []byte
	for at := src.first(); at < len(src); at = src.nextLine(at) {
		line := bytes.TrimRight(src[at:src.nextLine(at)], whitespace)
		// From four spaces on, a line is indented code.
		line = line[min(3, text(line).skip(0, " ")):]
		switch run := fenceRun(line); {
		case fence != nil:
			if len(run) == len(line) && bytes.HasPrefix(run, fence) {
				fence = nil
			}
		case run != nil:
			fence, o.tail = run, at
		case string(line) == beginMarker:
			if o.begin >= 0 {
				return o, blameConflict(src, src.errorAt(at, beginMarker+" appears twice; keep one block"))
			}
			o.begin = at
		case string(line) == endMarker:
			if o.begin < 0 || o.found {
				return o, blameConflict(src, src.errorAt(at, endMarker+" has no "+beginMarker+" of its own; add one, or remove this line"))
			}
			o.end, o.found = at, true
		}
	}
	if o.begin >= 0 && !o.found {
		return o, src.errorAt(o.begin, beginMarker+" has no "+endMarker+" after it, outside a code fence; add one, or remove this line")
	}
	if fence == nil {
		o.tail = len(src)
	}
	return o, nil
}

// fenceRun is the run of backticks or tildes with which a line opens or closes a code fence, or nil.
func fenceRun(line text) []byte {
	if n := line.skip(0, "~"); n >= 3 {
		return line[:n]
	}
	if n := line.skip(0, "`"); n >= 3 && bytes.IndexByte(line[n:], '`') < 0 {
		return line[:n]
	}
	return nil
}

// Block returns the lines between osf's markers in a Markdown file, each ending in LF.
// Markers inside a code fence do not count.
func Block(markdown []byte) (body []byte, found bool, err error) {
	src := text(markdown)
	o, err := outlineOf(src)
	if err != nil || !o.found {
		return nil, false, err
	}
	return bytes.ReplaceAll(src[src.nextLine(o.begin):o.end], []byte("\r\n"), []byte("\n")), true, nil
}

// SetBlock replaces the body of the block, or appends a block, in the file's line ending.
// A body that lacks a final line ending gets one.
func SetBlock(markdown, body []byte) ([]byte, error) {
	src := text(markdown)
	o, err := outlineOf(src)
	if err != nil {
		return nil, err
	}
	lines := strings.ReplaceAll(string(body), "\r\n", "\n")
	if lines != "" && !strings.HasSuffix(lines, "\n") {
		lines += "\n"
	}
	block := beginMarker + "\n" + lines + endMarker
	if own, err := outlineOf(text(block)); err != nil || own.end != len(block)-len(endMarker) {
		return nil, text(body).errorAt(0, "the text for the block holds a marker or an unclosed code fence")
	}
	if o.found {
		return src.apply(splice{span{src.nextLine(o.begin), o.end}, strings.ReplaceAll(lines, "\n", src.eol())}), nil
	}
	// This makes a blank line, or ends a last line that had no ending: DeleteBlock can tell which.
	lead := ""
	if o.tail > src.first() {
		lead = src.breakAt(o.tail)
	}
	return src.apply(insertion(o.tail, lead+strings.ReplaceAll(block+"\n", "\n", src.eol()))), nil
}

// DeleteBlock removes the block with its markers, and the line ending that SetBlock put before it.
func DeleteBlock(markdown []byte) ([]byte, error) {
	src := text(markdown)
	o, err := outlineOf(src)
	if err != nil {
		return nil, err
	}
	if !o.found {
		return markdown, nil
	}
	edit := src.cutParagraph(span{o.begin, o.end})
	if edit.from == o.begin && edit.to == len(src) {
		edit.from = src.beforeBreak(o.begin)
	}
	return src.apply(edit), nil
}
