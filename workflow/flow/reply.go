package flow

import (
	"fmt"
	"strings"
)

// Reply is the answer to a call, for an agent or a script.
type Reply struct {
	Status  Status `json:"status"`
	Summary string `json:"summary"`
	// NextAction goes with success, Recovery with a refusal.
	NextAction        string   `json:"nextAction,omitempty"`
	Recovery          string   `json:"recovery,omitempty"`
	Session           *View    `json:"session,omitempty"`
	ArchivedSessionID string   `json:"archivedSessionId,omitempty"`
	Closure           *Closure `json:"closure,omitempty"`
}

// View is a session in brief, since every reply takes up the agent's context.
type View struct {
	ID       string `json:"id"`
	Goal     string `json:"goal"`
	Status   State  `json:"status"`
	Approval string `json:"approval"`
	// ApprovalCommands is the text that [Approve] needs.
	ApprovalCommands string     `json:"approvalCommands,omitempty"`
	ActiveFeature    *Feature   `json:"activeFeature,omitempty"`
	Checks           []Evidence `json:"checks,omitempty"`
	Progress         Progress   `json:"progress"`
	Features         []Feature  `json:"features,omitempty"`
	LastError        *LastError `json:"lastError,omitempty"`
	HistoryCount     int        `json:"historyCount"`
	// The rest is in status replies only, which must be enough to resume from.
	Plan               Plan       `json:"plan,omitzero"`
	LatestHistoryEntry *Entry     `json:"latestHistoryEntry,omitempty"`
	Timestamps         Timestamps `json:"timestamps,omitzero"`
}

// Reply returns the refusal as the answer to a call.
func (r *Refusal) Reply() Reply {
	return Reply{Status: r.Status, Summary: r.Summary, Recovery: r.Recovery}
}

func (step Step) reply(tree string) Reply {
	if step.Refusal != nil {
		return step.Refusal.Reply()
	}
	reply := Reply{Status: OK, Summary: step.Summary}
	if s := step.Session; s != nil {
		reply.NextAction, reply.Session = s.nextAction(tree), s.view(tree)
	}
	if s := step.Archived; s != nil {
		reply.ArchivedSessionID, reply.Closure = s.ID, s.Closure
	}
	return reply
}

// Situation is a session, or nil, together with the fingerprint that its checks are judged by.
type Situation struct {
	Session *Session
	tree    string
}

// Reply returns the answer to a status call.
func (now Situation) Reply() Reply {
	s := now.Session
	if s == nil {
		none := noSession()
		return Reply{Status: none.Status, Summary: none.Summary, NextAction: none.Recovery}
	}
	reply := Step{Session: s, Summary: s.summary()}.reply(now.tree)
	reply.Session.Plan, reply.Session.Timestamps = s.Plan, s.Timestamps
	if len(s.History) > 0 {
		reply.Session.LatestHistoryEntry = &s.History[len(s.History)-1]
	}
	return reply
}

func (s *Session) view(tree string) *View {
	view := &View{
		ID: s.ID, Goal: s.Goal, Status: s.State(), Approval: "approved",
		ActiveFeature: s.Active(), Checks: s.evidence(tree), Progress: s.Progress(),
		LastError: s.LastError, HistoryCount: len(s.History),
	}
	if !s.Approved() {
		view.Approval, view.ApprovalCommands = "pending", s.Plan.Commands()
	}
	for _, f := range s.Plan.Features {
		view.Features = append(view.Features, Feature{ID: f.ID, Title: f.Title, Status: f.Status})
	}
	return view
}

func (s *Session) summary() string {
	switch progress := s.Progress(); s.State() {
	case Planning:
		if progress.Total == 0 {
			return "The session has no plan yet."
		}
		return "The plan is not approved yet."
	case Ready:
		return fmt.Sprintf("Features completed: %d of %d, and none is in progress.", progress.Completed, progress.Total)
	case Running:
		return fmt.Sprintf("Feature %s is in progress.", s.Active().ID)
	case Blocked:
		id := s.first(FeatureBlocked).ID
		return fmt.Sprintf("Feature %s is blocked: %q.", id, strings.TrimSuffix(s.LatestEntry(id).Reported.Outcome.Summary, "."))
	default:
		return "Every feature is completed."
	}
}

func (s *Session) nextAction(tree string) string {
	switch s.State() {
	case Planning:
		if len(s.Plan.Features) == 0 {
			return "Save a plan with flow_plan_save."
		}
		return "Show the user the plan and its commands, then call flow_plan_approve with commands set to session.approvalCommands."
	case Ready:
		return fmt.Sprintf("Call flow_run_start to begin feature %s.", s.nextRunnable().ID)
	case Running:
		report := "flow_feature_complete with validationRun, validationScope targeted and featureReview."
		if s.onFinalFeature() {
			report = fmt.Sprintf("flow_feature_complete with validationRun, validationScope broad, featureReview, and a %s finalReview of all the plan's work.", s.Plan.FinalReviewPolicy)
		}
		if s.observedGate(tree) == nil {
			return fmt.Sprintf("The checks of feature %s pass. Once it is reviewed, call %s", s.Active().ID, report)
		}
		return fmt.Sprintf("Build feature %s, have it reviewed, run `osf flow check` in the shell after the last edit, then call %s", s.Active().ID, report)
	case Blocked:
		return fmt.Sprintf("Settle it with the user, then call flow_feature_reset for %s. To change the plan, call flow_session_close and plan again.", s.first(FeatureBlocked).ID)
	default:
		return "Call flow_session_close with kind completed."
	}
}
