package script

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dop251/goja"

	"osf/settings"
)

// siteKey holds the Error by which a value of the DSL remembers its line.
const siteKey = "$site"

// fields reads one object of a workflow's definition, and reports what is wrong with it.
type fields struct {
	*builder
	object *goja.Object
	// what names the object in messages.
	what string
	site goja.Value
	// near is text on or before the object's line, if it has no site of its own.
	near []string
}

// open returns the fields of value, which inherit the site of f if they have none.
func (f fields) open(value goja.Value, what string, near ...string) (fields, bool) {
	inner := fields{builder: f.builder, what: what, site: f.site, near: near}
	object, ok := value.(*goja.Object)
	if !ok || object.ClassName() != "Object" {
		inner.report("", "%s must be an object, not %s", what, describe(value))
		return inner, false
	}
	if inner.object = object; inner.get(siteKey) != nil {
		inner.site, inner.near = inner.get(siteKey), nil
	}
	return inner, true
}

// report notes a problem at the line of key, or with "" at that of the object.
func (f fields) report(key, format string, args ...any) {
	file, line := f.place(f.site)
	line = lineOf(f.Files[file], line, append(slices.Clone(f.near), key))
	f.problems = append(f.problems, Problem{File: file, Line: line, Message: fmt.Sprintf(format, args...)})
}

// lineOf follows words through text from the given line, and returns the line of the last one found.
func lineOf(text string, line int, words []string) int {
	at := 0
	for range line - 1 {
		at += strings.IndexByte(text[at:], '\n') + 1
	}
	found := false
	for _, word := range words {
		if i := strings.Index(text[at:], word); word != "" && i >= 0 {
			at, found = at+i+len(word), true
		}
	}
	if !found {
		return line
	}
	return 1 + strings.Count(text[:at], "\n")
}

// only refuses other keys than these, since a misspelt one would silently do nothing.
func (f fields) only(keys ...string) {
	for _, key := range f.object.Keys() {
		if key != siteKey && key != "type" && !slices.Contains(keys, key) {
			f.report(key, "%s has the unknown key %q; %s", f.what, key, settings.Suggest(key, keys))
		}
	}
}

// get returns nil for a field that is missing, undefined or null.
func (f fields) get(key string) goja.Value {
	if value := f.object.Get(key); value != nil && !goja.IsUndefined(value) && !goja.IsNull(value) {
		return value
	}
	return nil
}

func (f fields) require(keys ...string) {
	for _, key := range keys {
		if f.get(key) == nil {
			f.report("", "%s needs %q", f.what, key)
		}
	}
}

// typed returns a field that fits, or nil after reporting one that does not.
func (f fields) typed(key, want string, fits func(goja.Value) bool) goja.Value {
	value := f.get(key)
	if value != nil && !fits(value) {
		f.report(key, "%q of %s must be %s, not %s", key, f.what, want, describe(value))
		return nil
	}
	return value
}

func (f fields) text(key string) string {
	if value := f.typed(key, "a string", goja.IsString); value != nil {
		return value.String()
	}
	return ""
}

// oneOf returns a field that is one of values, of which the first is the default.
func (f fields) oneOf(key string, values ...string) string {
	value := cmp.Or(f.text(key), values[0])
	if !slices.Contains(values, value) {
		f.report(key, "%q of %s is %q; %s", key, f.what, value, settings.Suggest(value, values))
	}
	return value
}

func (f fields) count(key string) int {
	value := f.typed(key, "a whole number from 1 to 1000000000", func(v goja.Value) bool {
		return goja.IsNumber(v) && v.ToFloat() >= 1 && v.ToFloat() <= 1e9 && v.ToFloat() == math.Trunc(v.ToFloat())
	})
	if value == nil {
		return 0
	}
	return int(value.ToInteger())
}

func (f fields) flag(key string) bool { return f.get(key) != nil && f.get(key).ToBoolean() }

func (f fields) function(key string) goja.Callable {
	fn, _ := goja.AssertFunction(f.typed(key, "a function", isFunction))
	return fn
}

func (f fields) list(key string) (items []goja.Value) {
	if value := f.typed(key, "a list", isList); value != nil {
		f.vm.ForOf(value, func(item goja.Value) bool {
			items = append(items, item)
			return len(items) <= maxParts
		})
	}
	return items
}

// entries calls visit for each member of an object field.
func (f fields) entries(key string, visit func(name string, value goja.Value)) {
	if f.get(key) == nil {
		return
	}
	if members, ok := f.open(f.get(key), fmt.Sprintf("%q of %s", key, f.what), key); ok {
		for _, name := range members.object.Keys() {
			visit(name, members.object.Get(name))
		}
	}
}

func isFunction(value goja.Value) bool {
	_, ok := goja.AssertFunction(value)
	return ok
}

func isList(value goja.Value) bool {
	object, ok := value.(*goja.Object)
	return ok && object.ClassName() == "Array"
}

func describe(value goja.Value) string {
	_, isObject := value.(*goja.Object)
	switch {
	case value == nil:
		return "undefined"
	case isFunction(value):
		return "a function"
	case isList(value):
		return "a list"
	case isObject:
		return "an object"
	case goja.IsString(value):
		return fmt.Sprintf("%.40q", value.String())
	}
	return value.String()
}
