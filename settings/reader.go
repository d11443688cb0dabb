package settings

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Version is the format of both settings files. A file without one has this one.
const Version = 1

// Document is a parsed settings file.
type Document interface {
	Get(path []string) gjson.Result
	Keys(path []string) []string
	Line(path []string) int
}

// Entry is one value of a settings file, as JSON.
type Entry struct {
	Key   []string
	Value []byte
}

// Spelled returns key in the letter case that doc uses for it.
func Spelled(doc Document, key []string) []string {
	spelled := slices.Clone(key)
	for i, name := range key {
		for _, written := range doc.Keys(spelled[:i]) {
			if Normalize(written) == name {
				spelled[i] = written
			}
		}
	}
	return spelled
}

// reader walks a settings file and collects its problems.
type reader struct {
	file     string
	doc      Document
	problems Problems
}

// node is a value and the path to it, spelled as in the file.
type node struct {
	gjson.Result
	path []string
}

func (n node) child(key string, value gjson.Result) node {
	return node{value, append(slices.Clip(n.path), key)}
}

func (n node) name() string { return strings.Join(n.path, ".") }

func (r *reader) report(n node, message, fix string) {
	r.problems = append(r.problems, Problem{File: r.file, Line: r.doc.Line(n.path), Message: message, Fix: fix})
}

// root visits the file's top-level members, having checked its version.
func (r *reader) root(known []string, visit func(name string, member node)) {
	r.fields(node{Result: r.doc.Get(nil)}, append(known, "version", "$schema"), func(name string, n node) {
		switch {
		case name == "$schema":
		case name != "version":
			visit(name, n)
		case n.Type == gjson.Number && n.Num > Version:
			r.report(n, fmt.Sprintf("format version %s comes from a newer osf", n.Raw), "upgrade osf")
		case n.Type != gjson.Number || n.Num != Version:
			r.report(n, "version is not a known format version", fmt.Sprintf("write %d", Version))
		}
	})
}

// members visits an object's members under their normalized names.
func (r *reader) members(n node, visit func(name string, member node)) {
	if !n.IsObject() {
		r.report(n, n.name()+" must be an object", "write it as { ... }")
		return
	}
	seen := map[string]bool{}
	n.ForEach(func(key, value gjson.Result) bool {
		name, member := Normalize(key.Str), n.child(key.Str, value)
		if seen[name] {
			r.report(member, fmt.Sprintf("%q is set twice", name), "keep one of them")
			return true
		}
		seen[name] = true
		visit(name, member)
		return true
	})
}

// fields is members for an object with fixed keys. A stray key is harmless,
// unless it looks like a typo, which would silently lose a choice.
func (r *reader) fields(n node, known []string, visit func(name string, member node)) {
	r.members(n, func(name string, member node) {
		if i := slices.IndexFunc(known, func(key string) bool { return Normalize(key) == name }); i >= 0 {
			visit(known[i], member)
			return
		}
		_, typo := Nearest(name, known)
		r.report(member, fmt.Sprintf("unknown key %q", member.name()), Suggest(name, known))
		r.problems[len(r.problems)-1].Harmless = !typo
	})
}

// isKnown reports whether name is valid. With no valid names given, any is.
func (r *reader) isKnown(n node, kind, name string, valid []string) bool {
	if valid != nil && !slices.Contains(valid, name) {
		r.report(n, fmt.Sprintf("unknown %s %q", kind, name), Suggest(name, valid))
		return false
	}
	return true
}

// count reads a whole number above zero into value, which holds the default.
func (r *reader) count(n node, value *int) {
	if n.Type != gjson.Number || n.Num < 1 || n.Num != float64(n.Int()) {
		r.report(n, n.name()+" must be a whole number above zero", fmt.Sprint("the default is ", *value))
		return
	}
	*value = int(n.Int())
}

// list reads an array of strings. clean returns each one as stored, or "" to drop it.
func (r *reader) list(n node, clean func(node) string) []string {
	if !n.IsArray() {
		r.report(n, n.name()+" must be a list of names", `write it as ["a", "b"]`)
		return nil
	}
	var items []string
	for i, value := range n.Array() {
		item := n.child(fmt.Sprint(i), value)
		if item.Type != gjson.String {
			r.report(item, n.name()+" holds something that is not a name", "put each name in double quotes")
		} else if name := clean(item); name != "" && !slices.Contains(items, name) {
			items = append(items, name)
		}
	}
	return items
}

func (r *reader) names(n node, kind string, valid []string) []string {
	return r.list(n, func(item node) string {
		if name := Normalize(item.Str); r.isKnown(item, kind, name, valid) {
			return name
		}
		return ""
	})
}
