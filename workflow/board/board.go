// Package board is the task board: the one set of operations under `osf board`, its HTTP API and
// the MCP tool. Any number of processes may use a board at once. The one that starts a task
// while none is running works through the queue, until that is empty or its Board is closed.
package board

import (
	"context"
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"

	"osf/harnesses"
	"osf/workflow/agent"
	"osf/workflow/engine"
	"osf/workflow/store"
)

// Kind is the kind of the engine's runs of tasks.
const Kind = "board"

// Config says where a board is.
type Config struct {
	Site harnesses.Site
	// Store is the project's. Its owner closes it, after the board.
	Store *store.Store
	// NewDriver, if set, takes the place of the harness. It is given the folder to work in.
	NewDriver func(dir string) (agent.Driver, error)
}

// A Board is one process's view of a project's board. It is safe for concurrent use.
type Board struct {
	site      harnesses.Site
	store     *store.Store
	engine    engine.Engine
	newDriver func(dir string) (agent.Driver, error)
	// harnessFiles are lent to every worktree.
	harnessFiles func() []string

	ctx       context.Context // Ends at Close.
	close     context.CancelFunc
	working   sync.WaitGroup
	bell      bell
	attending sync.Once

	mu    sync.Mutex
	state *state
	// lead is held by the process that works through the queue. It is only taken or given up
	// inside a write to the store, so no other process sees work without a leader that is alive.
	lead *flock.Flock
	// jobs interrupts each task that this process works on.
	jobs map[string]context.CancelFunc

	listing sync.Mutex
	models  map[string][]string
}

// New returns a project's board. It creates and starts nothing.
func New(config Config) *Board {
	b := &Board{
		site: config.Site, store: config.Store, engine: engine.Engine{Store: config.Store}, newDriver: config.NewDriver,
		state: emptyState(), lead: flock.New(filepath.Join(config.Store.Dir(), "board.lock")),
		jobs: map[string]context.CancelFunc{}, models: map[string][]string{},
	}
	b.harnessFiles = sync.OnceValue(func() []string { return findHarnessFiles(config.Site) })
	b.ctx, b.close = context.WithCancel(context.Background())
	return b
}

// Close interrupts the tasks that this process works on, and returns once their agents are gone.
// They go back to the backlog with their work kept.
func (b *Board) Close() {
	b.mu.Lock()
	b.close()
	b.mu.Unlock()
	b.working.Wait()
}

// read returns the current state. Work whose process has died is put back first.
func (b *Board) read() (*state, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	delta, err := b.store.ReadBoard(b.state.revision)
	if err == nil {
		err = b.catchUp(delta)
	}
	if err != nil {
		return nil, err
	}
	if !b.lead.Locked() && b.state.busy() && !b.ledElsewhere() {
		return b.write(noChange)
	}
	return b.state, nil
}

func (b *Board) catchUp(delta store.Delta) error {
	next, err := b.state.advance(delta)
	if err != nil {
		return b.store.Damaged(err)
	}
	b.state = next
	return nil
}

// change stores what fn makes of a copy of the current state, unless it fails, and starts
// whatever can then run. fn must be quick, and must not use the board or the store.
func (b *Board) change(fn func(*state) error) (*state, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.write(fn)
}

// card returns a card, even an archived one.
func (b *Board) card(id string) (*card, error) {
	s, err := b.read()
	if err != nil {
		return nil, err
	}
	if c := s.cards[id]; c != nil {
		return c, nil
	}
	return nil, noTask(id)
}
