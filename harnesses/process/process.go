// Package process runs a command so that nothing it starts outlives it: not
// when it exits, not when it is cancelled, and not when osf itself is killed.
package process

import (
	"context"
	"os/exec"
	"time"
)

// grace is how long processes get to clean up between being asked to stop and
// being killed.
const grace = 2 * time.Second

// An Option changes how a command's processes are ended.
type Option func(*options)

type options struct{ spareDaemons bool }

// SpareDaemons leaves running whatever has left the command's process group.
// It is for programs that start a service which their other instances share.
func SpareDaemons() Option {
	return func(o *options) { o.spareDaemons = true }
}

// A Process is a started command together with everything it starts.
type Process struct {
	stop context.CancelFunc
	done chan struct{}
	err  error
}

// Run starts cmd and waits for it. See [Start] and [Process.Wait].
func Run(ctx context.Context, cmd *exec.Cmd, opts ...Option) error {
	p, err := Start(ctx, cmd, opts...)
	if err != nil {
		return err
	}
	return p.Wait()
}

// Start starts cmd, which must come from [exec.Command], in a process group of
// its own and without a terminal. When cmd exits or ctx ends, so does the group.
//
// To read output while it arrives, give cmd a writer or an [os.Pipe]: a pipe
// from cmd.StdoutPipe is closed on exit, whether or not it has been drained.
func Start(ctx context.Context, cmd *exec.Cmd, opts ...Option) (*Process, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	var o options
	for _, opt := range opts {
		opt(&o)
	}
	cmd.WaitDelay = grace // A spared daemon may hold the output open for ever.
	g, err := startGroup(cmd, o)
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(ctx)
	p := &Process{stop: stop, done: make(chan struct{})}
	go func() {
		defer close(p.done)
		defer stop()
		p.err = supervise(ctx, cmd, g)
	}()
	return p, nil
}

func supervise(ctx context.Context, cmd *exec.Cmd, g *group) error {
	// cmd.Wait would also wait for the output to close, which a leftover
	// child can put off. So wait for the exit alone, and end the group first.
	exited := make(chan error, 1)
	go func() {
		state, err := cmd.Process.Wait()
		if err == nil && !state.Success() {
			err = &exec.ExitError{ProcessState: state}
		}
		exited <- err
	}()
	var err error
	select {
	case err = <-exited:
		g.end()
	case <-ctx.Done():
		g.end()
		<-exited //nolint:errcheck // It says only that the process was ended.
		err = context.Cause(ctx)
	}
	_ = cmd.Wait() // Drains the output; the exit status is already taken.
	return err
}

// Done is closed once the command and all it started are gone.
func (p *Process) Done() <-chan struct{} { return p.done }

// Wait blocks until the command and all it started are gone. It returns nil on
// success, an [*exec.ExitError] on failure, or the cause of the context's end.
func (p *Process) Wait() error {
	<-p.done
	return p.err
}

// Stop ends the command and all it started, and returns when they are gone.
func (p *Process) Stop() {
	p.stop()
	<-p.done
}
