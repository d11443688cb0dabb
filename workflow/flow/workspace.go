package flow

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"strings"
	"time"

	"osf/workflow/git"
	"osf/workflow/store"
)

// Workspace is the one set of session operations under the command line and the MCP server.
type Workspace struct {
	// Dir is the project's folder in this worktree, and Store the store opened for it.
	Dir   string
	Store *store.Store
}

// Status returns the active session as it stands.
func (w Workspace) Status(ctx context.Context) (Situation, error) {
	s, err := w.active()
	if err != nil {
		return Situation{}, err
	}
	tree, err := w.treeFor(ctx, s)
	return Situation{s, tree}, err
}

// Do carries out a call, which is stored by the time it returns. A refusal is a reply, not an error.
func (w Workspace) Do(ctx context.Context, call Call) (Reply, error) {
	s, err := w.active()
	if err != nil {
		return Reply{}, err
	}
	var tree string
	if judgesChecks(call) {
		if tree, err = w.treeFor(ctx, s); err != nil {
			return Reply{}, err
		}
	}
	step, err := w.apply(s, call, tree)
	return step.reply(tree), err
}

// judgesChecks leaves out the calls that give up on a feature, so that they work even when git does not.
func judgesChecks(call Call) bool {
	switch call := call.(type) {
	case Complete:
		return call.Status == Done
	case Reset, Close:
		return false
	}
	return true
}

// apply runs the state machine under the store's write lock. seen is the session as last read.
func (w Workspace) apply(seen *Session, call Call, tree string) (Step, error) {
	facts := Facts{Now: timestamp(), NewID: strings.ToLower(rand.Text()[:10]), Tree: tree}
	var step Step
	if seen == nil {
		// A refused call must not leave a new store behind.
		if step = Apply(nil, call, facts); step.Refusal != nil {
			return step, nil
		}
	}
	err := w.Store.UpdateSession(func(document []byte) ([]store.Session, error) {
		active, err := w.decode(document)
		if err != nil {
			return nil, err
		}
		step = Apply(active, call, facts)
		var changed []store.Session
		for _, s := range []*Session{step.Archived, step.Session} {
			if s == nil {
				continue
			}
			document, err := json.Marshal(s)
			if err != nil {
				return nil, err
			}
			changed = append(changed, store.Session{ID: s.ID, Archived: s.Closure != nil, Document: document})
		}
		// Under the lock, so that the note of an earlier call cannot land after this one's.
		return changed, w.updateNote(step.Session)
	})
	return step, err
}

// History returns the repository's archived sessions whose id starts with the prefix, newest first.
func (w Workspace) History(idPrefix string, limit int) ([]*Session, error) {
	documents, err := w.Store.ArchivedSessions(idPrefix, limit)
	if err != nil {
		return nil, err
	}
	sessions := make([]*Session, len(documents))
	for i, document := range documents {
		if sessions[i], err = w.decode(document); err != nil {
			return nil, err
		}
	}
	return sessions, nil
}

func (w Workspace) active() (*Session, error) {
	document, err := w.Store.ActiveSession()
	if err != nil {
		return nil, err
	}
	return w.decode(document)
}

func (w Workspace) decode(document []byte) (s *Session, err error) {
	if document != nil {
		if err := json.Unmarshal(document, &s); err != nil {
			return nil, w.Store.Damaged(err)
		}
	}
	return s, nil
}

// treeFor fingerprints the work tree, unless the session has no check to hold against it.
func (w Workspace) treeFor(ctx context.Context, s *Session) (string, error) {
	if s == nil || len(s.Checks) == 0 {
		return "", nil
	}
	snapshot, err := git.TakeSnapshot(ctx, w.Dir)
	return snapshot.Fingerprint(), err
}

func timestamp() time.Time { return time.Now().UTC().Truncate(time.Second) }
