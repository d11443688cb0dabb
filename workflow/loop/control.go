package loop

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/gofrs/flock"
)

// controlVariable tells the agent's commands where their run listens.
const controlVariable = "AGENTFLOW_CONTROL_SOCKET"

// A Control is a reason to stop after a turn.
type Control struct {
	Kind    ControlKind `json:"kind"`
	Message string      `json:"message"`
}

// ControlKind says who asked for a stop, and whether it is final.
type ControlKind string

// The kinds of stop, strongest first.
const (
	Halt       ControlKind = "halt"
	Notify     ControlKind = "notify"
	PauseAfter ControlKind = "pause_after"
)

// A mailbox is a private folder in which the agent leaves a file for each kind
// of request. Files work inside the sandboxes that deny a harness's shell any socket.
type mailbox struct {
	dir   string
	owner *flock.Flock
}

func ownerLock(dir string) *flock.Flock { return flock.New(filepath.Join(dir, "owner")) }

func openMailbox() (*mailbox, error) {
	dir, err := os.MkdirTemp("", "osf-loop-")
	if err != nil {
		return nil, err
	}
	m := &mailbox{dir, ownerLock(dir)}
	return m, m.owner.Lock()
}

func (m *mailbox) close() {
	_ = m.owner.Close()
	_ = os.RemoveAll(m.dir)
}

// take empties the mailbox and returns the strongest request in it, if any.
func (m *mailbox) take() (strongest *Control) {
	for _, kind := range []ControlKind{Notify, Halt} {
		path := filepath.Join(m.dir, string(kind))
		if message, err := os.ReadFile(path); err == nil {
			strongest = &Control{kind, string(message)}
			_ = os.Remove(path)
		}
	}
	return strongest
}

// aliasAgentflow makes "agentflow" mean "osf loop" for the agent, and returns its PATH entry.
func (m *mailbox) aliasAgentflow(self, path string) (string, error) {
	script := "#!/bin/sh\nexec " + self + ` loop "$@"` + "\n"
	return "PATH=" + m.dir + string(os.PathListSeparator) + path, os.WriteFile(filepath.Join(m.dir, "agentflow"), []byte(script), 0o700)
}

// Send asks the run whose agent is calling to stop when the turn ends.
func Send(getenv func(string) string, c Control) error {
	dir := getenv(controlVariable)
	if dir == "" {
		return fmt.Errorf("no run is reachable: %s is for the agent to call during a turn of 'osf loop run'", c.Kind)
	}
	owner := ownerLock(dir)
	defer owner.Close()
	if free, err := owner.TryRLock(); free || err != nil {
		return errors.New("no run is reachable: the one that started this agent has ended")
	}
	return os.WriteFile(filepath.Join(dir, string(c.Kind)), []byte(c.Message), 0o600)
}

// selfCommand is how the agent's shell calls this program. The bare name is
// better where it works, since the user's permission rules can match it.
func selfCommand() string {
	self, err := os.Executable()
	if err != nil {
		return "osf"
	}
	found, _ := exec.LookPath("osf")
	onPath, _ := os.Stat(found)
	if running, _ := os.Stat(self); os.SameFile(onPath, running) {
		return "osf"
	}
	return shellQuote(filepath.ToSlash(self))
}
