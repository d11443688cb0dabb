package board

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"osf/workflow/agent"
	"osf/workflow/engine"
	"osf/workflow/git"
	"osf/workflow/review"
)

const needsManualReview review.Status = "needs_manual_review"

// lineUp lists the runs that the config asks for. Workers that have made a candidate are not repeated.
func (j *job) lineUp(context.Context, *engine.Step, git.Workspace) (any, error) {
	return nil, j.update(func(c *card) {
		config := c.BestOfNConfig
		c.TaskRuns = slices.DeleteFunc(c.TaskRuns, func(run TaskRun) bool { return run.CandidateID == "" })
		c.addRuns(Worker, config.Workers...)
		slices.SortFunc(c.TaskRuns, func(a, b TaskRun) int { return cmp.Compare(a.ID, b.ID) })
		c.addRuns(Reviewer, config.Reviewers...)
		c.addRuns(FinalApplier, Slot{config.FinalApplier.Model, 1, config.FinalApplier.TaskSuffix})
	})
}

func (c *card) addRuns(part Part, slots ...Slot) {
	number := 0
	for i, slot := range slots {
		for attempt := range slot.Count {
			number++
			if id := c.runID(part, number); c.taskRun(id) == nil {
				c.TaskRuns = append(c.TaskRuns, TaskRun{
					ID: id, TaskID: c.ID, Phase: part, SlotIndex: i, AttemptIndex: attempt,
					Model: slot.Model, TaskSuffix: slot.TaskSuffix, Status: TaskRunPending,
				})
			}
		}
	}
}

// runID is also the name of a worker's workspace.
func (c *card) runID(part Part, number int) string {
	return fmt.Sprintf("%s-%c%d", c.Workspace, part[0], number)
}

func (c *card) taskRun(id string) *TaskRun {
	if i := slices.IndexFunc(c.TaskRuns, func(run TaskRun) bool { return run.ID == id }); i >= 0 {
		return &c.TaskRuns[i]
	}
	return nil
}

func (c *card) applier() *TaskRun { return c.taskRun(c.runID(FinalApplier, 1)) }

// pending gives a Map the ids of the runs that it is to carry out.
func (j *job) pending(part Part) engine.Func[[]any] {
	return func(context.Context, *engine.Step) ([]any, error) {
		runs := []any{}
		for _, run := range j.card().TaskRuns {
			if run.Phase == part && run.Status != TaskRunDone {
				runs = append(runs, run.ID)
			}
		}
		return runs, nil
	}
}

// runOf returns the run that a step below a Map belongs to.
func (j *job) runOf(s *engine.Step) TaskRun { return *j.card().taskRun(engine.Text(s.Input)) }

func (j *job) updateRun(id string, fn func(*TaskRun)) error {
	return j.update(func(c *card) { fn(c.taskRun(id)) })
}

// begin marks a run as under way, and has its turn record the session.
func (j *job) begin(id string, turn agent.Turn) (agent.Turn, error) {
	turn.Started = func(session agent.Session) error {
		return j.updateRun(id, func(run *TaskRun) { run.SessionID = session.ID })
	}
	return turn, j.updateRun(id, func(run *TaskRun) { run.Status, run.ErrorMessage = TaskRunRunning, "" })
}

func (j *job) workerTurn(_ context.Context, s *engine.Step) (agent.Turn, error) {
	if err := j.enter(workersNode); err != nil {
		return agent.Turn{}, err
	}
	c, run := j.card(), j.runOf(s)
	if err := j.board.workspace(c, run.ID).Open(); err != nil {
		return agent.Turn{}, err
	}
	return j.begin(run.ID, j.turn(coderRole, workerPrompt(c, j.options, run), run.Model, c.ExecutionModel, j.options.ExecutionModel))
}

// workerDriver lasts for one turn, and shows a failure on the card without waiting for the other workers.
func (j *job) workerDriver(_ context.Context, s *engine.Step) (agent.Driver, error) {
	id := j.runOf(s).ID
	driver, err := j.board.driver(j.board.workspace(j.card(), id).WorkDir(), j.options)
	return promptFunc(func(ctx context.Context, turn agent.Turn) (string, error) {
		defer driver.Close()
		reply, err := driver.Prompt(ctx, turn)
		if err != nil && ctx.Err() == nil {
			return "", errors.Join(err, j.updateRun(id, func(run *TaskRun) { run.fail(err.Error()) }))
		}
		return reply, err
	}), err
}

func (run *TaskRun) fail(why string) { run.Status, run.ErrorMessage = TaskRunFailed, why }

func (j *job) makeCandidate(ctx context.Context, s *engine.Step) (any, error) {
	run := j.runOf(s)
	if run.Status == TaskRunDone {
		return nil, nil
	}
	w := j.board.workspace(j.card(), run.ID)
	kept, err := w.Keep()
	if err != nil {
		return nil, err
	}
	if kept.Commit == "" {
		return nil, errors.New("the worker changed no file")
	}
	diff, err := git.Show(ctx, w.Project, kept.Commit)
	if err != nil {
		return nil, err
	}
	candidate := Candidate{
		ID: "c" + strings.TrimPrefix(run.ID, j.card().Workspace+"-w"), TaskID: j.id, WorkerRunID: run.ID, Model: run.Model, Status: Available,
		Commit: kept.Commit, Ref: kept.Ref, DiffStats: diff.Stats(), Summary: clip(engine.Text(s.Outputs["work"])),
	}
	for _, file := range diff.Files {
		candidate.ChangedFiles = append(candidate.ChangedFiles, file.Path)
	}
	if candidate.Verification, err = j.verify(ctx, s, w); err != nil {
		return nil, err
	}
	return candidate, j.update(func(c *card) {
		c.Candidates = append(c.Candidates, candidate)
		slices.SortFunc(c.Candidates, func(a, b Candidate) int { return cmp.Compare(a.ID, b.ID) })
		run := c.taskRun(run.ID)
		run.Status, run.CandidateID, run.Summary = TaskRunDone, candidate.ID, candidate.Summary
	})
}

// noteFailures marks as failed the runs of a Map that did not finish.
func (j *job) noteFailures(s *engine.Step, node string, part Part) error {
	var results []engine.Result
	_ = json.Unmarshal(s.Outputs[node], &results)
	results = slices.DeleteFunc(results, func(r engine.Result) bool { return r.Error == "" })
	return j.update(func(c *card) {
		for i := range c.TaskRuns {
			// Both lists are in the order of the runs.
			if run := &c.TaskRuns[i]; run.Phase == part && run.Status != TaskRunDone && len(results) > 0 {
				_, why, _ := strings.Cut(results[0].Error, ": ")
				run.fail(why)
				results = results[1:]
			}
		}
	})
}

func (j *job) tally(_ context.Context, s *engine.Step, _ git.Workspace) (any, error) {
	if err := j.noteFailures(s, workersNode, Worker); err != nil {
		return nil, err
	}
	c := j.card()
	var failures []string
	for _, run := range c.TaskRuns {
		if run.Phase == Worker {
			w := j.board.workspace(c, run.ID)
			if err := w.Shelve(); err != nil {
				s.Log(agent.Event{Kind: agent.Notice, Text: stays(w, err)})
			}
			failures = append(failures, run.ErrorMessage)
		}
	}
	if least := c.BestOfNConfig.MinSuccessfulWorkers; len(c.Candidates) < least {
		err := j.update(func(c *card) {
			for i := range c.TaskRuns {
				if run := &c.TaskRuns[i]; run.Phase != Worker {
					run.Status = TaskRunSkipped
				}
			}
		})
		return nil, errors.Join(fmt.Errorf("%d of %d workers succeeded, and the task needs %d\n%s",
			len(c.Candidates), len(failures), least, joinFilled("\n", slices.Compact(failures))), err)
	}
	return nil, nil
}

func (j *job) voteTurn(ctx context.Context, s *engine.Step, w git.Workspace) (agent.Turn, error) {
	c, run := j.card(), j.runOf(s)
	candidates, err := candidatesText(ctx, w, c.Candidates)
	if err != nil {
		return agent.Turn{}, err
	}
	return j.begin(run.ID, j.turn(reviewerRole, votePrompt(c, j.options, run, candidates), run.Model, j.options.ReviewModel))
}

func (j *job) afterVote(_ context.Context, s *engine.Step, reply string) (any, error) {
	verdict, object, err := review.Read(reply)
	if err != nil {
		return nil, err
	}
	if verdict.Status != review.Pass && verdict.Status != needsManualReview {
		return nil, fmt.Errorf("the reviewer's status is %q, not %s or %s", verdict.Status, review.Pass, needsManualReview)
	}
	vote := Vote{verdict, j.card().named(object.Get("bestCandidateIds")), object.Get("recommendedFinalStrategy").String()}
	return vote, j.updateRun(j.runOf(s).ID, func(run *TaskRun) { run.Status, run.Summary, run.Vote = TaskRunDone, vote.Summary, &vote })
}

// named returns the ids in an agent's list that are those of candidates.
func (c *card) named(list gjson.Result) []string {
	return slices.DeleteFunc(distinct(review.Texts(list)), func(id string) bool {
		_, err := c.candidate(id)
		return err != nil
	})
}

func (c *card) votes() (votes []Vote) {
	for _, run := range c.TaskRuns {
		if run.Vote != nil {
			votes = append(votes, *run.Vote)
		}
	}
	return votes
}

// favourite returns the candidate with most votes, and of those the first that passed verification.
func (c *card) favourite() (id string, votes int) {
	count := map[string]int{}
	for _, vote := range c.votes() {
		for _, id := range vote.BestCandidateIDs {
			count[id]++
		}
	}
	score := func(c Candidate) int {
		if c.Verification.ok() {
			return 2*count[c.ID] + 1
		}
		return 2 * count[c.ID]
	}
	best := slices.MaxFunc(c.Candidates, func(a, b Candidate) int { return score(a) - score(b) })
	return best.ID, count[best.ID]
}

func (j *job) decide(_ context.Context, s *engine.Step, _ git.Workspace) (any, error) {
	if err := j.noteFailures(s, reviewersNode, Reviewer); err != nil {
		return nil, err
	}
	c := j.card()
	votes := c.votes()
	_, most := c.favourite()
	doubter := slices.IndexFunc(votes, func(v Vote) bool { return v.Status == needsManualReview })
	switch {
	case len(votes) == 0 && len(c.BestOfNConfig.Reviewers) > 0:
		return j.hinder(chooseNode, "No reviewer gave a usable verdict. Choose a candidate.")
	case doubter >= 0:
		return j.hinder(chooseNode, "A reviewer asks you to choose a candidate. "+votes[doubter].Findings())
	case c.BestOfNConfig.SelectionMode == PickBest && most < len(votes):
		return j.hinder(chooseNode, "The reviewers agree on no candidate. Choose one.")
	}
	return route{adoptNode}, nil
}

// adopt gives the applier its starting point: the winner's commit, or else the base.
func (j *job) adopt(_ context.Context, _ *engine.Step, w git.Workspace) (any, error) {
	c := j.card()
	winner, start := c.Winner, w.Base
	if winner == "" && c.BestOfNConfig.SelectionMode == PickBest {
		winner, _ = c.favourite()
	}
	if candidate, err := c.candidate(winner); err == nil {
		start = candidate.Commit
	}
	if err := w.Adopt(start); err != nil {
		return nil, err
	}
	return nil, j.update(func(c *card) {
		if c.Winner, c.ExecutionPhase = winner, ImplementationPending; winner != "" {
			c.choose(winner)
		}
	})
}

func (c *card) choose(ids ...string) {
	for i := range c.Candidates {
		if c.Candidates[i].Status = Rejected; slices.Contains(ids, c.Candidates[i].ID) {
			c.Candidates[i].Status = Selected
		}
	}
}

func (j *job) applyTurn(ctx context.Context, _ *engine.Step, w git.Workspace) (agent.Turn, error) {
	c := j.card()
	shown := c.Candidates
	if winner, err := c.candidate(c.Winner); err == nil {
		shown = []Candidate{winner}
	}
	candidates, err := candidatesText(ctx, w, shown)
	if err != nil {
		return agent.Turn{}, err
	}
	model := c.BestOfNConfig.FinalApplier.Model
	return j.begin(c.applier().ID, j.turn(coderRole, applyPrompt(c, j.options, candidates), model, c.ExecutionModel, j.options.ExecutionModel))
}

func (j *job) afterApply(_ context.Context, s *engine.Step, reply string) (any, error) {
	object, _ := engine.Object(reply)
	return reply, j.update(func(c *card) {
		c.AgentOutput, c.ExecutionPhase, c.SessionID, c.SessionFile = clip(reply), ImplementationDone, s.Session().ID, s.Session().File
		c.applier().Status, c.applier().Summary = TaskRunDone, c.AgentOutput
		if c.Winner != "" {
			return
		}
		used := c.named(gjson.GetBytes(object, "usedCandidateIds"))
		if len(used) == 0 { // It was shown them all.
			for _, candidate := range c.Candidates {
				used = append(used, candidate.ID)
			}
		}
		c.choose(used...)
	})
}

func (j *job) verifyResult(ctx context.Context, s *engine.Step, w git.Workspace) (any, error) {
	j.driver.Close()
	diff, err := w.Diff(ctx)
	if err != nil {
		return nil, err
	}
	if len(diff.Files) == 0 {
		return j.hinder(chooseNode, "The applier changed no file. Choose a candidate.")
	}
	result, err := j.verify(ctx, s, w)
	if err == nil {
		err = j.update(func(c *card) { c.applier().Verification = &result })
	}
	if err != nil || result.ok() {
		return route{commitNode}, err
	}
	return j.hinder(chooseNode, "The result did not pass verification, so it is not merged.\n"+result.Output)
}
