package store

import (
	"database/sql"
	"time"
)

// EventKind says what an event's text is. Besides these, a step logs the kinds of agent.Event.
type EventKind string

// The kinds of event that the store logs itself.
const (
	RunChanged  EventKind = "run"    // The run's status.
	StepChanged EventKind = "step"   // The status of a step that was stored.
	Asked       EventKind = "asked"  // A question's prompt.
	Answered    EventKind = "answer" // Its answer, as JSON.
)

// An Event is one entry of the log. IDs only grow, across all runs.
type Event struct {
	ID   int64     `json:"id"`
	Run  string    `json:"run"`
	Step int64     `json:"step,omitempty"`
	Time time.Time `json:"time"`
	Kind EventKind `json:"kind"`
	Text string    `json:"text"`
}

const selectEvents = "SELECT id, run, step, time, kind, text FROM events WHERE "

func (e *Event) columns() []any {
	return []any{&e.ID, &e.Run, &e.Step, (*millis)(&e.Time), &e.Kind, &e.Text}
}

// AddEvents appends events to the log, which gives them their ID and time.
func (s *Store) AddEvents(events []Event) error {
	return s.write(func(tx *sql.Tx) error {
		for _, e := range events {
			if err := addEvent(tx, e); err != nil {
				return err
			}
		}
		return nil
	})
}

func addEvent(tx *sql.Tx, e Event) error {
	_, err := tx.Exec("INSERT INTO events (run, step, time, kind, text) VALUES (?, ?, ?, ?, ?)", e.Run, e.Step, now(), e.Kind, e.Text)
	return err
}

// Events returns at most limit events of a run that follow the one with the ID after.
func (s *Store) Events(run string, after int64, limit int) ([]Event, error) {
	return s.list((*Event).columns, selectEvents+"run = ? AND id > ? ORDER BY id LIMIT ?", run, after, limit)
}

// Transcript returns what was said and done in one step after the event with the ID after.
func (s *Store) Transcript(step, after int64) ([]Event, error) {
	return s.list((*Event).columns, selectEvents+"step = ? AND id > ? AND kind NOT IN ('run', 'step') ORDER BY id", step, after)
}

// LastEvent returns the ID of the newest event of any run, or 0.
func (s *Store) LastEvent() (id int64, err error) {
	err = s.read(func(tx *sql.Tx) error { return tx.QueryRow("SELECT coalesce(max(id), 0) FROM events").Scan(&id) })
	return id, err
}
