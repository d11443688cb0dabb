package flow

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// witness keeps its own account of the calls that were accepted, to hold the machine against.
type witness struct {
	plan     *Plan
	approved bool
	// passedOn has, for each command, the tree of its latest run if that was a clean pass.
	passedOn map[string]string
	earned   map[string]bool
	// finalReviewed is whether the latest completion had a sound final review.
	finalReviewed bool
}

func (w *witness) saw(t *testing.T, call Call, tree string) {
	t.Helper()
	sound := func(r *Review) bool { return r != nil && r.Status == Passed && len(r.BlockingFindings) == 0 }
	switch call := call.(type) {
	case SavePlan:
		*w = witness{plan: call.Plan, earned: map[string]bool{}, passedOn: map[string]string{}}
	case Approve:
		w.approved = call.Commands == w.plan.Commands()
	case Reset:
		delete(w.earned, call.FeatureID)
	case recordCheck:
		delete(w.passedOn, call.check.Command)
		if call.check.ExitCode == 0 && call.check.Changed == nil {
			w.passedOn[call.check.Command] = call.check.Tree
		}
	case Complete:
		if call.Status == Done {
			f := w.plan.feature(call.FeatureID)
			unproven := slices.ContainsFunc(f.Validation, func(command string) bool { return w.passedOn[command] != tree })
			if !w.approved || unproven || !sound(call.FeatureReview) {
				t.Fatalf("accepted %+v on tree %s, knowing %+v", call, tree, w)
			}
			w.earned[f.ID] = true
			w.finalReviewed = call.FinalReview != nil && sound(&call.FinalReview.Review)
		}
		clear(w.passedOn)
	}
}

func (w *witness) allowsCompletion() bool {
	return w.approved && w.finalReviewed && w.plan.find(func(f Feature) bool { return !w.earned[f.ID] }) == nil
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func randomCall(r *rand.Rand, s *Session, tree string) Call {
	id := pick(r, "a", "b", "c")
	if s != nil && s.Active() != nil && r.IntN(5) > 0 {
		id = s.Active().ID
	}
	switch roll := r.IntN(100); {
	case s == nil || roll < 5:
		a := feature("a")
		a.Validation, a.Status = append(a.Validation, "lint"), FeatureCompleted
		return SavePlan{"Goal", pick(r, planOf(a), planOf(feature("b", "a"), a), planOf(a, feature("b"), feature("c", "a", "b")))}
	case roll < 13:
		return Approve{pick(r, s.Plan.Commands(), "$ test a")}
	case roll < 28:
		return Start{pick(r, "", id)}
	case roll < 63:
		check := Check{Command: pick(r, "test "+id, "lint"), Tree: tree, ExitCode: pick(r, 0, 0, 0, 1), Changed: pick(r, nil, nil, nil, []string{"file"})}
		return recordCheck{s.ID, id, check}
	case roll < 93:
		claim := report(id, r.IntN(2) == 0)
		claim.FeatureReview = pick(r, claim.FeatureReview, claim.FeatureReview, nil, &Review{Failed, "No", nil}, &Review{Passed, "But", []Finding{{Summary: "Bug"}}})
		claim.FinalReview = pick(r, claim.FinalReview, claim.FinalReview, nil, &FinalReview{Review{Failed, "No", nil}, DetailedReview})
		return claim
	case roll < 94:
		return blocker(id)
	case roll < 97:
		return Reset{id}
	}
	return Close{Kind: pick(r, ClosedCompleted, ClosedCompleted, ClosedCompleted, ClosedDeferred)}
}

func TestNoSequenceOfCallsCompletesWithoutApprovalChecksAndReviews(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	m, w := &machine{t: t, tree: "one"}, &witness{}
	completions := 0
	for range 60_000 {
		if r.IntN(15) == 0 {
			m.tree = pick(r, "one", "two", "three")
		}
		before, document := m.session, encoded(m.session)
		call := randomCall(r, m.session, m.tree)
		step := m.apply(call)
		if encoded(before) != document {
			t.Fatalf("%+v changed the session it was given", call)
		}
		if step.Archived != nil && step.Archived.Closure.Kind == ClosedCompleted {
			if completions++; !w.allowsCompletion() {
				t.Fatalf("archived %s as completed, knowing %+v", document, w)
			}
		}
		if step.Refusal == nil {
			w.saw(t, call, m.tree)
		}
		if m.session != nil && m.session.State() == Completed && !w.allowsCompletion() {
			t.Fatalf("reached %s, knowing %+v", encoded(m.session), w)
		}
		if now := (Situation{m.session, m.tree}); now.Reply().NextAction == "" || now.Text() == "" {
			t.Fatalf("no way forward from %s", encoded(m.session))
		}
	}
	if completions < 15 {
		t.Fatalf("only %d sessions completed, too few to show anything", completions)
	}
}
