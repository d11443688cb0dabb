package validate

import (
	"bytes"
	"fmt"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"osf/assets"
	"osf/harnesses"
	"osf/harnesses/configfile"
)

const maxFrontmatter = 256 << 10

var errLongFrontmatter = fmt.Errorf("its frontmatter is %w of %d KB", errOverLimit, maxFrontmatter>>10)

func trimBOM(text []byte) []byte { return bytes.TrimPrefix(text, []byte(assets.BOM)) }

// parseFrontmatter reads the fields of a Markdown file, and returns its body.
func (f *file) parseFrontmatter(text []byte) (body []byte) {
	f.markdown, f.bom = true, bytes.HasPrefix(text, []byte(assets.BOM))
	frontmatter, body, found := assets.SplitFrontmatter(text)
	switch {
	case assets.IsBinary(text[:min(len(text), 8)]):
		f.syntax = &configfile.SyntaxError{Reason: "the file is not UTF-8; save it as UTF-8"}
	case len(frontmatter) > maxFrontmatter:
		f.err = errLongFrontmatter
	case found:
		f.text = bytes.Clone(frontmatter) // The body is not worth keeping.
		f.parse(configfile.YAML, f.text)
		f.blameUnquoted()
	case bytes.HasPrefix(body, []byte("---\r")):
		f.syntax = &configfile.SyntaxError{Reason: "a line ends in CR alone; save the file with LF or CRLF line endings"}
	case !startsLikeFrontmatter(bytes.TrimSpace(body)):
		f.bare = true
	case bytes.HasPrefix(body, []byte("---")):
		f.syntax = &configfile.SyntaxError{Reason: "the frontmatter is never closed; end it with a line of ---"}
		if f.unclosed = true; len(body) <= maxFrontmatter {
			f.text = bytes.Clone(body[len("---\n"):])
		}
	default:
		f.syntax = &configfile.SyntaxError{Reason: "the frontmatter does not start the file; remove the blank lines or spaces before it"}
	}
	return body
}

// blameUnquoted replaces the parser's words where the line at fault only lacks quotes, as "hint: [a] [b]" does.
func (f *file) blameUnquoted() {
	if f.syntax == nil || strings.Contains(f.syntax.Reason, "; ") {
		return
	}
	lines := strings.Split(string(f.text), "\n")
	if f.syntax.Line < 1 || f.syntax.Line > len(lines) {
		return
	}
	line := lines[f.syntax.Line-1]
	key, value, _ := splitField(line)
	if strings.Count(value, "[")+strings.Count(value, "{") != strings.Count(value, "]")+strings.Count(value, "}") {
		return // A list or an object may have been meant.
	}
	var alone, quoted file
	alone.parse(configfile.YAML, []byte(line))
	quoted.parse(configfile.YAML, mend(line, harnesses.QuoteSymbols))
	if alone.syntax != nil && alone.syntax.Reason == f.syntax.Reason && quoted.syntax == nil {
		f.syntax.Reason = key + " holds characters that have a meaning in YAML; put its value in quotes"
	}
}

func startsLikeFrontmatter(text []byte) bool {
	rest, fenced := bytes.CutPrefix(text, []byte("---\n"))
	first, _, _ := bytes.Cut(rest, []byte("\n"))
	_, _, isField := splitField(string(first))
	return fenced && isField
}

// splitField reads a line of the form "key: value" that is not indented.
func splitField(line string) (key, value string, ok bool) {
	key, value, ok = strings.Cut(line, ":")
	odd := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-' }
	return key, strings.TrimSpace(value), ok && key != "" && !strings.ContainsFunc(key, odd)
}

// as returns the file as a harness with these rules sees it, after its repairs. Lines keep their numbers.
func (f *file) as(rules *harnesses.FolderRules) *file {
	if !f.markdown || f.text == nil || f.unclosed && !rules.OpenEnded {
		return f
	}
	seen, most := f, rules.Repair
	for repair := harnesses.QuoteColons; seen.syntax != nil && repair <= most; repair++ {
		mended := *f
		if mended.parse(configfile.YAML, mend(string(f.text), repair)); mended.doc != nil {
			mended.fields = mended.doc.Get(nil)
			seen = &mended
		}
	}
	if seen.doc != nil && most < harnesses.QuoteSymbols {
		if repeats := seen.doc.Traits().Duplicates; len(repeats) > 0 {
			refused := *f
			reason := fmt.Sprintf("%s is set twice; keep one of them", name(repeats[0].Path))
			refused.doc, refused.fields, refused.syntax = nil, gjson.Result{}, &configfile.SyntaxError{Line: repeats[0].Line, Reason: reason}
			return &refused
		}
	}
	return seen
}

func mend(frontmatter string, repair harnesses.Repair) []byte {
	troubling := ":"
	if repair >= harnesses.QuoteSymbols {
		troubling = ":{}[]*&#!|>%@`"
	}
	var mended []byte
	for line := range strings.Lines(frontmatter) {
		key, value, isField := splitField(line)
		plain := isField && value != "" && !strings.ContainsAny(value[:1], `"'|>`)
		switch {
		case plain && strings.ContainsAny(value, troubling), isField && repair == harnesses.SplitLines:
			mended = append(gjson.AppendJSONString(append(mended, key+": "...), strings.Trim(value, `"'`)), '\n')
		case repair == harnesses.SplitLines:
			mended = append(mended, '\n')
		default:
			mended = append(mended, line...)
		}
	}
	return mended
}
