package agent

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"time"

	"osf/harnesses/process"
)

const (
	maxMessage = 64 << 20
	// exitPatience is how long a harness gets to exit by itself once its input is closed.
	exitPatience = 5 * time.Second
)

// A link is a running harness and the lines that go to and from it.
type link struct {
	name       string
	process    *process.Process
	stdin      *os.File
	stderr     process.Tail
	lines      chan []byte // Closed when the output ends.
	overflowed atomic.Bool
	closed     chan struct{}
}

func startLink(name string, cmd *exec.Cmd, sharesDaemon bool) (*link, error) {
	theirIn, stdin, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirIn.Close()
	stdout, theirOut, err := os.Pipe()
	if err != nil {
		_ = stdin.Close()
		return nil, err
	}
	defer theirOut.Close()

	l := &link{name: name, stdin: stdin, stderr: process.Tail{Limit: 1 << 20}, lines: make(chan []byte, 64), closed: make(chan struct{})}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = theirIn, theirOut, &l.stderr
	var options []process.Option
	if sharesDaemon {
		options = append(options, process.SpareDaemons())
	}
	if l.process, err = process.Start(context.Background(), cmd, options...); err != nil {
		_, _ = stdin.Close(), stdout.Close()
		return nil, fmt.Errorf("start %s: %w", name, err)
	}
	go l.read(stdout)
	go func() {
		// A spared daemon may have inherited the pipes, and would hold up whoever waits on them.
		<-l.process.Done()
		_ = stdin.Close()
		_ = stdout.SetReadDeadline(time.Now().Add(exitPatience))
	}()
	return l, nil
}

func (l *link) read(stdout *os.File) {
	defer stdout.Close()
	defer close(l.lines)
	scanner := bufio.NewScanner(stdout)
	scanner.Buffer(make([]byte, 64<<10), maxMessage)
	for scanner.Scan() {
		if line := bytes.TrimSpace(scanner.Bytes()); len(line) > 0 {
			select {
			case l.lines <- bytes.Clone(line):
			case <-l.closed:
			}
		}
	}
	l.overflowed.Store(errors.Is(scanner.Err(), bufio.ErrTooLong))
}

// Write sends p to the harness. It does not fail: a harness that cannot be
// written to is ended, and the end of its output tells the caller why.
func (l *link) Write(p []byte) (int, error) {
	if _, err := l.stdin.Write(p); err != nil {
		l.awaitExit()
	}
	return len(p), nil
}

func (l *link) exited() bool {
	select {
	case <-l.process.Done():
		return true
	default:
		return false
	}
}

// close lets the harness exit by itself, so that it can save its sessions, and then ends what is left.
func (l *link) close() {
	close(l.closed)
	_ = l.stdin.Close()
	l.awaitExit()
}

func (l *link) awaitExit() {
	select {
	case <-l.process.Done():
	case <-time.After(exitPatience):
		l.process.Stop()
	}
}

// died explains why the output has ended.
func (l *link) died() error {
	if l.overflowed.Load() {
		return fmt.Errorf("%s sent a message of more than %d MiB", l.name, maxMessage>>20)
	}
	l.awaitExit()
	status := "exit status 0"
	if err := l.process.Wait(); err != nil {
		status = err.Error()
	}
	lines := strings.Split(strings.TrimSpace(l.stderr.String()), "\n")
	said := strings.Join(lines[max(0, len(lines)-20):], "\n")
	if said != "" {
		said = "; its last output was:\n" + said[max(0, len(said)-4000):]
	}
	return fmt.Errorf("%s ended unexpectedly (%s)%s", l.name, status, strings.ToValidUTF8(said, ""))
}
