package hook

import (
	"encoding/json"
	"fmt"
	"strings"

	"osf/workflow"
	"osf/workflow/console"
	"osf/workflow/engine"
	"osf/workflow/review"
	"osf/workflow/store"
)

const (
	tagNote = "The #workflow tag is not part of the request, and needs no tool or command: it has osf review your work afterwards."
	// findingsNote goes before findings that the user has seen and the model has not.
	findingsNote = "The user was shown this review of your earlier work. Act on it only as far as their message asks."
)

// A Report is a run with its latest review, if it has had one.
type Report struct {
	Run   engine.Run `json:"run"`
	Round *Round     `json:"review"`
}

// Report returns the report on a run.
func (s Service) Report(id string) (Report, error) {
	run, err := s.engine.Run(id)
	if err != nil {
		return Report{}, err
	}
	report := Report{Run: run}
	steps, err := s.engine.Steps(run, workflow.ShownSteps)
	for _, step := range steps {
		if err == nil && step.Node == nodeReview && step.Status == store.Done {
			report.Round = new(Round)
			err = json.Unmarshal(step.Output, report.Round)
		}
	}
	return report, err
}

// repeats reports whether the user has already been told all that it says.
func (r Report) repeats() bool {
	return r.Run.Status == store.Waiting && r.Round != nil && r.Round.Repeated
}

// Headline says in a few words where the review stands.
func (r Report) Headline() string {
	switch {
	case r.Run.Active:
		return "running"
	case r.Run.Status == store.Failed, r.Run.Status == store.Cancelled:
		return string(r.Run.Status)
	case r.Round == nil:
		return "waiting for the agent"
	case r.Round.Status == review.Pass:
		return "passed"
	case r.Round.Status == review.Blocked:
		return "blocked"
	case len(r.Round.Gaps) <= 1:
		return "1 gap"
	}
	return fmt.Sprintf("%d gaps", len(r.Round.Gaps))
}

// String returns the report for the user.
func (r Report) String() string {
	lines := []string{"osf review: " + r.Headline() + "."}
	switch {
	case r.Run.Status == store.Failed:
		lines = append(lines, r.Run.Error, "Try again with: osf review resume "+r.Run.ID)
	case r.Round == nil, r.Run.Active, r.Run.Status == store.Cancelled:
	case r.Run.Status == store.Waiting:
		lines = append(lines, r.findings(), "", fmt.Sprintf("osf fixes nothing. This was review %d of %d; the next comes when the agent finishes again, at least %s after this one.",
			r.Round.Gapped, r.Round.Max, cooldown))
	case r.Run.Exit == nodeGaps:
		lines = append(lines, r.findings(), "", "osf fixes nothing. This was the last review; tag a prompt with #workflow for another.")
	default:
		lines = append(lines, r.findings())
	}
	return console.Printable(strings.TrimSpace(strings.Join(lines, "\n")))
}

func (r Report) findings() string {
	if r.Round.RecommendedPrompt == "" || r.Round.Status == review.Pass {
		return r.Round.Findings()
	}
	return r.Round.Findings() + "\n\nSuggested prompt: " + r.Round.RecommendedPrompt
}

// note returns what the chat's model must know for the user to say "fix those".
func (r Report) note() string {
	if r.Round == nil || r.Round.Status == review.Pass {
		return ""
	}
	return findingsNote + "\n\n<review>\n" + r.findings() + "\n</review>"
}
