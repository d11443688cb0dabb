//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"
)

func init() {
	// task-id NAME sets a variable to the id that `osf board add` has printed.
	scriptCommands["task-id"] = func(ts *testscript.TestScript, _ bool, args []string) {
		ts.Setenv(args[0], strings.TrimSpace(ts.ReadFile("stdout")))
	}
}

// A taskProject is a repository whose board is worked on by processes that a test can kill.
type taskProject struct{ workflowProject }

func newTaskProject(t *testing.T) taskProject {
	t.Helper()
	p := taskProject{newWorkflowProject(t, "")}
	p.sh("git init -q -b main; git config user.name Test; git config user.email test@example.com; echo one >notes; git add notes; git commit -qm first")
	return p
}

func (p taskProject) in(cmd *exec.Cmd) *exec.Cmd {
	cmd.Dir, cmd.Env = p.dir, p.command().Env
	return cmd
}

func (p taskProject) output(cmd *exec.Cmd) string {
	p.t.Helper()
	var complaint strings.Builder
	cmd.Stderr = &complaint
	output, err := p.in(cmd).Output()
	if err != nil {
		p.t.Fatalf("%s: %v\n%s%s", cmd, err, output, &complaint)
	}
	return strings.TrimSpace(string(output))
}

func (p taskProject) sh(script string) string { return p.output(exec.Command("sh", "-ec", script)) }

func (p taskProject) boardCommand(args ...string) *exec.Cmd {
	return p.in(exec.CommandContext(p.t.Context(), "osf", append([]string{"board"}, args...)...))
}

func (p taskProject) board(args ...string) string { return p.output(p.boardCommand(args...)) }

func (p taskProject) task(id string) gjson.Result { return gjson.Parse(p.board("list", id, "--json")) }

// startUntilStalled starts the board, and returns once something has made the file "stalled" in the home folder.
func (p taskProject) startUntilStalled() *exec.Cmd {
	cmd := p.boardCommand("start")
	p.check(cmd.Start())
	p.until("a stall", func() bool {
		_, err := os.Stat(filepath.Join(p.home, "stalled"))
		return err == nil
	})
	return cmd
}

// stallsOnce is a shell line that hangs the first time, in a process that agentsLive sees.
const stallsOnce = `test -e "$HOME/stalled" || { touch "$HOME/stalled"; sleep 600; } 9>"$HOME/agents"`

func (p taskProject) finishes(id, script, want string) {
	p.t.Helper()
	if task := p.task(id); task.Get("status").Str != "backlog" || !strings.Contains(task.Get("notice").Str, "work is kept") {
		p.t.Fatalf("after its process ended, the task is %s", task)
	}
	p.board("start")
	if got := p.sh(script + "; git status --porcelain --untracked-files=no; git worktree list | sed 1d; git branch --list 'osf/*'"); got != want {
		p.t.Errorf("%s printed %q, want %q", script, got, want)
	}
}

func TestBoardEndedMidTaskLosesNothing(t *testing.T) {
	for name, end := range map[string]func(taskProject, *exec.Cmd){
		"kill":      func(p taskProject, cmd *exec.Cmd) { p.end(cmd, syscall.SIGKILL) },
		"interrupt": func(p taskProject, cmd *exec.Cmd) { p.end(cmd, syscall.SIGINT) },
		"stop": func(p taskProject, cmd *exec.Cmd) {
			if p.board("stop"); p.agentsLive() {
				p.t.Error("an agent outlived the stop")
			}
			_ = cmd.Wait()
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newTaskProject(t)
			id := p.board("add", "Task", "!sh echo turn >>log; "+stallsOnce, "--no-review")
			p.board("add", "Next", "!sh cp log copy", "--no-review", "--after", id)
			end(p, p.startUntilStalled())
			p.finishes(id, "cat copy; git log --format=%s", "turn\nturn\nNext\nTask\nfirst")
		})
	}
}

func TestBoardKilledMidMergeLosesNothing(t *testing.T) {
	realGit, err := exec.LookPath("git")
	if err != nil {
		t.Fatal(err)
	}
	// The git on PATH stalls once after a command with these arguments, until osf is gone.
	for _, moment := range []string{"symbolic-ref", "checkout", "cherry-pick", "worktree list", "--ff-only", "worktree remove"} {
		t.Run(moment, func(t *testing.T) {
			p := newTaskProject(t)
			p.check(os.WriteFile(filepath.Join(p.home, "git"), []byte(`#!/bin/sh
				`+realGit+` "$@"; code=$?
				case " $* " in *" `+moment+` "*) test -e "$HOME/stalled" || { touch "$HOME/stalled"; while kill -0 $PPID; do sleep 0.05; done; } 9>"$HOME/agents";; esac
				exit $code`), 0o777))
			moveTarget := "cd " + p.dir + "; echo user >user; git add user; git commit -qm user; echo dirty >>notes"
			id := p.board("add", "Task", "!sh echo turn >>log; "+moveTarget, "--no-review")
			p.end(p.startUntilStalled(), syscall.SIGKILL)
			p.finishes(id, "cat log notes; git log --format=%s", "turn\none\ndirty\nTask\nuser\nfirst\n M notes")
			if commit := p.task(id).Get("commit").Str; commit != p.sh("git rev-parse HEAD") {
				t.Errorf("the card names the commit %q", commit)
			}
		})
	}
}

func TestBoardKilledInACommitHookLeavesNoProcess(t *testing.T) {
	p := newTaskProject(t)
	p.sh("mkdir -p .git/hooks")
	p.check(os.WriteFile(filepath.Join(p.dir, ".git", "hooks", "pre-commit"), []byte("#!/bin/sh\n"+stallsOnce), 0o777))
	id := p.board("add", "Task", "!sh echo turn >>log", "--no-review")
	p.end(p.startUntilStalled(), syscall.SIGKILL)
	p.finishes(id, "cat log", "turn")
}

func TestBoardPermissionIsAnsweredFromAnotherTerminal(t *testing.T) {
	p := newTaskProject(t)
	id := p.board("add", "Task", "!ask Delete everything\n!sh echo >allowed", "--no-review")
	cmd := p.boardCommand("start")
	p.check(cmd.Start())
	p.until("the request", func() bool { return strings.Contains(p.task(id).Get("permissions.0.text").Str, "Delete everything") })
	p.board("answer", id, "allow")
	p.check(cmd.Wait())
	p.sh("test -e allowed")
}
