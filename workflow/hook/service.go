package hook

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"osf/harnesses"
	"osf/workflow/engine"
	"osf/workflow/store"
)

const (
	// Kind is the kind of the runs that review a chat's work.
	Kind = "review"
	// keptRuns is how many of the newest runs stay in the store.
	keptRuns    = 100
	specVersion = 1
	// cooldown is the least time from the end of one review to the start of the next.
	cooldown = 30 * time.Second
)

// ErrNoReviews means that no prompt has been tagged in the project.
var ErrNoReviews = errors.New("no prompt has been reviewed here yet; start or end one with #workflow")

// A request is the input of a run.
type request struct {
	Task    string `json:"task"`
	Session string `json:"session"`
}

func requestOf(run engine.Run) (r request) {
	_ = json.Unmarshal(run.Input, &r) // start wrote it
	return r
}

type spec struct {
	Version int    `json:"version"`
	Harness string `json:"harness"`
}

// A Service works on the reviews of one project.
type Service struct {
	site   harnesses.Site
	engine engine.Engine
}

// Open returns the service of a project. It creates nothing.
func Open(site harnesses.Site) (Service, error) {
	st, err := store.New(site.Root)
	return Service{site, engine.Engine{Store: st}}, err
}

// Close releases the store.
func (s Service) Close() error { return s.engine.Store.Close() }

// start makes a run that waits for the chat to go idle, in the place of any that the chat had.
// It reports false if that one already waits for the same work.
func (s Service) start(ctx context.Context, harness *harnesses.Harness, r request) (bool, error) {
	c := chatOf(s.site.Env, r.Session)
	release, err := c.lock(ctx)
	if err != nil {
		return false, err
	}
	defer release()
	if l, found := c.link(); found {
		if same, err := s.supersede(ctx, l, r); same || err != nil {
			return false, err
		}
		c.unlink(l.Run)
	}
	reviewer, err := newReviewer(s.site, harness.Name)
	if err != nil {
		return false, err
	}
	input, _ := engine.Encode(r) // Strings always encode, and an event is smaller than the limit.
	encoded, _ := engine.Encode(spec{specVersion, harness.Name})
	graph := s.graph(reviewer)
	id, err := s.engine.Create(engine.Request{Kind: Kind, Dir: s.site.Root, Graph: graph, Input: input, Spec: encoded})
	if err != nil {
		return false, err
	}
	if _, err := s.engine.Execute(ctx, id, graph, engine.Options{}); err != nil {
		return false, err
	}
	return true, errors.Join(s.tidy(ctx), forgetOldChats(s.site.Env), c.setLink(link{id, s.site.Root}))
}

// supersede cancels a chat's run, unless that is about to review the same request.
func (s Service) supersede(ctx context.Context, l link, r request) (same bool, err error) {
	run, err := s.engine.Run(l.Run)
	if errors.Is(err, store.ErrNoRun) || err == nil && run.Status.Final() {
		return false, nil
	} else if err != nil {
		return false, err
	}
	if awaits(run, awaitWork) && requestOf(run) == r {
		return true, nil
	}
	return false, s.engine.Cancel(ctx, run.ID)
}

func awaits(run engine.Run, what string) bool {
	return slices.ContainsFunc(run.Questions, func(q store.Question) bool { return q.Prompt == what })
}

// idle reviews a chat's work if that is due, and returns what to tell the user.
func (s Service) idle(ctx context.Context, c chat, id string) (string, error) {
	run, err := s.engine.Run(id)
	switch {
	case err != nil:
		return "", err
	case run.Active, awaits(run, awaitMore) && time.Since(run.Updated) < cooldown:
		return "", nil
	case run.Status != store.Waiting:
		// It was cancelled, or killed before it could say so.
		if c.unlink(id) && run.Status == store.Failed {
			return Report{Run: run}.String(), nil
		}
		return "", nil
	}
	report, err := s.review(ctx, run)
	if errors.Is(err, store.ErrAnswered) || report.Run.Status == store.Cancelled || report.repeats() {
		return "", nil
	}
	return report.String(), err
}

// Resume reviews at once: a run that waits for its chat, or one that failed.
func (s Service) Resume(ctx context.Context, run engine.Run) (Report, error) {
	switch {
	case run.Active:
		return Report{}, fmt.Errorf("review %s is running now", run.ID)
	case run.Status.Final():
		return Report{}, fmt.Errorf("review %s is already %s; tag another prompt with #workflow to start a new one", run.ID, run.Status)
	}
	return s.review(ctx, run)
}

// review takes a run through one review, and leaves the findings for its chat.
func (s Service) review(ctx context.Context, run engine.Run) (Report, error) {
	if err := s.execute(ctx, run); err != nil {
		return Report{}, err
	}
	report, err := s.Report(run.ID)
	if err != nil || report.Run.Status == store.Cancelled {
		return report, err
	}
	c := chatOf(s.site.Env, requestOf(run).Session)
	if report.Run.Status != store.Waiting {
		c.unlink(run.ID)
	} else if _, linked := c.link(); !linked {
		err = c.setLink(link{run.ID, run.Dir})
	}
	if report.Run.Status != store.Failed && !report.repeats() {
		err = errors.Join(err, c.setNote(report.note()))
	}
	return report, errors.Join(err, s.tidy(ctx))
}

func (s Service) execute(ctx context.Context, run engine.Run) error {
	definition, err := s.engine.Store.Definition(run.ID)
	if err != nil {
		return err
	}
	var sp spec
	if err := json.Unmarshal(definition.Spec, &sp); err != nil || sp.Version != specVersion {
		return fmt.Errorf("review %s was started by a newer osf; upgrade to continue it", run.ID)
	}
	s.site = s.site.Project(run.Dir) // It may be another worktree of the repository.
	reviewer, err := newReviewer(s.site, sp.Harness)
	if err != nil {
		return err
	}
	// Of two hooks that hear the same event, only one gets past this.
	for _, q := range run.Questions {
		if _, err := s.engine.Answer(q, json.RawMessage("{}")); err != nil {
			return err
		}
	}
	driver := timedDriver{reviewer.driver, time.Now().Add(harnesses.ReviewLimit)}
	_, err = s.engine.Execute(ctx, run.ID, s.graph(reviewer), engine.Options{Driver: driver})
	return err
}

// Find returns the review with an id, or with "" the newest.
func (s Service) Find(id string) (engine.Run, error) {
	runs, err := s.Runs()
	if err != nil || len(runs) == 0 {
		return engine.Run{}, cmp.Or(err, ErrNoReviews)
	}
	i := slices.IndexFunc(runs, func(run engine.Run) bool { return id == "" || strings.EqualFold(run.ID, id) })
	if i < 0 {
		return engine.Run{}, fmt.Errorf("there is no review %q; the newest is %s", id, runs[0].ID)
	}
	return runs[i], nil
}

// Await returns once no process is executing a run.
func (s Service) Await(ctx context.Context, run engine.Run) (err error) {
	for err == nil && run.Active {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(watchInterval):
			run, err = s.engine.Run(run.ID)
		}
	}
	return err
}

// Runs returns the project's reviews, newest first.
func (s Service) Runs() ([]engine.Run, error) { return s.engine.Runs(Kind) }

// tidy ends the runs whose chats have fallen silent, and removes what ended runs no longer need.
func (s Service) tidy(ctx context.Context) error {
	runs, err := s.Runs()
	if err != nil {
		return err
	}
	for i, run := range runs {
		over := run.Status.Final()
		if !over && !run.Active && (i >= keptRuns || time.Since(run.Updated) > forgetAfter) {
			over = s.engine.Cancel(ctx, run.ID) == nil
		}
		if over {
			err = errors.Join(err, os.RemoveAll(s.baseline(run.ID).Scratch))
		}
	}
	return errors.Join(err, s.engine.Prune(Kind, keptRuns))
}
