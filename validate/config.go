package validate

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"osf/harnesses"
	"osf/harnesses/configfile"
)

// errOverLimit is for a file that osf will not read, although a harness may.
var errOverLimit = errors.New("larger than the limit")

func (r *reader) readConfig(source *harnesses.Source) {
	rules, f := source.Config, r.open(source)
	if f.missing() || !r.readable(f, rules.Unparsable) {
		return
	}
	if rules.MissingFile != nil {
		r.checkReferences(f, rules)
	}
	if f.syntax != nil {
		cause, fix := explain(f.syntax)
		r.object(place{path: f.path, line: f.syntax.Line}, ConfigSyntax, rules.Unparsable, cause, fix)
		return
	}
	lost := !r.checkLiberties(f, rules)
	if rules.Shape != nil {
		root := f.doc.Get(nil)
		lost = r.fit(f, "", nil, root, rules.Shape, rules.Invalid) == harnesses.Unread || lost
		r.adviseOnConfig(f, root, !rules.Personal)
	}
	if !lost {
		r.configs = append(r.configs, f)
	}
	for i := range rules.Sections {
		section, from := &rules.Sections[i], len(r.faults)
		members := f.doc.Get(section.Key)
		if !members.IsObject() {
			continue
		}
		members.ForEach(func(member, fields gjson.Result) bool {
			if section.Except.Has(member.Str) && !fields.Get("type").Exists() {
				return true
			}
			d := &definition{category: section.Category, name: member.Str, fields: fields, file: f, source: source, section: section}
			d.key = child(section.Key, d.name)
			d.lost = r.fit(f, d.category, d.key, fields, section.Shape, rules.Invalid) >= harnesses.Skipped || lost
			r.definitions = append(r.definitions, d)
			return len(r.faults) < from+maxFaults
		})
	}
}

// open returns a config file as the harness parses it.
func (r *reader) open(source *harnesses.Source) *file {
	var f *file
	if source.Variable == "" {
		f = r.config(source.Path)
	} else {
		f = &file{path: "$" + source.Variable, text: []byte(r.site.Getenv(source.Variable))}
		f.parse(configfile.JSONC, f.text)
	}
	// Variables are pasted in before the text is parsed, so one may stand for a number.
	if f.syntax != nil && source.Config.MissingFile != nil {
		pasted := *f
		pasted.parse(configfile.JSONC, []byte(replaceReferences(string(f.text), harnesses.EnvBraces, func(ref reference) string {
			if value := r.site.Getenv(ref.variable); json.Valid([]byte(value)) && !strings.Contains(value, `"`) {
				return value
			}
			return ref.text
		})))
		if pasted.doc != nil {
			return &pasted
		}
	}
	return f
}

// readable reports whether f could be read. If the harness cannot read it either, effect follows.
func (r *reader) readable(f *file, effect *harnesses.Effect) bool {
	if f.err == nil {
		return true
	}
	reason := r.site.FileError(f.path, f.err).Reason
	if info, err := os.Stat(f.path); errors.Is(f.err, errOverLimit) || err == nil && info.Size() > configfile.MaxSize {
		r.advise(place{path: f.path}, Unreadable, "the file was not checked: "+reason, "move the bulk of it into other files")
	} else {
		r.object(place{path: f.path}, Unreadable, effect, "the file cannot be read: "+reason, remedy(f.err))
	}
	return false
}

func remedy(err error) string {
	if errors.Is(err, fs.ErrPermission) {
		return "give yourself permission to read it"
	}
	return "remove it, or make it lead to what it should"
}

// explain splits a parser's reason into the cause and, where it has one, the fix.
func explain(syntax *configfile.SyntaxError) (cause, fix string) {
	cause, fix, _ = strings.Cut(syntax.Reason, "; ")
	return cause, cmp.Or(fix, "correct the syntax at this line, or just above it")
}

// checkLiberties reports whether the harness takes the file's departures from plain JSON.
func (r *reader) checkLiberties(f *file, rules *harnesses.ConfigRules) bool {
	if rules.Refuses == 0 || json.Valid(f.text) {
		return true
	}
	traits, accepted := f.doc.Traits(), true
	refuse := func(liberty harnesses.Liberty, taken bool, line int, cause, fix string) {
		if taken && rules.Refuses&liberty != 0 {
			r.object(place{path: f.path, line: line}, ConfigSyntax, rules.Unparsable, cause, fix)
			accepted = false
		}
	}
	refuse(harnesses.ByteOrderMark, traits.BOM, 1, causeBOM, fixBOM)
	refuse(harnesses.Comments, traits.Comment > 0, traits.Comment, "this file may not hold comments", "remove every comment")
	refuse(harnesses.TrailingCommas, traits.TrailingComma > 0, traits.TrailingComma, "a comma stands before a closing bracket", "remove the comma")
	refuse(harnesses.Emptiness, f.doc.Get(nil).Raw == "{}" && !bytes.Contains(f.text, []byte("{")), 1, "the file holds no JSON", "write {} in it")
	return accepted
}

const (
	causeBOM = "the file starts with a byte order mark"
	fixBOM   = "save it as UTF-8 without BOM"
)

// checkReferences tries every {file:} and {env:} in the text.
func (r *reader) checkReferences(f *file, rules *harnesses.ConfigRules) {
	if !bytes.Contains(f.text, []byte("{file:")) && !bytes.Contains(f.text, []byte("{env:")) {
		return
	}
	number, failures := 0, 0
	for line := range strings.Lines(string(f.text)) {
		// Only this kind of comment is passed over.
		if number++; strings.HasPrefix(strings.TrimSpace(line), "//") || failures >= maxFaults {
			continue
		}
		at := place{path: f.path, line: number, key: []string{fmt.Sprint("line ", number)}}
		line = replaceReferences(line, harnesses.EnvBraces, func(ref reference) string {
			value := r.site.Getenv(ref.variable)
			if rules.Unescaped && !json.Valid([]byte(`"`+value+`"`)) {
				failures++
				r.object(at, BadReference, rules.Unparsable, ref.variable+" holds a quote, backslash or line break, which breaks the JSON it is pasted into",
					"write paths with forward slashes, or keep the value in a file and use {file:PATH}")
			}
			return value
		})
		replaceFiles(line, func(target string) string {
			if info, err := os.Stat(r.referenced(f, target)); err != nil || info.IsDir() {
				failures++
				r.object(at, BadReference, rules.MissingFile, fmt.Sprintf("{file:%s} is not a file that exists", target),
					"create it, or correct the path, which starts at this file's folder")
			}
			return ""
		})
	}
}

// referenced resolves the path in a {file:} of f.
func (c *checker) referenced(f *file, target string) string {
	if strings.HasPrefix(target, "~/") || filepath.IsAbs(target) || !filepath.IsAbs(f.path) {
		return c.site.Resolve(target)
	}
	return filepath.Join(filepath.Dir(f.path), target)
}

// adviseOnConfig makes the checks that hold for any harness. shared is whether others may see the file.
func (c *checker) adviseOnConfig(f *file, root gjson.Result, shared bool) {
	if f.advised {
		return
	}
	f.advised = true
	repeats := f.doc.Traits().Duplicates
	for _, repeat := range repeats[:min(len(repeats), maxFaults)] {
		at := place{f.path, repeat.Line, repeat.Path}
		c.advise(at, RepeatedKey, name(repeat.Path)+" is set twice, and only the last one counts", "merge the two")
	}
	found := 0
	eachSecret(nil, root, func(key []string, secret string) {
		if shared && found < maxFaults && c.inProject(f.path) && looksReal(secret) {
			found++
			c.advise(f.place(key), LiteralSecret, name(key)+" holds what looks like a secret, which anyone who can read the project would get",
				"keep it in an environment variable and refer to that; if it was ever committed, replace it")
		}
	})
}
