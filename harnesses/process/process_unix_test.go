//go:build unix

package process

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"
)

// The test binary plays the programs under test, chosen by its last argument.
func TestMain(m *testing.M) {
	switch os.Args[len(os.Args)-1] {
	case "osf":
		cmd := self("agent")
		cmd.Stdout = os.Stdout
		_ = Run(context.Background(), cmd)
	case "agent":
		inGroup, daemon := self("sleeper"), self("sleeper")
		inGroup.Env = []string{}
		daemon.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		for _, cmd := range []*exec.Cmd{inGroup, daemon} {
			if err := cmd.Start(); err != nil {
				panic(err)
			}
		}
		fmt.Println(os.Getpid(), inGroup.Process.Pid, daemon.Process.Pid)
		time.Sleep(time.Minute)
	case "sleeper":
		time.Sleep(time.Minute)
	default:
		os.Exit(m.Run())
	}
}

func self(role string) *exec.Cmd {
	path, _ := os.Executable()
	return exec.Command(path, role)
}

func readPIDs(t *testing.T, cmd *exec.Cmd, start func() error) (agent, inGroup, daemon int) {
	t.Helper()
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	cmd.Stdout = w
	if err := start(); err != nil {
		t.Fatal(err)
	}
	w.Close()
	if _, err := fmt.Fscanln(bufio.NewReader(r), &agent, &inGroup, &daemon); err != nil {
		t.Fatal(err)
	}
	return agent, inGroup, daemon
}

func alive(pids ...int) (left []int) {
	for pid := range living() {
		for _, wanted := range pids {
			if pid == wanted {
				left = append(left, pid)
			}
		}
	}
	return left
}

func TestCancellingEndsEveryDescendant(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	cmd := self("agent")
	var p *Process
	agent, inGroup, daemon := readPIDs(t, cmd, func() (err error) { p, err = Start(ctx, cmd); return err })
	if left := alive(agent, inGroup, daemon); len(left) != 3 {
		t.Fatalf("only %v started", left)
	}
	cause := errors.New("enough")
	cancel(cause)
	if err := p.Wait(); !errors.Is(err, cause) {
		t.Errorf("Wait returned %v, want the cause", err)
	}
	if left := alive(agent, inGroup, daemon); left != nil {
		t.Errorf("%v survived", left)
	}
}

func TestSparedDaemonSurvives(t *testing.T) {
	cmd := self("agent")
	var p *Process
	agent, inGroup, daemon := readPIDs(t, cmd, func() (err error) { p, err = Start(t.Context(), cmd, SpareDaemons()); return err })
	defer func() { _ = syscall.Kill(daemon, syscall.SIGKILL) }()
	p.Stop()
	if left := alive(agent, inGroup, daemon); len(left) != 1 || left[0] != daemon {
		t.Errorf("%v are left, want only %d", left, daemon)
	}
}

func TestNothingSurvivesKillingOsf(t *testing.T) {
	osf := self("osf")
	agent, inGroup, daemon := readPIDs(t, osf, osf.Start)
	_ = osf.Process.Kill()
	_ = osf.Wait()
	for deadline := time.Now().Add(30 * time.Second); alive(agent, inGroup, daemon) != nil; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%v survived", alive(agent, inGroup, daemon))
		}
	}
}

// A guard knows only the mark if osf is killed just as the command starts.
func TestMarkAloneFindsEveryDescendant(t *testing.T) {
	mark := "OSF_GROUP_" + rand.Text()
	cmd := self("agent")
	cmd.Env, cmd.SysProcAttr = []string{mark + "=1"}, Detached()
	agent, inGroup, daemon := readPIDs(t, cmd, cmd.Start)
	newFamily(mark).end()
	_ = cmd.Wait()
	if left := alive(agent, inGroup, daemon); left != nil {
		t.Errorf("%v survived", left)
	}
}

func TestExitEndsLeftoversAndKeepsOutputAndStatus(t *testing.T) {
	var out strings.Builder
	cmd := exec.Command("sh", "-c", `trap "" TERM; sleep 60 & echo $!; exit 3`)
	cmd.Stdout = &out
	var exit *exec.ExitError
	if err := Run(t.Context(), cmd); !errors.As(err, &exit) || exit.ExitCode() != 3 {
		t.Fatalf("Run returned %v, want exit status 3", err)
	}
	var stubborn int
	if _, err := fmt.Sscan(out.String(), &stubborn); err != nil {
		t.Fatal(err)
	}
	if alive(stubborn) != nil {
		t.Error("a child that ignores SIGTERM survived")
	}
}

func TestMissingProgram(t *testing.T) {
	if err := Run(t.Context(), exec.Command("osf-no-such-program")); !errors.Is(err, exec.ErrNotFound) {
		t.Errorf("Run returned %v", err)
	}
}

func TestTailKeepsTheEnd(t *testing.T) {
	tail := &Tail{Limit: 4}
	for _, part := range []string{"ab", "cdefghijk", "l"} {
		_, _ = io.WriteString(tail, part)
	}
	if got := tail.String(); got != "ijkl" {
		t.Errorf("kept %q", got)
	}
}
