package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"osf/harnesses/process"
)

const (
	// replayFile exists while the worktree has left its branch to put the work on top of the
	// target, and holds the target's commit.
	replayFile = "osf-replaying"
	// mergeTries is for a target that moves, or an index that is locked, just as it is merged into.
	mergeTries = 4
)

// Commit makes the work one commit on the branch, whatever the agent has committed itself. The
// user's hooks run, and may refuse it.
func (w Workspace) Commit(ctx context.Context, message string) error {
	work, err := w.work()
	if err != nil {
		return err
	}
	if err := errors.Join(w.checkResolved(), w.keepLeftBranch()); err != nil {
		return err
	}
	if _, err := w.own().do("symbolic-ref", "HEAD", heads+w.Branch()); err != nil {
		return err
	}
	if !work.changed {
		_, err := w.own().do("reset", "--quiet", work.base, "--")
		return err
	}
	// A relative core.hooksPath would name the worktree's hooks, which the agent can write.
	hooks, err := w.user().run(ctx, "", "rev-parse", "--path-format=absolute", "--git-path", "hooks")
	if err != nil {
		return err
	}
	if err := w.record(ctx, work.base, work.tree, message, strings.TrimSuffix(hooks, "\n")); err != nil {
		return err
	}
	// A hook may have staged a lent file, or changed a file without staging it.
	tree, err := w.tree(work.base)
	if err != nil || tree == w.own().resolve("HEAD^{tree}") {
		return err
	}
	return w.record(ctx, work.base, tree, message, os.DevNull)
}

// checkResolved refuses work in which a person's or an agent's own merge has left conflict markers.
func (w Workspace) checkResolved() error {
	unmerged, err := w.unmerged()
	if marked := slices.DeleteFunc(unmerged, func(path string) bool { return !w.hasMarkers(path) }); len(marked) > 0 {
		return fmt.Errorf("%s has unresolved %w; resolve them, and retry the task", w.Dir(), Conflict{Files: marked})
	}
	return err
}

// record commits a tree on top of parent, as the user would: under their name, and signed if they
// sign. It runs the hooks in the folder hooks.
func (w Workspace) record(ctx context.Context, parent, tree, message, hooks string) error {
	own := w.own()
	if err := own.each([]string{"reset", "--quiet", parent, "--"}, []string{"read-tree", "--reset", tree}); err != nil {
		return err
	}
	if _, err := own.do("var", "GIT_COMMITTER_IDENT"); err != nil {
		own = own.with(ownIdentity...)
	}
	cmd := exec.Command("git", slices.Concat(quiet, []string{"-c", "core.hooksPath=" + hooks, "commit", "--quiet", "--allow-empty", "--cleanup=whitespace", "--file=-"})...)
	if _, err := own.execute(ctx, cmd, message, func(cmd *exec.Cmd) error { return process.Run(ctx, cmd) }); err != nil {
		return fmt.Errorf("cannot commit: %w", err)
	}
	return nil
}

// A Conflict is where the work and the target have changed the same thing.
type Conflict struct {
	Files []string `json:"files"`
	// Unmarked are those of Files that hold no conflict markers: binary, or deleted on one side.
	Unmarked []string `json:"unmarked,omitempty"`
}

func (c Conflict) Error() string { return "conflicts in " + strings.Join(c.Files, ", ") }

// Merge brings the committed work into the target, which only ever moves forward by that one
// commit, and returns it. There is none if the work adds nothing. After a [Conflict] the worktree
// holds the conflict, for Resolve or Abort.
func (w Workspace) Merge(ctx context.Context) (commit string, err error) {
	err = w.locked(ctx, "merge", func() error {
		for try := 1; ; try++ {
			tip, err := w.Tip()
			if err != nil {
				return err
			}
			if commit, err = w.catchUp(ctx, tip); err != nil || commit == "" {
				return err
			}
			err = w.advance(tip, commit)
			if err == nil || try == mergeTries || !strings.Contains(err.Error(), "index.lock") && w.user().resolve(heads+w.Target) == tip {
				return err
			}
			time.Sleep(time.Duration(try) * 100 * time.Millisecond)
		}
	})
	return commit, err
}

// catchUp returns the work's commit, having put it on top of tip unless it is merged already.
func (w Workspace) catchUp(ctx context.Context, tip string) (string, error) {
	own := w.own()
	head := own.resolve("HEAD")
	switch {
	case head == w.Base:
		return "", nil
	case own.resolve("HEAD^") == tip || w.contains(tip, head):
		return head, nil
	}
	if err := os.WriteFile(w.private(replayFile), []byte(tip), 0o600); err != nil {
		return "", err
	}
	// Lent files that the target has come to track are in the way of anything but force.
	failure := w.overwrite([]string{"checkout", "--quiet", "--force", "--detach", tip}, []string{"cherry-pick", "--no-commit", head})
	if failure != nil {
		unmerged, err := w.unmerged()
		if err != nil || len(unmerged) == 0 {
			return "", errors.Join(failure, err, w.Abort())
		}
		return "", Conflict{unmerged, slices.DeleteFunc(slices.Clone(unmerged), w.hasMarkers)}
	}
	tree, err := own.do("write-tree")
	if err != nil {
		return "", err
	}
	return w.conclude(ctx, tip, tree)
}

func (w Workspace) contains(tip, commit string) bool {
	_, err := w.own().do("merge-base", "--is-ancestor", commit, tip)
	return err == nil
}

func (w Workspace) unmerged() ([]string, error) {
	output, err := w.own().do("diff", "-z", "--name-only", "--diff-filter=U")
	return slices.Compact(records(output)), err
}

func (w Workspace) hasMarkers(path string) bool {
	data, _ := os.ReadFile(filepath.Join(w.Dir(), path))
	for line := range bytes.Lines(data) {
		if bytes.HasPrefix(line, []byte("<<<<<<<")) || bytes.HasPrefix(line, []byte(">>>>>>>")) {
			return true
		}
	}
	return false
}

// conclude ends a replay by moving the branch to a commit of tree on top of tip.
func (w Workspace) conclude(ctx context.Context, tip, tree string) (commit string, err error) {
	own := w.own()
	message, err := own.do("log", "-1", "--no-show-signature", "--format=%B", heads+w.Branch(), "--")
	if err == nil && tree != own.resolve(tip+"^{tree}") {
		err = w.record(ctx, tip, tree, message, os.DevNull)
		commit = own.resolve("HEAD")
	}
	if err == nil {
		err = own.each([]string{"update-ref", heads + w.Branch(), "HEAD"}, []string{"symbolic-ref", "HEAD", heads + w.Branch()})
	}
	if err != nil {
		return "", err
	}
	return commit, os.Remove(w.private(replayFile))
}

// Resolve takes the worktree's files as the solution of a conflict, so that Merge can go on. If
// they do not solve it, it returns what is left of the [Conflict].
func (w Workspace) Resolve(ctx context.Context, conflict Conflict) error {
	tip, err := os.ReadFile(w.private(replayFile))
	if err != nil {
		return err
	}
	unmerged, err := w.unmerged()
	if err != nil {
		return err
	}
	left := slices.DeleteFunc(slices.Clone(conflict.Files), func(path string) bool {
		untouched := slices.Contains(conflict.Unmarked, path) && slices.Contains(unmerged, path) && exists(filepath.Join(w.Dir(), path))
		return !untouched && !w.hasMarkers(path)
	})
	if len(left) > 0 {
		return Conflict{Files: left}
	}
	tree, err := w.tree(string(tip))
	if err != nil {
		return err
	}
	if tree == w.own().resolve(string(tip)+"^{tree}") {
		return conflict // Dropping all the work is no solution.
	}
	// The agent may have checked out a branch, which must not move.
	if _, err := w.own().do("update-ref", "--no-deref", "HEAD", string(tip)); err != nil {
		return err
	}
	_, err = w.conclude(ctx, string(tip), tree)
	return err
}

// Abort returns to the committed work if a merge was left halfway. What was done since is kept.
func (w Workspace) Abort() error {
	if !exists(w.private(replayFile)) {
		return nil
	}
	if _, err := w.Keep(); err != nil {
		return err
	}
	if err := w.replace(heads+w.Branch(), heads+w.Branch()); err != nil {
		return err
	}
	return os.Remove(w.private(replayFile))
}

// advance moves the target from tip to commit: by a fast-forward where it is checked out, which
// git refuses if that would touch anything uncommitted.
func (w Workspace) advance(tip, commit string) error {
	if w.contains(tip, commit) {
		return nil
	}
	holder, err := w.holder()
	switch {
	case err != nil:
	case holder == "":
		_, err = w.user().do("update-ref", "-m", "merge "+w.Branch(), heads+w.Target, commit, tip)
	default:
		_, err = worktree{dir: holder}.with("GIT_REFLOG_ACTION=merge "+w.Branch()).do(
			"-c", "branch."+w.Target+".mergeOptions=", "merge", "--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", commit)
	}
	if err != nil {
		return fmt.Errorf("cannot merge into %s: %w", w.Target, err)
	}
	return nil
}

// holder returns the worktree that has the target checked out, if one has.
func (w Workspace) holder() (string, error) {
	checkouts, err := w.checkouts()
	for _, c := range checkouts {
		switch {
		case !exists(c.dir):
		case c.branch == w.Target:
			return c.dir, nil
		case c.branch == "" && c.isRebasing(w.Target):
			return "", fmt.Errorf("it is being rebased in %s", c.dir)
		}
	}
	return "", err
}

func (w worktree) isRebasing(branch string) bool {
	gitDir, _ := w.do("rev-parse", "--absolute-git-dir")
	return slices.ContainsFunc([]string{"rebase-merge", "rebase-apply"}, func(kind string) bool {
		name, _ := os.ReadFile(filepath.Join(gitDir, kind, "head-name"))
		return string(bytes.TrimSpace(name)) == heads+branch
	})
}
