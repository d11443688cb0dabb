package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// A Baseline is the content that a work tree had at one moment, untracked files included, kept to
// show what has changed since. Nothing of it is written to the repository.
type Baseline struct {
	// Dir is the project, and only changes below it count.
	Dir string
	// Scratch is a folder that git ignores, for the content that the repository lacks.
	Scratch string
}

// Record stores the present content, and returns the name under which Diff finds it.
func (b Baseline) Record(ctx context.Context) (string, error) {
	_, tree, err := b.writeTree(ctx)
	return tree, err
}

// Diff returns how the present content differs from a record.
func (b Baseline) Diff(ctx context.Context, record string) (Diff, error) {
	w, tree, err := b.writeTree(ctx)
	if err != nil {
		return Diff{}, err
	}
	return w.diff(ctx, record, tree)
}

// writeTree adds every file to a copy of the index, which spares git reading those that have not changed.
func (b Baseline) writeTree(ctx context.Context) (w worktree, tree string, err error) {
	w = worktree{dir: b.Dir}
	paths, err := w.run(ctx, "", "rev-parse", "--path-format=absolute", "--git-path", "index", "--git-path", "objects", "--show-prefix")
	if err != nil {
		return w, "", err
	}
	lines := strings.Split(paths, "\n")
	index, objects, prefix := lines[0], lines[1], lines[2]
	ownIndex, ownObjects := filepath.Join(b.Scratch, "index"), filepath.Join(b.Scratch, "objects")
	if err := os.MkdirAll(filepath.Join(ownObjects, "info"), 0o700); err != nil {
		return w, "", err
	}
	if err := copyIndex(index, ownIndex); err != nil {
		return w, "", err
	}
	if err := os.WriteFile(filepath.Join(ownObjects, "info", "alternates"), []byte(objects+"\n"), 0o600); err != nil {
		return w, "", err
	}
	w = w.with("GIT_INDEX_FILE="+ownIndex, "GIT_OBJECT_DIRECTORY="+ownObjects)
	quietly := []string{"-c", "core.splitIndex=false", "-c", "core.safecrlf=false", "-c", "core.hooksPath=" + b.Scratch}
	if _, err := w.run(ctx, "", append(quietly, "add", "--all", "--", ".")...); err != nil {
		return w, "", err
	}
	tree, err = w.run(ctx, "", append(quietly, "write-tree", "--prefix="+prefix)...)
	return w, strings.TrimSpace(tree), err
}

// copyIndex keeps the index's time, by which git knows the entries that it cannot trust.
func copyIndex(from, to string) error {
	_ = os.Remove(to + ".lock") // Left by a git that was killed.
	info, err := os.Stat(from)
	if errors.Is(err, fs.ErrNotExist) {
		return os.RemoveAll(to)
	}
	data, readErr := os.ReadFile(from)
	if err := errors.Join(err, readErr); err != nil {
		return err
	}
	return errors.Join(os.WriteFile(to, data, 0o600), os.Chtimes(to, info.ModTime(), info.ModTime()))
}
