package loop

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/natefinch/atomic"
	"github.com/tidwall/gjson"

	"osf/harnesses/configfile"
	"osf/workflow/engine"
)

// export writes the state file.
func (l Loop) export(id string) (State, error) {
	r, err := l.record(id)
	if err != nil {
		return State{}, err
	}
	// An agent that commits everything should not commit our state and logs.
	if dir := filepath.Dir(l.StateFile); filepath.Base(dir) == filepath.Dir(DefaultState) && os.Mkdir(dir, 0o777) == nil {
		err = os.WriteFile(filepath.Join(dir, ".gitignore"), []byte("*\n"), 0o666)
	}
	state := r.state()
	return state, errors.Join(err, writeJSON(l.StateFile, state))
}

// checkStateFile refuses to export over anything that the store cannot give back.
func (l Loop) checkStateFile() error {
	data, err := configfile.ReadFile(l.StateFile)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(data) == 0 {
		return nil
	} else if err != nil {
		return err
	}
	old := gjson.ParseBytes(data)
	if !old.Get("schema_version").Exists() || !old.Get("run_id").Exists() {
		return fmt.Errorf("%s is not a loop's state; move it away, or name another file with --state", l.show(l.StateFile))
	}
	runs, err := l.runs()
	if err != nil {
		return err
	}
	known := slices.ContainsFunc(runs, func(run engine.Run) bool { return run.ID == old.Get("run_id").Str })
	if !known && old.Get("status").Str == string(Paused) {
		return fmt.Errorf("%s holds a paused run that osf did not start in this folder; delete the file, then pick up its item with 'osf loop run --start %d'",
			l.show(l.StateFile), old.Get("current.counter").Int())
	}
	return nil
}

// writeJSON replaces a file in one step, so that a reader never sees half of it.
func writeJSON(path string, v any) error {
	data, err := json.MarshalIndent(v, "", "  ")
	if err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o777)); err != nil {
		return err
	}
	return atomic.WriteFile(path, bytes.NewReader(append(data, '\n')))
}
