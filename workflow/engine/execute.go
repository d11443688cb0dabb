package engine

import (
	"context"
	"errors"
	"sync"
	"time"

	"osf/workflow/agent"
	"osf/workflow/store"
)

// claimLimit is how long Execute waits for an owner that is just leaving.
const claimLimit = 2 * time.Second

var (
	// errParked unwinds a run that can do nothing until a question is answered.
	errParked    = errors.New("waiting for an answer")
	errCancelled = errors.New("cancelled")
	// ErrInterrupted is the error of a run whose context ended.
	ErrInterrupted = errors.New("interrupted")
)

// Options say how to execute a run this time. They are not stored.
type Options struct {
	// Driver runs the turns of agent and decision nodes. Execute closes it before it returns.
	Driver agent.Driver
	// AllowAll grants the agents' permission requests instead of asking a person.
	AllowAll bool
	// Chat says that the agent of a chat is there to take origin steps.
	Chat bool
	// Classifier, if set, is the first to be asked for a decision.
	Classifier Classifier
	// From gives up the unfinished step and continues at this node of the top graph.
	From string
}

// An execution is one process's time as the owner of a run.
type execution struct {
	Options
	store *store.Store
	run   store.Run
	log   eventLog
}

// Execute owns a run and takes it as far as it can go: to its end, a failure, or a question.
// Finished steps are not repeated, and one that failed or was cut off is tried again. If ctx
// ends the run fails, and can be executed again. A failed run is a result, not an error.
func (e Engine) Execute(ctx context.Context, id string, g *Graph, opts Options) (Run, error) {
	if err := e.execute(ctx, id, g, opts); err != nil {
		return Run{}, err
	}
	return e.Run(id)
}

func (e Engine) execute(ctx context.Context, id string, g *Graph, opts Options) error {
	run, err := e.Store.Run(id)
	if err != nil {
		return err
	}
	if run.Status.Final() {
		return finishedError(id, run.Status)
	}
	release, err := e.own(ctx, id, claimLimit)
	if err != nil {
		return err
	}
	defer release()

	x := &execution{Options: opts, store: e.Store, run: run, log: eventLog{store: e.Store}}
	// An answer that arrives during a pass queues the run again.
	for again := true; again; {
		was, err := e.Store.MoveRun(id, store.Outcome{Status: store.Running}, store.Queued, store.Running, store.Waiting, store.Failed)
		if err != nil || was.Final() {
			return err
		}
		outcome := x.pass(ctx, g)
		from := []store.Status{store.Running}
		if outcome.Status != store.Waiting {
			from = append(from, store.Queued)
		}
		if was, err = e.Store.MoveRun(id, outcome, from...); err != nil {
			return err
		}
		again = was == store.Queued && outcome.Status == store.Waiting
	}
	return nil
}

// pass walks the graph until nothing can go on, and leaves no agent running.
func (x *execution) pass(parent context.Context, g *Graph) store.Outcome {
	ctx, stop := context.WithCancelCause(context.WithoutCancel(parent))
	var supervisor sync.WaitGroup
	supervisor.Go(func() { stop(x.supervise(ctx, parent)) })
	result, err := x.walkTop(ctx, g)
	x.closeDriver()
	stop(nil)
	supervisor.Wait()
	switch {
	case errors.Is(err, errParked):
		return store.Outcome{Status: store.Waiting}
	case err != nil:
		return store.Outcome{Status: store.Failed, Error: err.Error()}
	}
	return store.Outcome{Status: store.Done, Exit: result.Exit, Output: result.last}
}

func (x *execution) walkTop(ctx context.Context, g *Graph) (Result, error) {
	// The agents that made these requests ended with the last owner.
	if err := x.store.Withdraw(x.run.ID, 0, store.Permission); err != nil {
		return Result{}, err
	}
	top := frame{execution: x, graph: g, scope: store.Scope{Run: x.run.ID}, input: x.run.Input, from: x.From}
	if x.From != "" {
		x.From = ""
		if err := x.store.AbandonSteps(x.run.ID); err != nil {
			return Result{}, err
		}
	}
	return top.walk(ctx)
}

// supervise stores the log while steps run, and returns the reason to stop them.
func (x *execution) supervise(ctx, parent context.Context) error {
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-parent.Done():
			return ErrInterrupted
		case <-ticker.C:
		}
		if err := x.log.flush(); err != nil {
			return err
		}
		status, err := x.store.RunStatus(x.run.ID)
		if err != nil {
			return err
		}
		if status == store.Cancelled {
			return errCancelled
		}
	}
}

func (x *execution) closeDriver() {
	if x.Driver != nil {
		x.Driver.Close()
	}
}

// sleep returns after d, or with the cause of ctx's end.
func sleep(ctx context.Context, d time.Duration) error {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
