package git

import (
	"context"
	"slices"
	"strings"
)

const (
	heads = "refs/heads/"
	// workPrefix starts the names of the branches that osf makes.
	workPrefix = "osf/"
)

// Branches returns the local branches other than osf's own, and the one to merge into by default:
// that checked out in dir, or with a detached head the remote's default, or else the first.
// It is empty while the checked-out branch has no commit.
func Branches(ctx context.Context, dir string) (names []string, current string, err error) {
	const remoteHead = "refs/remotes/origin/HEAD"
	w := worktree{dir: dir}
	output, err := w.run(ctx, "", "for-each-ref", "--format=%(refname) %(symref) %(HEAD)", heads, remoteHead)
	var remote string
	for line := range strings.Lines(output) {
		fields := strings.Fields(line)
		switch name := strings.TrimPrefix(fields[0], heads); {
		case name == remoteHead:
			remote = strings.TrimPrefix(fields[len(fields)-1], "refs/remotes/origin/")
		case fields[len(fields)-1] == "*":
			names, current = append(names, name), name
		case !strings.HasPrefix(name, workPrefix):
			names = append(names, name)
		}
	}
	if err != nil || current != "" || len(names) == 0 {
		return names, current, err
	}
	if _, err := w.run(ctx, "", "rev-parse", "--verify", "HEAD"); err == nil {
		current = names[max(0, slices.Index(names, remote))]
	}
	return names, current, nil
}
