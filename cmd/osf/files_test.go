package main

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() {
	maps.Copy(scriptCommands, map[string]func(*testscript.TestScript, bool, []string){
		"snapshot": snapshot, "unchanged": unchanged, "replace": replace, "crlf": crlf, "mode": mode, "unprivileged": unprivileged,
	})
	programs["osf-next"] = func() { version = "99.0.0"; main() }
}

// describeTree lists the mode and content of everything in dir but git's files.
func describeTree(ts *testscript.TestScript, dir string) string {
	var out strings.Builder
	root := ts.MkAbs(dir)
	ts.Check(fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == ".git" {
			return fs.SkipDir
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		content, _ := os.Readlink(filepath.Join(root, path))
		if info.Mode().IsRegular() {
			content = ts.ReadFile(filepath.Join(root, path))
		}
		fmt.Fprintf(&out, "%s %v %q\n", path, info.Mode(), content)
		return nil
	}))
	return out.String()
}

func snapshotFile(ts *testscript.TestScript, dir string) string {
	return filepath.Join(ts.Getenv("WORK"), ".tmp", fmt.Sprintf("snapshot-%x", ts.MkAbs(dir)[len(ts.Getenv("WORK")):]))
}

// snapshot remembers folders for unchanged: snapshot DIR...
func snapshot(ts *testscript.TestScript, _ bool, dirs []string) {
	for _, dir := range dirs {
		ts.Check(os.WriteFile(snapshotFile(ts, dir), []byte(describeTree(ts, dir)), 0o666))
	}
}

// unchanged requires folders to be, byte for byte, as at their snapshot: unchanged DIR...
func unchanged(ts *testscript.TestScript, _ bool, dirs []string) {
	for _, dir := range dirs {
		then, now := "\n"+ts.ReadFile(snapshotFile(ts, dir)), "\n"+describeTree(ts, dir)
		for line := range strings.Lines(then + now) {
			if was, is := strings.Contains(then, "\n"+line), strings.Contains(now, "\n"+line); was != is && line != "\n" {
				ts.Fatalf("%s has changed: %.400s (there before: %v, now: %v)", dir, line, was, is)
			}
		}
	}
}

// replace edits a file, with Go escapes in both texts: replace FILE OLD NEW
func replace(ts *testscript.TestScript, _ bool, args []string) {
	unescape := func(text string) string {
		unquoted, err := strconv.Unquote(`"` + strings.ReplaceAll(text, `"`, `\"`) + `"`)
		ts.Check(err)
		return unquoted
	}
	text, old := ts.ReadFile(args[0]), unescape(args[1])
	if !strings.Contains(text, old) {
		ts.Fatalf("%s does not hold %q", args[0], old)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.Replace(text, old, unescape(args[2]), 1)), 0o666))
}

// crlf gives files Windows line endings: crlf FILE...
func crlf(ts *testscript.TestScript, _ bool, files []string) {
	for _, file := range files {
		ts.Check(os.WriteFile(ts.MkAbs(file), []byte(strings.ReplaceAll(ts.ReadFile(file), "\n", "\r\n")), 0o666))
	}
}

// mode requires every file that a pattern matches to have a mode: mode PATTERN -rw-------
func mode(ts *testscript.TestScript, _ bool, args []string) {
	paths, err := filepath.Glob(ts.MkAbs(args[0]))
	if err != nil || len(paths) == 0 {
		ts.Fatalf("nothing matches %s", args[0])
	}
	for _, path := range paths {
		info, err := os.Lstat(path)
		ts.Check(err)
		if !strings.HasPrefix(info.Mode().String(), args[1]) {
			ts.Fatalf("%s has mode %v, want %s", path, info.Mode(), args[1])
		}
	}
}

// unprivileged is exits for a user whom permissions bind. As root it gives
// $WORK to another user and runs a copy of osf as that user.
func unprivileged(ts *testscript.TestScript, neg bool, args []string) {
	if os.Geteuid() == 0 {
		work := ts.Getenv("WORK")
		program, err := exec.LookPath(args[1])
		ts.Check(err)
		args = append([]string{args[0], "setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", filepath.Join(work, args[1])}, args[2:]...)
		ts.Check(ts.Exec("cp", program, work))
		ts.Check(ts.Exec("chown", "-hR", "65534:65534", work))
		for dir := filepath.Dir(work); strings.HasPrefix(dir, os.TempDir()+"/"); dir = filepath.Dir(dir) {
			ts.Check(os.Chmod(dir, 0o755))
		}
	}
	exits(ts, neg, args)
}
