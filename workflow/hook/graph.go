package hook

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"osf/workflow/agent"
	"osf/workflow/engine"
	"osf/workflow/git"
	"osf/workflow/review"
)

const (
	nodeBaseline = "baseline"
	nodeWork     = "work"
	nodeGoals    = "goals"
	nodeReview   = "review"
	nodeMore     = "more-work"
	nodePassed   = "passed"
	nodeGaps     = "gaps"
	nodeBlocked  = "blocked"

	// A run waits at these two questions, which its chat answers by going idle.
	awaitWork = "The review starts when the chat's agent has finished."
	awaitMore = "The next review starts when the chat's agent has done more."

	// maxRepeats bounds the reviews that only repeat the one before, and so are not counted.
	maxRepeats = 5
	// baselineLimit is the longest that a tagged prompt is held up by a large work tree.
	baselineLimit = 10 * time.Second
	// maxPatch and maxFileList are in bytes, and leave the reviewer room to read the rest.
	maxPatch    = 100 << 10
	maxFileList = 20 << 10
)

const goalsPrompt = `A user gave the request below to a coding agent. Restate it as the goals by which the result can be checked.
Go by the request alone: use no tool, do none of the work, and add no goal of your own. Leave out nothing that it asks for.

Reply with only this JSON object:
{"summary": "the request in one sentence", "goals": ["one checkable outcome each"]}

<request>
%s
</request>`

// goals are what a prompt asks for.
type goals struct {
	Summary string   `json:"summary"`
	Goals   []string `json:"goals"`
}

// A Round is one review, and the count of those up to it.
type Round struct {
	review.Verdict
	// Gapped counts the reviews that found gaps, of which there may be Max.
	Gapped int `json:"reviewsWithGaps"`
	Max    int `json:"maxReviews"`
	// Repeats counts those that found the same as the one before. Repeated says that this is one.
	Repeats  int  `json:"repeats,omitempty"`
	Repeated bool `json:"repeated,omitempty"`
	// Next is the node that follows.
	Next string `json:"choice"`
}

func (r Round) next(v review.Verdict, limit int) Round {
	next := Round{Verdict: v, Gapped: r.Gapped, Max: limit, Repeats: r.Repeats, Next: nodeMore}
	switch {
	case v.Status == review.Pass:
		next.Next = nodePassed
	case v.Status == review.Blocked:
		next.Next = nodeBlocked
	case r.Gapped > 0 && v.Summary == r.Summary && slices.Equal(v.Gaps, r.Gaps):
		next.Repeats, next.Repeated = r.Repeats+1, true
	default:
		next.Gapped++
	}
	if next.Next == nodeMore && (next.Gapped >= limit || next.Repeats >= maxRepeats) {
		next.Next = nodeGaps
	}
	return next
}

func (s Service) graph(r reviewer) *engine.Graph {
	g := &engine.Graph{
		Name: "review", Description: "Review a chat's work against its prompt", Start: nodeBaseline,
		MaxSteps: 3 + 2*(r.Max+maxRepeats),
		Nodes: map[string]engine.Node{
			nodeBaseline: engine.Compute{Run: s.recordBaseline},
			nodeWork:     engine.Checkpoint{Prompt: engine.Const(awaitWork)},
			nodeGoals:    engine.Agent{Turn: r.goalsTurn, Output: readGoals},
			nodeReview:   engine.Agent{Turn: s.reviewTurn(r), Output: r.readRound},
			nodeMore:     engine.Checkpoint{Prompt: engine.Const(awaitMore)},
		},
		Edges: []engine.Edge{
			{From: nodeBaseline, To: nodeWork}, {From: nodeWork, To: nodeGoals}, {From: nodeGoals, To: nodeReview},
			{From: nodeReview, Choice: nodeMore, To: nodeMore}, {From: nodeMore, To: nodeReview},
		},
		Exits: map[string]string{},
	}
	for _, end := range []string{nodePassed, nodeGaps, nodeBlocked} {
		g.Nodes[end] = engine.Compute{Run: func(_ context.Context, step *engine.Step) (any, error) {
			return step.Output[review.Verdict](nodeReview)
		}}
		g.Edges, g.Exits[end] = append(g.Edges, engine.Edge{From: nodeReview, Choice: end, To: end}), end
	}
	return g
}

func (s Service) baseline(run string) git.Baseline {
	return git.Baseline{Dir: s.site.Root, Scratch: filepath.Join(s.engine.Store.Dir(), "reviews", run)}
}

// recordBaseline gives "" where git cannot, and the reviewer then goes by the files alone.
func (s Service) recordBaseline(ctx context.Context, step *engine.Step) (any, error) {
	ctx, cancel := context.WithTimeout(ctx, baselineLimit)
	defer cancel()
	record, err := s.baseline(step.RunID()).Record(ctx)
	if err != nil {
		step.Log(agent.Event{Kind: agent.Notice, Text: "The reviewer will get no diff: " + err.Error()})
	}
	return record, nil
}

func taskOf(step *engine.Step) (string, error) {
	var r request
	err := json.Unmarshal(step.Input, &r)
	return r.Task, err
}

func (r reviewer) goalsTurn(_ context.Context, step *engine.Step) (agent.Turn, error) {
	task, err := taskOf(step)
	return agent.Turn{Role: goalsRole, Model: r.model, Text: fmt.Sprintf(goalsPrompt, task)}, err
}

func readGoals(_ context.Context, _ *engine.Step, reply string) (any, error) {
	object, err := engine.Object(reply)
	if err != nil {
		return nil, err
	}
	var g goals
	if json.Unmarshal(object, &g) != nil || len(g.Goals) == 0 {
		return nil, errors.New("the reply lists no goals")
	}
	return g, nil
}

func (s Service) reviewTurn(r reviewer) engine.Func[agent.Turn] {
	return func(ctx context.Context, step *engine.Step) (agent.Turn, error) {
		task, err := taskOf(step)
		g, goalsErr := step.Output[goals](nodeGoals)
		patch, remark := s.changes(ctx, step)
		brief := "The request:\n" + task + "\n\nIts goals:\n- " + strings.Join(g.Goals, "\n- ") + "\n\n" + remark
		return agent.Turn{Role: r.Agent, Model: r.model, Text: review.Prompt(brief, patch)}, errors.Join(err, goalsErr)
	}
}

// changes returns the patch since the prompt, and what the reviewer must know if that is not the whole story.
func (s Service) changes(ctx context.Context, step *engine.Step) (patch, remark string) {
	const noDiff = "There is no diff, and none is needed: find the files that the goals concern, and judge them as they are."
	record := engine.Text(step.Outputs[nodeBaseline])
	if record == "" {
		return "", noDiff
	}
	diff, err := s.baseline(step.RunID()).Diff(ctx, record)
	switch {
	case err != nil:
		return "", noDiff
	case len(diff.Files) == 0:
		return "", "No file has changed since the request. " + noDiff
	case len(diff.Patch) <= maxPatch:
		return diff.Patch, ""
	}
	var files strings.Builder
	for _, file := range diff.Files {
		fmt.Fprintf(&files, "%s (+%d -%d)\n", file.Path, file.Additions, file.Deletions)
	}
	return wholeLines(diff.Patch, maxPatch),
		fmt.Sprintf("The diff is cut short, so open the files. %d have changed:\n%s", len(diff.Files), wholeLines(files.String(), maxFileList))
}

func wholeLines(text string, limit int) string {
	return text[:strings.LastIndexByte(text[:min(len(text), limit)], '\n')+1]
}

func (r reviewer) readRound(_ context.Context, step *engine.Step, reply string) (any, error) {
	verdict, err := review.Parse(reply)
	last, lastErr := step.Output[Round](nodeReview)
	return last.next(verdict, r.Max), errors.Join(err, lastErr)
}
