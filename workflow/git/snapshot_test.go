//go:build unix

package git

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestMain(m *testing.M) {
	for _, variable := range []string{
		"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "XDG_CONFIG_HOME=" + os.DevNull,
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
	} {
		name, value, _ := strings.Cut(variable, "=")
		if err := os.Setenv(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}

func shell(t testing.TB, dir, script string) string {
	t.Helper()
	cmd := exec.Command("/bin/sh", "-ec", script)
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}

func snapshot(t testing.TB, dir string) Snapshot {
	t.Helper()
	s, err := TakeSnapshot(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func wantChanged(t *testing.T, before, after Snapshot, want ...string) {
	t.Helper()
	if got := after.ChangedSince(before); !slices.Equal(got, want) {
		t.Errorf("changed: %q, want %q", got, want)
	}
	if same := before.Fingerprint() == after.Fingerprint(); same != (len(want) == 0) {
		t.Errorf("fingerprints equal: %v, with %q changed", same, want)
	}
}

const (
	sampleFiles = "mkdir src; echo one >a; echo two >src/b; echo '*.log' >.gitignore; ln -s a link\n"
	commitAll   = "\ngit add -A; git commit -qm change\n"
	submodule   = "git init -q sub; (cd sub; echo x >x" + commitAll + "); git submodule -q add ./sub sub" + commitAll
)

type change struct {
	setup, action string
	want          []string
}

// anywhere holds the cases that need no repository.
var anywhere = map[string]change{
	"edit of equal size": {"", "echo won >a", []string{"a"}},
	"second edit":        {"echo 1 >a", "echo 2 >a", []string{"a"}},
	"new file":           {"", "mkdir -p new/deep; echo >new/deep/c", []string{"new/deep/c"}},
	"odd name":           {"", `echo >"$(printf -- '-é "*\n\tx')"`, []string{"-é \"*\n\tx"}},
	"removal":            {"", "rm a", []string{"a"}},
	"rename":             {"", "mv a c", []string{"a", "c"}},
	"executable bit":     {"", "chmod +x a", []string{"a"}},
	"link target":        {"", "rm link; ln -s missing link", []string{"link"}},
	"file to folder":     {"", "rm a; mkdir a; echo >a/c", []string{"a", "a/c"}},
	"folder to link":     {"", "mv src lib; ln -s lib src", []string{"lib/b", "src", "src/b"}},
	"touch":              {"", "touch -t 200001010000 a", nil},
	"edit undone":        {"", "echo other >a; echo one >a", nil},
	"named pipe":         {"", "mkfifo pipe", nil},
	"empty .git folder":  {"", "mkdir -p .git src/.git", nil},
	"runtime state":      {"", "mkdir -p .osf/state; echo >.osf/state/session.md", nil},
}

var inRepository = map[string]change{
	"ignored file":         {"", "echo >src/out.log", nil},
	"tracked ignored file": {"echo >x.log; git add -f x.log", "echo more >x.log", []string{"x.log"}},
	"staging":              {"echo 1 >a; echo 2 >new; rm src/b; chmod +x new; ln -s a l2", "git add -A", nil},
	"commit":               {"echo 1 >a; echo 2 >new; rm src/b", commitAll, nil},
	"unstaging":            {"echo 1 >a; echo 2 >new; git add -A", "git reset -q", nil},
	"untracking":           {"", "git rm -q --cached a", nil},
	"intent to add":        {"echo 2 >new", "git add -N new", nil},
	"commit with CRLF":     {`git config core.autocrlf true; printf 'x\r\n' >new`, commitAll, nil},
	"staged edit":          {"", "echo 1 >a; git add a", []string{"a"}},
	"committed edit":       {"", "echo 1 >a" + commitAll, []string{"a"}},
	"edit after staging":   {"echo 1 >a; git add a", "echo 2 >a", []string{"a"}},
	"stash":                {"echo 1 >a", "git stash -q", []string{"a"}},
	"hidden untracked":     {"git config status.showUntrackedFiles no", "echo >new", []string{"new"}},
	"assume-unchanged":     {"git update-index --assume-unchanged a", "echo 1 >a", []string{"a"}},
	"skip-worktree":        {"git update-index --skip-worktree a", "echo 1 >a", []string{"a"}},
	"sparse checkout":      {"git sparse-checkout set other", "echo 1 >a", []string{"a"}},
	"resolved conflict": {
		"git checkout -qb side; echo 1 >a" + commitAll + "git checkout -q -; echo 2 >a" + commitAll + "git merge side || echo 3 >a",
		commitAll, nil,
	},
	"submodule edit":         {submodule + "echo 1 >sub/x", "echo 2 >sub/x", []string{"sub/x"}},
	"submodule commit":       {submodule + "echo 1 >sub/x", "(cd sub" + commitAll + ")" + commitAll, nil},
	"submodule removal":      {submodule, "rm -rf sub", []string{"sub/x"}},
	"nested repository":      {"git init -q inner; echo 1 >inner/x", "echo 2 >inner/x", []string{"inner/x"}},
	"nested linked worktree": {"", "git worktree add -q side; echo 1 >side/a", nil},
}

func runChanges(t *testing.T, start string, changes map[string]change) {
	t.Helper()
	for name, c := range changes {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			shell(t, dir, start+c.setup)
			before := snapshot(t, dir)
			shell(t, dir, c.action)
			wantChanged(t, before, snapshot(t, dir), c.want...)
		})
	}
}

func TestSnapshotInARepository(t *testing.T) {
	start := "git init -q --template=\n" + sampleFiles + commitAll
	runChanges(t, start, anywhere)
	runChanges(t, start, inRepository)
}

func TestSnapshotOutsideARepository(t *testing.T) {
	runChanges(t, sampleFiles, anywhere)
	runChanges(t, sampleFiles, map[string]change{"ignored file": inRepository["ignored file"]})
}

func TestSnapshotWithoutGit(t *testing.T) {
	restorePath := fmt.Sprintf("PATH='%s'\n", os.Getenv("PATH"))
	t.Setenv("PATH", "")
	changes := map[string]change{}
	for name, c := range anywhere {
		changes[name] = change{c.setup, restorePath + c.action, c.want}
	}
	runChanges(t, restorePath+sampleFiles, changes)
}

func TestSnapshotOfAProjectInsideARepository(t *testing.T) {
	for name, c := range map[string]change{
		"tracked, so its neighbours count": {commitAll, "echo 1 >a", []string{"a"}},
		"ignored as a whole":               {"echo src >.gitignore" + commitAll, "echo 1 >a; echo 1 >src/b", []string{"b"}},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			shell(t, dir, "git init -q\n"+sampleFiles+c.setup)
			before := snapshot(t, filepath.Join(dir, "src"))
			shell(t, dir, c.action)
			wantChanged(t, before, snapshot(t, filepath.Join(dir, "src")), c.want...)
		})
	}
}

func TestSnapshotLeavesTheRepositoryAlone(t *testing.T) {
	dir := t.TempDir()
	shell(t, dir, "git init -q; git config core.splitIndex true\n"+sampleFiles+commitAll+"echo 1 >a; echo secret >new; touch src/b")
	const listing = "find .git -type f | sort | xargs cksum"
	before := shell(t, dir, listing)
	snapshot(t, dir)
	if after := shell(t, dir, listing); after != before {
		t.Errorf("before:\n%s\nafter:\n%s", before, after)
	}
}

func TestSnapshotIgnoresTheRepositoryOfACallingHook(t *testing.T) {
	dir := t.TempDir()
	shell(t, dir, "git init -q\n"+sampleFiles+commitAll)
	before := snapshot(t, dir)
	t.Setenv("GIT_DIR", t.TempDir())
	wantChanged(t, before, snapshot(t, dir))
}

func TestSnapshotOfAProjectThatHoldsTheTemporaryFolder(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	wantChanged(t, snapshot(t, dir), snapshot(t, dir))
}

func TestInMainWorktree(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	shell(t, dir, "mkdir plain; git init -q main; cd main\n"+sampleFiles+submodule+`
		git submodule -q absorbgitdirs; git worktree add -q ../linked
		git clone -q --bare . ../bare.git; git -C ../bare.git worktree add -q ../of-bare`)
	for from, want := range map[string]string{
		"plain": "plain", "main/src": "main/src", "main/sub": "main/sub",
		"linked": "main", "linked/src": "main/src", "of-bare": "bare.git",
	} {
		if got := InMainWorktree(filepath.Join(dir, from)); got != filepath.Join(dir, want) {
			t.Errorf("from %s: got %s, want %s", from, got, want)
		}
	}
}

// BenchmarkFingerprint compares the fingerprint with git status on 50,000 files, 20 of them changed.
func BenchmarkFingerprint(b *testing.B) {
	dir := b.TempDir()
	shell(b, dir, `git init -q; git config gc.auto 0
		for d in $(seq 1000); do mkdir package$d; for f in $(seq 50); do echo $f >package$d/source$f.go; done; done
		find . -name '*.go' | xargs touch -t 200001010000`+commitAll+`
		for d in $(seq 10); do echo edit >package$d/source1.go; echo new >package$d/new.go; done`)
	b.Run("osf", func(b *testing.B) {
		for b.Loop() {
			snapshot(b, dir).Fingerprint()
		}
	})
	b.Run("git-status", func(b *testing.B) {
		for b.Loop() {
			shell(b, dir, "git status")
		}
	})
}
