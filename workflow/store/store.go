// Package store keeps a repository's sessions, runs and tasks in one SQLite database that any
// number of processes share.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"osf/settings"
	"osf/workflow/git"
)

var (
	// ErrNewer means that a later release of osf wrote the store.
	ErrNewer = errors.New("the store was written by a newer osf")
	// ErrDamaged means that the file is not a sound osf store.
	ErrDamaged = errors.New("the store is damaged")
)

// Store is the database of one repository. It is safe for concurrent use. The file is opened by
// the first transaction and created by the first write; until then it reads as empty.
type Store struct {
	root string

	mu   sync.Mutex
	db   *sql.DB
	file fs.FileInfo // what db has open; nil while db is an empty stand-in in memory
}

// New returns the store of the project in the given folder. It creates nothing.
func New(project string) (*Store, error) {
	project, err := filepath.Abs(project)
	if err != nil {
		return nil, err
	}
	if project, err = filepath.EvalSymlinks(project); err != nil {
		return nil, err
	}
	if project == filepath.Dir(project) || isHome(project) {
		return nil, fmt.Errorf("%s is not a project: run osf in a project's folder, or name one with --dir", project)
	}
	return &Store{root: git.InMainWorktree(project)}, nil
}

func isHome(dir string) bool {
	home, err := os.UserHomeDir()
	if err != nil {
		return false
	}
	home, err = filepath.EvalSymlinks(home)
	return err == nil && home == dir
}

// Root returns the project's folder in the main worktree.
func (s *Store) Root() string { return s.root }

// Dir returns the git-ignored folder that holds the database. It exists after the first write.
func (s *Store) Dir() string { return filepath.Join(s.root, settings.StatePath) }

func (s *Store) path() string { return filepath.Join(s.Dir(), "osf.db") }

// Close releases the database file.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.disconnect()
}

// read runs fn on a consistent snapshot. fn must not start another transaction.
func (s *Store) read(fn func(*sql.Tx) error) error { return s.transact(true, fn) }

// write runs fn holding the write lock of all processes, and commits unless it fails. fn must be
// short, never waiting for an agent or for git, and must not start another transaction.
func (s *Store) write(fn func(*sql.Tx) error) error { return s.transact(false, fn) }

func (s *Store) transact(readOnly bool, fn func(*sql.Tx) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.connect(readOnly); err != nil {
		return s.explain(err)
	}
	return s.explain(inTransaction(s.db, readOnly, func(tx *sql.Tx) error {
		// A newer osf may have migrated the store since this process opened it.
		if _, err := schemaVersion(tx); err != nil {
			return err
		}
		return fn(tx)
	}))
}

func inTransaction(db *sql.DB, readOnly bool, fn func(*sql.Tx) error) error {
	tx, err := db.BeginTx(context.Background(), &sql.TxOptions{ReadOnly: readOnly})
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if err := fn(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// explain adds the file and the way out to the errors that concern the database itself.
func (s *Store) explain(err error) error {
	if cause, ok := errors.AsType[*sqlite.Error](err); ok {
		switch cause.Code() & 0xff {
		case sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB:
			err = fmt.Errorf("%w: %w", ErrDamaged, err)
		default:
			return fmt.Errorf("%s: %w", s.path(), err)
		}
	}
	switch {
	case errors.Is(err, ErrNewer):
		return fmt.Errorf("%s: %w; upgrade osf to use it", s.path(), err)
	case errors.Is(err, ErrDamaged):
		return fmt.Errorf("%s: %w; it was left as it is: restore it from a backup, or move it away to start empty", s.path(), err)
	}
	return err
}
