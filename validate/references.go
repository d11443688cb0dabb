package validate

import (
	"strings"

	"osf/harnesses"
)

// A reference stands for an environment variable in a config value.
type reference struct {
	text, variable string
	style          harnesses.Reference
	fallback       string
	hasFallback    bool
}

// replaceReferences replaces the references in text that are written in one of styles.
func replaceReferences(text string, styles harnesses.Reference, with func(reference) string) string {
	var out strings.Builder
	for {
		start := strings.IndexAny(text, "{$")
		if start < 0 {
			return out.String() + text
		}
		out.WriteString(text[:start])
		if ref := referenceAt(text[start:]); ref.style&styles != 0 {
			out.WriteString(with(ref))
			text = text[start+len(ref.text):]
		} else {
			out.WriteByte(text[start])
			text = text[start+1:]
		}
	}
}

// referenceAt reads the reference that text starts with. It has no style if there is none.
func referenceAt(text string) reference {
	const longest = 1024
	text = text[:min(len(text), longest)]
	variable := func(from int) (name, rest string) {
		rest = strings.TrimLeftFunc(text[from:], func(r rune) bool { return r == '_' || isAlphanumeric(r) })
		return text[from : len(text)-len(rest)], rest
	}
	var ref reference
	var rest string
	switch {
	case strings.HasPrefix(text, "{env:"):
		if ref.variable, rest = variable(len("{env:")); strings.HasPrefix(rest, "}") {
			ref.style, rest = harnesses.EnvBraces, rest[1:]
		}
	case strings.HasPrefix(text, "${"):
		ref.variable, rest = variable(len("${"))
		inside, after, closed := strings.Cut(rest, "}")
		if ref.fallback, ref.hasFallback = strings.CutPrefix(inside, ":-"); closed && (inside == "" || ref.hasFallback) {
			ref.style, rest = harnesses.DollarBraces, after
		}
	case text[0] == '$':
		ref.variable, rest = variable(len("$"))
		ref.style = harnesses.Dollar
	}
	if ref.variable == "" {
		return reference{}
	}
	ref.text = text[:len(text)-len(rest)]
	return ref
}

func isAlphanumeric(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}

// replaceFiles replaces each {file:PATH} in text.
func replaceFiles(text string, with func(path string) string) string {
	var out strings.Builder
	for {
		before, rest, _ := strings.Cut(text, "{file:")
		path, after, closed := strings.Cut(rest, "}")
		if !closed {
			return out.String() + text
		}
		out.WriteString(before + with(path))
		text = after
	}
}
