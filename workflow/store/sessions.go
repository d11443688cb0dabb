package store

import (
	"database/sql"
	"errors"
)

// Session is a gated session as stored. Each worktree has at most one that is not archived.
type Session struct {
	ID       string
	Archived bool
	Document []byte
}

// ActiveSession returns the document of this worktree's session, or nil when it has none.
func (s *Store) ActiveSession() (document []byte, err error) {
	err = s.read(func(tx *sql.Tx) error {
		document, err = s.activeSession(tx)
		return err
	})
	return document, err
}

func (s *Store) activeSession(tx *sql.Tx) (document []byte, err error) {
	err = tx.QueryRow("SELECT document FROM sessions WHERE workspace = ? AND NOT archived", s.workspace).Scan(&document)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	return document, err
}

// UpdateSession saves, in order, the sessions that change derives from the active one, with no
// other write in between.
func (s *Store) UpdateSession(change func(active []byte) ([]Session, error)) error {
	return s.write(func(tx *sql.Tx) error {
		active, err := s.activeSession(tx)
		if err != nil {
			return err
		}
		sessions, err := change(active)
		if err != nil {
			return err
		}
		for _, session := range sessions {
			_, err := tx.Exec(`INSERT INTO sessions (id, workspace, archived, document) VALUES (?, ?, ?, ?)
				ON CONFLICT (id) DO UPDATE SET archived = excluded.archived, document = excluded.document`,
				session.ID, s.workspace, session.Archived, string(session.Document))
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// ArchivedSessions returns, newest first, the documents of the closed sessions of all worktrees
// whose id starts with the prefix.
func (s *Store) ArchivedSessions(idPrefix string, limit int) ([][]byte, error) {
	return s.list(alone[[]byte], "SELECT document FROM sessions WHERE archived AND instr(id, ?) = 1 ORDER BY number DESC LIMIT ?", idPrefix, limit)
}
