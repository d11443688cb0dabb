package store

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"time"
)

// A Scope is one pass through a graph: a run's own, or one below a step that runs a child graph.
type Scope struct {
	Run string `json:"-"`
	// Parent is the step above, or 0.
	Parent int64 `json:"parent,omitempty"`
	// Branch tells the parallel passes below one step apart.
	Branch int `json:"branch,omitempty"`
}

// A Step is one visit to a node. Trying it again updates the same step.
type Step struct {
	ID int64 `json:"id"`
	Scope
	// Number counts the steps of the scope from 1.
	Number int `json:"number"`
	Depth  int `json:"depth"`
	// Path is the node's name after those of the steps above, as in "plan/choose".
	Path     string    `json:"path"`
	Node     string    `json:"node"`
	Kind     string    `json:"kind"`
	Status   Status    `json:"status"`
	Attempt  int       `json:"attempt"`
	Started  time.Time `json:"started"`
	Finished time.Time `json:"finished,omitzero"`
	// Wakes is when a wait ends.
	Wakes       time.Time `json:"wakes,omitzero"`
	Session     string    `json:"session,omitempty"`
	SessionFile string    `json:"sessionFile,omitempty"`
	Error       string    `json:"error,omitempty"`
	Prompt      string    `json:"prompt,omitempty"`
	// Input is what the step gave its child graph.
	Input json.RawMessage `json:"input,omitempty"`
	// Detail says how a decision was reached.
	Detail json.RawMessage `json:"detail,omitempty"`
	Output json.RawMessage `json:"output,omitempty"`
}

const (
	stepProgress = "status, attempt, started, finished, wakes, session, session_file, error, prompt, input, detail, output"
	stepColumns  = "run, parent, branch, number, depth, path, node, kind, " + stepProgress
	selectSteps  = "SELECT id, " + stepColumns + " FROM steps WHERE "
)

func (s *Step) progress() []any {
	return []any{&s.Status, &s.Attempt, (*millis)(&s.Started), (*millis)(&s.Finished), (*millis)(&s.Wakes),
		&s.Session, &s.SessionFile, &s.Error, &s.Prompt, blob(&s.Input), blob(&s.Detail), blob(&s.Output)}
}

func (s *Step) columns() []any {
	return append([]any{&s.ID, &s.Run, &s.Parent, &s.Branch, &s.Number, &s.Depth, &s.Path, &s.Node, &s.Kind}, s.progress()...)
}

// SaveStep stores a step, giving a new one its ID, and logs its status. A step that has ended
// asks nothing any more.
func (s *Store) SaveStep(step *Step) error {
	return s.write(func(tx *sql.Tx) error {
		if err := saveStep(tx, step); err != nil {
			return err
		}
		if !step.Finished.IsZero() {
			if _, err := tx.Exec("DELETE FROM questions WHERE step = ?", step.ID); err != nil {
				return err
			}
		}
		return addEvent(tx, Event{Run: step.Run, Step: step.ID, Kind: StepChanged, Text: string(step.Status)})
	})
}

func saveStep(tx *sql.Tx, step *Step) error {
	const progress = "?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?"
	if step.ID != 0 {
		_, err := tx.Exec("UPDATE steps SET ("+stepProgress+") = ("+progress+") WHERE id = ?", append(step.progress(), step.ID)...)
		return err
	}
	result, err := tx.Exec("INSERT INTO steps ("+stepColumns+") VALUES (?, ?, ?, ?, ?, ?, ?, ?, "+progress+")", step.columns()[1:]...)
	if err != nil {
		return err
	}
	step.ID, err = result.LastInsertId()
	return err
}

// Step returns one step.
func (s *Store) Step(id int64) (Step, error) {
	found, err := s.list((*Step).columns, selectSteps+"id = ?", id)
	if err != nil {
		return Step{}, err
	}
	if len(found) == 0 {
		return Step{}, fmt.Errorf("step %d is no longer stored", id)
	}
	return found[0], nil
}

// Steps returns the newest steps of a run, at most limit, oldest first.
func (s *Store) Steps(run string, limit int) ([]Step, error) {
	return s.list((*Step).columns,
		selectSteps+"id IN (SELECT id FROM steps WHERE run = ? ORDER BY id DESC LIMIT ?) ORDER BY id", run, limit)
}

// Progress returns the steps that a scope continues from, oldest first: the latest that each
// node has finished, and the scope's last.
func (s *Store) Progress(scope Scope) ([]Step, error) {
	const latest = "SELECT max(id) FROM steps WHERE run = ?1 AND parent = ?2 AND branch = ?3"
	return s.list((*Step).columns,
		selectSteps+"id IN ("+latest+" AND status = 'done' GROUP BY node UNION "+latest+") ORDER BY id",
		scope.Run, scope.Parent, scope.Branch)
}

// AbandonSteps cancels the steps of a run that are under way, and drops its questions.
func (s *Store) AbandonSteps(run string) error {
	return s.write(func(tx *sql.Tx) error {
		if _, err := tx.Exec("DELETE FROM questions WHERE run = ?", run); err != nil {
			return err
		}
		_, err := tx.Exec("UPDATE steps SET status = ?, finished = ? WHERE run = ? AND finished = 0", Cancelled, now(), run)
		return err
	})
}
