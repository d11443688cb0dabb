package assets_test

import (
	"bytes"
	"strings"
	"testing"

	"osf/assets"
)

// A skill means the same with a BOM and CRLF, and a fault always names its file.
func FuzzFrontmatter(f *testing.F) {
	for _, text := range []string{
		"---\nname: a\ndescription: Use it.\n---\nBody\n",
		"--- \nname: 'a'\ndescription: >\n  Two\n  lines\nmetadata: {a: [1, 2]}\n---\t\n---\n",
		"---\ndescription: Use it: now\n---\n",
		"---\na: &a [x]\nname: *a\n---",
		"---\n- list\n---\n",
		"---\n---\n",
		"No frontmatter",
	} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		meta, body, err := assets.ReadSkill("SKILL.md", text)
		if err != nil && !strings.HasPrefix(err.Error(), "SKILL.md:") {
			t.Fatalf("the error names no file: %v", err)
		}
		if bytes.ContainsRune(text, '\r') || bytes.HasPrefix(text, []byte(assets.BOM)) {
			return
		}
		saved := assets.BOM + strings.ReplaceAll(string(text), "\n", "\r\n")
		savedMeta, savedBody, savedErr := assets.ReadSkill("SKILL.md", []byte(saved))
		if savedMeta != meta || savedBody != body || (savedErr == nil) != (err == nil) {
			t.Fatalf("with a BOM and CRLF: %+v, %q, %v\nwithout: %+v, %q, %v", savedMeta, savedBody, savedErr, meta, body, err)
		}
	})
}
