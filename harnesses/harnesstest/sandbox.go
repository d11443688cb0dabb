//go:build harness

package harnesstest

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A Sandbox is a scratch home and an empty git project, in which osf and real
// harnesses run with nothing of the developer's environment. The harnesses trust
// the project and talk to Model. All its processes end with the test.
type Sandbox struct {
	Home    string
	Project string // Where commands start.
	Model   *Model

	t    testing.TB
	root string
	env  []string
}

// New makes a sandbox with osf, built from this checkout, and the harnesses on its PATH.
func New(t testing.TB, harnesses ...*Harness) *Sandbox {
	t.Helper()
	root, err := os.MkdirTemp("", "osf") //nolint:usetesting // Harnesses put sockets in here, whose paths must be short.
	if err != nil {
		t.Fatal(err)
	}
	s := &Sandbox{Home: filepath.Join(root, "home"), Project: filepath.Join(root, "project"), Model: NewModel(t), t: t, root: root}
	t.Cleanup(func() {
		s.EndProcesses()
		if t.Failed() {
			t.Logf("the model got:\n%s", s.Model)
		}
		s.check(os.RemoveAll(root))
	})
	temp := filepath.Join(root, "tmp")
	for _, dir := range []string{s.Home, s.Project, temp} {
		s.check(os.Mkdir(dir, 0o755))
	}
	s.env = []string{
		"HOME=" + s.Home, "TMPDIR=" + temp, "PATH=" + s.searchPath(harnesses),
		"LANG=C.UTF-8", "TERM=xterm-256color", "SHELL=/bin/bash",
		"NODE_COMPILE_CACHE=" + toolPath("cache", "node"), "BUN_RUNTIME_TRANSPILER_CACHE_PATH=" + toolPath("cache", "bun"),
		"npm_config_offline=true", "npm_config_fetch_retries=0",
	}
	s.Write("~/.gitconfig", "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n")
	s.Run("git", "init", "--quiet").OK()
	s.Run("git", "commit", "--quiet", "--allow-empty", "--message=Start").OK()
	for _, h := range harnesses {
		h.connect(s)
		s.Trust(h, s.Project)
	}
	return s
}

// Setenv sets a variable for the commands started from now on.
func (s *Sandbox) Setenv(name, value string) {
	s.env = slices.DeleteFunc(s.env, func(v string) bool { return strings.HasPrefix(v, name+"=") })
	s.env = append(s.env, name+"="+value)
}

// Getenv returns a variable of the sandbox's environment.
func (s *Sandbox) Getenv(name string) string {
	for _, v := range s.env {
		if value, ok := strings.CutPrefix(v, name+"="); ok {
			return value
		}
	}
	return ""
}

// Environ returns the whole environment of the sandbox's commands.
func (s *Sandbox) Environ() []string { return slices.Clone(s.env) }

// Path resolves a name that is absolute, starts with "~/" or is relative to the project.
func (s *Sandbox) Path(name string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		return filepath.Join(s.Home, rest)
	}
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(s.Project, name)
}

// Write creates or replaces a file, named as for [Sandbox.Path], and its folders.
func (s *Sandbox) Write(name, content string) {
	s.t.Helper()
	path := s.Path(name)
	s.check(os.MkdirAll(filepath.Dir(path), 0o755))
	s.check(os.WriteFile(path, []byte(content), 0o644))
}

// Read returns a file, named as for [Sandbox.Path]. If it is missing, the test fails.
func (s *Sandbox) Read(name string) string {
	s.t.Helper()
	content, err := os.ReadFile(s.Path(name))
	s.check(err)
	return string(content)
}

// Exists reports whether anything has this name, given as for [Sandbox.Path].
func (s *Sandbox) Exists(name string) bool {
	_, err := os.Lstat(s.Path(name))
	return err == nil
}

// Cmd prepares a program from the sandbox's PATH, for a test that needs its
// input, its folder or its process. It is killed if it is still running when the
// test ends, or after several minutes.
func (s *Sandbox) Cmd(program string, args ...string) *exec.Cmd {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	s.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, s.lookPath(program), args...)
	cmd.Dir, cmd.Env = s.Project, s.Environ()
	return cmd
}

// Run runs a program from the sandbox's PATH in the project, with no input.
func (s *Sandbox) Run(program string, args ...string) Result {
	s.t.Helper()
	return s.RunCmd(s.Cmd(program, args...))
}

// RunCmd runs a command from [Sandbox.Cmd] to its end.
func (s *Sandbox) RunCmd(cmd *exec.Cmd) Result {
	s.t.Helper()
	// Files, because OpenCode cuts long output to a pipe, and daemons hold a pipe open.
	stdout, stderr := s.scratchFile(), s.scratchFile()
	cmd.Stdout, cmd.Stderr = stdout, stderr
	cmd.Env = append(cmd.Env, "PWD="+cmd.Dir)
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		s.check(err)
	}
	s.check(errors.Join(stdout.Close(), stderr.Close()))
	return Result{Stdout: s.Read(stdout.Name()), Stderr: s.Read(stderr.Name()), Code: cmd.ProcessState.ExitCode(), t: s.t, command: cmd.String()}
}

// A Result is how a command ended.
type Result struct {
	Stdout, Stderr string
	Code           int // -1 if it was killed.

	t       testing.TB
	command string
}

// OK fails the test unless the command succeeded.
func (r Result) OK() Result {
	r.t.Helper()
	if r.Code != 0 {
		r.t.Fatalf("%s: exit status %d\n%s%s", r.command, r.Code, r.Stdout, r.Stderr)
	}
	return r
}

func (s *Sandbox) lookPath(program string) string {
	s.t.Helper()
	if filepath.IsAbs(program) {
		return program
	}
	for _, dir := range filepath.SplitList(s.Getenv("PATH")) {
		if path := filepath.Join(dir, program); s.Exists(path) {
			return path
		}
	}
	s.t.Fatalf("%s is not on the sandbox's PATH", program)
	return ""
}

func (s *Sandbox) scratchFile() *os.File {
	s.t.Helper()
	file, err := os.CreateTemp(s.root, "output")
	s.check(err)
	return file
}

func (s *Sandbox) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}
