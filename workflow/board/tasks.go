package board

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"time"
)

func newID() string { return strings.ToLower(rand.Text()[:8]) }

// A view is a state with what else it takes to show its cards.
type view struct {
	*state
	queued map[string]*Run
	// asks holds the open permission requests by the engine's run.
	asks map[string][]Permission
}

func (b *Board) view(s *state, err error) (view, error) {
	if err != nil {
		return view{}, err
	}
	v := view{s, s.queue(), map[string][]Permission{}}
	if len(s.active()) == 0 {
		return v, nil
	}
	questions, err := b.store.OpenPermissions()
	for _, q := range questions {
		v.asks[q.Run] = append(v.asks[q.Run], Permission{q.ID, q.Prompt})
	}
	return v, err
}

func (v view) task(id string, idx int) Task {
	c := v.cards[id]
	task := Task{Record: c.Record, Idx: idx, Queued: v.queued[id] != nil, ReviewActivity: "idle", Repairs: c.repairs()}
	if c.Active {
		task.Permissions = v.asks[c.GraphRunID]
		if c.Status == Review {
			task.ReviewActivity = "running"
		}
	}
	return task
}

// taskIn returns one card of the state that a read or a change has led to.
func (b *Board) taskIn(id string, s *state, err error) (Task, error) {
	v, err := b.view(s, err)
	if err != nil {
		return Task{}, err
	}
	if v.cards[id] == nil {
		return Task{}, noTask(id)
	}
	return v.task(id, slices.Index(v.order, id)), nil
}

// Tasks returns the cards that are not archived, in order.
func (b *Board) Tasks() ([]Task, error) {
	v, err := b.view(b.read())
	if err != nil {
		return nil, err
	}
	tasks := make([]Task, len(v.order))
	for i, id := range v.order {
		tasks[i] = v.task(id, i)
	}
	return tasks, nil
}

// Task returns one card, even an archived one.
func (b *Board) Task(id string) (Task, error) {
	s, err := b.read()
	return b.taskIn(id, s, err)
}

// FullID returns the id of the one card on the board that starts with prefix. An archived card
// answers only to its whole id.
func (b *Board) FullID(prefix string) (string, error) {
	s, err := b.read()
	if err != nil {
		return "", err
	}
	start := strings.ToLower(prefix)
	switch found := ids(s.where(func(c *card) bool { return strings.HasPrefix(c.ID, start) })); {
	case s.cards[start] != nil:
		return start, nil
	case prefix == "" || len(found) == 0:
		return "", noTask(prefix)
	case len(found) > 1:
		return "", invalid("the ids of %d tasks start with %q; give more of it", len(found), prefix)
	default:
		return found[0], nil
	}
}

// Create adds what edit makes of [DefaultInput] as the last card.
func (b *Board) Create(edit Edit[Input]) (Task, error) {
	var id string
	s, err := b.change(func(s *state) error {
		c := s.add()
		id = c.ID
		if err := edit(&c.Input); err != nil {
			return err
		}
		return s.checkNew(c)
	})
	return b.taskIn(id, s, err)
}

func (s *state) add() *card {
	now := time.Now().Unix()
	c := &card{ID: newID(), Input: DefaultInput(), Progress: noProgress(), CreatedAt: now, UpdatedAt: now}
	s.cards[c.ID], s.order = c, append(s.order, c.ID)
	return c
}

func (s *state) checkNew(c *card) error {
	if err := c.tidy(); err != nil {
		return err
	}
	if err := oneOf("the status of a new task", c.Status, Backlog, Template); err != nil {
		return err
	}
	return s.checkRequirements(c)
}

// Update changes a card that is not running. A new status moves it: to backlog or template, which
// starts it afresh and keeps any unmerged work on a branch; or to done or failed, as [Board.Repair] does.
func (b *Board) Update(ctx context.Context, id string, edit Edit[Input]) (Task, error) {
	return b.revise(ctx, id, func(s *state, c *card) error {
		was := *deepCopy(&c.Input)
		if err := edit(&c.Input); err != nil {
			return err
		}
		if err := c.tidy(); err != nil {
			return err
		}
		if was.Prompt == was.Name && c.Prompt == was.Prompt {
			c.Prompt = c.Name // The card was given no prompt of its own.
		}
		if slices.ContainsFunc(was.Requirements, func(needed string) bool { return !slices.Contains(c.Requirements, needed) }) {
			s.dequeue(id) // Or the edit might start it.
		}
		if to := c.Status; to != was.Status {
			c.Status = was.Status
			if err := s.move(c, to); err != nil {
				return err
			}
		}
		if c.Workspace != "" && c.Status != Done && (c.ExecutionStrategy != was.ExecutionStrategy || c.PlanMode != was.PlanMode) {
			return conflict("%s has begun, so how it is carried out is fixed; reset it to the backlog first", c.title())
		}
		return s.checkRequirements(c)
	})
}

func (s *state) move(c *card, to Status) error {
	switch to {
	case Backlog, Template:
		c.reset()
	case Done:
		if c.CompletedAt = time.Now().Unix(); c.WorktreeDir != "" {
			c.Notice = "Marked done without a merge, so tasks that depend on it will not see its changes. They are in " + c.WorktreeDir + "."
		}
		c.ErrorMessage = ""
	case Failed:
		if c.ErrorMessage == "" {
			c.ErrorMessage = "Marked as failed."
		}
	default:
		return invalid("only the board moves a task to %s; start the task, or move it to backlog, template, done or failed", to)
	}
	c.Status, c.AwaitingPlanApproval = to, false
	s.dequeue(c.ID)
	return nil
}

// revise applies a person's change to an idle card, and clears away the worktree of an attempt that it ends.
func (b *Board) revise(ctx context.Context, id string, fn func(*state, *card) error) (Task, error) {
	var was *card
	s, err := b.change(func(s *state) error {
		was = s.cards[id]
		c, err := s.editIdle(id)
		if err != nil {
			return err
		}
		return fn(s, c)
	})
	if err == nil && was.Workspace != s.cards[id].Workspace && was.Workspace != "" {
		s, err = b.clearAway(ctx, was)
	}
	return b.taskIn(id, s, err)
}

// Delete removes a card that never ran and archives any other, with its unmerged work kept on a
// branch. Either way it leaves the requirements of other cards.
func (b *Board) Delete(ctx context.Context, id string) (archived bool, err error) {
	cleared, err := b.remove(ctx, func(s *state) ([]*card, error) {
		c, err := s.editIdle(id)
		return []*card{c}, err
	})
	return cleared.Archived > 0, err
}

// Cleared counts the cards that were taken off the board.
type Cleared struct {
	Archived int `json:"archived"`
	Deleted  int `json:"deleted"`
}

// ClearDone is Delete for every card that is done.
func (b *Board) ClearDone(ctx context.Context) (Cleared, error) {
	return b.remove(ctx, func(s *state) ([]*card, error) {
		return s.where(func(c *card) bool { return c.Status == Done }), nil
	})
}

func (b *Board) remove(ctx context.Context, choose func(*state) ([]*card, error)) (Cleared, error) {
	var cleared Cleared
	var chosen []*card
	_, err := b.change(func(s *state) (err error) {
		if chosen, err = choose(s); err != nil {
			return err
		}
		for _, c := range chosen {
			s.detach(c)
			if c.Attempts == 0 {
				delete(s.cards, c.ID)
				cleared.Deleted++
				continue
			}
			c = s.edit(c.ID)
			c.IsArchived, c.ArchivedAt = true, c.UpdatedAt
			cleared.Archived++
		}
		return nil
	})
	if err != nil {
		return Cleared{}, err
	}
	for _, c := range chosen {
		if c.Workspace != "" && c.Status != Done {
			_, failure := b.clearAway(ctx, c)
			err = errors.Join(err, failure)
		}
	}
	return cleared, err
}

// detach takes a card out of the order, the queue and all requirements. Those that needed it
// while it was not done leave the queue too, or deleting it would start them.
func (s *state) detach(c *card) {
	for _, other := range s.dependents(c.ID) {
		s.edit(other.ID).Requirements = without(other.Requirements, c.ID)
		if c.Status != Done {
			s.dequeue(other.ID)
		}
	}
	s.order = without(s.order, c.ID)
	s.dequeue(c.ID)
}

// Reorder gives a card a new place among all cards.
func (b *Board) Reorder(id string, newIdx int) error {
	_, err := b.change(func(s *state) error {
		if _, err := s.find(id); err != nil {
			return err
		}
		if newIdx < 0 {
			return invalid("newIdx is %d; the first place is 0", newIdx)
		}
		rest := without(s.order, id)
		s.order = slices.Insert(rest, min(newIdx, len(rest)), id)
		return nil
	})
	return err
}
