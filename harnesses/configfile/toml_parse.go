package configfile

import (
	"encoding/json"
	"errors"
	"regexp"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// tomlReader builds the tree from the library's statements. It checks redefinitions itself,
// because the library's check takes quadratic time.
//
// A table with a header spans only that header, and a key-value starts at its whole dotted key.
type tomlReader struct {
	cursor
}

func (tomlSyntax) parse(src text) (tree, error) {
	r := tomlReader{src: src, at: src.first()}
	root := &node{kind: object}
	table, depth := root, 1
	var parser unstable.Parser
	parser.Reset(src[src.first():])
	for parser.NextExpression() {
		var err error
		if statement := parser.Expression(); statement.Kind == unstable.KeyValue {
			err = r.keyValue(table, depth, statement)
		} else {
			table, depth, err = r.header(root, statement)
		}
		if err != nil {
			return tree{}, err
		}
	}
	if problem, ok := errors.AsType[*unstable.ParserError](parser.Error()); ok {
		reason := quotedCharacter().ReplaceAllString(problem.Message, "")
		if strings.Contains(reason, "levels deep") {
			reason = reasonTooDeep
		}
		return tree{}, src.errorAt(cap(src)-cap(problem.Highlight), reason)
	}
	r.token()
	return tree{root: root, comments: r.comments}, parser.Error()
}

var quotedCharacter = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(:| but got)? U\+[0-9A-F]+( '.')?`)
})

// keys reads a dotted key.
func (r *tomlReader) keys(statement *unstable.Node) (p Path) {
	for it := statement.Key(); it.Next(); {
		p = append(p, string(it.Node().Data))
		r.at = r.src.first() + int(it.Node().Raw.Offset+it.Node().Raw.Length)
	}
	return p
}

func (r *tomlReader) redefined(at int) error {
	return r.src.errorAt(at, "this key or table is already defined above")
}

// header opens the table that a [header] or [[header]] names.
func (r *tomlReader) header(table *node, statement *unstable.Node) (_ *node, depth int, _ error) {
	start := r.token()
	keys := r.keys(statement)
	r.pass("]")
	isList := statement.Kind == unstable.ArrayTable
	if isList {
		r.pass("]")
	}
	depth = 1
	for i, key := range keys {
		last := i == len(keys)-1
		next := table.member(key)
		if next == nil {
			next = &node{kind: object, key: key, start: start, implied: true}
			if last && isList {
				next.kind = array
			}
			table.add(next)
		}
		if !next.isSection() || last && (!next.implied || next.dotted || isList != (next.kind == array)) {
			return nil, 0, r.redefined(start)
		}
		if next.kind == array {
			if last {
				next.add(&node{kind: object})
			}
			next = next.members[len(next.members)-1]
			depth++
		}
		if table, depth = next, depth+1; depth > MaxDepth {
			return nil, 0, r.src.errorAt(start, reasonTooDeep)
		}
	}
	table.implied, table.start, table.value, table.end = false, start, start, r.at
	return table, depth, nil
}

func (r *tomlReader) keyValue(table *node, depth int, statement *unstable.Node) error {
	start := r.token()
	keys := r.keys(statement)
	m := &node{key: keys[len(keys)-1], start: start}
	r.pass("=")
	if err := r.value(m, depth+len(keys)-1, statement.Value()); err != nil {
		return err
	}
	for _, key := range keys[:len(keys)-1] {
		next := table.member(key)
		if next == nil {
			next = &node{kind: object, key: key, start: start, implied: true, dotted: true}
			table.add(next)
		}
		if !next.dotted {
			return r.redefined(start)
		}
		table, next.end = next, m.end
	}
	if table.add(m); m.repeats {
		return r.redefined(start)
	}
	return nil
}

// value reads a member of a container at the given depth.
func (r *tomlReader) value(n *node, depth int, v *unstable.Node) (err error) {
	n.value = r.token()
	if n.bracketed = v.Kind == unstable.Array || v.Kind == unstable.InlineTable; n.bracketed {
		depth++
	}
	if depth > MaxDepth {
		return r.src.errorAt(n.value, reasonTooDeep)
	}
	if !n.bracketed {
		r.at += int(v.Raw.Length)
		n.end = r.at
		return r.scalar(n, v)
	}
	if n.kind = object; v.Kind == unstable.Array {
		n.kind = array
	}
	r.at++
	for it := v.Children(); it.Next() && err == nil; r.pass(",") {
		if n.kind == object {
			err = r.keyValue(n, depth, it.Node())
		} else {
			m := &node{start: r.token()}
			err = r.value(m, depth, it.Node())
			n.add(m)
		}
	}
	r.pass(n.brackets()[1:])
	n.end = r.at
	return err
}

// scalar gives n its JSON. Dates, inf and nan, which JSON lacks, become strings.
func (r *tomlReader) scalar(n *node, v *unstable.Node) error {
	const alwaysFits = 18 // digits in an int64
	if v.Kind != unstable.String && len(v.Data) <= alwaysFits && json.Valid(v.Data) {
		n.json = v.Data
		return nil
	}
	n.json = []byte(quote(string(v.Data)))
	if v.Kind == unstable.String {
		return nil
	}
	var decoded struct{ V any }
	if toml.Unmarshal(append([]byte("V="), v.Data...), &decoded) != nil {
		return r.src.errorAt(n.value, "not a valid number or date")
	}
	if number, err := json.Marshal(decoded.V); err == nil && number[0] != '"' {
		n.json = number
	}
	return nil
}
