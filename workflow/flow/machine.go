package flow

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Facts are what the state machine knows of the world at the moment of a call.
type Facts struct {
	Now time.Time
	// NewID names the session, should the call create one.
	NewID string
	// Tree is the work tree's fingerprint, or "" where the call does not depend on it.
	Tree string
}

// Call is a request to change the session.
type Call interface {
	// apply changes step.Session, a copy of the active session, only once nothing is left to refuse.
	apply(step *Step, facts Facts) *Refusal
}

// Step is the outcome of a call.
type Step struct {
	// Session is the active session afterwards, if there is one.
	Session *Session
	// Archived is the session that the call closed, if any.
	Archived *Session
	// Summary says what was done, unless there is a Refusal.
	Summary string
	Refusal *Refusal
}

// Apply is the state machine. It has no effect but its result; active is nil when there is no session.
func Apply(active *Session, call Call, facts Facts) Step {
	if _, creates := call.(SavePlan); active == nil && !creates {
		return Step{Refusal: noSession()}
	}
	step := Step{Session: active.clone()}
	step.Refusal = call.apply(&step, facts)
	if step.Refusal == nil && step.Session != nil {
		step.Session.Timestamps.UpdatedAt = facts.Now
	}
	return step
}

// SavePlan starts a session, replaces its draft, or both.
type SavePlan struct {
	Goal string `json:"goal"`
	Plan *Plan  `json:"plan"`
}

func (c SavePlan) apply(step *Step, facts Facts) *Refusal {
	s := step.Session
	goal := strings.TrimSpace(c.Goal)
	if s != nil {
		goal = cmp.Or(goal, s.Goal)
	}
	if goal == "" {
		return &Refusal{MissingGoal, "A session needs a goal.", "Call flow_plan_save again with goal set to what the user asked for."}
	}
	if s != nil && s.Approved() && s.State() != Completed && (c.Plan != nil || goal != s.Goal) {
		return refuse(fmt.Sprintf("The plan for %q is approved, and an approved plan never changes.", s.Goal),
			"Go on with it, or close the session as deferred or abandoned with flow_session_close and plan again.")
	}
	var draft Plan
	if c.Plan != nil {
		draft = c.Plan.asDraft()
		if err := draft.validate(); err != nil {
			return Invalid(err)
		}
	}

	if s != nil && s.State() == Completed {
		step.archive(Closure{Kind: ClosedCompleted, RecordedAt: facts.Now})
	}
	if step.Session == nil {
		step.Session = &Session{ID: facts.NewID, Timestamps: Timestamps{CreatedAt: facts.Now}}
	}
	if s = step.Session; c.Plan != nil || goal != s.Goal {
		s.Goal, s.Plan = goal, draft
	}
	step.Summary = "Saved the goal."
	if c.Plan != nil {
		step.Summary = "Saved the draft plan."
	}
	return nil
}

// Approve is a person's yes to the draft.
type Approve struct {
	// Commands is the text that the person was shown. It must be what [Plan.Commands] returns, so
	// that a draft saved in the meantime cannot ride on their answer.
	Commands string `json:"commands"`
}

func (c Approve) apply(step *Step, facts Facts) *Refusal {
	s := step.Session
	if state := s.State(); state != Planning && state != Ready {
		return refuse(fmt.Sprintf("The plan is already approved, and the session is %s.", state), s.nextAction(facts.Tree))
	}
	if len(s.Plan.Features) == 0 {
		return refuse("There is no draft plan to approve.", s.nextAction(facts.Tree))
	}
	if !slices.Equal(listedCommands(c.Commands), listedCommands(s.Plan.Commands())) {
		return refuse("The commands shown for approval are not those of the plan.",
			"Call flow_plan_approve again, with commands set to exactly:\n"+s.Plan.Commands())
	}
	if !s.Approved() {
		s.Timestamps.ApprovedAt = facts.Now
	}
	step.Summary = "The plan is approved."
	return nil
}

func listedCommands(text string) []string {
	var commands []string
	for line := range strings.Lines(text) {
		commands = append(commands, strings.TrimPrefix(strings.TrimSpace(line), commandMark))
	}
	return slices.Sorted(slices.Values(distinct(commands)))
}

// Start makes a feature the active one: the given one, or else the first that can run.
type Start struct {
	FeatureID string `json:"featureId"`
}

func (c Start) apply(step *Step, facts Facts) *Refusal {
	s := step.Session
	if active := s.Active(); active != nil && (c.FeatureID == "" || c.FeatureID == active.ID) {
		step.Summary = s.summary()
		return nil
	}
	if s.State() != Ready {
		return refuse("No feature can start. "+s.summary(), s.nextAction(facts.Tree))
	}
	f := s.Plan.feature(cmp.Or(c.FeatureID, s.nextRunnable().ID))
	if f == nil {
		return s.unknownFeature(c.FeatureID)
	}
	if f.Status != FeaturePending {
		return refuse(fmt.Sprintf("Feature %s is already completed.", f.ID), "To redo it, call flow_feature_reset first.")
	}
	if dependency := s.waitsFor(*f); dependency != "" {
		return refuse(fmt.Sprintf("Feature %s depends on %s, which is not completed.", f.ID, dependency), s.nextAction(facts.Tree))
	}
	f.Status = FeatureInProgress
	step.Summary = fmt.Sprintf("Started feature %s.", f.ID)
	return nil
}

// Reset makes a feature, and all that depend on it, pending again.
type Reset struct {
	FeatureID string `json:"featureId"`
}

func (c Reset) apply(step *Step, _ Facts) *Refusal {
	s := step.Session
	if s.Plan.feature(c.FeatureID) == nil {
		return s.unknownFeature(c.FeatureID)
	}
	ids := s.Plan.withDependents(c.FeatureID)
	for _, id := range ids {
		s.Plan.feature(id).Status = FeaturePending
	}
	if s.Active() == nil {
		s.Checks = nil
	}
	s.LastError = nil
	step.Summary = fmt.Sprintf("Reset %s to pending.", strings.Join(ids, ", "))
	return nil
}

func (s *Session) unknownFeature(id string) *Refusal {
	var ids []string
	for _, f := range s.Plan.Features {
		ids = append(ids, f.ID)
	}
	if ids == nil {
		return refuse("The session has no plan yet.", s.nextAction(""))
	}
	return refuse(fmt.Sprintf("The plan has no feature %q.", id), fmt.Sprintf("Name one of: %s.", strings.Join(ids, ", ")))
}

// ClosureKind is why a session was closed.
type ClosureKind string

// The ways a session ends.
const (
	ClosedCompleted ClosureKind = "completed"
	ClosedDeferred  ClosureKind = "deferred"
	ClosedAbandoned ClosureKind = "abandoned"
)

// Close archives the session.
type Close struct {
	Kind    ClosureKind `json:"kind"`
	Summary string      `json:"summary"`
}

func (c Close) apply(step *Step, facts Facts) *Refusal {
	s := step.Session
	if err := oneOf("kind", c.Kind, ClosedCompleted, ClosedDeferred, ClosedAbandoned); err != nil {
		return Invalid(err)
	}
	if c.Kind == ClosedCompleted && s.State() != Completed {
		return refuse("The session is not completed. "+s.summary(), "Finish the plan, or close the session as deferred or abandoned.")
	}
	step.archive(Closure{c.Kind, c.Summary, facts.Now})
	step.Summary = fmt.Sprintf("Archived session %s as %s.", s.ID, c.Kind)
	return nil
}

func (step *Step) archive(closure Closure) {
	step.Session, step.Archived = nil, step.Session
	step.Archived.Closure = &closure
	step.Archived.Timestamps.UpdatedAt = closure.RecordedAt
}
