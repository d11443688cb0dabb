package board

import (
	"cmp"
	"slices"

	"osf/workflow/git"
	"osf/workflow/review"
)

// The limits of best-of-N. The applier counts as a run.
const (
	maxWorkers   = 8
	maxReviewers = 4
	maxTaskRuns  = 12
)

// SelectionMode says what the applier makes of the candidates.
type SelectionMode string

// The selection modes.
const (
	PickBest         SelectionMode = "pick_best"
	Synthesize       SelectionMode = "synthesize"
	PickOrSynthesize SelectionMode = "pick_or_synthesize"
)

// BestOfNConfig says who competes, who judges and who finishes.
type BestOfNConfig struct {
	Workers              []Slot        `json:"workers"`
	Reviewers            []Slot        `json:"reviewers"`
	FinalApplier         Applier       `json:"finalApplier"`
	SelectionMode        SelectionMode `json:"selectionMode"`
	MinSuccessfulWorkers int           `json:"minSuccessfulWorkers"`
	VerificationCommand  string        `json:"verificationCommand,omitempty"`
}

// A Slot is Count runs of one model.
type Slot struct {
	Model string `json:"model"`
	Count int    `json:"count"`
	// TaskSuffix is added to their prompt.
	TaskSuffix string `json:"taskSuffix,omitempty"`
}

// An Applier is the run whose work is merged.
type Applier struct {
	Model      string `json:"model"`
	TaskSuffix string `json:"taskSuffix,omitempty"`
}

// Substage is how far best-of-N has come.
type Substage string

// The substages.
const (
	Idle             Substage = "idle"
	WorkersRunning   Substage = "workers_running"
	ReviewersRunning Substage = "reviewers_running"
	ApplierRunning   Substage = "final_apply_running"
	NeedsPerson      Substage = "blocked_for_manual_review"
	Completed        Substage = "completed"
)

// Part is what a TaskRun does.
type Part string

// The parts.
const (
	Worker       Part = "worker"
	Reviewer     Part = "reviewer"
	FinalApplier Part = "final_applier"
)

// TaskRunStatus is the state of a TaskRun.
type TaskRunStatus string

// The states of a TaskRun.
const (
	TaskRunPending TaskRunStatus = "pending"
	TaskRunRunning TaskRunStatus = "running"
	TaskRunDone    TaskRunStatus = "done"
	TaskRunFailed  TaskRunStatus = "failed"
	TaskRunSkipped TaskRunStatus = "skipped"
)

// A TaskRun is one agent's part in best-of-N.
type TaskRun struct {
	ID           string        `json:"id"`
	TaskID       string        `json:"taskId"`
	Phase        Part          `json:"phase"`
	SlotIndex    int           `json:"slotIndex"`
	AttemptIndex int           `json:"attemptIndex"`
	Model        string        `json:"model"`
	TaskSuffix   string        `json:"taskSuffix,omitempty"`
	Status       TaskRunStatus `json:"status"`
	SessionID    string        `json:"sessionId"`
	Summary      string        `json:"summary"`
	ErrorMessage string        `json:"errorMessage"`
	CandidateID  string        `json:"candidateId"`
	// Vote is a reviewer's, and Verification the applier's.
	Vote         *Vote         `json:"vote,omitempty"`
	Verification *Verification `json:"verificationJson,omitempty"`
}

// A Vote is a reviewer's judgement of the candidates. Its status is pass or needs_manual_review.
type Vote struct {
	review.Verdict
	BestCandidateIDs         []string `json:"bestCandidateIds"`
	RecommendedFinalStrategy string   `json:"recommendedFinalStrategy"`
}

// CandidateStatus says whether a candidate went into the result.
type CandidateStatus string

// The states of a candidate.
const (
	Available CandidateStatus = "available"
	Selected  CandidateStatus = "selected"
	Rejected  CandidateStatus = "rejected"
)

// A Candidate is a worker's result. Its ID is unique within its task.
type Candidate struct {
	ID          string          `json:"id"`
	TaskID      string          `json:"taskId"`
	WorkerRunID string          `json:"workerRunId"`
	Model       string          `json:"model"`
	Status      CandidateStatus `json:"status"`
	// Commit stays under Ref, whether or not it is selected.
	Commit       string       `json:"commit"`
	Ref          string       `json:"ref"`
	ChangedFiles []string     `json:"changedFilesJson"`
	DiffStats    git.Stats    `json:"diffStatsJson"`
	Verification Verification `json:"verificationJson"`
	Summary      string       `json:"summary"`
}

// VerificationStatus is how the verification command went.
type VerificationStatus string

// The results of verification.
const (
	VerificationPassed  VerificationStatus = "passed"
	VerificationFailed  VerificationStatus = "failed"
	VerificationSkipped VerificationStatus = "skipped" // There is no command.
	VerificationError   VerificationStatus = "error"   // It could not be run to its end.
)

// A Verification is the result of the verification command, with the end of its output.
type Verification struct {
	Status VerificationStatus `json:"status"`
	Output string             `json:"output,omitempty"`
}

func (v Verification) ok() bool {
	return v.Status == VerificationPassed || v.Status == VerificationSkipped
}

// A BestOfNSummary counts a task's runs. A run that failed counts as done.
type BestOfNSummary struct {
	TaskID                   string   `json:"taskId"`
	Substage                 Substage `json:"substage"`
	WorkersTotal             int      `json:"workersTotal"`
	WorkersDone              int      `json:"workersDone"`
	ReviewersTotal           int      `json:"reviewersTotal"`
	ReviewersDone            int      `json:"reviewersDone"`
	HasFinalApplier          bool     `json:"hasFinalApplier"`
	FinalApplierDone         bool     `json:"finalApplierDone"`
	ExpandedWorkerCount      int      `json:"expandedWorkerCount"`
	ExpandedReviewerCount    int      `json:"expandedReviewerCount"`
	TotalExpandedRuns        int      `json:"totalExpandedRuns"`
	SuccessfulCandidateCount int      `json:"successfulCandidateCount"`
	SelectedCandidate        *string  `json:"selectedCandidate"`
}

func total(slots []Slot) (runs int) {
	for _, slot := range slots {
		runs += slot.Count
	}
	return runs
}

func (c *BestOfNConfig) runs() int { return total(c.Workers) + total(c.Reviewers) + 1 }

// TaskRuns returns the runs of a task's best-of-N, if it has begun.
func (b *Board) TaskRuns(id string) ([]TaskRun, error) {
	c, err := b.card(id)
	if err != nil {
		return nil, err
	}
	return listOf(c.TaskRuns), nil
}

// Candidates returns the results of a task's workers.
func (b *Board) Candidates(id string) ([]Candidate, error) {
	c, err := b.card(id)
	if err != nil {
		return nil, err
	}
	return listOf(c.Candidates), nil
}

// BestOfNSummary returns the counts of a best-of-N task.
func (b *Board) BestOfNSummary(id string) (BestOfNSummary, error) {
	c, err := b.card(id)
	if err != nil {
		return BestOfNSummary{}, err
	}
	if c.ExecutionStrategy != BestOfN {
		return BestOfNSummary{}, invalid("task %s is not a best-of-N task", id)
	}
	all, ended := map[Part]int{}, map[Part]int{}
	for _, run := range c.TaskRuns {
		all[run.Phase]++
		if run.Status == TaskRunDone || run.Status == TaskRunFailed {
			ended[run.Phase]++
		}
	}
	workers, reviewers := total(c.BestOfNConfig.Workers), total(c.BestOfNConfig.Reviewers)
	summary := BestOfNSummary{
		TaskID: id, Substage: c.BestOfNSubstage,
		WorkersTotal: cmp.Or(all[Worker], workers), WorkersDone: ended[Worker],
		ReviewersTotal: cmp.Or(all[Reviewer], reviewers), ReviewersDone: ended[Reviewer],
		HasFinalApplier: true, FinalApplierDone: ended[FinalApplier] > 0,
		ExpandedWorkerCount: workers, ExpandedReviewerCount: reviewers, TotalExpandedRuns: c.BestOfNConfig.runs(),
		SuccessfulCandidateCount: len(c.Candidates),
	}
	if i := slices.IndexFunc(c.Candidates, func(c Candidate) bool { return c.Status == Selected }); i >= 0 {
		summary.SelectedCandidate = new(c.Candidates[i].ID)
	}
	return summary, nil
}

func (c *card) candidate(id string) (Candidate, error) {
	i := slices.IndexFunc(c.Candidates, func(c Candidate) bool { return c.ID == id })
	if i < 0 {
		return Candidate{}, notFound("task %s has no candidate %q", c.ID, id)
	}
	return c.Candidates[i], nil
}
