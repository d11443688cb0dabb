package board

import (
	"context"
	"errors"
	"sync"
	"time"
)

// deathCheck is how soon a follower notices that the leader has died, which writes nothing.
const deathCheck = time.Second

var errClosed = errors.New("the board is closed")

// A bell wakes any number of goroutines.
type bell struct {
	mu        sync.Mutex
	listening bool
	rung      chan struct{}
}

// next returns a channel that is closed at the next ring.
func (b *bell) next() <-chan struct{} {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.rung == nil {
		b.rung = make(chan struct{})
	}
	return b.rung
}

func (b *bell) ring() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.rung != nil {
		close(b.rung)
		b.rung = nil
	}
}

// listen has the bell ring at every write to the store from now on.
func (b *Board) listen() error {
	b.bell.mu.Lock()
	defer b.bell.mu.Unlock()
	if b.bell.listening {
		return nil
	}
	err := b.store.Watch(b.ctx, b.bell.ring)
	b.bell.listening = err == nil
	return err
}

// follow shows see the state now and after every write, until see is done or fails.
func (b *Board) follow(ctx context.Context, see func(*state) (done bool, err error)) error {
	if err := b.listen(); err != nil {
		return err
	}
	for {
		rung := b.bell.next()
		s, err := b.read()
		if err != nil {
			return err
		}
		if done, err := see(s); done || err != nil {
			return err
		}
		var check <-chan time.Time
		if s.busy() {
			check = time.After(deathCheck)
		}
		select {
		case <-rung:
		case <-check:
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-b.ctx.Done():
			return errClosed
		}
	}
}

func (b *Board) until(ctx context.Context, holds func(*state) bool) error {
	return b.follow(ctx, func(s *state) (bool, error) { return holds(s), nil })
}
