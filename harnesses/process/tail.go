package process

import "sync"

// A Tail is a writer that keeps the last Limit bytes of a command's output.
// It may be read while the command is writing.
type Tail struct {
	Limit int

	mu   sync.Mutex
	kept []byte
}

func (t *Tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, p...)
	if len(t.kept) > 2*t.Limit { // Trimming seldom keeps the copying linear.
		t.kept = append(t.kept[:0], t.last()...)
	}
	return len(p), nil
}

func (t *Tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.last())
}

func (t *Tail) last() []byte { return t.kept[max(0, len(t.kept)-t.Limit):] }
