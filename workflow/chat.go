package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"osf/harnesses"
	"osf/workflow/engine"
	"osf/workflow/store"
)

const (
	// settleLimit is the longest that a chat is kept waiting for a run to get going.
	settleLimit    = 20 * time.Second
	settleInterval = 20 * time.Millisecond
)

var errUnknownChat = errors.New("osf cannot tell which harness this chat is in, so it cannot give the workflow's agents the same permission rules; " +
	"the user can start it from a terminal with `osf workflow start`")

// A Chat is what the model of a chat may do with workflows. It gains nothing that its harness
// denies it: its runs use that harness, and it cannot answer a permission request, nor steer a
// run that has other permissions.
type Chat struct {
	service Service
	harness string
}

// Chat returns the operations for an MCP client of this name.
func (s Service) Chat(client string) Chat {
	words := strings.FieldsFunc(strings.ToLower(client), func(r rune) bool { return r < 'a' || r > 'z' })
	names := harnesses.Names()
	at := slices.IndexFunc(names, func(name string) bool { return len(words) > 0 && strings.HasPrefix(words[0], name) })
	if at < 0 {
		return Chat{service: s}
	}
	return Chat{s, names[at]}
}

// Start starts a workflow, and returns its run once that is busy or has stopped.
func (c Chat) Start(ctx context.Context, name, task, input string) (engine.Run, error) {
	run, err := c.service.create(ctx, Request{Name: name, Task: task, Input: input, Harness: c.harness}, true)
	if err != nil {
		return run, err
	}
	return c.proceed(ctx, run, true)
}

// Answer gives the user's words to a checkpoint.
func (c Chat) Answer(ctx context.Context, id string, number int64, text string) (engine.Run, error) {
	run, q, err := c.service.Asking(id, number)
	if err == nil && q.Kind == store.Permission {
		err = fmt.Errorf("only the user can answer a permission request, in a terminal: osf workflow answer %s allow (or deny)", run.ID)
	}
	if err = cmp.Or(err, c.mayContinue(run)); err != nil {
		return run, err
	}
	parked, err := c.service.Answer(run, q, text)
	if err != nil {
		return run, err
	}
	return c.proceed(ctx, run, parked)
}

// Submit gives an origin step its result.
func (c Chat) Submit(ctx context.Context, id string, number int64, result string) (engine.Run, error) {
	run, q, err := c.service.asking(id, number, "a result from this chat", store.Handover)
	if err = cmp.Or(err, c.mayContinue(run)); err != nil {
		return run, err
	}
	reply, err := engine.Encode(result)
	if err != nil {
		return run, err
	}
	parked, err := c.service.Engine.Answer(q, reply)
	if err != nil {
		return run, err
	}
	return c.proceed(ctx, run, parked)
}

// Cancel cancels the run of a workflow.
func (c Chat) Cancel(ctx context.Context, id string) (engine.Run, error) {
	run, err := c.service.Cancellable(id)
	if err != nil {
		return run, err
	}
	if _, err := c.service.spec(run); err != nil {
		return run, err
	}
	return c.service.Cancel(ctx, run)
}

func (c Chat) mayContinue(run engine.Run) error {
	sp, err := c.service.spec(run)
	if err == nil && (sp.AllowAll || sp.Harness != "" && sp.Harness != c.harness) {
		err = fmt.Errorf("the agents of run %s have other permissions than this chat, so only the user can continue it, in a terminal: osf workflow status %s", run.ID, run.ID)
	}
	return err
}

// proceed has the run executed, and waits for what it will do at once, to spare the chat a call.
func (c Chat) proceed(ctx context.Context, run engine.Run, parked bool) (engine.Run, error) {
	if parked {
		if err := c.service.Background(run, true); err != nil {
			return run, err
		}
	}
	for deadline := time.Now().Add(settleLimit); ; time.Sleep(settleInterval) {
		run, err := c.service.Engine.Run(run.ID)
		if err != nil || !run.Active || ctx.Err() != nil || time.Now().After(deadline) {
			return run, err
		}
		if last, err := c.service.Engine.Store.Steps(run.ID, 1); err != nil || slices.ContainsFunc(last, takesTime) {
			return run, err
		}
	}
}

// takesTime reports whether a step sleeps, or its agent has started: one that cannot is worth waiting for.
func takesTime(step store.Step) bool {
	return step.Status == store.Running && step.Session != "" || time.Until(step.Wakes) > time.Second
}
