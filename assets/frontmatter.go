package assets

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
)

const maxFrontmatter = 64 << 10

// LF returns text with Unix line endings. Binary data is returned as it is.
func LF(data []byte) []byte {
	if bytes.IndexByte(data, '\r') < 0 || IsBinary(data) {
		return data
	}
	return bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
}

// IsBinary reports whether data is something other than lines of text.
func IsBinary(data []byte) bool { return bytes.IndexByte(data, 0) >= 0 }

// BOM is the byte-order mark that some editors put before UTF-8 text.
const BOM = "\ufeff"

// SplitFrontmatter separates the YAML between a Markdown file's opening "---"
// lines from its body. Both have LF endings, and the YAML starts on line 2.
func SplitFrontmatter(text []byte) (frontmatter, body []byte, found bool) {
	text = LF(bytes.TrimPrefix(text, []byte(BOM)))
	start, offset := 0, 0
	for line := range bytes.Lines(text) {
		isFence := string(bytes.TrimRight(line, " \t\n")) == "---"
		switch {
		case offset == 0 && !isFence:
			return nil, text, false
		case offset == 0:
			start = len(line)
		case isFence:
			return text[start:offset], text[offset+len(line):], true
		}
		offset += len(line)
	}
	return nil, text, false
}

// decode reads a file's frontmatter into a T, and returns that and the trimmed body. With
// keys given, no others may appear. Harnesses read a skill as it is, so only those ignore case.
func decode[T any](file string, text []byte, keys ...string) (fields T, body string, err error) {
	frontmatter, rest, found := SplitFrontmatter(text)
	switch {
	case IsBinary(text) || !utf8.Valid(text):
		return fields, "", fmt.Errorf("%s:1: not UTF-8 text; save it as UTF-8", file)
	case !found && bytes.Contains(text, []byte("---\r")) && !bytes.Contains(text, []byte("\n")):
		return fields, "", fmt.Errorf("%s:1: its lines end in CR alone; save it with LF or CRLF", file)
	case !found:
		return fields, "", fmt.Errorf("%s:1: no frontmatter; start the file with its fields between two --- lines", file)
	case len(frontmatter) > maxFrontmatter:
		return fields, "", fmt.Errorf("%s:1: frontmatter is over %d KB; move the text into the body", file, maxFrontmatter>>10)
	}
	var document yaml.Node
	if err = yaml.Unmarshal(frontmatter, &document); err == nil && len(document.Content) > 0 {
		top := document.Content[0]
		for i := 0; i < len(top.Content) && top.Kind == yaml.MappingNode && len(keys) > 0; i += 2 {
			key := top.Content[i]
			if key.Value = strings.ToLower(key.Value); !slices.Contains(keys, key.Value) {
				return fields, "", fmt.Errorf("%s:%d: unknown key %q; use only %s", file, key.Line+1, key.Value, strings.Join(keys, ", "))
			}
		}
		err = top.Decode(&fields)
	}
	if err != nil {
		line, reason := 1, err.Error()
		if located, ok := errors.AsType[*yaml.LoadError](err); ok {
			line, reason = located.Mark.Line+1, located.Message
		}
		fix := `put quotes around text that holds ": " or starts with a bracket`
		if bytes.ContainsAny(frontmatter, "\u00a0\u200b") {
			fix = "it holds a no-break or zero-width space, so retype that, or " + fix
		}
		return fields, "", fmt.Errorf("%s:%d: invalid frontmatter: %s; %s", file, line, reason, fix)
	}
	return fields, string(bytes.TrimSpace(rest)), nil
}
