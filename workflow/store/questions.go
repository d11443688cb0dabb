package store

import (
	"database/sql"
	"encoding/json"
	"errors"
)

// ErrAnswered means that a question was answered by someone else, or withdrawn.
var ErrAnswered = errors.New("that question is no longer open")

// QuestionKind says who may answer a question, and with what.
type QuestionKind string

// The kinds of question.
const (
	// Checkpoint asks a person for any JSON value.
	Checkpoint QuestionKind = "checkpoint"
	// Permission asks a person for true or false while an agent waits.
	Permission QuestionKind = "permission"
	// Handover asks the agent of the chat that started the run for a step's result.
	Handover QuestionKind = "handover"
)

// A Question is something a step needs from outside its run.
type Question struct {
	ID     int64           `json:"id"`
	Run    string          `json:"-"`
	Step   int64           `json:"step"`
	Kind   QuestionKind    `json:"kind"`
	Prompt string          `json:"prompt"`
	Answer json.RawMessage `json:"answer,omitempty"`
}

func (q *Question) columns() []any {
	return []any{&q.ID, &q.Run, &q.Step, &q.Kind, &q.Prompt, blob(&q.Answer)}
}

// Ask stores a question in the place of any that its step had, and gives it its ID.
func (s *Store) Ask(q *Question) error {
	return s.write(func(tx *sql.Tx) error {
		if _, err := tx.Exec("DELETE FROM questions WHERE step = ?", q.Step); err != nil {
			return err
		}
		err := tx.QueryRow("INSERT INTO questions (run, step, kind, prompt) VALUES (?, ?, ?, ?) RETURNING id",
			q.Run, q.Step, q.Kind, q.Prompt).Scan(&q.ID)
		if err != nil {
			return err
		}
		return addEvent(tx, Event{Run: q.Run, Step: q.Step, Kind: Asked, Text: q.Prompt})
	})
}

// Questions returns the questions of a run, answered or not, oldest first.
func (s *Store) Questions(run string) (asked []Question, err error) {
	err = s.read(func(tx *sql.Tx) error {
		asked, err = questions(tx, run)
		return err
	})
	return asked, err
}

func questions(tx *sql.Tx, run string) ([]Question, error) {
	return collect(tx, (*Question).columns, "SELECT id, run, step, kind, prompt, answer FROM questions WHERE run = ? ORDER BY id", run)
}

// Answer stores the first answer to a question and returns the status its run had. Unless an
// agent is waiting for the answer, the run is queued.
func (s *Store) Answer(q Question, answer json.RawMessage) (was Status, err error) {
	err = s.write(func(tx *sql.Tx) error {
		if was, err = runStatus(tx, q.Run); err != nil {
			return err
		}
		err := tx.QueryRow("UPDATE questions SET answer = ? WHERE id = ? AND answer IS NULL RETURNING id", blob(&answer), q.ID).Scan(&q.ID)
		if errors.Is(err, sql.ErrNoRows) || was.Final() {
			return ErrAnswered
		}
		if err != nil {
			return err
		}
		if err := addEvent(tx, Event{Run: q.Run, Step: q.Step, Kind: Answered, Text: string(answer)}); err != nil || q.Kind == Permission {
			return err
		}
		return moveRun(tx, q.Run, Outcome{Status: Queued})
	})
	return was, err
}

// Withdraw drops a run's questions of one kind: those of one step, or with 0 all.
func (s *Store) Withdraw(run string, step int64, kind QuestionKind) error {
	return s.write(func(tx *sql.Tx) error {
		_, err := tx.Exec("DELETE FROM questions WHERE run = ? AND ? IN (0, step) AND kind = ?", run, step, kind)
		return err
	})
}
