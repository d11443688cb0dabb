package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"osf/harnesses"
)

// ErrSessionLost reports that the harness could not continue a session.
var ErrSessionLost = errors.New("cannot load the session")

// mostStarts allows for instances that start together. When OpenCode's database is new or must be
// migrated, all but one of them crash.
const mostStarts = 3

// A startFailure is the error of a process that never answered, and so was given nothing to do.
type startFailure struct{ error }

func (f startFailure) Unwrap() error { return f.error }

// New returns a driver. It starts nothing yet.
func New(config Config) (Driver, error) {
	limits, err := readLimits(config.Site.Getenv, cmp.Or(config.LimitPrefix, LimitPrefix))
	if err != nil {
		return nil, err
	}
	return &driver{Config: config, limits: limits}, nil
}

// A protocol is a conversation with one process. Its calls end when the process
// answers or dies, so killing the process is how any of them is cut short.
type protocol interface {
	greet() error
	// open makes x's session, or a new one, the one that prompts go to.
	open(x *exchange) (Session, error)
	prompt(x *exchange) error
	// interrupt asks the agent to stop its turn. It may be called at any time.
	interrupt()
}

// A worker is a process that runs one turn at a time, so all it says belongs to that turn.
type worker struct {
	*link
	protocol
	spec    launchSpec
	session Session
}

type driver struct {
	Config
	limits limits

	mu      sync.Mutex
	drive   *harnesses.Drive // Known once the first process has been started.
	workers map[*worker]bool // True while idle.
}

func (d *driver) Prompt(ctx context.Context, turn Turn) (string, error) {
	x, err := d.newExchange(ctx, turn)
	if err != nil {
		return "", err
	}
	defer x.finish()
	for starts := 1; ; starts++ {
		reply, err := d.attempt(x)
		if _, early := errors.AsType[startFailure](err); !early || starts == mostStarts {
			return reply, err
		}
		x.emit(Notice, d.Harness.Title+" failed as it started, so it is started again")
	}
}

func (d *driver) attempt(x *exchange) (string, error) {
	x.allow(d.limits.ready)
	w, fresh, err := d.acquire(x)
	if err != nil {
		return "", cmp.Or(context.Cause(x.ctx), err)
	}
	finished := make(chan struct{})
	keep := context.AfterFunc(x.ctx, func() { w.abort(finished) })
	err = w.run(x, fresh)
	close(finished)
	if !keep() {
		err = context.Cause(x.ctx)
	}
	if err != nil {
		d.retire(func(other *worker, _ bool) bool { return other == w })
		return "", err
	}
	d.release(w)
	return x.lastMessage(), nil
}

func (d *driver) Close() { d.retire(func(*worker, bool) bool { return true }) }

func (w *worker) run(x *exchange, fresh bool) (err error) {
	if fresh {
		if err := w.greet(); err != nil {
			return startFailure{err}
		}
	}
	x.allow(x.limits.command)
	if w.session, err = w.open(x); err != nil {
		if x.Session.ID != "" && w.session.ID == "" {
			return fmt.Errorf("%w %s: %w", ErrSessionLost, x.Session.ID, err)
		}
		return err
	}
	if x.Started != nil {
		if err := x.Started(w.session); err != nil {
			return err
		}
	}
	return w.prompt(x)
}

// abort gives the agent a moment to end its turn and save its session, then ends its process.
func (w *worker) abort(finished <-chan struct{}) {
	go w.interrupt() // A stuck process does not read.
	select {
	case <-finished:
	case <-time.After(2 * time.Second):
		w.process.Stop()
	}
}

// acquire returns an idle worker that suits the turn, or else a fresh one.
func (d *driver) acquire(x *exchange) (w *worker, fresh bool, err error) {
	spec := d.specFor(x)
	holds := func(w *worker) bool { return x.Session.ID != "" && w.session.ID == x.Session.ID }
	d.retire(func(w *worker, idle bool) bool {
		// A harness may lock a session to the process that has it open.
		return idle && (w.exited() || !slices.Equal(w.spec.env, spec.env) || holds(w) && !w.spec.equal(spec))
	})

	d.mu.Lock()
	defer d.mu.Unlock()
	for other, idle := range d.workers {
		if idle && other.spec.equal(spec) && (w == nil || holds(other)) {
			w = other
		}
	}
	if fresh = w == nil; fresh {
		if w, err = d.launch(x.ctx, spec); err != nil {
			return nil, false, err
		}
	}
	if d.workers == nil {
		d.workers = map[*worker]bool{}
	}
	d.workers[w] = false
	return w, fresh, nil
}

func (d *driver) release(w *worker) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if _, open := d.workers[w]; open {
		d.workers[w] = true
	}
}

// retire ends the chosen workers, and returns when they are gone.
func (d *driver) retire(chosen func(w *worker, idle bool) bool) {
	var closing sync.WaitGroup
	d.mu.Lock()
	for w, idle := range d.workers {
		if chosen(w, idle) {
			delete(d.workers, w)
			closing.Go(w.close)
		}
	}
	d.mu.Unlock()
	closing.Wait()
}
