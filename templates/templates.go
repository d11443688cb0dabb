// Package templates holds the files that are rendered for each harness.
package templates

import (
	"bytes"
	"embed"
	"encoding/json"
	"sync"
	"text/template"
)

//go:embed *.tmpl
var files embed.FS

// parsed caches each template by name, so that a run parses only those it uses.
var parsed sync.Map

// Instructions is the data of the standing instructions.
type Instructions struct {
	Engram bool
	// OwnMemory says where the harness keeps its memory, if it has one.
	OwnMemory string
	// QueryBudget is above zero when graphify is on.
	QueryBudget int
}

// Render executes the template that produces the file called name.
func Render[T any](name string, data T) ([]byte, error) {
	tmpl, cached := parsed.Load(name)
	if !cached {
		source, err := files.ReadFile(name + ".tmpl")
		if err != nil {
			return nil, err
		}
		if tmpl, err = template.New(name).Funcs(template.FuncMap{"json": list, "quote": quote}).Parse(string(source)); err != nil {
			return nil, err
		}
		parsed.Store(name, tmpl)
	}
	var out bytes.Buffer
	err := tmpl.(*template.Template).Execute(&out, data)
	return out.Bytes(), err
}

// quote writes text as a JSON string, which YAML and TOML read as the same text.
func quote(text string) string { return string(JSON(text)) }

func list(names []string) string { return string(JSON(names)) }

// JSON encodes strings, booleans and structs of them, with fields in order and text unescaped.
func JSON[T any](value T) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // such values always encode
	return bytes.TrimSpace(out.Bytes())
}
