package git

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	cp "github.com/otiai10/copy"
)

// keptRefs holds work that is on no branch.
const keptRefs = "refs/osf/kept/"

// ownIdentity signs the commits that are not the user's, and theirs where git knows no name.
var ownIdentity = []string{"GIT_AUTHOR_NAME=osf", "GIT_AUTHOR_EMAIL=osf@localhost", "GIT_COMMITTER_NAME=osf", "GIT_COMMITTER_EMAIL=osf@localhost"}

// work is what a worktree holds, whether or not the agent has committed it.
type work struct {
	tree string
	// base is the newest commit below the work that is not part of it.
	base    string
	changed bool
}

func (w Workspace) work() (found work, err error) {
	// Base counts as well as the target, which may have been rewritten or deleted since.
	args := []string{"merge-base", "HEAD", w.Base}
	if tip, err := w.Tip(); err == nil {
		args = append(args, tip)
	}
	if found.base, err = w.own().do(args...); err != nil {
		return work{}, err
	}
	found.tree, err = w.tree(found.base)
	found.changed = found.tree != w.own().resolve(found.base+"^{tree}")
	return found, err
}

// tree stores the worktree's files, with the lent ones as base has them. It leaves the index alone.
func (w Workspace) tree(base string) (string, error) {
	lent, err := w.readLoans()
	if err != nil {
		return "", err
	}
	scratch, err := os.MkdirTemp(w.private(""), "osf-index-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	index := filepath.Join(scratch, "index")
	// By the time of the index, git knows which of its entries it cannot trust.
	if err := cp.Copy(w.private("index"), index, cp.Options{PreserveTimes: true}); err != nil {
		return "", err
	}
	staging := w.own().with("GIT_INDEX_FILE="+index, "GIT_LITERAL_PATHSPECS=1")
	untracked, err := staging.do("ls-files", "-z", "--others", "--exclude-standard")
	if err != nil {
		return "", err
	}
	added := slices.DeleteFunc(records(untracked), func(path string) bool { _, isLent := lent[path]; return isLent })
	if i := slices.IndexFunc(added, func(path string) bool { return strings.HasSuffix(path, "/") }); i >= 0 {
		return "", fmt.Errorf("%s is a git repository of its own, so its files cannot be committed; remove its .git, or ignore it", filepath.Join(w.Dir(), added[i]))
	}
	if _, err := staging.do("add", "--update"); err != nil {
		return "", err
	}
	if err := staging.onPaths(added, "update-index", "--add", "--remove", "--replace", "-z", "--stdin"); err != nil {
		return "", err
	}
	if err := staging.onPaths(slices.Collect(maps.Keys(lent)), "reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul", base); err != nil {
		return "", err
	}
	return staging.do("write-tree")
}

func (w worktree) onPaths(paths []string, args ...string) (err error) {
	if len(paths) > 0 {
		_, err = w.feed(strings.Join(paths, "\x00")+"\x00", args...)
	}
	return err
}

// Diff returns the work so far. It may be called while an agent is at it.
func (w Workspace) Diff(ctx context.Context) (Diff, error) {
	if !w.Exists() {
		return Diff{Files: []FileChange{}}, nil
	}
	work, err := w.work()
	if err != nil {
		return Diff{}, err
	}
	return w.own().diff(ctx, work.base, work.tree)
}

// Kept is work that is stored as one commit, under a ref that is no branch.
type Kept struct{ Commit, Ref string }

// Keep stores the work so far. The result is zero if there is none.
func (w Workspace) Keep() (Kept, error) {
	work, err := w.work()
	if err != nil || !work.changed {
		return Kept{}, err
	}
	return w.keep(work.tree, work.base)
}

func (w Workspace) keep(tree, base string) (kept Kept, err error) {
	kept.Ref = keptRefs + w.Name + "/" + tree[:12]
	if kept.Commit = w.own().resolve(kept.Ref); kept.Commit != "" {
		return kept, nil
	}
	if kept.Commit, err = w.snapshotCommit(tree, base); err == nil {
		_, err = w.own().do("update-ref", kept.Ref, kept.Commit)
	}
	return kept, err
}

// keepLeftBranch stores the branch's commits if the worktree has gone elsewhere, as in an
// unfinished rebase, since its files then do not hold that work.
func (w Workspace) keepLeftBranch() error {
	tip := w.own().resolve(heads + w.Branch())
	if tip == "" || w.contains("HEAD", tip) {
		return nil
	}
	_, err := w.own().do("update-ref", keptRefs+w.Name+"/"+tip[:12], tip)
	return err
}

func (w Workspace) snapshotCommit(tree, parent string) (string, error) {
	return w.own().with(ownIdentity...).do("commit-tree", "-p", parent, "-m", "Unmerged work of "+w.Branch(), tree)
}

// Adopt replaces the work with that of a commit on top of Base. What was there is kept.
func (w Workspace) Adopt(commit string) error {
	if _, err := w.Keep(); err != nil {
		return err
	}
	return w.replace(w.Base, commit)
}

// Unchanged runs fn, and then undoes what it did to files that git does not ignore.
func (w Workspace) Unchanged(fn func()) error {
	before, err := w.work()
	if err != nil {
		return err
	}
	fn()
	if after, err := w.tree(before.base); err != nil || after == before.tree {
		return err
	}
	return w.replace(before.base, before.tree)
}

// replace puts the branch at head and the files at content, removing any that content lacks.
func (w Workspace) replace(head, content string) error {
	current, err := w.tree("HEAD")
	if err != nil {
		return err
	}
	return w.overwrite(
		[]string{"symbolic-ref", "HEAD", heads + w.Branch()},
		[]string{"reset", "--quiet", head, "--"},
		[]string{"read-tree", "--reset", current},
		[]string{"read-tree", "--reset", "-u", content})
}

// overwrite runs commands that may write over lent files, and lends those again.
func (w Workspace) overwrite(commands ...[]string) error {
	if err := w.keepEditedLoans(); err != nil {
		return err
	}
	failure := w.own().each(commands...)
	if err := w.copyLoans(); err != nil {
		return err
	}
	return failure
}
