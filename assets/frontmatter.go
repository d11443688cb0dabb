package assets

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/goccy/go-yaml"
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

// decode reads a file's frontmatter into a T, and returns that and the trimmed body.
func decode[T any](file string, text []byte, options ...yaml.DecodeOption) (fields T, body string, err error) {
	frontmatter, rest, found := SplitFrontmatter(text)
	switch {
	case IsBinary(text):
		return fields, "", fmt.Errorf("%s:1: not UTF-8 text; save it as UTF-8", file)
	case !found:
		return fields, "", fmt.Errorf("%s:1: no frontmatter; start the file with its fields between two --- lines", file)
	case len(frontmatter) > maxFrontmatter:
		return fields, "", fmt.Errorf("%s:1: frontmatter is over %d KB; move the text into the body", file, maxFrontmatter>>10)
	}
	if err := yaml.UnmarshalWithOptions(frontmatter, &fields, options...); err != nil {
		line, reason := 1, err.Error()
		if located, ok := errors.AsType[yaml.Error](err); ok && located.GetToken() != nil {
			line, reason = located.GetToken().Position.Line+1, located.GetMessage()
		}
		return fields, "", fmt.Errorf("%s:%d: invalid frontmatter: %s; check the key, and quote a value that holds \": \"", file, line, reason)
	}
	return fields, string(bytes.TrimSpace(rest)), nil
}
