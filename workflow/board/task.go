package board

// Status is the column that a card is in.
type Status string

// The columns.
const (
	Template  Status = "template" // It never runs.
	Backlog   Status = "backlog"
	Executing Status = "executing"
	Review    Status = "review" // A review is running, or a plan or best-of-N waits for a person.
	Done      Status = "done"
	Failed    Status = "failed"
	Stuck     Status = "stuck" // The review is blocked, or has reached its limit.
)

// Phase is how far a task has come.
type Phase string

// The phases.
const (
	NotStarted            Phase = "not_started"
	PlanWaiting           Phase = "plan_complete_waiting_approval"
	PlanRevisionPending   Phase = "plan_revision_pending"
	ImplementationPending Phase = "implementation_pending"
	ImplementationDone    Phase = "implementation_done"
)

// Strategy is how a task is carried out.
type Strategy string

// The strategies.
const (
	Standard Strategy = "standard"
	BestOfN  Strategy = "best_of_n"
)

// Default is the model or thinking level that leaves the choice to the options, and then to the harness.
const Default = "default"

// Input is the part of a task that people write.
type Input struct {
	Name   string `json:"name"`
	Prompt string `json:"prompt"`
	Status Status `json:"status"`
	// Requirements are the ids of the tasks that must be done first.
	Requirements []string `json:"requirements"`
	// Branch is where the work starts from and is merged into. Empty leaves it to the options.
	Branch                string         `json:"branch"`
	PlanModel             string         `json:"planModel"`
	ExecutionModel        string         `json:"executionModel"`
	ThinkingLevel         string         `json:"thinkingLevel"`
	PlanMode              bool           `json:"planmode"`
	AutoApprovePlan       bool           `json:"autoApprovePlan"`
	Review                bool           `json:"review"`
	AutoCommit            bool           `json:"autoCommit"`
	DeleteWorktree        bool           `json:"deleteWorktree"`
	SkipPermissionAsking  bool           `json:"skipPermissionAsking"`
	ExecutionStrategy     Strategy       `json:"executionStrategy"`
	BestOfNConfig         *BestOfNConfig `json:"bestOfNConfig"`
	MaxReviewRunsOverride *int           `json:"maxReviewRunsOverride"`
}

// DefaultInput returns what a new task has where it says nothing.
func DefaultInput() Input {
	return Input{
		Status: Backlog, Requirements: []string{}, PlanModel: Default, ExecutionModel: Default, ThinkingLevel: Default,
		Review: true, AutoCommit: true, DeleteWorktree: true, ExecutionStrategy: Standard,
	}
}

// Progress is what one attempt at a task has come to. Moving the card to the backlog resets it.
type Progress struct {
	// Active says that a process is working on the task, and Step at which node of its graph.
	Active bool   `json:"active"`
	Step   string `json:"step,omitempty"`
	// AgentOutput is the last reply of the agent that did the work.
	AgentOutput  string `json:"agentOutput"`
	ErrorMessage string `json:"errorMessage"`
	// Notice is something a person should know that is no error, such as where unmerged work is.
	Notice               string   `json:"notice,omitempty"`
	ExecutionPhase       Phase    `json:"executionPhase"`
	Plan                 string   `json:"plan,omitempty"`
	AwaitingPlanApproval bool     `json:"awaitingPlanApproval"`
	PlanRevisionCount    int      `json:"planRevisionCount"`
	ReviewCount          int      `json:"reviewCount"`
	BestOfNSubstage      Substage `json:"bestOfNSubstage"`
	SessionID            string   `json:"sessionId"`
	WorktreeDir          string   `json:"worktreeDir"`
	// WorkBranch holds the work until it is merged into TargetBranch, as Commit.
	WorkBranch   string `json:"workBranch,omitempty"`
	TargetBranch string `json:"targetBranch,omitempty"`
	Commit       string `json:"commit,omitempty"`
	// GraphRunID is the engine's run of the task's graph.
	GraphRunID  string `json:"graphRunId,omitempty"`
	CompletedAt int64  `json:"completedAt,omitempty"`
}

func noProgress() Progress { return Progress{ExecutionPhase: NotStarted, BestOfNSubstage: Idle} }

// A Record is what is stored of a task for all to see. Times are Unix seconds.
type Record struct {
	ID string `json:"id"`
	Input
	Progress
	IsArchived bool  `json:"isArchived"`
	CreatedAt  int64 `json:"createdAt"`
	UpdatedAt  int64 `json:"updatedAt"`
	ArchivedAt int64 `json:"archivedAt,omitempty"`
}

// A Task is a card as it stands now. Its slices are shared, so callers must not change them.
type Task struct {
	Record
	// Idx is its place among all cards, from 0.
	Idx int `json:"idx"`
	// Queued says that it was started, and waits for a slot or for its requirements.
	Queued bool `json:"queued"`
	// ReviewActivity is "running" or "idle".
	ReviewActivity string `json:"reviewActivity"`
	// Permissions are the requests that its agents wait on.
	Permissions []Permission `json:"permissions,omitempty"`
	// Repairs are the actions that [Board.Repair] accepts now.
	Repairs []Action `json:"repairs,omitempty"`
}

// A Permission is an agent's request to do one thing.
type Permission struct {
	ID   int64  `json:"id"`
	Text string `json:"text"`
}

// A card is the stored form of a task.
type card struct {
	Record
	// Attempts counts the times it was begun from nothing.
	Attempts int `json:"attempts,omitempty"`
	attempt
}

// An attempt is the part of a task's progress that the list of cards leaves out.
type attempt struct {
	// Workspace names the worktree and its branch, and Base is the commit they began at.
	Workspace string `json:"workspace,omitempty"`
	Base      string `json:"base,omitempty"`
	// Prepared says that the options' command has run in the worktree.
	Prepared bool `json:"prepared,omitempty"`
	// ResumeAt is the node that a person has sent the task to.
	ResumeAt string `json:"resumeAt,omitempty"`
	// Hindrance is why the review or best-of-N has turned to a person.
	Hindrance string `json:"hindrance,omitempty"`
	// Stopping asks the process that works on the task to leave it.
	Stopping    bool           `json:"stopping,omitempty"`
	SessionFile string         `json:"sessionFile,omitempty"`
	Feedback    []string       `json:"feedback,omitempty"`
	Approval    string         `json:"approval,omitempty"`
	Reviews     []ReviewResult `json:"reviews,omitempty"`
	TaskRuns    []TaskRun      `json:"taskRuns,omitempty"`
	Candidates  []Candidate    `json:"candidates,omitempty"`
	// Winner is the candidate that the applier starts from, if there is one.
	Winner string `json:"winner,omitempty"`
}

// reset forgets the attempt. The caller must see to its worktree.
func (c *card) reset() { c.Progress, c.attempt = noProgress(), attempt{} }
