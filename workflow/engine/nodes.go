package engine

import (
	"context"
	"fmt"
	"time"

	"osf/workflow/store"
)

// Compute runs Go code. Its output is the value that Run returns.
type Compute struct {
	Run Func[any]
}

// Kind implements Node.
func (Compute) Kind() Kind { return KindCompute }

func (n Compute) run(ctx context.Context, s *Step) (any, error) { return n.Run(ctx, s) }

// Checkpoint parks the run until a person answers. Its output is the answer.
type Checkpoint struct {
	Prompt Func[string]
}

// Kind implements Node.
func (Checkpoint) Kind() Kind { return KindCheckpoint }

func (n Checkpoint) run(ctx context.Context, s *Step) (any, error) {
	q, asked, err := s.question()
	switch {
	case err != nil:
		return nil, err
	case q.Answer != nil:
		s.record.Prompt = q.Prompt
		return q.Answer, nil
	case asked:
		return nil, errParked
	}
	prompt, err := n.Prompt(ctx, s)
	if err != nil {
		return nil, err
	}
	return nil, s.park(store.Checkpoint, prompt)
}

// longWait is worth ending the agent's process for.
const longWait = time.Minute

// Wait lets time pass. Its end is stored, so a restart does not prolong it. Its output is
// {waitedMs}.
type Wait struct {
	For Func[time.Duration]
}

// Kind implements Node.
func (Wait) Kind() Kind { return KindWait }

func (n Wait) run(ctx context.Context, s *Step) (any, error) {
	if s.record.Wakes.IsZero() {
		d, err := n.For(ctx, s)
		if err != nil {
			return nil, err
		}
		// Round(0) leaves only the wall clock, which goes on while the computer sleeps.
		s.record.Wakes, s.record.Input = time.Now().Add(d).Round(0), fmt.Appendf(nil, `{"waitedMs":%d}`, d.Milliseconds())
	}
	s.record.Status = store.Waiting
	if err := s.save(); err != nil {
		return nil, err
	}
	if time.Until(s.record.Wakes) > longWait && !s.frame.parallel {
		s.frame.closeDriver()
	}
	for left := time.Until(s.record.Wakes); left > 0; left = time.Until(s.record.Wakes) {
		if err := sleep(ctx, min(left, time.Second)); err != nil {
			return nil, err
		}
	}
	return s.record.Input, nil
}
