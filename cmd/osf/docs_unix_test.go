//go:build unix

package main

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/rogpeppe/go-internal/testscript"
)

// TestManualCommandsWork runs the commands in each page's shell blocks, in order, in an empty project.
// A page that needs more has a script in testdata/manual, which has these commands besides the usual ones:
//
//	follow [PREFIX]              run the page's commands, up to the one that starts with PREFIX
//	take                         put the next one in $COMMAND, for the script to run
//	at-terminal TEXT [FLAG]      run the next one on a terminal, and press Ctrl-C once it shows TEXT
//	example LANGUAGE N FILE      save the page's Nth block of that language
func TestManualCommandsWork(t *testing.T) {
	for _, p := range manual(t) {
		r := &reader{page: p, commands: p.commands()}
		name := strings.NewReplacer("docs/", "", "/", "-", ".md", ".txtar").Replace(p.name)
		script, err := os.ReadFile(filepath.Join("testdata", "manual", name))
		if errors.Is(err, fs.ErrNotExist) {
			if len(r.commands) == 0 {
				continue
			}
			script = []byte("follow\n")
		}
		params := scriptParams()
		params.Deadline = time.Now().Add(5 * time.Minute) // A command that serves would never end.
		params.Files = []string{filepath.Join(t.TempDir(), name)}
		if err := os.WriteFile(params.Files[0], append([]byte("mkdir project\ncd project\n"), script...), 0o666); err != nil {
			t.Fatal(err)
		}
		params.Cmds["follow"], params.Cmds["take"] = r.follow, r.take
		params.Cmds["at-terminal"], params.Cmds["example"] = r.atTerminal, r.example
		testscript.Run(t, params)
		t.Cleanup(func() {
			if r.started && len(r.commands) > 0 {
				t.Errorf("%s: never run: %q", p.name, r.commands)
			}
		})
	}
}

// commands returns the shell lines that use osf. Those that get osf or start a harness have tests of their own.
func (p page) commands() []string {
	shown := regexp.MustCompile(`\\\n|  +# .*`).ReplaceAllString(strings.Join(p.blocks("sh"), ""), "")
	return regexp.MustCompile(`(?m)^(osf\b.*|.*\$\(osf .*)$`).FindAllString(shown, -1)
}

// A reader goes through a page's commands.
type reader struct {
	page
	commands []string
	started  bool
}

func (r *reader) follow(ts *testscript.TestScript, _ bool, until []string) {
	for len(r.commands) > 0 && (len(until) == 0 || !strings.HasPrefix(r.commands[0], until[0])) {
		r.take(ts, false, nil)
		ts.Check(ts.Exec("sh", "-c", ts.Getenv("COMMAND")))
	}
}

func (r *reader) take(ts *testscript.TestScript, _ bool, _ []string) {
	if len(r.commands) == 0 {
		ts.Fatalf("%s has no more commands", r.name)
	}
	ts.Logf("$ %s", r.commands[0])
	ts.Setenv("COMMAND", r.commands[0])
	r.commands, r.started = r.commands[1:], true
}

func (r *reader) atTerminal(ts *testscript.TestScript, _ bool, args []string) {
	r.take(ts, false, nil)
	cmd := exec.Command("sh", "-c", "exec "+ts.Getenv("COMMAND")+" "+strings.Join(args[1:], " "))
	cmd.Dir, cmd.Env = ts.MkAbs("."), []string{"TERM=xterm", "HOME=" + ts.Getenv("HOME"), "PATH=" + ts.Getenv("PATH")}
	terminal := must(pty.StartWithSize(cmd, &pty.Winsize{Cols: 80, Rows: 24}))
	defer terminal.Close()
	defer time.AfterFunc(time.Minute, func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }).Stop()
	var shown bytes.Buffer
	for !strings.Contains(shown.String(), args[0]) {
		if _, err := io.CopyN(&shown, terminal, 1); err != nil {
			ts.Fatalf("it never showed %q:\n%s", args[0], &shown)
		}
	}
	must(terminal.WriteString("\x03"))
	_, _ = io.Copy(io.Discard, terminal) // a terminal ends with an error
	ts.Check(cmd.Wait())
}

func (r *reader) example(ts *testscript.TestScript, _ bool, args []string) {
	path := ts.MkAbs(args[2])
	ts.Check(os.MkdirAll(filepath.Dir(path), 0o777))
	ts.Check(os.WriteFile(path, []byte(r.blocks(args[0])[must(strconv.Atoi(args[1]))-1]), 0o666))
}
