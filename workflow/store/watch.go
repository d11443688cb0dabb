package store

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/fsnotify/fsnotify"

	"osf/settings"
)

// The bell is a file that is written after each commit. Watching the database would not do: its
// log is written before a commit shows, and closing a watched file drops SQLite's locks on it.
func (s *Store) bell() string { return filepath.Join(s.Dir(), "changed") }

func (s *Store) ring() error {
	bell, err := os.OpenFile(s.bell(), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = bell.WriteString("\n")
	return errors.Join(err, bell.Close())
}

// Watch calls changed after any process has written to the store, from when it returns until ctx
// ends. It does nothing in between.
func (s *Store) Watch(ctx context.Context, changed func()) error {
	if _, err := settings.StateDir(s.root); err != nil {
		return err
	}
	if err := s.ring(); err != nil {
		return err
	}
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return err
	}
	if err := watcher.Add(s.bell()); err != nil {
		return errors.Join(err, watcher.Close())
	}
	go func() {
		defer func() { _ = watcher.Close() }()
		var retry <-chan time.Time
		for {
			select {
			case <-ctx.Done():
				return
			case <-watcher.Events:
			case <-watcher.Errors: //nolint:errcheck // Events were dropped, so it counts as a change.
			case <-retry:
			}
			// `git clean -x` takes the bell away until the next write.
			if retry = nil; len(watcher.WatchList()) == 0 && watcher.Add(s.bell()) != nil {
				retry = time.After(time.Second)
			}
			changed()
		}
	}()
	return nil
}
