package git

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// Snapshot is the content of a work tree: the name, executable bit and bytes of every file that git
// does not ignore, those of submodules included. Staging, committing and touching do not change it.
type Snapshot struct {
	files []file // sorted by path
}

type file struct {
	path    string
	content string // mode and hash
}

// TakeSnapshot describes the work tree that holds the project, or the project alone when no
// repository tracks it. It writes nothing to the repository.
func TakeSnapshot(ctx context.Context, project string) (Snapshot, error) {
	files, err := projectFiles(ctx, project)
	if err != nil {
		return Snapshot{}, fmt.Errorf("cannot fingerprint the work tree: %w", err)
	}
	files = slices.DeleteFunc(files, func(f file) bool { return isRuntimeState(f.path) })
	// Nearly all files come in order, which the stable sort is much quicker to exploit.
	slices.SortStableFunc(files, func(a, b file) int { return strings.Compare(a.path, b.path) })
	return Snapshot{files}, nil
}

// Fingerprint is equal for two snapshots exactly when their content is.
func (s Snapshot) Fingerprint() string {
	hash := sha256.New()
	var record []byte
	for _, f := range s.files {
		record = append(append(append(record[:0], f.content...), f.path...), 0)
		hash.Write(record)
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// ChangedSince lists the files that were added, edited or removed after the earlier snapshot.
func (s Snapshot) ChangedSince(earlier Snapshot) []string {
	if slices.Equal(s.files, earlier.files) {
		return nil
	}
	unmatched := make(map[string]string, len(earlier.files))
	for _, f := range earlier.files {
		unmatched[f.path] = f.content
	}
	for _, f := range s.files {
		if unmatched[f.path] == f.content {
			delete(unmatched, f.path)
		} else {
			unmatched[f.path] = f.content
		}
	}
	return slices.Sorted(maps.Keys(unmatched))
}

func isRuntimeState(path string) bool {
	return strings.HasPrefix(path, ".osf/state/") || strings.Contains(path, "/.osf/state/")
}

func projectFiles(ctx context.Context, project string) ([]file, error) {
	if _, err := exec.LookPath("git"); err != nil {
		return walkFiles(project)
	}
	root, inRepository := Root(project)
	if inRepository && root != project {
		// A repository around the project, such as one for dotfiles, may ignore all of it.
		tracked, err := worktree{dir: project}.run(ctx, "", "ls-files")
		if err != nil {
			return nil, err
		}
		inRepository = tracked != ""
	}
	if inRepository {
		return worktree{dir: root}.files(ctx)
	}

	// An empty repository kept elsewhere lets git apply the project's .gitignore files.
	scratch, err := scratchDir()
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	w := worktree{dir: project}.with("GIT_DIR="+scratch, "GIT_WORK_TREE="+project)
	if _, err := w.run(ctx, "", "init", "--quiet", "--template="); err != nil {
		return nil, err
	}
	return w.files(ctx)
}

// files takes from the index what git vouches for, and reads only the rest from disk.
func (w worktree) files(ctx context.Context) ([]file, error) {
	var index []indexEntry
	var status string
	var both errgroup.Group
	both.Go(func() (err error) {
		index, err = w.index(ctx)
		return err
	})
	both.Go(func() (err error) {
		status, err = w.run(ctx, "", "status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=all")
		return err
	})
	if err := both.Wait(); err != nil {
		return nil, err
	}

	deleted, unknown := map[string]bool{}, map[string]bool{}
	for _, line := range records(status) {
		switch inWorktree, path := line[1], strings.TrimSuffix(line[3:], "/"); inWorktree {
		case ' ':
		case 'D':
			deleted[path] = true
		default:
			unknown[path] = true
		}
	}
	files := make([]file, 0, len(index))
	for _, entry := range index {
		if !entry.watched {
			unknown[entry.path] = true
		} else if !deleted[entry.path] && !unknown[entry.path] {
			files = append(files, entry.file)
		}
	}
	read, err := w.readFiles(ctx, unknown)
	return append(files, read...), err
}

type indexEntry struct {
	file
	// watched is false where git status does not report edits: submodules, conflicts, and files
	// marked assume-unchanged or skip-worktree.
	watched bool
}

func (w worktree) index(ctx context.Context) ([]indexEntry, error) {
	listing, err := w.run(ctx, "", "ls-files", "--stage", "-v", "-z")
	lines := records(listing)
	entries := make([]indexEntry, len(lines))
	for i, line := range lines {
		facts, path, _ := strings.Cut(line, "\t") // "H 100644 <hash> 0"
		const submoduleMode = "160000"
		watched := facts[0] == 'H' && !strings.HasPrefix(facts[2:], submoduleMode)
		entries[i] = indexEntry{file{path, facts[2:]}, watched}
	}
	return entries, err
}

// readFiles describes those of the paths that are files, links or repositories of their own.
func (w worktree) readFiles(ctx context.Context, paths map[string]bool) ([]file, error) {
	var files []file
	var plain []string
	for path := range paths {
		full := filepath.Join(w.dir, path)
		info, err := os.Lstat(full)
		switch {
		case err != nil:
		case info.Mode().IsRegular() || info.Mode().Type() == os.ModeSymlink:
			plain = append(plain, path)
		case holdsRepository(full) && InMainWorktree(full) == full:
			nested, err := worktree{dir: full}.files(ctx)
			if err != nil {
				return nil, err
			}
			for _, f := range nested {
				files = append(files, file{path + "/" + f.path, f.content})
			}
		}
	}
	hashed, err := w.hashFiles(ctx, plain)
	return append(files, hashed...), err
}

// hashFiles gives files the entries that `git add` would, line-ending and other filters applied, by
// adding them to a throwaway index without storing their content.
func (w worktree) hashFiles(ctx context.Context, paths []string) ([]file, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	scratch, err := scratchDir()
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	w = w.with("GIT_INDEX_FILE=" + filepath.Join(scratch, "index"))
	slices.Sort(paths) // Git inserts into a sorted array, which is quadratic in any other order.
	_, err = w.run(ctx, strings.Join(paths, "\x00"),
		"-c", "core.splitIndex=false", "-c", "core.hooksPath="+scratch,
		"update-index", "--info-only", "--add", "--remove", "-z", "--stdin")
	if err != nil {
		return nil, err
	}
	entries, err := w.index(ctx)
	files := make([]file, len(entries))
	for i, entry := range entries {
		files[i] = entry.file
	}
	return files, err
}

// scratchDir makes a temporary folder that git ignores, should TMPDIR lie in the work tree.
func scratchDir() (string, error) {
	dir, err := os.MkdirTemp("", "osf-git-")
	if err != nil {
		return "", err
	}
	return dir, os.WriteFile(filepath.Join(dir, ".gitignore"), []byte("*\n"), 0o600)
}

// records splits output in which every item ends with a NUL.
func records(output string) []string {
	items := strings.Split(output, "\x00")
	return items[:len(items)-1]
}
