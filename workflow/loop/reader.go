package loop

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"osf/settings"
)

const maxProblems = 100

// A field is a value of the file, which may be missing. It keeps its spelling, so
// that a counter written 014 is not octal and an argument written +49 keeps its sign.
type field struct {
	yaml.Node
	name string
	line int
}

func (f field) isSet() bool { return f.Kind != 0 && f.ShortTag() != "!!null" }

func newField(name string, line int, node *yaml.Node) field {
	return field{*cmp.Or(node.Alias, node), strings.TrimPrefix(name, "."), line}
}

// A reader takes typed values from a file and notes every fault, so that all are reported at once.
type reader struct {
	name     string
	lines    []string
	problems settings.Problems
}

func (r *reader) report(at field, message, fix string) {
	if len(r.problems) < maxProblems {
		message = cmp.Or(at.name, "the file") + " " + message
		r.problems = append(r.problems, settings.Problem{File: r.name, Line: at.line, Message: message, Fix: fix})
	}
}

func (r *reader) required(at field) bool {
	if !at.isSet() {
		r.report(at, "is missing", "add it")
	}
	return at.isSet()
}

// object returns a field for each of keys, and reports any other key.
func (r *reader) object(at field, keys ...string) map[string]field {
	fields := map[string]field{}
	for _, key := range keys {
		fields[key] = newField(at.name+"."+key, at.line, &yaml.Node{})
	}
	if at.Kind != yaml.MappingNode {
		if at.isSet() {
			r.report(at, "must hold keys", "put these under it: "+strings.Join(keys, ", "))
		}
		return fields
	}
	for pair := range slices.Chunk(at.Content, 2) {
		key := pair[0].Value
		member := newField(at.name+"."+key, pair[0].Line, pair[1])
		if earlier, known := fields[key]; !known {
			r.report(member, "is not a known key", settings.Suggest(key, keys))
		} else if fields[key] = member; earlier.Kind != 0 {
			r.report(member, "is set twice", "keep one")
		}
	}
	return fields
}

func (r *reader) list(at field, fix string) (items []field) {
	if at.Kind != yaml.SequenceNode || len(at.Content) == 0 {
		r.report(at, "must be a list that is not empty", fix)
		return nil
	}
	for i, item := range at.Content {
		items = append(items, newField(fmt.Sprintf("%s[%d]", at.name, i), item.Line, item))
	}
	return items
}

func (r *reader) flag(at field) bool {
	on := strings.EqualFold(at.Value, "true")
	if at.isSet() && !on && !strings.EqualFold(at.Value, "false") {
		r.report(at, "must be true or false", "write one of those words")
	}
	return on
}

func (r *reader) number(at field) *int64 {
	n, err := strconv.ParseInt(at.Value, 10, 64)
	if err != nil {
		if at.isSet() {
			r.report(at, "must be a whole number of at most 64 bits", "write it in plain digits")
		}
		return nil
	}
	return &n
}

// text returns a required scalar that is not blank.
func (r *reader) text(at field) string {
	switch {
	case !r.required(at):
	case at.Kind != yaml.ScalarNode:
		r.report(at, "must be text", "put it in quotes")
	case strings.TrimSpace(at.Value) == "":
		r.report(at, "is blank", "fill it in")
	default:
		return at.Value
	}
	return ""
}

func (r *reader) template(at field, known []string) template {
	t, err := parseTemplate(r.text(at), known)
	if err != nil && len(r.problems) < maxProblems {
		// A long prompt has many lines; name the one with the tag.
		below := r.lines[min(at.line-1, len(r.lines)):]
		at.line += max(0, slices.IndexFunc(below, func(text string) bool { return strings.Contains(text, err.tag) }))
		at.name += ":"
		r.report(at, err.message, err.fix)
	}
	return t
}
