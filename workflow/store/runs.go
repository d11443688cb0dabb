package store

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"
)

// ErrNoRun means that no run has the given id.
var ErrNoRun = errors.New("no such run")

// Status is the state of a run or a step.
type Status string

// The states of runs and steps. Only a run is ever Queued.
const (
	Queued    Status = "queued" // It has work that no process has taken up yet.
	Running   Status = "running"
	Waiting   Status = "waiting"
	Done      Status = "done"
	Failed    Status = "failed"
	Cancelled Status = "cancelled"
)

// Final reports whether a run in this state can never go on.
func (s Status) Final() bool { return s == Done || s == Cancelled }

// A Run is one execution of a graph.
type Run struct {
	ID string `json:"id"`
	// Kind names the feature that made the run, and that can build its graph again.
	Kind string `json:"kind"`
	Name string `json:"name"`
	// Dir is the folder its agents work in. One inside the project is stored relative to it, so
	// that a run in a moved or copied project works there and not in the original.
	Dir     string          `json:"dir"`
	Status  Status          `json:"status"`
	Exit    string          `json:"exit,omitempty"`
	Error   string          `json:"error,omitempty"`
	Created time.Time       `json:"created"`
	Updated time.Time       `json:"updated"`
	Input   json.RawMessage `json:"input,omitempty"`
	// Output is that of the last step, once the run is done.
	Output json.RawMessage `json:"output,omitempty"`
}

const runColumns = "id, kind, name, dir, status, exit, error, created, updated, input, output"

func (r *Run) columns() []any {
	return []any{&r.ID, &r.Kind, &r.Name, &r.Dir, &r.Status, &r.Exit, &r.Error,
		(*millis)(&r.Created), (*millis)(&r.Updated), blob(&r.Input), blob(&r.Output)}
}

// A Definition is what a run keeps of its graph.
type Definition struct {
	// Shape is enough to draw the graph.
	Shape json.RawMessage
	// Spec is whatever the run's feature needs to build the graph again.
	Spec json.RawMessage
}

// AddRun stores a new run.
func (s *Store) AddRun(run Run, definition Definition) error {
	if inside, err := filepath.Rel(s.root, run.Dir); err == nil && filepath.IsLocal(inside) {
		run.Dir = filepath.ToSlash(inside)
	}
	return s.write(func(tx *sql.Tx) error {
		if _, err := tx.Exec("INSERT INTO runs ("+runColumns+") VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", run.columns()...); err != nil {
			return err
		}
		if err := setDefinition(tx, run.ID, definition); err != nil {
			return err
		}
		return addEvent(tx, Event{Run: run.ID, Kind: RunChanged, Text: string(run.Status)})
	})
}

// SetDefinition replaces the definition of a run.
func (s *Store) SetDefinition(id string, definition Definition) error {
	return s.write(func(tx *sql.Tx) error { return setDefinition(tx, id, definition) })
}

func setDefinition(tx *sql.Tx, id string, d Definition) error {
	_, err := tx.Exec("REPLACE INTO definitions (run, shape, spec) VALUES (?, ?, ?)", id, blob(&d.Shape), blob(&d.Spec))
	return err
}

// Definition returns the definition of a run.
func (s *Store) Definition(id string) (Definition, error) {
	found, err := s.list(func(d *Definition) []any { return []any{blob(&d.Shape), blob(&d.Spec)} },
		"SELECT shape, spec FROM definitions WHERE run = ?", id)
	return ofRun(id, found, err)
}

// Run returns a run as it was last stored.
func (s *Store) Run(id string) (run Run, err error) {
	err = s.read(func(tx *sql.Tx) error {
		run, err = s.run(tx, id)
		return err
	})
	return run, err
}

// RunAndQuestions returns a run and its questions as they stood at one moment.
func (s *Store) RunAndQuestions(id string) (run Run, asked []Question, err error) {
	err = s.read(func(tx *sql.Tx) error {
		if run, err = s.run(tx, id); err == nil {
			asked, err = questions(tx, id)
		}
		return err
	})
	return run, asked, err
}

func (s *Store) run(tx *sql.Tx, id string) (Run, error) {
	found, err := s.runsWhere(tx, "id = ?", id)
	return ofRun(id, found, err)
}

// RunStatus returns the stored status of a run, and is cheap enough to poll.
func (s *Store) RunStatus(id string) (status Status, err error) {
	err = s.read(func(tx *sql.Tx) error {
		status, err = runStatus(tx, id)
		return err
	})
	return status, err
}

func runStatus(tx *sql.Tx, id string) (Status, error) {
	found, err := collect(tx, alone[Status], "SELECT status FROM runs WHERE id = ?", id)
	return ofRun(id, found, err)
}

func ofRun[T any](id string, found []T, err error) (T, error) {
	if len(found) > 0 {
		return found[0], err
	}
	if err == nil {
		err = fmt.Errorf("%w: %q", ErrNoRun, id)
	}
	return *new(T), err
}

// Runs returns the runs of one kind, newest first.
func (s *Store) Runs(kind string) (runs []Run, err error) {
	err = s.read(func(tx *sql.Tx) error {
		runs, err = s.runsWhere(tx, "kind = ? ORDER BY number DESC", kind)
		return err
	})
	return runs, err
}

func (s *Store) runsWhere(tx *sql.Tx, condition, value string) ([]Run, error) {
	runs, err := collect(tx, (*Run).columns, "SELECT "+runColumns+" FROM runs WHERE "+condition, value)
	for i, run := range runs {
		if filepath.IsLocal(run.Dir) {
			runs[i].Dir = filepath.Join(s.root, run.Dir)
		}
	}
	return runs, err
}

// RunIDs returns the ids that start with the prefix, of runs of any kind.
func (s *Store) RunIDs(prefix string) ([]string, error) {
	return s.list(alone[string], "SELECT id FROM runs WHERE instr(id, ?) = 1 ORDER BY id", prefix)
}

// An Outcome is a run's new status and what goes with it.
type Outcome struct {
	Status Status
	Exit   string
	Error  string
	Output json.RawMessage
}

// MoveRun gives a run an outcome if its status is one of from, and returns the status it had.
func (s *Store) MoveRun(id string, to Outcome, from ...Status) (was Status, err error) {
	err = s.write(func(tx *sql.Tx) error {
		if was, err = runStatus(tx, id); err != nil || !slices.Contains(from, was) {
			return err
		}
		return moveRun(tx, id, to)
	})
	return was, err
}

func moveRun(tx *sql.Tx, id string, to Outcome) error {
	_, err := tx.Exec("UPDATE runs SET status = ?, exit = ?, error = ?, output = ?, updated = ? WHERE id = ?",
		to.Status, to.Exit, to.Error, blob(&to.Output), now(), id)
	if err != nil {
		return err
	}
	return addEvent(tx, Event{Run: id, Kind: RunChanged, Text: string(to.Status)})
}

// DeleteRun removes a run with its steps and events.
func (s *Store) DeleteRun(id string) error {
	return s.write(func(tx *sql.Tx) error {
		_, err := tx.Exec("DELETE FROM runs WHERE id = ?", id)
		return err
	})
}
