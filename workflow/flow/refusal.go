package flow

import (
	"fmt"
	"slices"
	"strings"
)

// Status says how a call went.
type Status string

// The statuses of a reply.
const (
	OK             Status = "ok"
	Refused        Status = "error"
	MissingSession Status = "missing_session"
	MissingGoal    Status = "missing_goal"
)

// Refusal says why a call was not carried out, and what to do instead.
type Refusal struct {
	Status   Status `json:"-"`
	Summary  string `json:"summary"`
	Recovery string `json:"recovery"`
}

func (r *Refusal) Error() string { return r.Summary + " " + r.Recovery }

func refuse(summary, recovery string) *Refusal { return &Refusal{Refused, summary, recovery} }

// Invalid refuses a call whose input is malformed.
func Invalid(err error) *Refusal {
	return refuse(fmt.Sprintf("Invalid input: %v.", err), "Correct it and try again.")
}

func noSession() *Refusal {
	return &Refusal{MissingSession, "No session is active in this worktree.", "For work of several steps, call flow_plan_save with a goal and a plan."}
}

func required(field, value string) error {
	if strings.TrimSpace(value) == "" {
		return fmt.Errorf("%s is required", field)
	}
	return nil
}

// oneOf checks an enumerated field. List "" among the allowed values when the field is optional.
func oneOf[T ~string](field string, value T, allowed ...T) error {
	if slices.Contains(allowed, value) {
		return nil
	}
	var names []string
	for _, name := range allowed {
		names = append(names, string(name))
	}
	return fmt.Errorf("%s must be %s, not %q", field, strings.Join(distinct(names), " or "), value)
}
