package git

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/natefinch/atomic"
	cp "github.com/otiai10/copy"
)

// loansFile is written once a worktree is whole.
const loansFile = "osf-loans-1.json"

// loans holds the hash that each lent file had when it was copied, by its path from the repository's top.
type loans map[string]string

func (w Workspace) readLoans() (lent loans, err error) {
	data, err := os.ReadFile(w.private(loansFile))
	if err == nil {
		err = json.Unmarshal(data, &lent)
	}
	return lent, err
}

func (w Workspace) writeLoans(lent loans) error {
	data, err := json.Marshal(lent)
	if err != nil {
		return err
	}
	return atomic.WriteFile(w.private(loansFile), bytes.NewReader(data))
}

// lend copies the files below Lend that the base lacks, or that the user has changed and not committed.
func (w Workspace) lend() error {
	wanted, err := w.lendable()
	if err := errors.Join(err, w.keepEditedLoans()); err != nil {
		return err
	}
	return w.copyLoans(wanted...)
}

// copyLoans lends more paths, and those lent before again.
func (w Workspace) copyLoans(more ...string) error {
	lent, err := w.readLoans()
	if err != nil {
		return err
	}
	root, _ := Root(w.Project)
	for _, path := range slices.AppendSeq(more, maps.Keys(lent)) {
		if info, err := os.Lstat(filepath.Join(root, path)); err == nil && !info.IsDir() {
			lent[path], _ = hashFile(os.DirFS(root), path)
		}
	}
	// The list comes first, so that no crash leaves a copy that would be committed.
	if err := w.writeLoans(lent); err != nil {
		return err
	}
	for path := range lent {
		if err := lendFile(root, w.Dir(), path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func (w Workspace) lendable() ([]string, error) {
	present := slices.DeleteFunc(slices.Clone(w.Lend), func(path string) bool { return !exists(filepath.Join(w.Project, path)) })
	if len(present) == 0 {
		return nil, nil
	}
	var lists [3][]string
	for i, args := range [][]string{
		{"ls-files", "-z", "--full-name", "--cached", "--others", "--exclude=node_modules", "--exclude=**/.osf/state"},
		{"ls-tree", "-z", "--full-name", "-r", "--name-only", w.Base},
		{"diff", "-z", "--name-only", "--no-relative", "--no-renames", "HEAD"},
	} {
		output, err := w.user().do(slices.Concat(args, []string{"--"}, present)...)
		if err != nil {
			return nil, err
		}
		lists[i] = records(output)
	}
	onDisk, inBase, uncommitted := lists[0], lists[1], lists[2]
	slices.Sort(inBase)
	return append(slices.DeleteFunc(onDisk, func(path string) bool {
		_, found := slices.BinarySearch(inBase, path)
		return found
	}), uncommitted...), nil
}

func lendFile(root, dir, path string) error {
	from, to := filepath.Join(root, path), filepath.Join(dir, path)
	target, err := filepath.EvalSymlinks(from)
	if err != nil || belowLink(dir, path) {
		return err
	}
	if err := errors.Join(os.MkdirAll(filepath.Dir(to), 0o777), os.RemoveAll(to)); err != nil {
		return err
	}
	if !strings.HasPrefix(target, root+string(filepath.Separator)) {
		return os.Symlink(target, to) // A relative link out of the repository would miss from here.
	}
	return cp.Copy(from, to)
}

// belowLink reports whether a folder on the way to path is a link, through which a write could
// reach the user's own files.
func belowLink(dir, path string) bool {
	for parent := filepath.Dir(path); parent != "."; parent = filepath.Dir(parent) {
		if _, err := os.Readlink(filepath.Join(dir, parent)); err == nil {
			return true
		}
	}
	return false
}

// EditsDir returns the folder that gets a copy of each lent file that was changed in the worktree.
func (w Workspace) EditsDir() string { return filepath.Join(w.Home, "config-edits", w.Name) }

func (w Workspace) keepEditedLoans() error {
	lent, err := w.readLoans()
	for path, was := range lent {
		if now, unreadable := hashFile(os.DirFS(w.Dir()), path); unreadable == nil && now != was {
			err = errors.Join(err, cp.Copy(filepath.Join(w.Dir(), path), filepath.Join(w.EditsDir(), path)))
		}
	}
	return err
}
