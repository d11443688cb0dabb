package store

import (
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
)

// version is the schema this build reads and writes. The files schema/N-*.sql, in name order,
// take a store from version N-1 to N. Released files never change.
const version = 1

//go:embed schema/*.sql
var schema embed.FS

func initialize(db *sql.DB) error {
	if err := inTransaction(db, false, func(tx *sql.Tx) error { return migrate(tx, 0) }); err != nil {
		return err
	}
	_, err := db.Exec("PRAGMA journal_mode = WAL")
	return err
}

// upgrade takes the write lock only when the store is behind.
func (s *Store) upgrade(db *sql.DB) error {
	var found int
	err := inTransaction(db, true, func(tx *sql.Tx) (err error) {
		found, err = s.schemaVersion(tx)
		return err
	})
	if err != nil || found == version {
		return err
	}
	return inTransaction(db, false, func(tx *sql.Tx) error {
		found, err := s.schemaVersion(tx)
		if err != nil {
			return err
		}
		return migrate(tx, found)
	})
}

func migrate(tx *sql.Tx, from int) error {
	for next := from + 1; next <= version; next++ {
		names, err := fs.Glob(schema, fmt.Sprintf("schema/%d-*.sql", next))
		if err != nil {
			return err
		}
		for _, name := range names {
			statements, err := schema.ReadFile(name)
			if err != nil {
				return err
			}
			if _, err := tx.Exec(string(statements)); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	_, err := tx.Exec(fmt.Sprintf("PRAGMA user_version = %d", version))
	return err
}

// schemaVersion returns the version of a store that this build can use, and an error for any other.
func (s *Store) schemaVersion(tx *sql.Tx) (int, error) {
	var found int
	if err := tx.QueryRow("PRAGMA user_version").Scan(&found); err != nil {
		return 0, err
	}
	switch {
	case found > version:
		return 0, fmt.Errorf("%s: %w (format %d, and this one reads up to %d); upgrade osf to use it", s.path(), ErrNewer, found, version)
	case found < 1:
		return 0, s.Damaged(errors.New("the file is empty, or another program's database"))
	}
	return found, nil
}
