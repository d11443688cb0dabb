package flow

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"osf/harnesses"
	"osf/settings"
)

// The note leaves out progress: harnesses put it in the system prompt, where it would either go
// stale or void the provider's prompt cache at every step. The goal is in a code span because
// harnesses treat an @path anywhere else as a file to import.
const noteFormat = "# Active osf session\n\n" +
	"Goal: `%.300s`\n\n" +
	"Before you work on this goal, and after a restart or compaction, call the osf server's `flow_status` and follow its `nextAction`. " +
	"It has the plan and the progress. Unrelated requests need no session. A subagent does its own brief and leaves the session to its caller.\n"

// updateNote writes the instruction file that keeps the session in the agent's context. Between
// sessions it is left empty, because OpenCode 2 follows only files that exist when it starts.
func (w Workspace) updateNote(s *Session) error {
	var note string
	if s != nil {
		note = fmt.Sprintf(noteFormat, oneLine(strings.ReplaceAll(s.Goal, "`", "'")))
	}
	path := filepath.Join(w.Dir, harnesses.SessionNotes)
	if old, _ := os.ReadFile(path); string(old) == note {
		return nil
	}
	return settings.WriteState(w.Dir, filepath.Base(path), []byte(note))
}
