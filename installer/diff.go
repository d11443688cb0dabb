package installer

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/tidwall/gjson"

	"osf/assets"
	"osf/harnesses"
	"osf/harnesses/configfile"
)

// Diff returns the plan as unified diffs, with secrets masked. It leaves out the lock and the merge bases.
func (p *Plan) Diff() string {
	files := slices.DeleteFunc(slices.Clone(p.disk.order), func(f *file) bool { return !f.changed() || f == p.lock || f == p.bases })
	// What happens to the user's files matters more than the text of new ones, so it comes first.
	slices.SortFunc(files, func(a, b *file) int {
		return cmp.Or(cmp.Compare(b.before.shape, a.before.shape), cmp.Compare(a.path, b.path))
	})
	var out strings.Builder
	ours := wordsOf(p.ourWords...)
	for _, f := range files {
		shown := p.Site.Show(f.path)
		mask := masker{ours: ours}
		if f.config {
			mask.allowed = harmlessWords(meaning(f.path, f.before), meaning(f.path, f.after))
		}
		out.WriteString(unified(label(shown, f.before), label(shown, f.after), f.before.text(), f.after.text(), mask))
		if f.before.shape == regular && f.after.shape == regular && f.before.executable != f.after.executable {
			out.WriteString("The run bit of " + shown + " changes.\n")
		}
	}
	return out.String()
}

// Diff shows how the pack's version of an open unit differs from the user's, with secrets masked.
func (c Change) Diff() string {
	mask := masker{ours: wordsOf(c.theirs)}
	if isJSON(c.kind) {
		mask.allowed = harmlessWords(slices.Concat([]byte("{"), gjson.AppendJSONString(nil, c.Key[len(c.Key)-1]), []byte(":"), c.mine, []byte("}")))
	}
	// A template is one long string, and reads better with its line breaks.
	lines := func(content []byte) []byte {
		if isJSON(c.kind) {
			return bytes.ReplaceAll(readable(c.kind, content), []byte(`\n`), []byte("\n"))
		}
		return plain(content)
	}
	return unified("mine", "new", lines(c.mine), lines(c.theirs), mask)
}

// meaning returns a config file as JSON, or nothing if it cannot be parsed.
func meaning(path string, s snapshot) []byte {
	doc, err := configfile.Parse(configfile.FormatOf(path), s.data)
	if err != nil {
		return nil
	}
	return doc.JSON()
}

func label(path string, s snapshot) string {
	switch s.shape {
	case absent:
		return "/dev/null"
	case symlink:
		return path + " (link)"
	default:
		return path
	}
}

// readable lays out a unit's content for a person.
func readable(kind harnesses.Kind, content []byte) []byte {
	var out bytes.Buffer
	if !isJSON(kind) || json.Indent(&out, content, "", "  ") != nil {
		return content
	}
	return append(out.Bytes(), '\n')
}

func unified(fromName, toName string, from, to []byte, mask masker) string {
	if assets.IsBinary(from) || assets.IsBinary(to) {
		return "Binary files " + fromName + " and " + toName + " differ\n"
	}
	diff, _ := udiff.ToUnifiedDiff(fromName, toName, string(from), udiff.Lines(string(from), string(to)), udiff.DefaultContextLines) // its own edits always apply
	for _, hunk := range diff.Hunks {
		for i, line := range hunk.Lines {
			hunk.Lines[i].Content = mask.line(line.Content)
		}
	}
	return diff.String()
}
