package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"osf/harnesses/process"
)

// A Workspace is a worktree of osf's own, on a branch of its own, where an agent does one piece of
// work. All its state is on disk, and every method can be called again after a crash.
type Workspace struct {
	// Project is the user's folder. Home is a folder that git ignores, and holds all workspaces.
	Project, Home string
	Name          string
	// Base is the commit that the work began at, and Target the branch that it is for.
	Base, Target string
	// Lend names the project's files and folders that the agent must see as they are on disk,
	// tracked or not. What is lent is never committed.
	Lend []string
}

// Dir returns the top of the worktree.
func (w Workspace) Dir() string { return filepath.Join(w.Home, "worktrees", w.Name) }

// WorkDir returns the worktree's counterpart of the project, which may be below the repository's top.
func (w Workspace) WorkDir() string {
	root, _ := Root(w.Project)
	return filepath.Join(w.Dir(), strings.TrimPrefix(w.Project, root))
}

// Branch returns the name of the workspace's branch.
func (w Workspace) Branch() string { return workPrefix + w.Name }

func (w Workspace) own() worktree  { return worktree{dir: w.Dir()} }
func (w Workspace) user() worktree { return worktree{dir: w.Project} }

// quiet keeps git from maintaining the repository while others use it, and from leaving a daemon.
var quiet = []string{"-c", "gc.auto=0", "-c", "maintenance.auto=false", "-c", "core.fsmonitor=false", "-c", "submodule.recurse=false"}

// do runs a git command without hooks and to its end, even if osf is interrupted or killed: one
// that is cut short leaves locks, or half a checkout. It trims the line break off the output.
func (w worktree) do(args ...string) (string, error) { return w.feed("", args...) }

func (w worktree) feed(input string, args ...string) (string, error) {
	cmd := exec.Command("git", slices.Concat(quiet, []string{"-c", "core.hooksPath=" + os.DevNull}, args)...)
	cmd.SysProcAttr = process.Detached()
	output, err := w.execute(context.Background(), cmd, input, (*exec.Cmd).Run)
	return strings.TrimRight(output, "\n"), err
}

// each runs commands in turn until one fails.
func (w worktree) each(commands ...[]string) error {
	for _, args := range commands {
		if _, err := w.do(args...); err != nil {
			return err
		}
	}
	return nil
}

// resolve returns the object that a name stands for, or "".
func (w worktree) resolve(name string) string {
	id, _ := w.do("rev-parse", "--quiet", "--verify", name)
	return id
}

// Tip returns the commit that the target is at.
func (w Workspace) Tip() (string, error) {
	tip, err := w.user().do("show-ref", "--verify", "--hash", heads+w.Target)
	if err != nil {
		return "", fmt.Errorf("there is no branch %q; create it, or give the task another", w.Target)
	}
	return tip, nil
}

// locked runs fn while no other workspace of this home, in any process, holds the named lock.
func (w Workspace) locked(ctx context.Context, name string, fn func() error) error {
	lock := flock.New(filepath.Join(w.Home, name+".lock"))
	if _, err := lock.TryLockContext(ctx, 2*time.Millisecond); err != nil {
		return err
	}
	defer func() { _ = lock.Unlock() }()
	return fn()
}

// registry is locked for git's list of worktrees, which git cannot read while it adds to it.
func (w Workspace) registry(args ...string) (output string, err error) {
	err = w.locked(context.Background(), "worktrees", func() (err error) {
		output, err = w.user().do(append([]string{"worktree"}, args...)...)
		return err
	})
	return output, err
}

// private returns the path of a file in git's folder for this worktree.
func (w Workspace) private(name string) string {
	dir, ok := follow(w.Dir(), ".git", "gitdir: ")
	if !ok {
		dir = filepath.Join(w.Dir(), ".git")
	}
	return filepath.Join(dir, name)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Exists reports whether the worktree is there, and whole.
func (w Workspace) Exists() bool { return w.Name != "" && exists(w.private(loansFile)) }

// Open makes the worktree, or takes up the one there is, and lends it the project's files afresh.
func (w Workspace) Open() error {
	if err := w.mend(); err != nil {
		return err
	}
	return w.lend()
}

// mend brings the worktree from wherever a crash or a person left it to a checkout of its branch.
func (w Workspace) mend() error {
	if link, err := os.Lstat(filepath.Join(w.Dir(), ".git")); err != nil {
		if err := w.add(); err != nil {
			return err
		}
	} else if link.IsDir() {
		return fmt.Errorf("%s has been made a repository of its own; copy your work out of it and remove it", w.Dir())
	} else if !exists(w.private("HEAD")) {
		// The project has been moved.
		if _, err := w.registry("repair", w.Dir()); err != nil || !exists(w.private("HEAD")) {
			return errors.Join(fmt.Errorf("git no longer knows the worktree %s; copy your work out of it and remove it", w.Dir()), err)
		}
	}
	_ = os.Remove(w.private("index.lock"))
	if w.Exists() {
		return w.Abort()
	}
	if _, err := w.own().do("reset", "--quiet", "--hard"); err != nil {
		return err
	}
	return w.writeLoans(loans{})
}

func (w Workspace) add() error {
	// Twice forced, git replaces its record of a folder that is gone. It refuses one with content.
	args := []string{"add", "--quiet", "--force", "--force", "--no-checkout", w.Dir()}
	if w.user().resolve(heads+w.Branch()) == "" {
		_, err := w.registry(append(args, "-b", w.Branch(), w.Base)...)
		return err
	}
	checkouts, err := w.checkouts()
	for _, c := range checkouts {
		switch {
		case c.branch != w.Branch():
		case c.dir != w.Dir() && exists(c.dir):
			return fmt.Errorf("the branch %s is checked out in %s; switch to another there first", c.branch, c.dir)
		default:
			_, _ = w.registry("remove", "--force", "--force", c.dir) // It may be where the project was before a move.
		}
	}
	if err == nil {
		_, err = w.registry(append(args, w.Branch())...)
	}
	return err
}

// A checkout is one of the repository's worktrees. It has no branch if its head is detached.
type checkout struct {
	worktree
	branch string
}

func (w Workspace) checkouts() (all []checkout, err error) {
	list, err := w.registry("list", "--porcelain")
	for line := range strings.SplitSeq(list, "\n") {
		if dir, ok := strings.CutPrefix(line, "worktree "); ok {
			all = append(all, checkout{dir: dir})
		} else if branch, ok := strings.CutPrefix(line, "branch "+heads); ok {
			all[len(all)-1].branch = branch
		}
	}
	return all, err
}

// Close removes the worktree. Work that is not merged stays on the branch, and is reported as kept.
func (w Workspace) Close() (kept bool, err error) {
	err = w.remove(func(tree, base string) error {
		commit, err := w.snapshotCommit(tree, base)
		if err == nil {
			_, err = w.own().do("update-ref", heads+w.Branch(), commit)
		}
		kept = err == nil
		return err
	})
	if err != nil || kept {
		return kept, err
	}
	return false, w.deleteBranch()
}

// Shelve removes the worktree and its branch. Work that is not merged stays as [Workspace.Keep] leaves it.
func (w Workspace) Shelve() error {
	err := w.remove(func(tree, base string) error {
		_, err := w.keep(tree, base)
		return err
	})
	if err != nil {
		return err
	}
	return w.deleteBranch()
}

func (w Workspace) deleteBranch() error {
	_, err := w.user().do("update-ref", "-d", heads+w.Branch())
	return err
}

// remove takes the worktree away once save has stored any work that is not merged.
func (w Workspace) remove(save func(tree, base string) error) error {
	if !exists(w.Dir()) && w.user().resolve(heads+w.Branch()) == "" {
		return nil
	}
	if err := w.mend(); err != nil {
		return err
	}
	if err := w.keepLeftBranch(); err != nil {
		return err
	}
	work, err := w.work()
	if err == nil && work.changed {
		err = save(work.tree, work.base)
	}
	if err := errors.Join(err, w.checkSubmodules(), w.keepEditedLoans()); err != nil {
		return err
	}
	// From here on, what is left of the worktree counts as never made.
	if err := os.Remove(w.private(loansFile)); err != nil {
		return err
	}
	_, err = w.registry("remove", "--force", "--force", w.Dir())
	return err
}

// checkSubmodules refuses to go on when one holds work, since its objects go with the worktree.
func (w Workspace) checkSubmodules() error {
	if !exists(filepath.Join(w.Dir(), ".gitmodules")) {
		return nil
	}
	work, err := w.own().do("submodule", "foreach", "--quiet", "--recursive", "git status --porcelain && git rev-list -1 HEAD --not --remotes")
	if err == nil && work != "" {
		return errors.New("a submodule holds work that is nowhere else")
	}
	return err
}
