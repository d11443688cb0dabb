package configfile

import (
	"slices"
	"sort"

	"github.com/tidwall/gjson"
)

// Path names a value by the keys that lead to it. A decimal segment indexes an array.
type Path = []string

// Document is a config file that can be read and edited. An edit that fails changes nothing.
// It is not safe for concurrent use, even for reading.
type Document struct {
	format Format
	src    text
	tree
	scaffolds []Scaffold
	lines     []int // where each line starts, once needed
}

// tree is what a parser finds in a file.
type tree struct {
	root          *node
	comments      []span
	trailingComma int // offset of JSONC's first, or 0
}

// syntax is what differs between formats.
type syntax interface {
	parse(src text) (tree, error)
	// key and inline spell a member of a container that has brackets.
	key(key string, l layout) string
	inline(n *node, l layout) string
	// insert and remove edit a container that has none. t leads to the container, or to the member.
	insert(d *Document, p Path, t trail, m *node) []splice
	remove(d *Document, t trail) []splice
	// extent lists the text that makes up a member.
	extent(src text, n *node) []span
}

// contiguous is a syntax that writes each member in one piece.
type contiguous struct{}

func (contiguous) extent(_ text, n *node) []span { return []span{{n.start, n.end}} }

func (d *Document) syntax() syntax {
	switch d.format {
	case TOML:
		return tomlSyntax{}
	case YAML:
		return yamlSyntax{}
	}
	return jsoncSyntax{}
}

// Parse reads a config file. One that is empty or holds only comments is an empty object.
// The document keeps data, and never writes to it. Any error is a *SyntaxError.
func Parse(format Format, data []byte) (*Document, error) {
	d := &Document{format: format, src: data}
	if len(data) > MaxSize {
		return nil, d.src.errorAt(0, "the file is "+errTooLarge.Error())
	}
	err := checkEncoding(d.src)
	if err == nil && format != JSONC {
		err = checkLineEndings(d.src)
	}
	if err != nil {
		return nil, err
	}
	if d.tree, err = d.syntax().parse(d.src); err != nil {
		return nil, blameConflict(d.src, blamePaste(d.src, err))
	}
	if d.root.kind != object {
		return nil, d.src.errorAt(d.root.start, reasonNotObject)
	}
	return d, nil
}

// Bytes is the file as edited. Later edits leave the result alone; the caller must too.
func (d *Document) Bytes() []byte { return slices.Clip(d.src) }

// JSON is the file's meaning as compact JSON, with keys in source order.
func (d *Document) JSON() []byte { return d.root.appendJSON(make([]byte, 0, len(d.src)), false) }

// Get returns the value at p as plain JSON. Of duplicate keys the last wins, as in JavaScript.
func (d *Document) Get(p Path) gjson.Result {
	n := d.root.find(p)
	if n == nil {
		return gjson.Result{}
	}
	return gjson.ParseBytes(n.appendJSON(make([]byte, 0, max(0, n.end-n.value)), false))
}

// Keys lists the keys of the object at p, in source order.
func (d *Document) Keys(p Path) []string {
	var keys []string
	if n := d.root.find(p); n != nil && n.kind == object {
		for _, m := range n.distinct() {
			keys = append(keys, m.key)
		}
	}
	return keys
}

// Line is the line, from 1, of the key or element at p, or else of its nearest ancestor.
func (d *Document) Line(p Path) int { return d.lineAt(d.root.trail(p).last().start) }

func (d *Document) lineAt(offset int) int {
	if d.lines == nil {
		d.lines = d.src.lineStarts()
	}
	return max(1, sort.SearchInts(d.lines, offset+1))
}

// Traits are the liberties a file takes, which some harnesses reject. A line is 0 where there is none.
type Traits struct {
	BOM           bool
	Comment       int // line of the first comment
	TrailingComma int // line of the first trailing comma, in JSONC
	Duplicates    []Duplicate
}

// Duplicate is a key that its object already has.
type Duplicate struct {
	Path Path
	Line int
}

// Traits describes the file as edited.
func (d *Document) Traits() Traits {
	traits := Traits{BOM: d.src.first() > 0}
	if len(d.comments) > 0 {
		traits.Comment = d.lineAt(d.comments[0].from)
	}
	if d.trailingComma < 0 {
		d.reparse()
	}
	if d.trailingComma > 0 {
		traits.TrailingComma = d.lineAt(d.trailingComma)
	}
	traits.Duplicates = d.duplicates(nil, nil, d.root)
	return traits
}

func (d *Document) duplicates(found []Duplicate, p Path, n *node) []Duplicate {
	n.unfold(MaxDepth)
	for i, m := range n.members {
		if m.repeats {
			found = append(found, Duplicate{child(p, m.key), d.lineAt(m.start)})
		}
		if m.kind != scalar {
			found = d.duplicates(found, append(p, n.segment(i)), m)
		}
	}
	return found
}

// reparse rebuilds the tree from a source that is known to parse.
func (d *Document) reparse() {
	d.tree, _ = d.syntax().parse(d.src)
	d.lines = nil
}

// commentsIn lists the comments that start in a span.
func (d *Document) commentsIn(s span) []span {
	return d.comments[d.commentsBefore(s.from):d.commentsBefore(s.to)]
}

func (d *Document) commentsBefore(offset int) int {
	return sort.Search(len(d.comments), func(i int) bool { return d.comments[i].from >= offset })
}

func child(p Path, key string) Path { return append(slices.Clip(p), key) }
