package engine

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// ErrOwned means that another process is executing the run.
var ErrOwned = errors.New("another process is running it")

func (e Engine) lockPath(id string) string { return filepath.Join(e.Store.Dir(), "runs", id+".lock") }

// own takes the lock that the operating system frees when this process dies. It waits for up to
// patience, since readers hold the lock for a moment too.
func (e Engine) own(ctx context.Context, id string, patience time.Duration) (release func(), err error) {
	if err := os.MkdirAll(filepath.Dir(e.lockPath(id)), 0o700); err != nil {
		return nil, err
	}
	limited, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	lock := flock.New(e.lockPath(id))
	if _, err := lock.TryLockContext(limited, 5*time.Millisecond); err != nil {
		if limited.Err() != nil && ctx.Err() == nil {
			err = ErrOwned
		}
		return nil, fmt.Errorf("run %s: %w", id, err)
	}
	return func() {
		_ = lock.Unlock()
		if status, err := e.Store.RunStatus(id); err == nil && status.Final() {
			e.removeLock(id)
		}
	}, nil
}

// removeLock is only for a run that can never be executed again; a leftover file does no harm.
func (e Engine) removeLock(id string) { _ = os.Remove(e.lockPath(id)) }

// ifUnowned reports whether the run has an owner, and if not calls fn while it can get none.
func (e Engine) ifUnowned(id string, fn func() error) (owned bool, err error) {
	lock := flock.New(e.lockPath(id), flock.SetFlag(os.O_RDONLY))
	free, err := lock.TryRLock()
	if errors.Is(err, fs.ErrNotExist) {
		return false, fn()
	}
	if !free {
		return err == nil, err
	}
	defer func() { _ = lock.Unlock() }()
	return false, fn()
}
