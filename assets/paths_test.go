package assets

import (
	"strings"
	"testing"
	"testing/fstest"
)

func TestPackPathsWorkOnEverySystem(t *testing.T) {
	const odd, clash = "not a name that every system allows", "differ only in letter case"
	for path, want := range map[string]string{
		"skills/a/Notes on C#.md": "",
		"skills/a/console.log":    "",
		"skills/a/com10":          "",
		"skills/a/.env.example":   "",
		"skills/a/c:x":            odd,
		`skills/a/docs\x.md`:      odd,
		"skills/a/why?.md":        odd,
		"skills/a/etc./x":         odd,
		"skills/a/x ":             odd,
		"skills/a/AUX.tar.gz":     odd,
		"skills/a/lpt1":           odd,
		"skills/con/SKILL.md":     odd,
		"skills/a/skill.md":       clash,
		"Skills/b/SKILL.md":       clash,
	} {
		_, err := load(fstest.MapFS{"skills/a/SKILL.md": {}, path: {}}, "team")
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", path, err, want)
		}
	}
}
