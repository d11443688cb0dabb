package installer

import (
	"strings"
	"testing"
)

func TestMergeText(t *testing.T) {
	const conflict = ""
	lines := func(letters string) []byte { return []byte(strings.Join(strings.Split(letters, ""), "\n") + "\n") }
	tests := []struct{ name, base, mine, theirs, want string }{
		{"apart", "abcde", "Xbcde", "abcdY", "XbcdY"},
		{"a removal and an addition", "abcde", "bcde", "abcdeY", "bcdeY"},
		{"the same change", "abcde", "aXcde", "aXcdY", "aXcdY"},
		{"one line", "abc", "aXc", "aYc", conflict},
		{"neighbouring lines", "abcd", "aXcd", "abYd", conflict},
		{"two additions at one spot", "ab", "aXb", "aYb", conflict},
		{"an addition inside a removal", "abcde", "abcXde", "ae", conflict},
	}
	for _, tt := range tests {
		got, clean := mergeText(lines(tt.base), lines(tt.mine), lines(tt.theirs))
		if clean != (tt.want != conflict) || clean && string(got) != string(lines(tt.want)) {
			t.Errorf("%s: got %q, clean %v", tt.name, got, clean)
		}
	}
}

func TestMergeJSON(t *testing.T) {
	const conflict = ""
	tests := []struct{ name, base, mine, theirs, want string }{
		{"other keys", `{"a":1,"b":1}`, `{"z":0,"a":2,"b":1}`, `{"a":1,"c":3}`, `{"z":0,"a":2,"c":3}`},
		{"nested", `{"e":{"a":1}}`, `{"e":{"a":1,"b":2}}`, `{"e":{"a":3}}`, `{"e":{"a":3,"b":2}}`},
		{"lines of a template", `"a\nb\nc"`, `"X\nb\nc"`, `"a\nb\nY"`, `"X\nb\nY"`},
		{"one key", `{"a":1}`, `{"a":2}`, `{"a":3}`, conflict},
		{"an edit of a removed key", `{"a":1}`, `{"a":2}`, `{}`, conflict},
		{"a list", `[1]`, `[1,2]`, `[3,1]`, conflict},
	}
	for _, tt := range tests {
		got, clean := mergeJSON([]byte(tt.base), []byte(tt.mine), []byte(tt.theirs))
		if clean != (tt.want != conflict) || clean && string(got) != tt.want {
			t.Errorf("%s: got %s, clean %v", tt.name, got, clean)
		}
	}
}

func FuzzMergeText(f *testing.F) {
	f.Add("a\nb\nc\n", "x\nb\nc\n", "a\nb\ny")
	f.Fuzz(func(t *testing.T, base, mine, theirs string) {
		merged, clean := mergeText([]byte(base), []byte(mine), []byte(theirs))
		if !clean {
			return
		}
		for line := range strings.Lines(mine) {
			if !strings.Contains(base, line) && !strings.Contains(string(merged), line) {
				t.Fatalf("the merge %q lost %q", merged, line)
			}
		}
		if base == theirs && string(merged) != mine {
			t.Fatalf("with nothing new the merge is %q", merged)
		}
	})
}
