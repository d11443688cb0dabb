package board

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"osf/workflow/agent"
	"osf/workflow/engine"
	"osf/workflow/git"
	"osf/workflow/store"
)

// A job is one stay of a card in a slot: it takes the card's graph as far as it goes without a person.
type job struct {
	board   *Board
	id      string
	options Options
	driver  agent.Driver
	// open makes the card's worktree the first time a step needs it.
	open func() (git.Workspace, error)
	// resolutions counts the conflicts that went to an agent.
	resolutions int

	mu sync.Mutex
	// latest is the card as this job last stored it. Nobody else changes what a job reads of it.
	latest *card
}

func (b *Board) work(ctx context.Context, c *card, options Options) {
	j := &job{board: b, id: c.ID, options: options, latest: c}
	j.open = sync.OnceValues(j.openWorkspace)
	run, err := j.execute(ctx)
	if err != nil {
		run.Status, run.Error = store.Failed, err.Error()
	}
	if err := j.workspace().Abort(); err != nil {
		run.Error += "\n" + err.Error()
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.jobs, c.ID)
	// If this cannot be stored the lead is given up, and the card is put back like a dead process's.
	_, _ = b.write(func(s *state) error {
		if s.cards[c.ID] != nil {
			s.edit(c.ID).conclude(run, ctx.Err() != nil)
		}
		return nil
	})
}

// conclude puts a card in the column that its run has led to.
func (c *card) conclude(run engine.Run, interrupted bool) {
	switch {
	case run.Status == store.Done:
		if c.CompletedAt = time.Now().Unix(); c.ExecutionStrategy == BestOfN {
			c.BestOfNSubstage = Completed
		}
		c.leave(Done)
	case run.Status == store.Waiting && c.Step == approvalNode:
		c.AwaitingPlanApproval = true
		c.leave(Review)
	case run.Status == store.Waiting && c.Step == chooseNode:
		c.BestOfNSubstage, c.ErrorMessage = NeedsPerson, c.Hindrance
		c.leave(Review)
	case run.Status == store.Waiting:
		c.ErrorMessage = c.Hindrance
		c.leave(Stuck)
	case interrupted || run.Status == store.Cancelled:
		c.putBack("Stopped.")
	default:
		c.ErrorMessage = run.Error
		c.leave(Failed)
	}
}

func (j *job) execute(ctx context.Context) (engine.Run, error) {
	c, e := j.card(), j.board.engine
	stored, err := e.Store.Run(c.GraphRunID)
	if err != nil && !errors.Is(err, store.ErrNoRun) {
		return engine.Run{}, err
	}
	if stored.Status == store.Done && c.ResumeAt == "" {
		return engine.Run{Run: stored}, nil // Its process ended just before it could say so.
	}
	steps, err := e.Store.Progress(store.Scope{Run: c.GraphRunID})
	if err != nil {
		return engine.Run{}, err
	}
	graph, from := j.graph(), c.ResumeAt
	if len(steps) > 0 {
		graph.MaxSteps += steps[len(steps)-1].Number
	}
	if from == "" && (c.Step == mergeNode || c.Step == resolveNode) {
		from = commitNode // A person may have changed the work to make it merge.
	}
	if stored.ID == "" || stored.Status.Final() {
		from = cmp.Or(from, c.Step)
		if err := j.createRun(graph); err != nil {
			return engine.Run{}, err
		}
	}
	if j.driver, err = j.board.driver(j.workspace().WorkDir(), j.options); err != nil {
		return engine.Run{}, errors.Join(err, e.Fail(j.card().GraphRunID, err))
	}
	return e.Execute(ctx, j.card().GraphRunID, graph, engine.Options{Driver: j.driver, AllowAll: c.SkipPermissionAsking, From: from})
}

func (j *job) createRun(graph *engine.Graph) error {
	id, err := j.board.engine.Create(engine.Request{
		Kind: Kind, Dir: j.workspace().WorkDir(), Graph: graph, Input: encode(Ref{j.id}),
		Spec: encode(map[string]string{"harness": j.options.Harness}),
	})
	if err != nil {
		return err
	}
	return j.update(func(c *card) { c.GraphRunID = id })
}

func (j *job) card() *card {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.latest
}

func (j *job) update(fn func(*card)) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	s, err := j.board.change(func(s *state) error {
		if _, err := s.find(j.id); err != nil {
			return err
		}
		fn(s.edit(j.id))
		return nil
	})
	if err == nil {
		j.latest = s.cards[j.id]
	}
	return err
}

func (j *job) workspace() git.Workspace {
	c := j.card()
	return j.board.workspace(c, c.Workspace)
}

func (j *job) openWorkspace() (git.Workspace, error) {
	w := j.workspace()
	if w.Base == "" {
		var err error
		if w.Base, err = w.Tip(); err != nil {
			return w, err
		}
	}
	if err := j.update(func(c *card) { c.Base, c.WorktreeDir, c.WorkBranch = w.Base, w.Dir(), w.Branch() }); err != nil {
		return w, err
	}
	return w, w.Open()
}

// enter shows on the card which node it has come to.
func (j *job) enter(node string) error {
	if c := j.card(); c.Step == node && c.ResumeAt == "" && c.Status == statusAt(node) && c.BestOfNSubstage == substageAt(c, node) {
		return nil
	}
	return j.update(func(c *card) {
		c.Step, c.ResumeAt, c.Status, c.BestOfNSubstage = node, "", statusAt(node), substageAt(c, node)
	})
}

// at makes f the work of a node, which takes place in the card's worktree.
func (j *job) at[T any](node string, f func(context.Context, *engine.Step, git.Workspace) (T, error)) engine.Func[T] {
	return func(ctx context.Context, s *engine.Step) (result T, err error) {
		if err := j.enter(node); err != nil {
			return result, err
		}
		w, err := j.open()
		if err != nil {
			return result, err
		}
		return f(ctx, s, w)
	}
}

// person is a node at which the card leaves its slot until someone decides how it goes on.
func (j *job) person(node string) engine.Checkpoint {
	return engine.Checkpoint{Prompt: func(context.Context, *engine.Step) (string, error) {
		return fmt.Sprintf("Task %s waits for you on the board.", j.card().title()), j.enter(node)
	}}
}

// A route is an output that names the next node.
type route struct {
	Choice string `json:"choice"`
}

// hinder sends the card to a node where it waits for a person, and says why.
func (j *job) hinder(node, why string) (any, error) {
	return route{node}, j.update(func(c *card) { c.Hindrance = why })
}

// turn returns a turn with the first of the models that is not the default.
func (j *job) turn(role, text string, models ...string) agent.Turn {
	return agent.Turn{Role: role, Text: text, Model: firstChosen(models...), Thinking: firstChosen(j.card().ThinkingLevel, j.options.ThinkingLevel)}
}

func firstChosen(values ...string) string {
	for _, value := range values {
		if value != Default {
			return value
		}
	}
	return ""
}
