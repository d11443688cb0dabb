package agent

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"osf/assets"
	"osf/settings"
)

// An exchange is a turn in progress: it keeps the time, collects the reply and calls the callbacks.
type exchange struct {
	Turn
	role    assets.Agent
	harness string
	limits  limits
	// ctx ends with the caller's, at a time limit, or when a callback fails.
	ctx  context.Context
	fail context.CancelCauseFunc

	asking sync.Mutex // Held while Permit runs.

	mu        sync.Mutex // Guards the rest, and is held while Observe runs.
	limit     limit
	timer     *time.Timer
	waiting   bool // For a person, so no limit applies.
	finished  bool
	active    bool // The agent has said or done something.
	message   strings.Builder
	messageID string
	complete  bool   // The next text starts another message.
	refused   string // What was refused since the agent last spoke.
}

func (d *driver) newExchange(ctx context.Context, turn Turn) (*exchange, error) {
	if name, _, ok := splitCommand(turn.Text); ok && turn.Role == "" {
		command, _ := packCommand(d.Pack, name)
		turn.Role = command.Agent
	}
	x := &exchange{Turn: turn, harness: d.Harness.Title, limits: d.limits}
	if turn.Role != "" {
		var known bool
		if x.role, known = d.Pack.Agent(strings.TrimPrefix(turn.Role, assets.Prefix)); !known {
			return nil, fmt.Errorf("there is no role %q; %s", turn.Role, settings.Suggest(turn.Role, d.Pack.Roles()))
		}
		x.Model = cmp.Or(turn.Model, d.Harness.Model(d.Models, x.role.Role))
	}
	x.ctx, x.fail = context.WithCancelCause(ctx)
	return x, nil
}

func packCommand(pack assets.Pack, typed string) (assets.Command, bool) {
	i := slices.IndexFunc(pack.Commands, func(c assets.Command) bool { return c.Typed() == typed })
	if i < 0 {
		return assets.Command{}, false
	}
	return pack.Commands[i], true
}

// allow starts the clock on l, in place of the limit before it.
func (x *exchange) allow(l limit) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.timer != nil {
		x.timer.Stop()
	}
	x.limit = l
	x.timer = time.AfterFunc(l.after, func() { x.fail(l.err(x.harness)) })
}

// heard restarts the idle limit, which measures silence.
func (x *exchange) heard() {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.limit == x.limits.idle && !x.waiting && !x.finished {
		x.timer.Reset(x.limit.after)
	}
}

func (x *exchange) setWaiting(waiting bool) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.waiting = waiting; waiting {
		x.timer.Stop()
	} else {
		x.timer.Reset(x.limit.after)
	}
}

// finish returns once no callback is running, and none will.
func (x *exchange) finish() {
	x.fail(nil)
	x.asking.Lock()
	defer x.asking.Unlock()
	x.mu.Lock()
	defer x.mu.Unlock()
	x.finished = true
	x.timer.Stop()
}

// say adds a piece to the message with that id. A harness that gives no ids parts its messages by tool calls.
func (x *exchange) say(id, text string) {
	if text == "" {
		return
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	if id != x.messageID && !x.complete && x.message.Len() > 0 {
		x.observe(Event{Message, "\n\n"})
	}
	if id != x.messageID || x.complete {
		x.message.Reset()
	}
	if x.message.Len()+len(text) > maxMessage {
		x.fail(fmt.Errorf("%s sent a message of more than %d MiB", x.harness, maxMessage>>20))
		return
	}
	x.message.WriteString(text)
	x.messageID, x.complete, x.active, x.refused = id, false, true, ""
	x.observe(Event{Message, text})
}

// emit reports anything other than a piece of a message.
func (x *exchange) emit(kind EventKind, text string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if kind == Tool {
		x.complete, x.active = true, true
	}
	if kind != Thought {
		text = oneLine(text)
	}
	x.observe(Event{kind, text})
}

func (x *exchange) observe(e Event) {
	if x.Observe != nil && !x.finished && e.Text != "" {
		x.Observe(e)
	}
}

func (x *exchange) lastMessage() string {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.message.String()
}

// permit answers a permission request. A read-only role is refused without asking anybody.
func (x *exchange) permit(p Permission) (allow bool) {
	x.asking.Lock()
	defer x.asking.Unlock()
	if x.ctx.Err() != nil {
		return false
	}
	if x.Permit != nil && !x.role.ReadOnly {
		x.setWaiting(true)
		defer x.setWaiting(false)
		var err error
		if allow, err = x.Permit(x.ctx, p); err != nil {
			x.fail(err)
			return false
		}
	}
	if !allow {
		what := oneLine(p.line())
		x.emit(Notice, "Refused: "+what)
		x.mu.Lock()
		defer x.mu.Unlock()
		x.refused = what
	}
	return allow
}

// unfinished says why a turn that the harness ended without an error did not
// do its work, if it did not. Some harnesses end the turn at the first refusal.
func (x *exchange) unfinished(mayBeSilent bool) error {
	x.mu.Lock()
	defer x.mu.Unlock()
	switch {
	case x.refused != "":
		return fmt.Errorf("%s stopped because it was refused permission for: %s", x.harness, x.refused)
	case !x.active && !mayBeSilent:
		return fmt.Errorf("%s ended the turn without a reply; check that its model exists and that you are signed in", x.harness)
	}
	return nil
}

// oneLine shortens text for a progress line.
func oneLine(text string) string {
	const width = 200
	line := []rune(strings.Join(strings.Fields(text[:min(len(text), 8*width)]), " "))
	if len(line) > width {
		return string(line[:width-1]) + "…"
	}
	return string(line)
}
