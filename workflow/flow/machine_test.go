package flow

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

func feature(id string, dependsOn ...string) Feature {
	return Feature{ID: id, Title: "Title", Summary: "Summary", Validation: []string{"test " + id}, DependsOn: dependsOn}
}

func planOf(features ...Feature) *Plan {
	return &Plan{Summary: "Summary", Overview: "Overview", Features: features}
}

// report is a truthful report that passes every gate.
func report(id string, final bool) Complete {
	c := Complete{
		Status: Done, FeatureID: id, Summary: "Done",
		ValidationRun:   []Validation{{"test " + id, Passed, "Passes"}},
		ValidationScope: Targeted,
		FeatureReview:   &Review{Status: Passed, Summary: "Sound"},
	}
	if final {
		c.ValidationScope = Broad
		c.FinalReview = &FinalReview{Review{Status: Passed, Summary: "Sound"}, DetailedReview}
	}
	return c
}

func blocker(id string) Complete {
	return Complete{Status: NeedsInput, FeatureID: id, Summary: "Stuck", Outcome: &Outcome{Summary: "Needs a key"}}
}

// machine feeds calls to Apply.
type machine struct {
	t       *testing.T
	session *Session
	tree    string
	calls   int
}

func (m *machine) apply(call Call) Step {
	m.calls++
	step := Apply(m.session, call, Facts{Now: time.Unix(int64(m.calls), 0), NewID: fmt.Sprint("s", m.calls), Tree: m.tree})
	m.session = step.Session
	return step
}

func (m *machine) accept(calls ...Call) (step Step) {
	m.t.Helper()
	for _, call := range calls {
		if step = m.apply(call); step.Refusal != nil {
			m.t.Fatalf("%+v was refused: %v", call, step.Refusal)
		}
	}
	return step
}

// refuse requires a refusal that gives the reason and a way out, and changes nothing but the last error.
func (m *machine) refuse(call Call, reason string) {
	m.t.Helper()
	before := withoutLastError(m.session)
	refusal := m.apply(call).Refusal
	if refusal == nil || !strings.Contains(refusal.Summary, reason) || refusal.Recovery == "" {
		m.t.Fatalf("%+v: got refusal %v, want one with %q", call, refusal, reason)
	}
	if after := withoutLastError(m.session); after != before {
		m.t.Fatalf("a refusal changed\n%s\nto\n%s", before, after)
	}
}

func withoutLastError(s *Session) string {
	if s = s.clone(); s != nil {
		s.LastError = nil
	}
	return encoded(s)
}

func encoded(s *Session) string {
	document, _ := json.Marshal(s)
	return string(document)
}

func (m *machine) want(state State, statuses ...FeatureStatus) {
	m.t.Helper()
	var got []FeatureStatus
	for _, f := range m.session.Plan.Features {
		got = append(got, f.Status)
	}
	if m.session.State() != state || !slices.Equal(got, statuses) {
		m.t.Fatalf("got %s %v, want %s %v", m.session.State(), got, state, statuses)
	}
}

func (m *machine) record(check Check) {
	m.t.Helper()
	m.accept(recordCheck{m.session.ID, m.session.Active().ID, check})
}

// startChecked starts a feature and records a pass of each of its commands.
func (m *machine) startChecked(id string) {
	m.t.Helper()
	m.accept(Start{id})
	for _, command := range m.session.Active().Validation {
		m.record(Check{Command: command, Tree: m.tree})
	}
}

func (m *machine) finish(id string, final bool) {
	m.t.Helper()
	m.startChecked(id)
	m.accept(report(id, final))
}

func approved(t *testing.T, plan *Plan) *machine {
	t.Helper()
	m := &machine{t: t, tree: "tree"}
	m.accept(SavePlan{"Goal", plan}, Approve{plan.Commands()})
	return m
}

func TestGate1PlanIsWellFormed(t *testing.T) {
	withCommands := func(commands ...string) *Plan {
		f := feature("a")
		f.Validation = commands
		return planOf(f)
	}
	m := &machine{t: t}
	for reason, plan := range map[string]*Plan{
		`two features have the id "a"`: planOf(feature("a"), feature("a")),
		`"b", which is not in`:         planOf(feature("a", "b")),
		"cycle: a -> a":                planOf(feature("a", "a")),
		"cycle: b -> c -> b":           planOf(feature("a", "b"), feature("b", "c"), feature("c", "b")),
		"1 to 200 features, not 0":     planOf(),
		"1 to 200 features, not 201":   planOf(make([]Feature, 201)...),
		`not "Add_Login"`:              planOf(feature("Add_Login")),
		`not "a--b"`:                   planOf(feature("a--b")),
		"[0].validation must name":     withCommands(" "),
		`unlike "a\nb"`:                withCommands("a\nb"),
		`unlike "a\u202eb"`:            withCommands("a\u202eb"),
		`unlike "xxx`:                  withCommands(strings.Repeat("x", maxCommandLength+1)),
		"the project's own commands":   withCommands("cd app && osf flow check"),
		"plan.overview is required":    {Summary: "Summary", Features: []Feature{feature("a")}},
		"must be detailed or broad":    {FinalReviewPolicy: "deep", Summary: "Summary", Overview: "Overview", Features: []Feature{feature("a")}},
	} {
		m.refuse(SavePlan{"Goal", plan}, reason)
	}
}

func TestGate2ApprovedPlanNeverChanges(t *testing.T) {
	m := approved(t, planOf(feature("a")))
	m.refuse(SavePlan{Plan: planOf(feature("b"))}, "never changes")
	m.refuse(SavePlan{Goal: "Another"}, "never changes")
	m.accept(Reset{"a"}, SavePlan{Goal: "Goal"})
	m.refuse(SavePlan{Plan: planOf(feature("b"))}, "never changes")
	m.accept(Close{Kind: ClosedAbandoned}, SavePlan{"Goal", planOf(feature("b"))})
	m.want(Planning, FeaturePending)
}

func TestGate3StartNeedsARunnableFeature(t *testing.T) {
	plan := planOf(feature("b", "a"), feature("a"), feature("c"))
	m := &machine{t: t, tree: "tree"}
	m.refuse(Start{}, "No session")
	m.accept(SavePlan{"Goal", plan})
	m.refuse(Start{}, "not approved")
	m.accept(Approve{plan.Commands()})
	m.refuse(Start{"z"}, `no feature "z"`)
	m.refuse(Start{"b"}, "depends on a")
	m.accept(Start{}, Start{}, Start{"a"})
	m.want(Running, FeaturePending, FeatureInProgress, FeaturePending)
	m.refuse(Start{"c"}, "a is in progress")
	m.accept(blocker("a"))
	m.refuse(Start{"c"}, "a is blocked")
	m.accept(Reset{"a"})
	m.finish("a", false)
	m.refuse(Start{"a"}, "already completed")
	m.finish("c", false)
	m.finish("b", true)
	m.refuse(Start{}, "Every feature is completed")
}

func TestGate4OnlyTheActiveFeatureCompletes(t *testing.T) {
	m := approved(t, planOf(feature("a"), feature("b")))
	m.refuse(report("a", false), "not the active one")
	m.startChecked("a")
	m.refuse(report("b", false), "not the active one")
	m.refuse(blocker("b"), "not the active one")
}

func TestGates5To8JudgeTheReport(t *testing.T) {
	findings := []Finding{{"Rename it", "advisory"}}
	for name, c := range map[string]struct {
		final  bool
		spoil  func(*Complete)
		reason string
	}{
		"5 no validation":     {false, func(c *Complete) { c.ValidationRun = nil }, "no validationRun"},
		"5 failed validation": {false, func(c *Complete) { c.ValidationRun = append(c.ValidationRun, Validation{"lint", Failed, "No"}) }, "`lint` failed"},
		"6 broad too early":   {false, func(c *Complete) { c.ValidationScope = Broad }, "needs targeted"},
		"6 no scope":          {false, func(c *Complete) { c.ValidationScope = "" }, "needs targeted"},
		"6 targeted at last":  {true, func(c *Complete) { c.ValidationScope = Targeted }, "needs broad"},
		"7 no review":         {false, func(c *Complete) { c.FeatureReview = nil }, "no featureReview"},
		"7 failed review":     {true, func(c *Complete) { c.FeatureReview.Status = Failed }, "featureReview did not pass"},
		"7 advisory finding":  {false, func(c *Complete) { c.FeatureReview.BlockingFindings = findings }, "Rename it"},
		"8 no final review":   {true, func(c *Complete) { c.FinalReview = nil }, "needs a detailed review"},
		"8 other depth":       {true, func(c *Complete) { c.FinalReview.ReviewDepth = BroadReview }, "needs a detailed review"},
		"8 failed":            {true, func(c *Complete) { c.FinalReview.Status = Failed }, "finalReview did not pass"},
		"8 finding":           {true, func(c *Complete) { c.FinalReview.BlockingFindings = findings }, "Rename it"},
	} {
		t.Run(name, func(t *testing.T) {
			// The final feature is the one left over, not the one listed last.
			m := approved(t, planOf(feature("a"), feature("b")))
			if c.final {
				m.finish("b", false)
			}
			m.startChecked("a")
			spoiled := report("a", c.final)
			c.spoil(&spoiled)
			m.refuse(spoiled, c.reason)
			if last := m.session.LastError; last == nil || !strings.Contains(last.Summary, c.reason) {
				t.Fatalf("last error: %+v", last)
			}
			if m.accept(report("a", c.final)).Session.LastError != nil {
				t.Fatal("success kept the last error")
			}
		})
	}
}

func TestGate9OnlyACompletedSessionClosesAsCompleted(t *testing.T) {
	plan := planOf(feature("a"))
	for _, calls := range [][]Call{
		{SavePlan{Goal: "Goal"}},
		{SavePlan{"Goal", plan}, Approve{plan.Commands()}},
		{SavePlan{"Goal", plan}, Approve{plan.Commands()}, Start{}},
		{SavePlan{"Goal", plan}, Approve{plan.Commands()}, Start{}, blocker("a")},
	} {
		for _, kind := range []ClosureKind{ClosedDeferred, ClosedAbandoned} {
			m := &machine{t: t}
			m.accept(calls...)
			m.refuse(Close{Kind: ClosedCompleted}, "not completed")
			if step := m.accept(Close{kind, "Why"}); step.Session != nil || step.Archived.Closure.Kind != kind {
				t.Fatalf("got %+v", step)
			}
		}
	}
	m := approved(t, plan)
	m.finish("a", true)
	m.refuse(Close{Kind: "done"}, "kind must be")
	m.accept(Close{Kind: ClosedCompleted})
}

func TestEvidenceMustBeObservedOnTheCurrentTree(t *testing.T) {
	f := feature("a")
	f.Validation = append(f.Validation, "lint")
	m := approved(t, planOf(f))
	claim := report("a", true)
	m.accept(Start{})
	m.refuse(claim, "has not seen `test a`")
	m.record(Check{Command: "test a", Tree: m.tree})
	m.refuse(claim, "has not seen `lint`")
	m.record(Check{Command: "lint", Tree: m.tree, Changed: []string{"main.go"}})
	m.refuse(claim, "while it ran: main.go")
	m.record(Check{Command: "lint", Tree: m.tree})
	m.record(Check{Command: "lint", Tree: m.tree, ExitCode: 3})
	m.refuse(claim, "exit code 3")
	m.startChecked("a")
	m.tree = "edited"
	m.refuse(claim, "changed since `test a`")
	m.startChecked("a")
	m.accept(Reset{"a"}, Start{})
	m.refuse(claim, "has not seen")
	m.refuse(recordCheck{"an earlier session", "a", Check{}}, "stopped being the active one")
	m.finish("a", true)
}

func TestApprovalCoversExactlyWhatWasShown(t *testing.T) {
	m := &machine{t: t}
	m.accept(SavePlan{Goal: "Goal"})
	m.refuse(Approve{}, "no draft")
	m.accept(SavePlan{Plan: planOf(feature("a"), feature("b"))})
	for _, shown := range []string{"", "test a", "test a\ntest b\ntest c", "test a test b"} {
		m.refuse(Approve{shown}, "not those of the plan")
	}
	approvedAt := m.accept(Approve{" test b\r\ntest a\n"}).Session.Timestamps.ApprovedAt
	if again := m.accept(Approve{"test a\ntest b"}).Session.Timestamps.ApprovedAt; again != approvedAt {
		t.Error("a repeat moved the time of approval")
	}
	m.accept(Start{})
	m.refuse(Approve{"test a\ntest b"}, "already approved")
}

func TestSavingADraft(t *testing.T) {
	m := &machine{t: t}
	m.refuse(SavePlan{Plan: planOf(feature("a"))}, "needs a goal")
	claimed := feature("a")
	claimed.Status = FeatureCompleted
	m.accept(SavePlan{"Goal", planOf(claimed)}, SavePlan{Goal: "Goal"})
	m.want(Planning, FeaturePending)
	m.accept(SavePlan{Goal: "Another"})
	m.want(Planning)
}

func TestSavingArchivesACompletedSession(t *testing.T) {
	m := approved(t, planOf(feature("a")))
	m.finish("a", true)
	m.refuse(SavePlan{"Next", planOf()}, "features")
	step := m.accept(SavePlan{"Next", planOf(feature("b"))})
	if step.Archived.Closure.Kind != ClosedCompleted || step.Archived.Goal != "Goal" || step.Archived.ID == step.Session.ID {
		t.Fatalf("archived %+v", step.Archived)
	}
	m.want(Planning, FeaturePending)
}

func TestResetReachesDependentsOnly(t *testing.T) {
	m := approved(t, planOf(feature("c", "b"), feature("b", "a"), feature("a"), feature("d")))
	for _, id := range []string{"a", "b", "c"} {
		m.finish(id, false)
	}
	m.startChecked("d")
	m.refuse(Reset{"z"}, `no feature "z"`)
	m.accept(Reset{"a"})
	m.want(Running, FeaturePending, FeaturePending, FeaturePending, FeatureInProgress)
	if len(m.session.History) != 3 || len(m.session.Checks) != 1 {
		t.Fatalf("reset lost history or another feature's checks: %+v", m.session)
	}
	m.accept(blocker("d"), Reset{"a"})
	m.want(Blocked, FeaturePending, FeaturePending, FeaturePending, FeatureBlocked)
}

func TestMalformedReports(t *testing.T) {
	m := approved(t, planOf(feature("a")))
	m.startChecked("a")
	for reason, spoil := range map[string]func(*Complete){
		"status must be ok or needs_input": func(c *Complete) { c.Status = "done" },
		"requires an outcome":              func(c *Complete) { c.Status = NeedsInput },
		"outcome.summary is required":      func(c *Complete) { c.Status, c.Outcome = NeedsInput, &Outcome{Kind: "blocked"} },
		"kind must be completed":           func(c *Complete) { c.Outcome = &Outcome{Kind: "blocked"} },
		"featureReview.summary":            func(c *Complete) { c.FeatureReview.Summary = "" },
		"validationRun[].status":           func(c *Complete) { c.ValidationRun[0].Status = "green" },
	} {
		spoiled := report("a", true)
		spoil(&spoiled)
		m.refuse(spoiled, reason)
	}
}
