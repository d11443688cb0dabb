package board

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/gofrs/flock"

	"osf/workflow/store"
)

// write is change for a caller that holds b.mu. It is also the scheduler: since a slot is freed
// and filled in one write, nothing waits for a tick.
func (b *Board) write(fn func(*state) error) (*state, error) {
	var next *state
	var claimed []*card
	revision, err := b.store.WriteBoard(b.state.revision, func(delta store.Delta) (_ []store.Document, err error) {
		if err := b.catchUp(delta); err != nil {
			return nil, err
		}
		next = b.state.clone()
		if claimed, err = b.schedule(next, fn); err != nil {
			return nil, err
		}
		return next.since(b.state), nil
	})
	if err != nil {
		if len(b.jobs) == 0 {
			err = errors.Join(err, b.lead.Unlock())
		}
		return nil, err
	}
	next.revision, b.state = revision, next
	for _, c := range claimed {
		b.launch(c, next.options)
	}
	return next, nil
}

// attend has the leader act on what other processes queue, and on every request to stop.
func (b *Board) attend() {
	for {
		// It ends only with an error, and one of the store's may pass.
		_ = b.follow(b.ctx, func(*state) (_ bool, err error) {
			b.mu.Lock()
			defer b.mu.Unlock()
			for id, interrupt := range b.jobs {
				if c := b.state.cards[id]; c == nil || c.Stopping {
					interrupt()
				}
			}
			if b.lead.Locked() && len(b.state.next()) > 0 {
				_, err = b.write(noChange)
			}
			return false, err
		})
		select {
		case <-b.ctx.Done():
			return
		case <-time.After(deathCheck):
		}
	}
}

func noChange(*state) error { return nil }

// schedule applies fn, and returns the cards that this process is to begin.
func (b *Board) schedule(s *state, fn func(*state) error) (claimed []*card, err error) {
	led := b.lead.Locked()
	if !led && !b.ledElsewhere() {
		if s.busy() {
			s.abandon()
		}
		led = true
	}
	if err := fn(s); err != nil {
		return nil, err
	}
	if led && b.ctx.Err() != nil {
		s.stop()
	} else if led {
		claimed = s.claim()
	}
	s.settle()
	switch {
	case len(claimed) > 0:
		err = b.lead.Lock() // Only a reader's glance can be in the way.
	case len(b.jobs) == 0:
		err = b.lead.Unlock()
	}
	return claimed, err
}

// ledElsewhere reports whether a living process other than this one has the lead.
func (b *Board) ledElsewhere() bool {
	glance := flock.New(b.lead.Path(), flock.SetFlag(os.O_RDONLY))
	free, err := glance.TryRLock()
	_ = glance.Unlock()
	return !free && err == nil
}

func (b *Board) launch(c *card, options Options) {
	ctx, interrupt := context.WithCancel(b.ctx)
	b.jobs[c.ID] = interrupt
	b.attending.Do(func() { b.working.Go(b.attend) })
	b.working.Go(func() {
		defer interrupt()
		b.work(ctx, c, options)
	})
}
