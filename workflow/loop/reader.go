package loop

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"osf/harnesses/configfile"
	"osf/settings"
)

const maxProblems = 100

// A field is a value of the file, which may be missing, and the way to it.
type field struct {
	gjson.Result
	path []string
}

func (f field) isSet() bool { return f.Type != gjson.Null }

func (f field) child(key string, value gjson.Result) field {
	return field{value, append(slices.Clip(f.path), key)}
}

func (f field) name() string {
	var name string
	for _, key := range f.path {
		if _, err := strconv.Atoi(key); err == nil {
			name += "[" + key + "]"
		} else {
			name += "." + key
		}
	}
	return cmp.Or(strings.TrimPrefix(name, "."), "the file")
}

// A reader takes typed values from a file and notes every fault, so that all are reported at once.
type reader struct {
	name     string
	doc      *configfile.Document
	lines    []string
	problems settings.Problems
}

func (r *reader) report(at field, message, fix string) {
	if len(r.problems) < maxProblems {
		r.reportLine(r.doc.Line(at.path), at.name()+" "+message, fix)
	}
}

func (r *reader) reportLine(line int, message, fix string) {
	if len(r.problems) < maxProblems {
		r.problems = append(r.problems, settings.Problem{File: r.name, Line: max(line, 1), Message: message, Fix: fix})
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
		fields[key] = at.child(key, gjson.Result{})
	}
	if !at.IsObject() {
		if at.isSet() {
			r.report(at, "must hold keys", "put these under it: "+strings.Join(keys, ", "))
		}
		return fields
	}
	for key, value := range at.ForEach {
		if member := at.child(key.Str, value); slices.Contains(keys, key.Str) {
			fields[key.Str] = member
		} else {
			r.report(member, "is not a known key", settings.Suggest(key.Str, keys))
		}
	}
	return fields
}

func (r *reader) list(at field, fix string) (items []field) {
	if at.IsArray() {
		for i, value := range at.Array() {
			items = append(items, at.child(strconv.Itoa(i), value))
		}
	}
	if len(items) == 0 {
		r.report(at, "must be a list that is not empty", fix)
	}
	return items
}

func (r *reader) flag(at field) bool {
	if at.isSet() && !at.IsBool() {
		r.report(at, "is "+at.String(), "write true or false, without quotes")
	}
	return at.Bool()
}

func (r *reader) number(at field) *int64 {
	n, err := strconv.ParseInt(at.Raw, 10, 64)
	if err != nil {
		if at.isSet() {
			r.report(at, "must be a whole number of at most 64 bits", "write it in digits, without quotes")
		}
		return nil
	}
	return &n
}

// text returns a required scalar that is not blank.
func (r *reader) text(at field) string {
	switch {
	case !r.required(at):
	case at.Type == gjson.JSON:
		r.report(at, "must be text", "put it in quotes")
	case strings.TrimSpace(at.String()) == "":
		r.report(at, "is blank", "fill it in")
	default:
		return cmp.Or(at.Str, at.Raw)
	}
	return ""
}

func (r *reader) template(at field, known []string) template {
	t, err := parseTemplate(r.text(at), known)
	if err != nil {
		line := max(r.doc.Line(at.path), 1)
		// A long prompt has many lines; name the one with the tag.
		below := r.lines[min(line-1, len(r.lines)):]
		line += max(0, slices.IndexFunc(below, func(text string) bool { return strings.Contains(text, err.tag) }))
		r.reportLine(line, at.name()+": "+err.message, err.fix)
	}
	return t
}
