package board

import (
	"math"
	"slices"
	"strings"
	"time"

	"osf/workflow/engine"
	"osf/workflow/store"
)

// A Message is one entry of a transcript.
type Message struct {
	// ID is that of its last piece, so a transcript holds every live message up to its highest. A prompt has none.
	ID     int64  `json:"id"`
	TaskID string `json:"taskId"`
	// Step is a path in the task's graph, such as "implement" or "workers[1]/work". StepID tells its visits apart.
	Step      string `json:"step"`
	StepID    int64  `json:"stepId"`
	SessionID string `json:"sessionId,omitempty"`
	// Kind is prompt, message, thought, tool, notice or asked. Live, a message or a thought
	// comes in pieces, each to be added to the one before it in its step.
	Kind string    `json:"kind"`
	Text string    `json:"text"`
	Time time.Time `json:"time"`
}

func isSaid(kind store.EventKind) bool {
	return kind != store.RunChanged && kind != store.StepChanged && kind != store.Answered
}

func messageOf(taskID string, l store.Line) Message {
	return Message{l.ID, taskID, l.Path, l.Step, l.Session, string(l.Kind), l.Text, l.Time}
}

func (s *state) tasksByRun() map[string]string {
	tasks := map[string]string{}
	for id, c := range s.cards {
		if c.GraphRunID != "" {
			tasks[c.GraphRunID] = id
		}
	}
	return tasks
}

// Messages returns the transcript of a task's current attempt, step by step.
func (b *Board) Messages(id string) ([]Message, error) {
	c, err := b.card(id)
	if err != nil {
		return nil, err
	}
	steps, err := b.store.Steps(c.GraphRunID, math.MaxInt32)
	if err != nil {
		return nil, err
	}
	return b.transcript(steps)
}

// TaskRunMessages returns the transcript of one run of best-of-N.
func (b *Board) TaskRunMessages(runID string) ([]Message, error) {
	taskID, _, _ := strings.Cut(runID, "-")
	runs, err := b.TaskRuns(taskID)
	if err != nil {
		return nil, err
	}
	switch i := slices.IndexFunc(runs, func(run TaskRun) bool { return run.ID == runID }); {
	case i < 0:
		return nil, noRun(runID)
	case runs[i].SessionID == "":
		return []Message{}, nil
	default:
		return b.SessionMessages(runs[i].SessionID)
	}
}

// SessionMessages returns what was said in one session of an agent.
func (b *Board) SessionMessages(session string) ([]Message, error) {
	steps, err := b.store.SessionSteps(session)
	if err != nil {
		return nil, err
	}
	if len(steps) == 0 {
		return nil, notFound("there is no session %.80q", session)
	}
	return b.transcript(steps)
}

func (b *Board) transcript(steps []store.Step) ([]Message, error) {
	s, err := b.read()
	if err != nil {
		return nil, err
	}
	messages, taskOf := []Message{}, s.tasksByRun()
	for _, step := range steps {
		events, err := b.store.Transcript(step.ID, 0)
		if err != nil {
			return nil, err
		}
		if step.Kind == string(engine.KindAgent) && step.Prompt != "" {
			events = slices.Insert(events, 0, store.Event{Step: step.ID, Kind: "prompt", Text: step.Prompt, Time: step.Started})
		}
		for _, event := range joined(events) {
			messages = append(messages, messageOf(taskOf[step.Run], store.Line{Event: event, Path: step.Path, Session: step.Session}))
		}
	}
	return messages, nil
}

// joined makes one event of the pieces of each text, and drops those that say nothing.
func joined(events []store.Event) (whole []store.Event) {
	var text strings.Builder
	for i, event := range events {
		text.WriteString(event.Text)
		if engine.Streamed(event.Kind) && i+1 < len(events) && events[i+1].Kind == event.Kind {
			continue
		}
		if event.Text = text.String(); isSaid(event.Kind) {
			whole = append(whole, event)
		}
		text.Reset()
	}
	return whole
}
