package board

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"
)

// keptRuns is how many finished runs stay listed.
const keptRuns = 50

// RunStatus is the state of a Run.
type RunStatus string

// The states of a run.
const (
	RunRunning   RunStatus = "running"
	RunPaused    RunStatus = "paused" // It starts no task until it is resumed.
	RunStopping  RunStatus = "stopping"
	RunCompleted RunStatus = "completed"
	RunFailed    RunStatus = "failed" // It ended before all its tasks were done or waiting for a person.
)

// A Run is the tasks that one start took up.
type Run struct {
	ID     string    `json:"id"`
	Number int       `json:"number"`
	Status RunStatus `json:"status"`
	// TaskIDs are all its tasks, and Queue those that have not begun.
	TaskIDs []string `json:"taskIds"`
	Queue   []string `json:"queue"`
	// Branch was checked out at the start, and is the target where nothing names another.
	Branch       string `json:"branch"`
	ErrorMessage string `json:"errorMessage"`
	CreatedAt    int64  `json:"createdAt"`
	FinishedAt   int64  `json:"finishedAt,omitempty"`
}

func (r *Run) finished() bool { return r.FinishedAt != 0 }

// editRun is edit for a run, whose lists may be replaced but not changed.
func (s *state) editRun(id string) *Run {
	s.runs[id] = new(*s.runs[id])
	return s.runs[id]
}

func (s *state) newestRuns() []*Run {
	return slices.SortedFunc(maps.Values(s.runs), func(a, b *Run) int { return b.Number - a.Number })
}

// queue returns the run that each queued card waits in.
func (s *state) queue() map[string]*Run {
	queue := map[string]*Run{}
	for _, run := range s.runs {
		for _, id := range run.Queue {
			queue[id] = run
		}
	}
	return queue
}

// enqueue makes a run of cards, which leave any other that they waited in.
func (s *state) enqueue(cards []*card, branch string) *Run {
	run := &Run{ID: newID(), Number: 1, Status: RunRunning, TaskIDs: ids(cards), Queue: ids(cards), Branch: branch, CreatedAt: time.Now().Unix()}
	if runs := s.newestRuns(); len(runs) > 0 {
		run.Number += runs[0].Number
	}
	s.dequeue(run.Queue...)
	s.runs[run.ID] = run
	return run
}

func (s *state) dequeue(ids ...string) {
	leaves := map[string]bool{}
	for _, id := range ids {
		leaves[id] = true
	}
	for _, run := range s.runs {
		if rest := slices.DeleteFunc(listOf(run.Queue), func(id string) bool { return leaves[id] }); len(rest) < len(run.Queue) {
			s.editRun(run.ID).Queue = rest
		}
	}
}

// ready returns the queued cards that wait for nothing but a slot.
func (s *state) ready() []*card {
	queue := s.queue()
	return s.where(func(c *card) bool {
		run := queue[c.ID]
		return run != nil && run.Status == RunRunning &&
			!slices.ContainsFunc(c.Requirements, func(id string) bool { return s.cards[id].Status != Done })
	})
}

// busy reports whether there is work that needs a process.
func (s *state) busy() bool { return len(s.active()) > 0 || len(s.ready()) > 0 }

// next returns the ready cards that there is a slot for.
func (s *state) next() []*card {
	ready := s.ready()
	return ready[:min(max(0, s.options.ParallelTasks-len(s.active())), len(ready))]
}

// claim fills the free slots.
func (s *state) claim() (claimed []*card) {
	queue := s.queue()
	for _, c := range s.next() {
		c = s.edit(c.ID)
		c.Status, c.Active, c.ErrorMessage, c.Notice = Executing, true, "", ""
		if c.Branch != "" || c.Base == "" && c.Plan == "" {
			c.TargetBranch = cmp.Or(c.Branch, s.options.Branch, queue[c.ID].Branch)
		}
		if c.Workspace == "" {
			if c.Attempts++; c.Attempts == 1 {
				c.Workspace = c.ID
			} else {
				c.Workspace = fmt.Sprintf("%s-%d", c.ID, c.Attempts)
			}
		}
		claimed = append(claimed, c)
	}
	s.dequeue(ids(claimed)...)
	return claimed
}

// stop empties the queue, and asks for every active card to be left.
func (s *state) stop() {
	s.dequeue(slices.Collect(maps.Keys(s.queue()))...)
	for _, c := range s.active() {
		if !c.Stopping {
			s.edit(c.ID).Stopping = true
		}
	}
}

// abandon puts back the work of a process that has died. Going on with it is a person's decision.
func (s *state) abandon() {
	s.stop()
	for _, c := range s.active() {
		s.edit(c.ID).putBack("Its process ended before the task did.")
	}
}

func (c *card) putBack(why string) {
	c.leave(Backlog)
	c.Notice = why + " Its work is kept, and the next start goes on from there."
}

// leave ends a card's time in a slot.
func (c *card) leave(status Status) {
	c.Status, c.Active, c.Stopping = status, false, false
	if c.BestOfNSubstage != NeedsPerson && c.BestOfNSubstage != Completed {
		c.BestOfNSubstage = Idle
	}
	for i := range c.TaskRuns {
		if run := &c.TaskRuns[i]; run.Status == TaskRunRunning && status == Failed {
			run.fail(c.ErrorMessage)
		} else if run.Status == TaskRunRunning {
			run.Status = TaskRunPending
		}
	}
}

// settle ends the runs that have nothing left to do.
func (s *state) settle() {
	if !s.busy() {
		s.dequeue(s.heldBack()...)
	}
	for i, run := range s.newestRuns() {
		switch {
		case !run.finished():
			s.finishIfOver(run)
		case i >= keptRuns:
			delete(s.runs, run.ID)
		}
	}
}

func (s *state) finishIfOver(run *Run) {
	if len(run.Queue) > 0 {
		return
	}
	left := 0
	for _, id := range run.TaskIDs {
		switch c := s.cards[id]; {
		case c == nil || c.IsArchived:
		case c.Active:
			return
		case c.Status != Done && c.Status != Review:
			left++
		}
	}
	run = s.editRun(run.ID)
	if run.Status, run.FinishedAt = RunCompleted, time.Now().Unix(); left > 0 {
		run.Status, run.ErrorMessage = RunFailed, fmt.Sprintf("%d of %d tasks did not finish", left, len(run.TaskIDs))
	}
}

// heldBack returns the queued cards that need one which failed or is not queued itself. Those
// behind a card that waits for a person keep their place.
func (s *state) heldBack() (held []string) {
	queue := s.queue()
	comes := s.reachable(func(c *card) bool { return queue[c.ID] != nil || c.Status == Review })
	for id := range queue {
		if !comes(id) {
			held = append(held, id)
		}
	}
	return held
}

// reachable returns a test for whether a card is done, or will be if all that match get their turn.
func (s *state) reachable(match func(*card) bool) func(id string) bool {
	known := map[string]bool{}
	var comes func(id string) bool
	comes = func(id string) bool {
		if _, seen := known[id]; !seen {
			c := s.cards[id]
			known[id] = c.Status == Done || c.Active ||
				match(c) && !slices.ContainsFunc(c.Requirements, func(id string) bool { return !comes(id) })
		}
		return known[id]
	}
	return comes
}
