package loop

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"osf/workflow/agent"
)

// logs is the folder that holds each item's log files, or "" when logs are off.
type logs string

type logEntry struct {
	Time time.Time `json:"time"`
	Position
	SessionID   string `json:"session_id"`
	SessionFile string `json:"session_file,omitempty"`
	Text        string `json:"text,omitempty"`
}

func (l logs) prompt(at Position, session agent.Session, text string) error {
	if l == "" {
		return nil
	}
	if err := l.add("rendered-prompts.jsonl", at, session, text); err != nil {
		return err
	}
	path := filepath.Join(string(l), folderName(at.ItemID), "sessions.json")
	var sessions []logEntry
	if data, err := os.ReadFile(path); err == nil {
		if err := json.Unmarshal(data, &sessions); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	if slices.ContainsFunc(sessions, func(e logEntry) bool { return e.SessionID == session.ID }) {
		return nil
	}
	return writeJSON(path, append(sessions, logEntry{time.Now(), at, session.ID, session.File, ""}))
}

func (l logs) output(at Position, session agent.Session, reply string) error {
	if l == "" {
		return nil
	}
	return l.add("outputs.jsonl", at, session, reply)
}

func (l logs) add(name string, at Position, session agent.Session, text string) error {
	dir := filepath.Join(string(l), folderName(at.ItemID))
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir) // A log that came with a clone could be a link to any file.
	if err != nil {
		return err
	}
	defer root.Close()
	f, err := root.OpenFile(name, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	encoder := json.NewEncoder(f)
	encoder.SetEscapeHTML(false)
	return errors.Join(encoder.Encode(logEntry{time.Now(), at, session.ID, session.File, text}), f.Close())
}

// folderName makes an item id safe as one path element. An id that had to change gets a hash, to keep it apart from others.
func folderName(id string) string {
	runes := []rune(strings.Trim(id, "."))
	name := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' || r == '.' {
			return r
		}
		return '_'
	}, string(runes[:min(len(runes), 60)]))
	if name == id && filepath.IsLocal(name) {
		return name
	}
	sum := sha256.Sum256([]byte(id))
	return fmt.Sprintf("%s-%x", name, sum[:4])
}
