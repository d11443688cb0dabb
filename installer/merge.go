package installer

import (
	"bytes"
	"cmp"
	"path"
	"slices"

	"github.com/aymanbagabas/go-udiff"
	"github.com/tidwall/gjson"

	"osf/assets"
	"osf/harnesses/configfile"
	"osf/templates"
)

// mergeText applies both sides' changes to base. Changes that overlap or even
// touch fail the merge, since nobody has read them next to each other.
func mergeText(base, mine, theirs []byte) ([]byte, bool) {
	if slices.ContainsFunc([][]byte{base, mine, theirs}, assets.IsBinary) {
		return nil, false
	}
	original := string(base)
	edits := append(hunks(original, string(mine)), hunks(original, string(theirs))...)
	slices.SortFunc(edits, func(a, b udiff.Edit) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	edits = slices.Compact(edits)
	for i := 1; i < len(edits); i++ {
		if edits[i].Start <= edits[i-1].End {
			return nil, false
		}
	}
	merged, err := udiff.Apply(original, edits)
	return []byte(merged), err == nil
}

// parses reports whether a file's settings can be read. Two edits far apart can still both add one key.
func parses(name string, text []byte) bool {
	format := configfile.FormatOf(name)
	switch path.Ext(name) {
	case ".md":
		text, _, _ = assets.SplitFrontmatter(text)
		format = configfile.YAML
	case ".json", ".jsonc", ".toml", ".yaml", ".yml":
	default:
		return true
	}
	doc, err := configfile.Parse(format, text)
	return err == nil && len(doc.Traits().Duplicates) == 0
}

// hunks returns the line edits from before to after, with neighbours joined into one.
func hunks(before, after string) []udiff.Edit {
	var joined []udiff.Edit
	for _, edit := range udiff.Lines(before, after) {
		if last := len(joined) - 1; last >= 0 && joined[last].End == edit.Start {
			joined[last].End, joined[last].New = edit.End, joined[last].New+edit.New
		} else {
			joined = append(joined, edit)
		}
	}
	return joined
}

// mergeJSON is mergeText for a config entry: objects merge by key, and strings by line.
func mergeJSON(base, mine, theirs []byte) ([]byte, bool) {
	return mergeValue(gjson.ParseBytes(base), gjson.ParseBytes(mine), gjson.ParseBytes(theirs))
}

// mergeValue returns nothing for a value that the merge removes.
func mergeValue(base, mine, theirs gjson.Result) ([]byte, bool) {
	switch {
	case sameValue(base, theirs) || sameValue(mine, theirs):
		return []byte(mine.Raw), true
	case sameValue(base, mine):
		return []byte(theirs.Raw), true
	case mine.IsObject() && theirs.IsObject() && (base.IsObject() || !base.Exists()):
		return mergeObject(base, mine, theirs)
	case base.Type == gjson.String && mine.Type == gjson.String && theirs.Type == gjson.String:
		merged, ok := mergeText([]byte(base.Str), []byte(mine.Str), []byte(theirs.Str))
		return templates.JSON(string(merged)), ok
	}
	return nil, false
}

func mergeObject(base, mine, theirs gjson.Result) ([]byte, bool) {
	inBase, inMine, inTheirs := base.Map(), mine.Map(), theirs.Map()
	var members [][]byte
	done := map[string]bool{}
	for _, side := range []gjson.Result{mine, theirs} {
		for key := range side.ForEach {
			if done[key.Str] {
				continue
			}
			done[key.Str] = true
			value, ok := mergeValue(inBase[key.Str], inMine[key.Str], inTheirs[key.Str])
			if !ok {
				return nil, false
			}
			if len(value) > 0 {
				members = append(members, slices.Concat([]byte(key.Raw), []byte(":"), value))
			}
		}
	}
	return slices.Concat([]byte("{"), bytes.Join(members, []byte(",")), []byte("}")), true
}

func sameValue(a, b gjson.Result) bool {
	return a.Exists() == b.Exists() && (!a.Exists() || configfile.Equal([]byte(a.Raw), []byte(b.Raw)))
}
