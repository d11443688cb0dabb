package board

import (
	"context"
	"slices"

	"osf/workflow/agent"
)

// Start queues every backlog card that can run, and returns at once. Cards added later wait for
// the next start, which may come while this one is under way.
func (b *Board) Start(ctx context.Context) (Run, error) {
	return b.start(ctx, func(s *state) ([]*card, error) {
		queue := s.queue()
		cards := slices.DeleteFunc(s.runnable(), func(c *card) bool { return queue[c.ID] != nil && queue[c.ID].Status == RunRunning })
		switch {
		case len(cards) > 0:
			return cards, nil
		case s.busy():
			return nil, conflict("the board is already running, and no other task can start")
		}
		return nil, invalid("nothing can run: no task is in the backlog, or those there wait for one that needs a person")
	})
}

// runnable returns the backlog cards whose requirements are done or will be without a repair.
func (s *state) runnable() []*card {
	comes := s.reachable(func(c *card) bool { return c.Status == Backlog || c.Status == Review })
	return s.where(func(c *card) bool { return c.Status == Backlog && comes(c.ID) })
}

// StartTasks queues cards after the unfinished ones they need. One that failed or was stopped goes
// on from where it was.
func (b *Board) StartTasks(ctx context.Context, ids ...string) (Run, error) {
	return b.start(ctx, func(s *state) ([]*card, error) {
		chosen := map[string]bool{}
		for _, id := range ids {
			c, err := s.find(id)
			switch {
			case err != nil:
				return nil, err
			case c.Active:
				return nil, conflict("%s is already running", c.title())
			case c.Status == Failed && !chosen[id]:
				s.edit(id).retry()
			case c.Status != Backlog:
				return nil, invalid("%s cannot start: %s", c.title(), c.obstacle())
			}
			chosen[id] = true
		}
		for _, id := range ids {
			if err := s.gather(s.cards[id], chosen); err != nil {
				return nil, err
			}
		}
		return s.where(func(c *card) bool { return chosen[c.ID] }), nil
	})
}

// gather adds to chosen the backlog cards that c needs, directly or not.
func (s *state) gather(c *card, chosen map[string]bool) error {
	for _, id := range c.Requirements {
		switch needed := s.cards[id]; {
		case chosen[id] || needed.Active || needed.Status == Done || needed.Status == Review:
		case needed.Status != Backlog:
			return invalid("%s needs %s, and %s", c.title(), needed.title(), needed.obstacle())
		default:
			chosen[id] = true
			if err := s.gather(needed, chosen); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *card) obstacle() string {
	switch {
	case c.Status == Template:
		return "it is a template, which never runs"
	case c.Status == Done:
		return "it is done; move it to the backlog to run it again"
	case c.Status == Failed:
		return "it has failed; start it again first"
	case c.AwaitingPlanApproval:
		return "its plan waits for approval"
	}
	return "it waits for a person to choose a repair"
}

func (b *Board) start(ctx context.Context, choose func(*state) ([]*card, error)) (Run, error) {
	s, err := b.read()
	if err != nil {
		return Run{}, err
	}
	// A refusal of the request itself says more than one of the surroundings.
	if _, err := choose(s.clone()); err != nil {
		return Run{}, err
	}
	branch, err := b.preflight(ctx, s.options)
	if err != nil {
		return Run{}, err
	}
	var id string
	s, err = b.change(func(s *state) error {
		cards, err := choose(s)
		if err == nil && len(cards) == 0 {
			err = invalid("name a task to start")
		}
		if err == nil {
			id = s.enqueue(cards, branch).ID
		}
		return err
	})
	if err != nil {
		return Run{}, err
	}
	return *s.runs[id], nil
}

// preflight refuses a start that would fail every task, and returns the default target.
func (b *Board) preflight(ctx context.Context, options Options) (branch string, err error) {
	branches, err := b.Branches(ctx)
	switch {
	case err != nil:
		return "", err
	case branches.Current == "":
		return "", invalid("the checked-out branch has no commit for tasks to start from; make a first commit")
	case b.newDriver == nil:
		config, err := agent.Load(b.site, options.Harness)
		if err == nil {
			err = config.Check()
		}
		if err != nil {
			return "", invalid("%v", err)
		}
	}
	// A leader that could not hear other processes would never be stopped by them.
	return branches.Current, b.listen()
}

// Stop empties the queue and interrupts every task, whichever process runs it, and returns once
// their agents are gone. They go back to the backlog with their work kept.
func (b *Board) Stop(ctx context.Context) error {
	s, err := b.read()
	if err != nil || !s.busy() && len(s.queue()) == 0 {
		return err
	}
	if _, err := b.change(func(s *state) error { s.stop(); return nil }); err != nil {
		return err
	}
	return b.until(ctx, func(s *state) bool { return !slices.ContainsFunc(s.active(), func(c *card) bool { return c.Stopping }) })
}

// StopTask is Stop for one card.
func (b *Board) StopTask(ctx context.Context, id string) error {
	_, err := b.change(func(s *state) error {
		c, err := s.find(id)
		if err == nil && c.Active {
			s.edit(id).Stopping = true
		}
		s.dequeue(id)
		return err
	})
	if err != nil {
		return err
	}
	return b.until(ctx, func(s *state) bool { return s.cards[id] == nil || !s.cards[id].Stopping })
}

// Wait returns when no task is running or about to.
func (b *Board) Wait(ctx context.Context) error {
	return b.until(ctx, func(s *state) bool { return !s.busy() })
}

// An Execution says what the board is doing.
type Execution struct {
	Running bool `json:"running"`
	// Active and Queued count cards.
	Active int `json:"active"`
	Queued int `json:"queued"`
}

func (s *state) execution() Execution { return Execution{s.busy(), len(s.active()), len(s.queue())} }

// Execution returns what the board is doing.
func (b *Board) Execution() (Execution, error) {
	s, err := b.read()
	if err != nil {
		return Execution{}, err
	}
	return s.execution(), nil
}
