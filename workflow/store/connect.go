package store

import (
	"database/sql"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"osf/settings"
)

// With a write-ahead log, synchronous(normal) keeps every commit when a process is killed.
const connectionOptions = "mode=rw&_txlock=immediate&_pragma=busy_timeout(30000)&_pragma=foreign_keys(1)&_pragma=synchronous(normal)"

// connect points s.db at the file that is on disk now. A server outlives the file when the user
// runs `git clean -x`, and must not go on writing to one that no other process can see.
func (s *Store) connect(readOnly bool) error {
	file, err := os.Stat(s.path())
	if errors.Is(err, fs.ErrNotExist) {
		if readOnly {
			return s.connectEmpty()
		}
		if err := s.create(); err != nil {
			return err
		}
		file, err = os.Stat(s.path())
	}
	if err != nil {
		return err
	}
	if s.file != nil && os.SameFile(file, s.file) {
		return nil
	}
	if err := s.disconnect(); err != nil {
		return err
	}
	if s.db, err = open(fileURI(s.path()), s.upgrade); err != nil {
		return err
	}
	s.file = file
	return nil
}

func (s *Store) connectEmpty() (err error) {
	if s.db != nil && s.file == nil {
		return nil
	}
	if err := s.disconnect(); err != nil {
		return err
	}
	s.db, err = open(":memory:", initialize)
	return err
}

func (s *Store) disconnect() error {
	db := s.db
	s.db, s.file = nil, nil
	if db == nil {
		return nil
	}
	return db.Close()
}

// create builds the database under another name and moves it into place, so a file at the real
// path is either a whole store or a damaged one.
func (s *Store) create() error {
	if _, err := settings.StateDir(s.root); err != nil {
		return err
	}
	lock := flock.New(s.path() + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer func() { _ = lock.Unlock() }()
	if _, err := os.Stat(s.path()); err == nil {
		return nil
	}
	draft := s.path() + ".new"
	// SQLite would replay the log of a deleted database into its successor.
	for _, leftover := range []string{draft, s.path() + "-wal", s.path() + "-shm"} {
		if err := os.RemoveAll(leftover); err != nil {
			return err
		}
	}
	// Command output and transcripts can hold secrets.
	if err := os.WriteFile(draft, nil, 0o600); err != nil {
		return err
	}
	db, err := open(fileURI(draft), initialize)
	if err != nil {
		return err
	}
	if err := db.Close(); err != nil {
		return err
	}
	return os.Rename(draft, s.path())
}

func open(name string, prepare func(*sql.DB) error) (*sql.DB, error) {
	db, err := sql.Open("sqlite", name)
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	if err := prepare(db); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

func fileURI(path string) string {
	return "file:" + url.PathEscape(filepath.ToSlash(path)) + "?" + connectionOptions
}
