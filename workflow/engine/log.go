package engine

import (
	"strings"
	"sync"

	"osf/workflow/agent"
	"osf/workflow/store"
)

// logBatch is how many bytes of events may wait for the next flush.
const logBatch = 64 << 10

// An eventLog joins the small pieces that agents stream, and stores them in batches.
type eventLog struct {
	store *store.Store

	mu      sync.Mutex
	pending []store.Event
	tail    strings.Builder // the text of the last pending event
	size    int
	err     error
}

func (l *eventLog) add(e store.Event) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.continuedBy(e) {
		l.tail.Reset()
		l.pending = append(l.pending, e)
	}
	l.tail.WriteString(e.Text)
	l.pending[len(l.pending)-1].Text = l.tail.String()
	if l.size += len(e.Text); l.size >= logBatch {
		l.write()
	}
}

func (l *eventLog) continuedBy(e store.Event) bool {
	if len(l.pending) == 0 || !Streamed(e.Kind) {
		return false
	}
	last := l.pending[len(l.pending)-1]
	return last.Step == e.Step && last.Kind == e.Kind
}

// Streamed reports whether events of this kind are pieces of a longer text, rather than lines.
func Streamed(kind store.EventKind) bool {
	return agent.EventKind(kind) == agent.Message || agent.EventKind(kind) == agent.Thought
}

// flush stores what is pending, and reports any batch that could not be stored.
func (l *eventLog) flush() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.write()
	return l.err
}

func (l *eventLog) write() {
	if len(l.pending) > 0 && l.err == nil {
		l.err = l.store.AddEvents(l.pending)
	}
	l.pending, l.size = nil, 0
}
