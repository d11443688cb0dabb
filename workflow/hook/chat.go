package hook

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"

	"osf/harnesses"
)

// forgetAfter is how long a review waits for a chat that has fallen silent.
const forgetAfter = 14 * 24 * time.Hour

// A chat is the path, less an extension, of the files that tie one session to its review. They lie
// outside the project, so that a session without a review costs one failed open, wherever its shell has gone.
type chat string

// A link leads from a chat to its latest run.
type link struct {
	Run string `json:"run"`
	Dir string `json:"dir"`
}

// chatsDir has the format's version in its name.
func chatsDir(env harnesses.Env) string { return filepath.Join(env.StateHome, "osf", "chats-1") }

func chatOf(env harnesses.Env, session string) chat {
	return chat(filepath.Join(chatsDir(env), fmt.Sprintf("%.16x", sha256.Sum256([]byte(session)))))
}

func (c chat) linkFile() string { return string(c) + ".json" }
func (c chat) noteFile() string { return string(c) + ".txt" }

// lock keeps the hooks of a project and a global install, which may run at once, from each starting a run.
func (c chat) lock(ctx context.Context) (release func(), err error) {
	if err := os.MkdirAll(filepath.Dir(string(c)), 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(string(c) + ".lock")
	_, err = lock.TryLockContext(ctx, 5*time.Millisecond)
	return func() { _ = lock.Unlock() }, err
}

func (c chat) link() (l link, found bool) {
	data, err := os.ReadFile(c.linkFile())
	return l, err == nil && json.Unmarshal(data, &l) == nil
}

func (c chat) setLink(l link) error {
	data, _ := json.Marshal(l) // strings always encode
	return atomic.WriteFile(c.linkFile(), strings.NewReader(string(data)))
}

// unlink reports whether this call is the one that parted the chat from the run.
func (c chat) unlink(run string) bool {
	l, found := c.link()
	return found && l.Run == run && os.Remove(c.linkFile()) == nil
}

// setNote leaves text for the chat's model to get with the next prompt, in place of any other.
func (c chat) setNote(text string) error {
	if text == "" {
		c.takeNote()
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(string(c)), 0o700); err != nil {
		return err
	}
	return atomic.WriteFile(c.noteFile(), strings.NewReader(text))
}

// takeNote gives the note to one caller only.
func (c chat) takeNote() string {
	text, err := os.ReadFile(c.noteFile())
	if err != nil || os.Remove(c.noteFile()) != nil {
		return ""
	}
	return string(text)
}

// forgetOldChats removes the files of sessions that ended without a word.
func forgetOldChats(env harnesses.Env) error {
	entries, err := os.ReadDir(chatsDir(env))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > forgetAfter {
			_ = os.Remove(filepath.Join(chatsDir(env), entry.Name()))
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
