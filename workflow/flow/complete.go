package flow

import (
	"cmp"
	"errors"
	"fmt"
)

// Complete is the agent's report on the active feature: done, or unable to go on.
type Complete struct {
	Status           ReportStatus `json:"status"`
	FeatureID        string       `json:"featureId"`
	Summary          string       `json:"summary"`
	ArtifactsChanged []Artifact   `json:"artifactsChanged,omitempty"`
	ValidationRun    []Validation `json:"validationRun,omitempty"`
	ValidationScope  Scope        `json:"validationScope,omitempty"`
	FeatureReview    *Review      `json:"featureReview,omitempty"`
	FinalReview      *FinalReview `json:"finalReview,omitempty"`
	Outcome          *Outcome     `json:"outcome,omitempty"`
}

// ReportStatus is what the agent claims of a feature.
type ReportStatus string

// The claims an agent can make.
const (
	Done       ReportStatus = "ok"
	NeedsInput ReportStatus = "needs_input"
)

// Scope is how much of the project a validation covered.
type Scope string

// The scopes of a validation.
const (
	Targeted Scope = "targeted"
	Broad    Scope = "broad"
)

// Verdict is the reported result of a validation or review.
type Verdict string

// The verdicts.
const (
	Passed Verdict = "passed"
	Failed Verdict = "failed"
)

// Artifact is a file that the agent says it changed.
type Artifact struct {
	Path string `json:"path"`
}

// Validation is the agent's account of one command.
type Validation struct {
	Command string  `json:"command"`
	Status  Verdict `json:"status"`
	Summary string  `json:"summary"`
}

// Review is the agent's account of a review.
type Review struct {
	Status           Verdict   `json:"status"`
	Summary          string    `json:"summary"`
	BlockingFindings []Finding `json:"blockingFindings,omitempty"`
}

// FinalReview is the review of all the plan's work.
type FinalReview struct {
	Review
	ReviewDepth Depth `json:"reviewDepth"`
}

// Finding is something a review wants changed. It blocks completion whatever its severity.
type Finding struct {
	Summary  string `json:"summary"`
	Severity string `json:"severity,omitempty"`
}

// Outcome says why the agent cannot go on.
type Outcome struct {
	Kind           string `json:"kind,omitempty"`
	Summary        string `json:"summary,omitempty"`
	ResolutionHint string `json:"resolutionHint,omitempty"`
}

func (c Complete) apply(step *Step, facts Facts) *Refusal {
	if err := c.validate(); err != nil {
		return Invalid(err)
	}
	s := step.Session
	active := s.Active()
	if active == nil || active.ID != c.FeatureID {
		return refuse(fmt.Sprintf("Feature %s is not the active one. %s", c.FeatureID, s.summary()), s.nextAction(facts.Tree))
	}

	if c.Status == NeedsInput {
		active.Status = FeatureBlocked
		step.Summary = fmt.Sprintf("Feature %s is blocked.", active.ID)
	} else {
		refusal := cmp.Or(s.observedGate(facts.Tree), c.validationGate(), c.scopeGate(s), c.FeatureReview.gate("featureReview"), c.finalGate(s))
		if refusal != nil {
			s.LastError = &LastError{"flow_feature_complete", *refusal, facts.Now}
			return refusal
		}
		active.Status = FeatureCompleted
		step.Summary = fmt.Sprintf("Completed feature %s.", active.ID)
	}
	s.History = append(s.History, Entry{Reported: c, Observed: s.Checks, RecordedAt: facts.Now})
	s.Checks, s.LastError = nil, nil
	return nil
}

func (c Complete) validationGate() *Refusal {
	if len(c.ValidationRun) == 0 {
		return refuse("The report has no validationRun.", "List the commands that `osf flow check` ran, each with its status and a summary.")
	}
	for _, run := range c.ValidationRun {
		if run.Status != Passed {
			return refuse(fmt.Sprintf("validationRun reports that `%s` failed.", run.Command), "Fix the cause and run `osf flow check` again, or report needs_input.")
		}
	}
	return nil
}

func (c Complete) scopeGate(s *Session) *Refusal {
	switch final := s.onFinalFeature(); {
	case final && c.ValidationScope != Broad:
		return refuse("The final feature needs broad validation.", "Validate the whole project, then report validationScope broad.")
	case !final && c.ValidationScope != Targeted:
		return refuse("A feature before the final one needs targeted validation.", "Report validationScope targeted.")
	}
	return nil
}

func (c Complete) finalGate(s *Session) *Refusal {
	if !s.onFinalFeature() {
		return nil
	}
	depth := s.Plan.FinalReviewPolicy
	if c.FinalReview == nil || c.FinalReview.ReviewDepth != depth {
		return refuse(fmt.Sprintf("The final feature needs a %s review of all the plan's work.", depth),
			fmt.Sprintf("Have it reviewed, and report the result as finalReview with reviewDepth %s.", depth))
	}
	return c.FinalReview.gate("finalReview")
}

func (r *Review) gate(field string) *Refusal {
	const recovery = "Fix what the review found, have the work reviewed again, and run `osf flow check` again."
	switch {
	case r == nil:
		return refuse(fmt.Sprintf("The report has no %s.", field), fmt.Sprintf("Have the work reviewed, and report the result as %s.", field))
	case r.Status != Passed:
		return refuse(fmt.Sprintf("%s did not pass.", field), recovery)
	case len(r.BlockingFindings) > 0:
		return refuse(fmt.Sprintf("%s has an open finding: %q.", field, r.BlockingFindings[0].Summary), recovery)
	}
	return nil
}

// validate checks the shape of the report; the gates judge what it says.
func (c Complete) validate() error {
	problems := []error{
		oneOf("status", c.Status, Done, NeedsInput),
		required("featureId", c.FeatureID),
		required("summary", c.Summary),
		oneOf("validationScope", c.ValidationScope, "", Targeted, Broad),
		c.FeatureReview.validate("featureReview"),
		c.Outcome.validate(c.Status),
	}
	for _, artifact := range c.ArtifactsChanged {
		problems = append(problems, required("artifactsChanged[].path", artifact.Path))
	}
	for _, run := range c.ValidationRun {
		problems = append(problems,
			required("validationRun[].command", run.Command),
			oneOf("validationRun[].status", run.Status, Passed, Failed),
			required("validationRun[].summary", run.Summary))
	}
	if c.FinalReview != nil {
		problems = append(problems,
			c.FinalReview.validate("finalReview"),
			oneOf("finalReview.reviewDepth", c.FinalReview.ReviewDepth, DetailedReview, BroadReview))
	}
	return cmp.Or(problems...)
}

func (r *Review) validate(field string) error {
	if r == nil {
		return nil
	}
	problems := []error{oneOf(field+".status", r.Status, Passed, Failed), required(field+".summary", r.Summary)}
	for _, finding := range r.BlockingFindings {
		problems = append(problems,
			required(field+".blockingFindings[].summary", finding.Summary),
			oneOf(field+".blockingFindings[].severity", finding.Severity, "", "blocking", "advisory"))
	}
	return cmp.Or(problems...)
}

func (o *Outcome) validate(status ReportStatus) error {
	switch {
	case o == nil && status == NeedsInput:
		return errors.New("status needs_input requires an outcome whose summary says what is needed")
	case o == nil:
		return nil
	case status == Done:
		return oneOf("with status ok, outcome.kind", o.Kind, "completed")
	}
	return cmp.Or(
		oneOf("with status needs_input, outcome.kind", o.Kind, "", "needs_input", "blocked", "replan_required"),
		required("outcome.summary", o.Summary))
}
