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
	root      string
	workspace string // the project's folder, relative to root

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
	root := git.InMainWorktree(project)
	if root == filepath.Dir(root) || isHome(root) {
		return nil, fmt.Errorf("%s is not a project: run osf in a project's folder, or name one with --dir", root)
	}
	workspace, err := filepath.Rel(root, project)
	if err != nil {
		workspace = project // on another drive
	}
	return &Store{root: root, workspace: filepath.ToSlash(workspace)}, nil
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
func (s *Store) write(fn func(*sql.Tx) error) error {
	err := s.transact(false, fn)
	if err == nil {
		_ = s.ring() // The commit stands, and watchers catch up at the next.
	}
	return err
}

func (s *Store) transact(readOnly bool, fn func(*sql.Tx) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.connect(readOnly); err != nil {
		return s.explain(err)
	}
	return s.explain(inTransaction(s.db, readOnly, func(tx *sql.Tx) error {
		// A newer osf may have migrated the store since this process opened it.
		if _, err := s.schemaVersion(tx); err != nil {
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

// explain adds the file and the way out to the errors that come from SQLite.
func (s *Store) explain(err error) error {
	cause, ok := errors.AsType[*sqlite.Error](err)
	if !ok {
		return err
	}
	if code := cause.Code() & 0xff; code == sqlite3.SQLITE_CORRUPT || code == sqlite3.SQLITE_NOTADB {
		return s.Damaged(err)
	}
	return fmt.Errorf("%s: %w", s.path(), err)
}

// Damaged returns the error for a store whose content makes no sense.
func (s *Store) Damaged(cause error) error {
	return fmt.Errorf("%s: %w: %v; it was left as it is: restore it from a backup, or move it away to start empty", s.path(), ErrDamaged, cause)
}
