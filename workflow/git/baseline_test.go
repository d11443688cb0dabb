//go:build unix

package git

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestBaselineShowsLaterChangesOnly(t *testing.T) {
	const commit = "git init -q; echo one >app/a; echo one >app/b; echo one >outside; echo '*.log' >.gitignore; git add -A; git commit -qm one\n"
	for name, setUp := range map[string]string{
		"committed":   commit,
		"no commit":   "git init -q; echo one >app/a; echo one >app/b; echo '*.log' >.gitignore\n",
		"split index": commit + "git config core.splitIndex true; git update-index --split-index\n",
	} {
		t.Run(name, func(t *testing.T) {
			repo := filepath.Join(t.TempDir(), "a:é\u00a0\"b")
			if err := os.MkdirAll(filepath.Join(repo, "app"), 0o777); err != nil {
				t.Fatal(err)
			}
			shell(t, repo, setUp+"echo earlier >>app/a; echo earlier >app/untracked")
			const describe = "find .git -type f -exec cksum {} + | sort"
			before := shell(t, repo, describe)

			b := Baseline{Dir: filepath.Join(repo, "app"), Scratch: t.TempDir()}
			record, err := b.Record(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			shell(t, repo, "echo later >>app/a; rm app/b; echo later >app/new; echo later >app/x.log; echo later >outside")
			if shell(t, repo, describe) != before {
				t.Error("the repository changed")
			}
			shell(t, repo, "git add -A; git commit -qm two")
			diff, err := b.Diff(t.Context(), record)
			if err != nil {
				t.Fatal(err)
			}
			want := []FileChange{{"a", 1, 0}, {"b", 0, 1}, {"new", 1, 0}}
			if !slices.Equal(diff.Files, want) || strings.Contains(diff.Patch, "+earlier") {
				t.Errorf("files: %v, want %v\n%s", diff.Files, want, diff.Patch)
			}
		})
	}
}
