package configfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"go.yaml.in/yaml/v4"
)

// maxExpansion bounds what aliases may add to a file, in bytes of JSON.
const maxExpansion = 1 << 20

// yamlReader walks the source in step with the library's nodes, which do not say where they end.
//
// An element of a block list starts at its dash. A value that is empty, or is a block collection,
// starts right after its colon or dash.
type yamlReader struct {
	cursor
	anchors  map[*yaml.Node]anchor
	size     int // of all that was read, with aliases expanded
	expanded int // the part of size that aliases added
	deepest  int
}

type anchor struct {
	node         *node
	size, height int
}

func (yamlSyntax) parse(src text) (tree, error) {
	r := yamlReader{src: src, at: src.first()}
	top, err := loadYAML(src)
	if err != nil {
		return tree{}, err
	}
	r.preamble()
	root := &node{kind: object}
	if top != nil && (!isEmptyScalar(top) || top.Anchor != "" || top.Style != 0) {
		root.start = r.token()
		if err := r.value(root, 0, top); err != nil {
			return tree{}, err
		}
	}
	r.token()
	return tree{root: root, comments: r.comments}, nil
}

// preamble moves over the directives and document markers that may come before the content.
func (r *yamlReader) preamble() {
	for r.src.column(r.token()) == 0 {
		switch {
		case r.src.has(r.at, "%"):
			r.at = r.src.nextLine(r.at)
		case r.indicator("---"), r.indicator("..."):
			r.at += len("---")
		default:
			return
		}
	}
}

// indicator reports whether the mark comes next and stands alone, and so is not the start of a word.
func (r *yamlReader) indicator(mark string) bool {
	after := r.at + len(mark)
	return r.src.has(r.at, mark) && (after == len(r.src) || r.src.skip(after, whitespace) > after)
}

// loadYAML returns the top node of the only document, or nil if there is none.
func loadYAML(src text) (*yaml.Node, error) {
	decoder := yaml.NewDecoder(bytes.NewReader(src[src.first():]))
	var top *yaml.Node
	for {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return top, nil
		case err != nil:
			return nil, explainYAML(src, err)
		case top != nil:
			return nil, &SyntaxError{document.Line, document.Column, "a second YAML document starts here; keep only one"}
		case len(document.Content) > 0:
			top = document.Content[0]
		}
	}
}

// explainYAML keeps the library's words only from the stages that quote nothing from the file.
func explainYAML(src text, err error) error {
	problem, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return src.errorAt(0, "not valid YAML")
	}
	reason, mark := problem.Message, problem.Mark
	switch {
	case strings.Contains(reason, "max depth"):
		reason = reasonTooDeep
	case problem.Stage == yaml.ReaderStage:
		return src.errorAt(src.first()+mark.Index, "the file holds a control character, or is not UTF-8")
	case strings.Contains(reason, "unknown anchor"):
		reason = "an alias names no anchor; put a value that starts with * in quotes"
	case problem.Stage != yaml.ScannerStage && problem.Stage != yaml.ParserStage:
		reason = "a value does not fit its tag"
	case strings.Contains(reason, "mapping values are not allowed"):
		reason += "; put a value that holds a colon in quotes"
	case strings.Contains(reason, "end of stream"):
		reason, mark = "a quoted value is never closed", problem.ContextMark
	case strings.Contains(reason, "expected ':'"):
		mark = problem.ContextMark
	case strings.Contains(reason, "cannot start any token"):
		reason += "; indent with spaces, not tabs, and quote a value that starts with @, ` or %"
	}
	return &SyntaxError{max(1, mark.Line), max(1, mark.Column), reason}
}

func isEmptyScalar(v *yaml.Node) bool {
	return v.Kind == yaml.ScalarNode && v.Value == "" && v.Style&^yaml.TaggedStyle == 0
}

// property moves over v's anchor or its tag, whichever comes next.
func (r *yamlReader) property(v *yaml.Node) {
	if r.pass("&") {
		r.at = min(r.at+len(v.Anchor), len(r.src))
	} else if r.pass("!") {
		for r.at < len(r.src) && strings.IndexByte(whitespace+",[]{}", r.src[r.at]) < 0 {
			r.at++
		}
	}
}

// value reads a member of a container at the given depth.
func (r *yamlReader) value(n *node, depth int, v *yaml.Node) error {
	size, deepest := r.size, r.deepest
	r.deepest = depth
	n.value, n.end = r.at, r.at
	if !isEmptyScalar(v) && (len(v.Content) == 0 || v.Style&yaml.FlowStyle != 0) {
		n.value = r.token()
	}
	for _, has := range []bool{v.Anchor != "", v.Style&yaml.TaggedStyle != 0 || v.Tag == "!"} {
		if has {
			r.property(v)
			n.end = r.at
		}
	}
	var err error
	switch v.Kind {
	case yaml.ScalarNode:
		r.scalar(n, v)
	case yaml.AliasNode:
		err = r.alias(n, depth, v)
	default:
		err = r.collection(n, depth+1, v)
	}
	r.size += len(v.Value) + len(`"",`)
	if v.Anchor != "" {
		if r.anchors == nil {
			r.anchors = map[*yaml.Node]anchor{}
		}
		r.anchors[v], n.shared = anchor{n, r.size - size, r.deepest - depth}, true
	}
	r.deepest = max(r.deepest, deepest)
	return err
}

func (r *yamlReader) alias(n *node, depth int, v *yaml.Node) error {
	target, complete := r.anchors[v.Alias]
	r.size, r.expanded, r.deepest = r.size+target.size, r.expanded+target.size, depth+target.height
	switch {
	case !complete || r.expanded > maxExpansion:
		return r.src.errorAt(n.value, "alias expansion is too large: the limit is 1 MB")
	case r.deepest > MaxDepth:
		return r.src.errorAt(n.value, reasonTooDeep)
	}
	r.at = min(n.value+len("*")+len(v.Value), len(r.src))
	n.kind, n.json, n.members, n.index = target.node.kind, target.node.json, target.node.members, target.node.index
	n.hasRepeats, n.shared, n.end = target.node.hasRepeats, true, r.at
	return nil
}

func (r *yamlReader) collection(n *node, depth int, v *yaml.Node) error {
	if r.deepest = depth; depth > MaxDepth {
		return r.src.errorAt(r.token(), reasonTooDeep)
	}
	if n.kind = array; v.Kind == yaml.MappingNode {
		n.kind = object
	}
	flow := v.Style&yaml.FlowStyle != 0
	n.bracketed = flow && r.pass(n.brackets()[:1]) // the pair in [a: b] has no braces
	var merges []*node
	for rest := v.Content; len(rest) > 0; rest = rest[1:] {
		m := &node{start: r.token()}
		isMerge := n.kind == object && rest[0].ShortTag() == "!!merge"
		if n.kind == object {
			if err := r.key(m, depth, rest[0]); err != nil {
				return err
			}
			rest = rest[1:]
		} else if !flow {
			r.pass("-")
		}
		shared := m.shared
		if err := r.value(m, depth, rest[0]); err != nil {
			return err
		}
		if m.shared, n.end = m.shared || shared, m.end; isMerge && m.kind != scalar {
			merges = append(merges, m)
		} else {
			n.add(m)
		}
		if n.bracketed {
			r.pass(",")
		}
	}
	if n.bracketed {
		n.bracketed = r.pass(n.brackets()[1:])
		n.end = r.at
	}
	n.merge(merges)
	return nil
}

func (r *yamlReader) key(m *node, depth int, v *yaml.Node) error {
	explicit := r.indicator("?")
	if explicit {
		r.at++
	}
	var key node
	if err := r.value(&key, depth, v); err != nil {
		return err
	}
	switch m.shared = key.shared; {
	case key.kind != scalar:
		m.key = key.brackets() // as in an unquoted {{placeholder}}
	case key.isString():
		m.key = unquote(key.json)
	default:
		m.key = string(key.json)
	}
	// After "? key" with no value, a line may start with a colon that belongs to the next key.
	if r.token(); !explicit || r.indicator(":") || !r.src.startsLine(r.at) {
		r.pass(":")
	}
	return nil
}

// merge adds the members that n lacks from each source of a << key.
func (n *node) merge(sources []*node) {
	for _, source := range sources {
		if n.shared = true; source.kind == array {
			n.merge(source.members)
			continue
		}
		for _, m := range source.distinct() {
			if n.member(m.key) == nil {
				merged := *m
				merged.repeats = false
				n.add(&merged)
			}
		}
	}
}

func (r *yamlReader) scalar(n *node, v *yaml.Node) {
	if n.json = yamlScalarJSON(v); isEmptyScalar(v) {
		return
	}
	src, at := r.src, r.token()
	isBlock := v.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0
	if v.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
		at = quotedEnd(src, at)
	} else {
		if isBlock {
			if at = src.skip(at, "|>+-0123456789"); src.has(src.skip(at, blanks), "#") {
				r.comments = append(r.comments, span{src.skip(at, blanks), src.lineEnd(at)})
				at = src.lineEnd(at)
			}
		}
		// Folding changes only whitespace, so the other bytes can be counted off.
		for i := range len(v.Value) {
			if strings.IndexByte(whitespace, v.Value[i]) < 0 {
				at = src.skip(at, whitespace) + 1
			}
		}
	}
	if at = min(at, len(src)); isBlock {
		kept := strings.Count(v.Value[len(strings.TrimRight(v.Value, whitespace)):], "\n")
		for ; kept > 1; kept-- {
			at = src.nextLine(at)
		}
		at = src.lineEnd(at)
	}
	r.at, n.end = at, at
}

// quotedEnd is the end of the quoted scalar at the offset.
func quotedEnd(src text, start int) int {
	for at := start + 1; at < len(src); at++ {
		switch {
		case src[start] == '"' && src[at] == '\\', src[start] == '\'' && src.has(at, "''"):
			at++
		case src[at] == src[start]:
			return at + 1
		}
	}
	return len(src)
}

// yamlScalarJSON converts a scalar. Dates, infinities and whatever else JSON lacks become strings.
func yamlScalarJSON(v *yaml.Node) []byte {
	switch v.ShortTag() {
	case "!!null":
		return []byte("null")
	case "!!bool", "!!int", "!!float":
		var decoded any
		if v.Decode(&decoded) == nil {
			if raw, err := json.Marshal(decoded); err == nil {
				return raw
			}
		}
	}
	return []byte(quote(v.Value))
}
