package validate

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/tidwall/gjson"

	"osf/harnesses"
	"osf/settings"
)

// Past this many, more faults in one value would tell the user nothing.
const maxFaults = 100

// A fitting compares one value with a shape. Its messages name keys, and never values, which may be secret.
type fitting struct {
	*reader
	file *file
	// subject is what the value defines, if it is a definition.
	subject harnesses.Category
	count   int
	worst   harnesses.Harm
}

// fit reports what is wrong with the value at key, and returns the worst harm.
func (r *reader) fit(f *file, subject harnesses.Category, key []string, value gjson.Result, shape *harnesses.Shape, invalid *harnesses.Effect) harnesses.Harm {
	fit := fitting{reader: r, file: f, subject: subject}
	fit.value(key, value, shape, invalid)
	return fit.worst
}

// about says of an effect that skips "it" which kind of definition that is.
func about(subject harnesses.Category, effect *harnesses.Effect) *harnesses.Effect {
	if effect.Harm != harnesses.Skipped || subject == "" {
		return effect
	}
	return &harnesses.Effect{Harm: effect.Harm, Will: "skip this " + string(subject)}
}

func (f *fitting) report(key []string, code Code, effect *harnesses.Effect, cause, fix string) {
	f.count, f.worst = f.count+1, max(f.worst, effect.Harm)
	f.object(f.file.place(key), code, about(f.subject, effect), cause, fix)
}

func (f *fitting) value(key []string, value gjson.Result, shape *harnesses.Shape, invalid *harnesses.Effect) {
	for invalid = cmp.Or(shape.Invalid, invalid); shape.Choose != nil; invalid = cmp.Or(shape.Invalid, invalid) {
		shape = shape.Choose(value)
	}
	switch {
	case shape.Instead != "":
		f.report(key, MisplacedKey, invalid, name(key)+" does not belong here", shape.Instead)
	case shape.Types != 0 && shape.Types&typeOf(value) == 0:
		f.report(key, InvalidValue, invalid, name(key)+" cannot be "+describe(value), "make it "+expected(shape))
	case value.Type == gjson.String && !accepts(shape, value.Str):
		fix := "make it " + expected(shape)
		if near, ok := settings.Nearest(value.Str, shape.Values.List()); ok {
			fix = fmt.Sprintf("did you mean %q?", near)
		}
		f.report(key, InvalidValue, invalid, name(key)+" has a value that is not allowed", fix)
	case value.IsArray() && shape.Each != nil:
		value.ForEach(func(index, element gjson.Result) bool {
			f.value(child(key, strconv.Itoa(int(index.Num))), element, shape.Each, invalid)
			return f.count < maxFaults
		})
	case value.IsObject() || !value.Exists():
		f.members(key, value, shape, invalid)
	}
}

func (f *fitting) members(key []string, object gjson.Result, shape *harnesses.Shape, invalid *harnesses.Effect) {
	var standIns []string
	for _, required := range shape.Required.List() {
		if object.Get(required).Exists() {
			continue
		}
		fix := fmt.Sprintf("add %q", required)
		if other, ok := standInFor(required, object, shape); ok {
			standIns, fix = append(standIns, other), fmt.Sprintf("rename %q to %q", other, required)
		} else if f.file.bare {
			fix = fmt.Sprintf("start the file with frontmatter that has %q, between two lines of ---", required)
		} else if member, _ := shape.Member(required); member != nil && member.Values != "" {
			fix += ", which is " + expected(member)
		}
		f.report(key, MissingKey, invalid, fmt.Sprintf("%s has no %q", cmp.Or(name(key), "the file"), required), fix)
	}
	if shape.Keys == nil && shape.Extends == nil && shape.Each == nil {
		return
	}
	object.ForEach(func(member, value gjson.Result) bool {
		if slices.Contains(standIns, member.Str) {
			return true
		}
		at := child(key, member.Str)
		known, isKnown := shape.Member(member.Str)
		if !isKnown && shape.Unknown != nil {
			f.unknown(at, object, shape)
		}
		if known = cmp.Or(known, shape.Each); known != nil {
			f.value(at, value, known, invalid)
		}
		return f.count < maxFaults
	})
	if shape.Rules {
		f.checkRuleOrder(f.file, key, object)
	}
}

// standInFor returns the member that was written in place of a required one.
func standInFor(required string, object gjson.Result, shape *harnesses.Shape) (other string, found bool) {
	object.ForEach(func(member, _ gjson.Result) bool {
		if known, isKnown := shape.Member(member.Str); isKnown {
			found = strings.HasSuffix(known.Instead, strconv.Quote(required))
		} else {
			_, found = typoOf(member.Str, []string{required})
		}
		other = member.Str
		return !found
	})
	return other, found
}

// unknown reports a stray key. A newer harness may know it, so it is an error only if it is fatal or a typo.
func (f *fitting) unknown(key []string, object gjson.Result, shape *harnesses.Shape) {
	stray, effect, fix := key[len(key)-1], *shape.Unknown, "remove it"
	if meant, ok := typoOf(stray, shape.Names()); ok && !object.Get(gjson.Escape(meant)).Exists() {
		effect.Harm, fix = max(effect.Harm, harnesses.Loss), fmt.Sprintf("did you mean %q?", meant)
	} else if outer, _, dotted := strings.Cut(stray, "."); dotted && shape.Each == nil && slices.Contains(shape.Names(), outer) {
		effect.Harm, fix = max(effect.Harm, harnesses.Loss), fmt.Sprintf("write it as an object under %q", outer)
	}
	if effect.Harm > harnesses.Tolerated {
		f.report(key, UnknownKey, &effect, name(key)+" is not a known key", fix)
	}
}

// typoOf returns the name that stray differs from only by a slip of the hand.
func typoOf(stray string, names []string) (string, bool) {
	plain := func(name string) string {
		return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(name, "_", ""), "-", ""))
	}
	letters := func(name string) []byte { return slices.Sorted(slices.Values([]byte(name))) }
	meant, ok := settings.Nearest(stray, names)
	if !ok || strings.Contains(stray, "*") {
		return "", false
	}
	a, b := plain(stray), plain(meant)
	slips := levenshtein.ComputeDistance(a, b)
	return meant, slips <= 1 && len(b) >= 4 || slips == 2 && (len(b) >= 9 || slices.Equal(letters(a), letters(b))) || a == b
}

func accepts(shape *harnesses.Shape, text string) bool {
	return shape.Values == "" && shape.Valid == nil || shape.Values.Has(text) || shape.Valid != nil && shape.Valid(text) ||
		strings.Contains(text, "{env:") || strings.Contains(text, "{file:")
}

func typeOf(value gjson.Result) harnesses.Type {
	switch {
	case value.Type == gjson.String:
		return harnesses.Text
	case value.Type == gjson.Number && value.Num >= 1 && value.Num == float64(value.Int()):
		return harnesses.Number | harnesses.Count
	case value.Type == gjson.Number:
		return harnesses.Number
	case value.IsBool():
		return harnesses.Flag
	case value.IsArray():
		return harnesses.List
	case value.IsObject(), !value.Exists():
		return harnesses.Object
	}
	return 0
}

var typeNames = [...]string{"text", "a number", "a whole number above zero", "true or false", "a list", "an object"}

func typesIn(types harnesses.Type) []string {
	var names []string
	for bit, name := range typeNames {
		if types&(1<<bit) != 0 {
			names = append(names, name)
		}
	}
	return names
}

func describe(value gjson.Result) string {
	switch {
	case value.Type == gjson.Null:
		return "empty"
	case value.IsBool():
		return value.Raw
	case value.Type == gjson.Number:
		return "this number"
	}
	return typesIn(typeOf(value))[0]
}

func expected(shape *harnesses.Shape) string {
	if shape.Values == "" && shape.Hint != "" {
		return shape.Hint
	}
	const shown = 8
	var options []string
	types, values := shape.Types, shape.Values.List()
	for _, value := range values[:min(shown, len(values))] {
		options, types = append(options, strconv.Quote(value)), types&^harnesses.Text
	}
	if len(values) > shown {
		options = append(options, "another name of that kind")
	}
	if shape.Hint != "" {
		options = append(options, shape.Hint)
	}
	return series(append(options, typesIn(types)...), "or")
}

func child(key []string, member string) []string { return append(slices.Clip(key), member) }

// name spells a key for a message.
func name(key []string) string {
	const longest = 200
	var path strings.Builder
	for i, part := range key {
		if _, err := strconv.Atoi(part); err == nil && i > 0 {
			part = "[" + part + "]"
		} else if i > 0 {
			part = "." + part
		}
		path.WriteString(part)
	}
	spelled := path.String()
	if len(spelled) > longest || strings.ContainsAny(spelled, "\n\t") {
		return fmt.Sprintf("%.*q", longest, spelled)
	}
	return spelled
}
