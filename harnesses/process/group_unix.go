//go:build unix

package process

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// guardName is the program name under which this executable acts as a guard.
const guardName = "osf-guard"

// A killed osf runs no clean-up, so every command gets a guard: a second copy
// of this executable that waits for its input to close and then ends the group.
// Deciding that here makes it hold for any program that imports the package.
func init() {
	if len(os.Args) != 2 || os.Args[0] != guardName {
		return
	}
	members := newFamily(os.Args[1])
	var leader int
	if _, err := fmt.Fscanln(os.Stdin, &leader); err == nil {
		members.groups[leader] = true
	}
	_, _ = io.Copy(io.Discard, os.Stdin)
	members.end()
	os.Exit(0)
}

type group struct {
	members family
	guard   *exec.Cmd
}

func startGroup(cmd *exec.Cmd, o options) (*group, error) {
	g := &group{members: newFamily("")}
	if !o.spareDaemons {
		// The name is what differs, so that marks add up when osf runs osf.
		g.members.mark = "OSF_GROUP_" + rand.Text()
		cmd.Env = append(cmd.Environ(), g.members.mark+"=1")
	}
	lifeline, err := g.startGuard()
	if err != nil {
		return nil, fmt.Errorf("start the guard for %s: %w", cmd.Path, err)
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		g.dismissGuard()
		return nil, err
	}
	g.members.groups[cmd.Process.Pid] = true
	_, _ = fmt.Fprintln(lifeline, cmd.Process.Pid)
	return g, nil
}

func (g *group) startGuard() (io.Writer, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	g.guard = &exec.Cmd{
		Path:        self,
		Args:        []string{guardName, g.members.mark},
		Env:         []string{}, // Without marks, or an outer osf would end it before its work is done.
		Dir:         "/",
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	lifeline, err := g.guard.StdinPipe()
	if err != nil {
		return nil, err
	}
	return lifeline, g.guard.Start()
}

func (g *group) dismissGuard() {
	_ = g.guard.Process.Kill()
	_ = g.guard.Wait()
}

func (g *group) end() {
	g.members.end()
	g.dismissGuard()
}

// A family is a process group and the processes that left it. Harnesses give
// each shell command a group of its own, and a server started there is soon an
// orphan; only the environment it inherited still tells whose it is.
type family struct {
	mark   string       // An environment variable; empty to look no further than the groups.
	groups map[int]bool // The command's, and each that a marked process was seen to lead.
}

func newFamily(mark string) family { return family{mark, map[int]bool{}} }

// end asks the family to stop, and kills those that have not within the grace.
func (f family) end() {
	if !f.signal(syscall.SIGTERM) {
		return
	}
	if !f.goneAfter(0) {
		f.goneAfter(syscall.SIGKILL)
	}
}

// goneAfter repeats sig until nobody is left to receive it or the grace is over.
func (f family) goneAfter(sig syscall.Signal) bool {
	deadline := time.Now().Add(grace)
	for pause := time.Millisecond; f.signal(sig); pause = min(2*pause, 100*time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(pause)
	}
	return true
}

// signal sends sig to every living member and reports whether there was one.
func (f family) signal(sig syscall.Signal) (found bool) {
	table, marked := maps.Collect(living()), map[int]bool{}
	for pid, pgid := range table {
		marked[pid] = f.mark != "" && bytes.Contains(environment(pid), []byte(f.mark+"="))
		if marked[pid] && pid == pgid {
			f.groups[pgid] = true
		}
	}
	for pid, pgid := range table {
		if marked[pid] || f.groups[pgid] {
			found = syscall.Kill(pid, sig) == nil || found
		}
	}
	return found
}
