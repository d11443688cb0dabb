package board

import (
	"context"
	"maps"
	"reflect"
	"slices"
)

// EventType says what an event's payload is.
type EventType string

// The types of event, with their payloads.
const (
	TaskCreated      EventType = "task_created"           // Task
	TaskUpdated      EventType = "task_updated"           // Task
	TaskDeleted      EventType = "task_deleted"           // Ref; also for one that was archived
	TasksReordered   EventType = "tasks_reordered"        // Order; the idx of cards that were sent before is out of date
	OptionsUpdated   EventType = "options_updated"        // Options
	ExecutionUpdated EventType = "execution_updated"      // Execution
	RunUpdated       EventType = "run_updated"            // Run
	RunDeleted       EventType = "run_deleted"            // Ref
	TaskRunUpdated   EventType = "task_run_updated"       // TaskRun
	CandidateUpdated EventType = "task_candidate_updated" // Candidate
	AgentOutput      EventType = "agent_output"           // Message; its taskId is empty for an engine run of another kind
	GraphRunUpdated  EventType = "graph_run_updated"      // Ref to an engine run of any kind that has a new step or status
	Error            EventType = "error"                  // Problem; the last event of a subscription
)

// An Event is one change to the board.
type Event struct {
	Type    EventType `json:"type"`
	Payload any       `json:"payload"`
}

// A Ref names a task or a run.
type Ref struct {
	ID string `json:"id"`
}

// An Order holds the ids of all cards.
type Order struct {
	IDs []string `json:"ids"`
}

// A Problem says why a subscription has ended.
type Problem struct {
	Message string `json:"message"`
}

// linesAtOnce bounds what a subscriber that has fallen behind holds in memory.
const linesAtOnce = 500

// Subscribe sends the changes that any process makes after it returns, and closes the channel when
// ctx ends or the board is closed. A slow reader holds up nobody, and skips to each card's latest state.
func (b *Board) Subscribe(ctx context.Context) (<-chan Event, error) {
	if err := b.listen(); err != nil {
		return nil, err
	}
	sub := &subscription{Board: b, events: make(chan Event)}
	var err error
	if sub.lastLine, err = b.store.LastEvent(); err != nil {
		return nil, err
	}
	if sub.seen, err = b.view(b.read()); err != nil {
		return nil, err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.ctx.Err() != nil {
		return nil, errClosed
	}
	b.working.Go(func() {
		defer close(sub.events)
		if err := b.follow(ctx, func(s *state) (bool, error) { return false, sub.report(ctx, s) }); ctx.Err() == nil && b.ctx.Err() == nil {
			sub.send(ctx, Event{Error, Problem{err.Error()}})
		}
	})
	return sub.events, nil
}

type subscription struct {
	*Board
	events   chan Event
	seen     view
	lastLine int64
}

func (sub *subscription) send(ctx context.Context, events ...Event) {
	for _, event := range events {
		select {
		case sub.events <- event:
		case <-ctx.Done():
		case <-sub.ctx.Done():
		}
	}
}

func (sub *subscription) report(ctx context.Context, s *state) error {
	now, err := sub.view(s, nil)
	if err != nil {
		return err
	}
	sub.send(ctx, now.changesSince(sub.seen)...)
	for sub.seen = now; ; {
		events, more, err := sub.output()
		if sub.send(ctx, events...); !more || err != nil {
			return err
		}
	}
}

// output returns the next events from the engine's log.
func (sub *subscription) output() (events []Event, more bool, err error) {
	lines, err := sub.store.Lines(sub.lastLine, linesAtOnce)
	if err != nil || len(lines) == 0 {
		return nil, false, err
	}
	s, err := sub.read() // A card names its run before that has any output.
	if err != nil {
		return nil, false, err
	}
	taskOf, changed := s.tasksByRun(), map[string]bool{}
	for _, line := range lines {
		if sub.lastLine = line.ID; !isSaid(line.Kind) {
			changed[line.Run] = true
		} else {
			events = append(events, Event{AgentOutput, messageOf(taskOf[line.Run], line)})
		}
	}
	for id := range maps.Keys(changed) {
		events = append(events, Event{GraphRunUpdated, Ref{id}})
	}
	return events, len(lines) == linesAtOnce, nil
}

func (v view) changesSince(old view) (events []Event) {
	if v.state == old.state && len(v.asks) == 0 && len(old.asks) == 0 {
		return nil
	}
	for _, id := range old.order {
		if _, err := v.find(id); err != nil {
			events = append(events, Event{TaskDeleted, Ref{id}})
		}
	}
	for i, id := range v.order {
		events = append(events, v.cardChanges(old, id, i)...)
	}
	if len(v.order) < len(old.order) || !slices.Equal(v.order[:len(old.order)], old.order) {
		events = append(events, Event{TasksReordered, Order{listOf(v.order)}})
	}
	if v.options != old.options {
		events = append(events, Event{OptionsUpdated, v.options})
	}
	for id := range old.runs {
		if v.runs[id] == nil {
			events = append(events, Event{RunDeleted, Ref{id}})
		}
	}
	for id, run := range v.runs {
		if run != old.runs[id] {
			events = append(events, Event{RunUpdated, *run})
		}
	}
	if execution := v.execution(); execution != old.execution() {
		events = append(events, Event{ExecutionUpdated, execution})
	}
	return events
}

func (v view) cardChanges(old view, id string, idx int) []Event {
	c, was := v.cards[id], old.cards[id]
	switch {
	case was == nil:
		return []Event{{TaskCreated, v.task(id, idx)}}
	case c == was && (v.queued[id] == nil) == (old.queued[id] == nil) && slices.Equal(v.asks[c.GraphRunID], old.asks[c.GraphRunID]):
		return nil
	}
	return slices.Concat([]Event{{TaskUpdated, v.task(id, idx)}},
		added(TaskRunUpdated, was.TaskRuns, c.TaskRuns), added(CandidateUpdated, was.Candidates, c.Candidates))
}

func added[T any](kind EventType, before, after []T) (events []Event) {
	for _, item := range after {
		if !slices.ContainsFunc(before, func(old T) bool { return reflect.DeepEqual(old, item) }) {
			events = append(events, Event{kind, item})
		}
	}
	return events
}
