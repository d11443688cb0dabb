package flow

import (
	"fmt"
	"slices"
	"time"
)

// Check is one run of a validation command that osf itself observed.
type Check struct {
	Command string `json:"command"`
	// ExitCode is -1 when a signal ended the command.
	ExitCode int `json:"exitCode"`
	// Tree is the work tree's fingerprint when the command started.
	Tree string `json:"tree"`
	// Changed names some of the files that differed when it ended.
	Changed      []string  `json:"changed,omitempty"`
	Milliseconds int64     `json:"milliseconds"`
	RecordedAt   time.Time `json:"recordedAt"`
}

// Standing is what a command's latest check proves about the work tree as it is now.
type Standing string

// The standings of a validation command. Only CheckPassed lets a feature complete.
const (
	CheckNotRun Standing = "not_run"
	CheckFailed Standing = "failed"
	CheckStale  Standing = "stale"
	CheckPassed Standing = "passed"
)

// Standing judges the check against the fingerprint of a work tree.
func (c Check) Standing(tree string) Standing {
	switch {
	case c.ExitCode != 0:
		return CheckFailed
	case c.Tree != tree || len(c.Changed) > 0:
		return CheckStale
	}
	return CheckPassed
}

// Evidence is the standing of one of the active feature's commands.
type Evidence struct {
	Command  string   `json:"command"`
	Standing Standing `json:"standing"`
	check    Check
}

func (s *Session) evidence(tree string) []Evidence {
	active := s.Active()
	if active == nil {
		return nil
	}
	evidence := make([]Evidence, len(active.Validation))
	for i, command := range active.Validation {
		evidence[i] = Evidence{Command: command, Standing: CheckNotRun}
		if at := slices.IndexFunc(s.Checks, func(c Check) bool { return c.Command == command }); at >= 0 {
			evidence[i] = Evidence{command, s.Checks[at].Standing(tree), s.Checks[at]}
		}
	}
	return evidence
}

// observedGate refuses unless osf saw every command of the active feature pass on this tree.
func (s *Session) observedGate(tree string) *Refusal {
	for _, e := range s.evidence(tree) {
		switch {
		case e.Standing == CheckNotRun:
			return refuse(fmt.Sprintf("osf has not seen `%s` pass.", e.Command), "Run `osf flow check` in the shell; no other run counts.")
		case e.Standing == CheckFailed:
			return refuse(fmt.Sprintf("`%s` %s.", e.Command, e.check.Result()), "Fix the cause and run `osf flow check` again.")
		case len(e.check.Changed) > 0:
			return refuse(fmt.Sprintf("`%s` %s.", e.Command, e.check.Result()),
				"Add those that are generated to .gitignore, and run `osf flow check` again.")
		case e.Standing == CheckStale:
			return refuse(fmt.Sprintf("Files have changed since `%s` passed.", e.Command), "Run `osf flow check` again, after the last edit.")
		}
	}
	return nil
}

// recordCheck is unexported so that no interface can offer it: only [Workspace.Check] makes one.
type recordCheck struct {
	sessionID, featureID string
	check                Check
}

func (c recordCheck) apply(step *Step, _ Facts) *Refusal {
	s := step.Session
	if active := s.Active(); s.ID != c.sessionID || active == nil || active.ID != c.featureID {
		return refuse(fmt.Sprintf("Feature %s stopped being the active one while its commands ran.", c.featureID), "See `osf flow status`.")
	}
	s.Checks = append(slices.DeleteFunc(s.Checks, func(old Check) bool { return old.Command == c.check.Command }), c.check)
	return nil
}
