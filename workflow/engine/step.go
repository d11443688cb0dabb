package engine

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"osf/workflow/agent"
	"osf/workflow/store"
)

// MaxOutput is the most bytes of JSON that one step may produce.
const MaxOutput = 16 << 20

// A Step is one visit to a node, as the node's functions see it. They must not change its fields.
type Step struct {
	// Input is the input of the graph.
	Input json.RawMessage
	// Outputs holds the latest output of each node of the graph that has finished.
	Outputs map[string]json.RawMessage

	frame  *frame
	record store.Step
}

// Output decodes the latest output of a node. It is the zero value if the node has not finished.
func (s *Step) Output[T any](node string) (output T, err error) {
	if raw, ok := s.Outputs[node]; ok {
		err = json.Unmarshal(raw, &output)
	}
	return output, err
}

// RunID returns the id of the step's run.
func (s *Step) RunID() string { return s.record.Run }

// Session returns the session of the step's latest turn, which may be from an earlier attempt.
func (s *Step) Session() agent.Session {
	return agent.Session{ID: s.record.Session, File: s.record.SessionFile}
}

// Log adds to the step's transcript. It is safe for concurrent use.
func (s *Step) Log(e agent.Event) {
	s.frame.log.add(store.Event{Run: s.record.Run, Step: s.record.ID, Kind: store.EventKind(e.Kind), Text: e.Text})
}

// run stores the step, runs its node, and stores how that went.
func (s *Step) run(ctx context.Context) error {
	r := &s.record
	if r.Status != store.Waiting {
		r.Attempt++
		r.Started = time.Now()
	}
	r.Status, r.Error, r.Finished = store.Running, "", time.Time{}
	if err := s.save(); err != nil {
		return err
	}
	output, err := s.frame.graph.Nodes[r.Node].run(ctx, s)
	if err == nil {
		r.Output, err = Encode(output)
	}
	switch {
	case err == nil:
		r.Status, r.Finished = store.Done, time.Now()
		s.Outputs[r.Node] = r.Output
	case errors.Is(err, errParked):
		r.Status = store.Waiting
	case ctx.Err() != nil:
		err = context.Cause(ctx)
		r.Status, r.Finished = store.Cancelled, time.Now()
	default:
		r.Status, r.Finished, r.Error = store.Failed, time.Now(), err.Error()
	}
	if err := s.save(); err != nil {
		return err
	}
	return locate(r.Path, err)
}

func (s *Step) save() error {
	if err := s.frame.log.flush(); err != nil {
		return err
	}
	return s.frame.store.SaveStep(&s.record)
}

// Encode is json.Marshal without HTML escapes, since people and models read the result.
func Encode(value any) (json.RawMessage, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return nil, err
	}
	if out.Len() > MaxOutput {
		return nil, fmt.Errorf("its output is larger than %d MiB; keep large results in files", MaxOutput>>20)
	}
	return bytes.TrimSpace(out.Bytes()), nil
}

// question returns the step's question, if it has one.
func (s *Step) question() (q store.Question, asked bool, err error) {
	questions, err := s.frame.store.Questions(s.record.Run)
	for _, q := range questions {
		if q.Step == s.record.ID {
			return q, true, nil
		}
	}
	return q, false, err
}

func (s *Step) ask(kind store.QuestionKind, prompt string) error {
	if err := s.frame.log.flush(); err != nil {
		return err
	}
	return s.frame.store.Ask(&store.Question{Run: s.record.Run, Step: s.record.ID, Kind: kind, Prompt: prompt})
}

// park asks a question that the run waits for without a process.
func (s *Step) park(kind store.QuestionKind, prompt string) error {
	s.record.Prompt = prompt
	if err := s.ask(kind, prompt); err != nil {
		return err
	}
	return errParked
}
