// Package flow is the gated session: plan, approve, run, check, review and close, in an order that
// code enforces. [Apply] is the state machine, and [Workspace] runs it against the store.
package flow

import (
	"slices"
	"time"
)

// State is where a session stands.
type State string

// The states of a session.
const (
	Planning  State = "planning"
	Ready     State = "ready"
	Running   State = "running"
	Blocked   State = "blocked"
	Completed State = "completed"
)

// FeatureStatus is where one feature stands.
type FeatureStatus string

// The statuses of a feature.
const (
	FeaturePending    FeatureStatus = "pending"
	FeatureInProgress FeatureStatus = "in_progress"
	FeatureCompleted  FeatureStatus = "completed"
	FeatureBlocked    FeatureStatus = "blocked"
)

// Session is the work towards one goal.
type Session struct {
	ID   string `json:"id"`
	Goal string `json:"goal"`
	// Plan has no features until a draft is saved.
	Plan Plan `json:"plan,omitzero"`
	// Checks holds the latest result of each of the active feature's commands that has run.
	Checks     []Check    `json:"checks,omitempty"`
	History    []Entry    `json:"history,omitempty"`
	LastError  *LastError `json:"lastError,omitempty"`
	Closure    *Closure   `json:"closure,omitempty"`
	Timestamps Timestamps `json:"timestamps"`
}

// Timestamps are the moments of a session's life.
type Timestamps struct {
	CreatedAt  time.Time `json:"createdAt"`
	UpdatedAt  time.Time `json:"updatedAt"`
	ApprovedAt time.Time `json:"approvedAt,omitzero"`
}

// Entry records the end of one attempt at a feature: what the agent said, and what osf saw.
type Entry struct {
	Reported   Complete  `json:"reported"`
	Observed   []Check   `json:"observed,omitempty"`
	RecordedAt time.Time `json:"recordedAt"`
}

// LastError is the latest refused attempt to complete the active feature.
type LastError struct {
	Tool string `json:"tool"`
	Refusal
	RecordedAt time.Time `json:"recordedAt"`
}

// Closure says how an archived session ended.
type Closure struct {
	Kind       ClosureKind `json:"kind"`
	Summary    string      `json:"summary,omitempty"`
	RecordedAt time.Time   `json:"recordedAt"`
}

// Approved reports whether a person has approved the plan.
func (s *Session) Approved() bool { return !s.Timestamps.ApprovedAt.IsZero() }

// State follows from the approval and the features, so it cannot disagree with them.
func (s *Session) State() State {
	switch {
	case !s.Approved():
		return Planning
	case s.Active() != nil:
		return Running
	case s.first(FeatureBlocked) != nil:
		return Blocked
	case s.first(FeaturePending) != nil:
		return Ready
	}
	return Completed
}

// Active returns the feature in progress, or nil.
func (s *Session) Active() *Feature { return s.first(FeatureInProgress) }

func (s *Session) first(status FeatureStatus) *Feature {
	return s.Plan.find(func(f Feature) bool { return f.Status == status })
}

// Progress counts features.
type Progress struct {
	Completed int `json:"completed"`
	Total     int `json:"total"`
}

// Progress returns how many features are completed.
func (s *Session) Progress() Progress {
	progress := Progress{Total: len(s.Plan.Features)}
	for _, f := range s.Plan.Features {
		if f.Status == FeatureCompleted {
			progress.Completed++
		}
	}
	return progress
}

// onFinalFeature reports whether every feature but the active one is completed.
func (s *Session) onFinalFeature() bool {
	progress := s.Progress()
	return progress.Completed == progress.Total-1
}

// waitsFor returns a dependency of the feature that is not completed, or "".
func (s *Session) waitsFor(f Feature) string {
	for _, id := range f.DependsOn {
		if s.Plan.feature(id).Status != FeatureCompleted {
			return id
		}
	}
	return ""
}

func (s *Session) nextRunnable() *Feature {
	return s.Plan.find(func(f Feature) bool { return f.Status == FeaturePending && s.waitsFor(f) == "" })
}

// LatestEntry returns the last recorded attempt at a feature, or nil.
func (s *Session) LatestEntry(featureID string) *Entry {
	for _, entry := range slices.Backward(s.History) {
		if entry.Reported.FeatureID == featureID {
			return &entry
		}
	}
	return nil
}

// clone copies the parts of a session that calls change in place.
func (s *Session) clone() *Session {
	if s == nil {
		return nil
	}
	copied := *s
	copied.Plan.Features = slices.Clone(s.Plan.Features)
	copied.Checks = slices.Clone(s.Checks)
	copied.History = slices.Clip(s.History)
	return &copied
}
