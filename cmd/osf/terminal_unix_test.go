//go:build unix

package main

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/hinshun/vt10x"
)

const (
	keyEnter = "\r"
	keyDown  = "\x1b[B"
	keyEnd   = "\x1b[F"
	keyEsc   = "\x1b"
	keyCtrlC = "\x03"
	keyCtrlD = "\x04"
)

// desk is a person's machine: a home folder, a project in it, and a PATH that holds only osf and what a test adds.
type desk struct {
	tb                 testing.TB
	home, project, bin string
	// dir is where programs start.
	dir string
	env []string
	// user runs the programs, if it is not the tests' own.
	user *syscall.Credential
}

func newDesk(tb testing.TB) *desk {
	tb.Helper()
	root := must(filepath.EvalSymlinks(tb.TempDir()))
	d := &desk{tb: tb, home: filepath.Join(root, "home"), bin: filepath.Join(root, "bin")}
	d.project = filepath.Join(d.home, "shop")
	d.dir = d.project
	d.write(".git/HEAD", "ref: refs/heads/main\n")
	d.program("osf", `exec '`+must(exec.LookPath("osf"))+`' "$@"`)
	d.env = []string{"HOME=" + d.home, "XDG_CONFIG_HOME=" + d.home + "/.config", "XDG_STATE_HOME=" + root + "/state", "PATH=" + d.bin, "TERM=xterm"}
	return d
}

// path resolves a name that is absolute, starts with "~/", or is relative to the project.
func (d *desk) path(name string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		return filepath.Join(d.home, rest)
	} else if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(d.project, name)
}

func (d *desk) write(name, content string) { d.writeMode(name, content, 0o644) }

func (d *desk) writeMode(name, content string, mode fs.FileMode) {
	d.tb.Helper()
	if err := os.MkdirAll(filepath.Dir(d.path(name)), 0o777); err != nil {
		d.tb.Fatal(err)
	}
	if err := os.WriteFile(d.path(name), []byte(content), mode); err != nil {
		d.tb.Fatal(err)
	}
}

// program puts a shell script on PATH.
func (d *desk) program(name, script string) {
	d.writeMode(filepath.Join(d.bin, name), "#!/bin/sh\n"+script+"\n", 0o755)
}

// read returns a file's content, or "" if there is none.
func (d *desk) read(name string) string {
	data, _ := os.ReadFile(d.path(name))
	return string(data)
}

// files returns everything in the home folder, by path.
func (d *desk) files() map[string]string {
	files := map[string]string{}
	_ = filepath.WalkDir(d.home, func(path string, _ fs.DirEntry, err error) error {
		files[path] = d.read(path)
		return err
	})
	return files
}

func (d *desk) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = d.dir, d.env, &syscall.SysProcAttr{Credential: d.user}
	return cmd
}

// unattended runs osf without a terminal.
func (d *desk) unattended(args ...string) {
	d.tb.Helper()
	out, err := d.command("osf", args...).CombinedOutput()
	if err != nil {
		d.tb.Fatalf("osf %q: %v\n%s", args, err, out)
	}
}

func wantText(tb testing.TB, got string, wants ...string) {
	tb.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			tb.Fatalf("no %q in:\n%s", want, got)
		}
	}
}

// window is an 80x24 terminal with a program running in it. It answers no query.
type window struct {
	tb  testing.TB
	cmd *exec.Cmd
	pty *os.File
	// printed gets a signal after each output, and is closed after the last.
	printed chan struct{}

	mu     sync.Mutex
	output []byte
}

func (d *desk) open(program string, args ...string) *window {
	c := &window{tb: d.tb, cmd: d.command(program, args...), printed: make(chan struct{}, 1)}
	c.pty = must(pty.StartWithSize(c.cmd, &pty.Winsize{Cols: 80, Rows: 24}))
	d.tb.Cleanup(func() {
		_ = c.cmd.Process.Kill()
		_ = c.cmd.Wait()
		_ = c.pty.Close()
	})
	go func() {
		defer close(c.printed)
		for buffer := make([]byte, 1<<16); ; {
			n, err := c.pty.Read(buffer)
			if err != nil {
				return
			}
			c.mu.Lock()
			c.output = append(c.output, buffer[:n]...)
			c.mu.Unlock()
			select {
			case c.printed <- struct{}{}:
			default:
			}
		}
	}()
	return c
}

// raw returns every byte that the program has printed.
func (c *window) raw() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return string(bytes.Clone(c.output))
}

// keyboardModes are newer than the emulator, which would misread them.
var keyboardModes = regexp.MustCompile(`\x1b\[([<=>?][0-9;]*u|>[0-9;]*m)`)

func (c *window) screen() string {
	emulator := vt10x.New(vt10x.WithSize(80, 24))
	_, _ = emulator.Write([]byte(keyboardModes.ReplaceAllString(c.raw(), "")))
	return emulator.String()
}

// await reports whether done comes true before the program's output ends.
func (c *window) await(what string, done func() bool) bool {
	c.tb.Helper()
	for deadline := time.After(2 * time.Minute); !done(); {
		select {
		case _, open := <-c.printed:
			if !open {
				return done()
			}
		case <-deadline:
			c.tb.Fatalf("gave up waiting for %s:\n%s", what, c.screen())
		}
	}
	return true
}

// see waits until the screen shows all of texts at once.
func (c *window) see(texts ...string) *window {
	c.tb.Helper()
	shown := func() bool {
		screen := c.screen()
		return !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(screen, text) })
	}
	if !c.await(strings.Join(texts, " and "), shown) {
		c.tb.Fatalf("the program ended without showing %q:\n%s", texts, c.screen())
	}
	return c
}

// read waits until the program has printed text. Unlike see, it does not mind where a line wraps,
// which on a terminal that echoes depends on when the keys came.
func (c *window) read(text string) *window {
	c.tb.Helper()
	if !c.await(text, func() bool { return strings.Contains(c.raw(), text) }) {
		c.tb.Fatalf("the program ended without printing %q:\n%s", text, c.screen())
	}
	return c
}

func (c *window) press(keys ...string) *window {
	must(c.pty.WriteString(strings.Join(keys, "")))
	return c
}

// exit waits for the program to end with this code, and returns what it printed.
func (c *window) exit(code int) string {
	c.tb.Helper()
	c.await("the program to end", func() bool { return false })
	_ = c.cmd.Wait()
	if got := c.cmd.ProcessState.ExitCode(); got != code {
		c.tb.Fatalf("exit code %d, want %d:\n%s", got, code, c.screen())
	}
	return c.raw()
}
