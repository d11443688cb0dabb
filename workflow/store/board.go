package store

import (
	"database/sql"
	"encoding/json"
)

// A Document is one record of the board. A deleted one has no body.
type Document struct {
	Kind, ID string
	Body     json.RawMessage
}

// A Revision names one state of the board. The zero value comes before all.
type Revision struct{ origin, number int64 }

// A Delta takes a reader from one revision of the board to the current one.
type Delta struct {
	Revision Revision
	// Whole says that Documents is all there is, so the reader must forget what it had.
	Whole     bool
	Documents []Document
}

// ReadBoard returns what has changed since a revision.
func (s *Store) ReadBoard(since Revision) (delta Delta, err error) {
	err = s.read(func(tx *sql.Tx) error {
		delta, err = boardSince(tx, since)
		return err
	})
	return delta, err
}

// WriteBoard stores the documents that change returns, as one revision. No other process can
// write while change runs, so it must be quick, and must not use the store.
func (s *Store) WriteBoard(since Revision, change func(Delta) ([]Document, error)) (revision Revision, err error) {
	err = s.write(func(tx *sql.Tx) error {
		delta, err := boardSince(tx, since)
		if err != nil {
			return err
		}
		documents, err := change(delta)
		if revision = delta.Revision; err != nil || len(documents) == 0 {
			return err
		}
		revision.number++
		for _, d := range documents {
			if _, err := tx.Exec("REPLACE INTO board VALUES (?, ?, ?, ?)", d.Kind, d.ID, revision.number, blob(&d.Body)); err != nil {
				return err
			}
		}
		return nil
	})
	return revision, err
}

func boardSince(tx *sql.Tx, since Revision) (delta Delta, err error) {
	current := &delta.Revision
	err = tx.QueryRow("SELECT id, (SELECT coalesce(max(revision), 0) FROM board) FROM origin").Scan(&current.origin, &current.number)
	if err != nil || *current == since {
		return delta, err
	}
	if delta.Whole = current.origin != since.origin || current.number < since.number; delta.Whole {
		since.number = 0
	}
	delta.Documents, err = collect(tx, func(d *Document) []any { return []any{&d.Kind, &d.ID, blob(&d.Body)} },
		"SELECT kind, id, body FROM board WHERE revision > ?", since.number)
	return delta, err
}

// OpenPermissions returns the unanswered permission requests of all runs, oldest first.
func (s *Store) OpenPermissions() ([]Question, error) {
	return s.list((*Question).columns, "SELECT id, run, step, kind, prompt, answer FROM questions WHERE kind = ? AND answer IS NULL ORDER BY id", Permission)
}

// A Line is an event with the path and the session of its step, if it has one.
type Line struct {
	Event
	Path, Session string
}

// Lines returns at most limit events of any run that follow the one with the ID after.
func (s *Store) Lines(after int64, limit int) ([]Line, error) {
	return s.list(func(l *Line) []any { return append(l.columns(), &l.Path, &l.Session) },
		`SELECT e.id, e.run, e.step, e.time, e.kind, e.text, coalesce(s.path, ''), coalesce(s.session, '')
		FROM events e LEFT JOIN steps s ON s.id = e.step WHERE e.id > ? ORDER BY e.id LIMIT ?`, after, limit)
}

// SessionSteps returns the steps that took place in an agent's session, oldest first.
func (s *Store) SessionSteps(session string) ([]Step, error) {
	return s.list((*Step).columns, selectSteps+"session = ? AND session != '' ORDER BY id", session)
}
