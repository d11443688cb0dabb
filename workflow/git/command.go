package git

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// worktree runs git in one folder.
type worktree struct {
	dir string
	env []string
}

func (w worktree) with(variables ...string) worktree {
	return worktree{w.dir, slices.Concat(w.env, variables)}
}

// run returns git's standard output. Its error quotes what git complained of.
func (w worktree) run(ctx context.Context, input string, args ...string) (string, error) {
	return w.execute(ctx, exec.CommandContext(ctx, "git", args...), input, (*exec.Cmd).Run)
}

// execute is run for a git command that is started in another way.
func (w worktree) execute(ctx context.Context, cmd *exec.Cmd, input string, run func(*exec.Cmd) error) (string, error) {
	cmd.Dir = w.dir
	// Without optional locks, git never gets in the way of a command the user runs meanwhile.
	cmd.Env = slices.Concat(slices.DeleteFunc(os.Environ(), pointsAtRepository), w.env, []string{"GIT_OPTIONAL_LOCKS=0"})
	cmd.Stdin = strings.NewReader(input)
	var output strings.Builder
	var complaint bytes.Buffer
	cmd.Stdout, cmd.Stderr = &output, &complaint
	if err := run(cmd); err != nil {
		if ctx.Err() != nil {
			return "", context.Cause(ctx)
		}
		return "", fmt.Errorf("git in %s: %w: %s", w.dir, err, bytes.TrimSpace(complaint.Bytes()))
	}
	return output.String(), nil
}

// pointsAtRepository matches the variables that git sets for its hooks, which would send every
// command to the hook's repository whatever its folder.
func pointsAtRepository(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	switch name {
	case "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX":
		return true
	}
	return false
}
