package board

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

// contest adds a best-of-3 whose workers write their model's name. Each reviewer's model is its reply.
func contest(t *testing.T, members string, votes ...string) (*project, string) {
	t.Helper()
	p := newProject(t)
	reviewers := []Slot{}
	for i := range votes {
		reviewers = append(reviewers, Slot{Model: fmt.Sprint(i), Count: 1})
	}
	p.act(func(t turn) (string, error) {
		switch {
		case t.Role == reviewerRole:
			return votes[t.Model[0]-'0'], nil
		case t.Model == "applier":
			return t.obey()
		}
		return t.run(fmt.Sprintf("test ! -e %s/%s-is-down; echo %[2]s >result", p.dir, t.Model))
	})
	id := p.add("Contest", "true", `"executionStrategy":"best_of_n"`, fmt.Sprintf(
		`"bestOfNConfig":{"workers":[{"model":"a","count":1},{"model":"b","count":1},{"model":"c","count":1}],"reviewers":%s,%s}`, encode(reviewers), members))
	return p, id
}

func best(ids ...string) string {
	return fmt.Sprintf(`{"status":"pass","bestCandidateIds":%s}`, encode(ids))
}

func (p *project) candidatesAre(id, want string) {
	p.t.Helper()
	var got []string
	for _, c := range must(p.Candidates(id)) {
		got = append(got, fmt.Sprint(c.ID, " ", c.Status, " ", c.Verification.Status))
	}
	if strings.Join(got, ", ") != want {
		p.t.Fatalf("candidates: %q, want %s", got, want)
	}
}

func (p *project) lastCoderPrompt() string {
	turns := p.turnsOf(coderRole)
	return turns[len(turns)-1].Text
}

func TestPickBestStartsFromTheWinnersCommit(t *testing.T) {
	t.Parallel()
	p, id := contest(t, `"finalApplier":{"model":"applier","taskSuffix":"$ echo polished >>result"},"verificationCommand":"touch junk; ! grep -x a result"`,
		best("c2", "c3"), best("c2", "unknown"), "no verdict")
	p.run()

	p.is(id, Done)
	p.prints("cat result; git ls-files; git log --format=%s", "b\npolished\nnotes\nresult\nContest\nfirst")
	p.candidatesAre(id, "c1 rejected failed, c2 selected passed, c3 rejected passed")
	contains(t, p.turnsOf(reviewerRole)[0].Text, "\n+a\n", "\n+b\n", "\n+c\n", "verification: failed")
	if contains(t, p.lastCoderPrompt(), "\n+b\n"); strings.Contains(p.lastCoderPrompt(), "\n+a\n") {
		t.Error("the applier saw a candidate that lost")
	}
	p.isTidy()
	p.sh("git reflog expire --expire=now --all; git gc -q --prune=now")
	if diff := must(p.CandidateDiff(t.Context(), id, "c3")); len(diff.Files) != 1 || !strings.Contains(diff.Patch, "+c") {
		t.Errorf("a rejected candidate: %+v", diff)
	}
	summary, runs := must(p.BestOfNSummary(id)), must(p.TaskRuns(id))
	if summary.Substage != Completed || *summary.SelectedCandidate != "c2" || summary.TotalExpandedRuns != 7 || summary.ReviewersDone != 3 || !summary.FinalApplierDone {
		t.Errorf("summary: %+v", summary)
	}
	if runs[5].Status != TaskRunFailed || !strings.Contains(runs[5].ErrorMessage, "no verdict") || len(must(p.TaskRunMessages(runs[5].ID))) != 2 {
		t.Errorf("the third reviewer: %+v", runs[5])
	}
}

func TestPickBestWithoutReviewersTakesOneThatIsVerified(t *testing.T) {
	t.Parallel()
	p, id := contest(t, `"finalApplier":{"model":"applier"},"verificationCommand":"grep -x c result"`)
	p.run()
	p.is(id, Done)
	p.prints("cat result", "c")
}

func TestApplierSeesEveryCandidateToSynthesize(t *testing.T) {
	t.Parallel()
	for mode, want := range map[SelectionMode]string{Synthesize: "Combine the best", PickOrSynthesize: "Apply the best candidate"} {
		p, id := contest(t, fmt.Sprintf(`"finalApplier":{"model":"applier"},"selectionMode":%q`, mode), best("c1"), best("c2"))
		others := p.agent
		p.act(func(t turn) (string, error) {
			if t.Model == "applier" {
				return t.run(`test ! -e result; echo ac >result; echo '{"usedCandidateIds":["c1","c3"]}'`)
			}
			return others(t)
		})
		p.run()
		p.prints("cat result", "ac")
		contains(t, p.lastCoderPrompt(), want, "\n+a\n", "\n+b\n", "\n+c\n")
		p.candidatesAre(id, "c1 selected skipped, c2 rejected skipped, c3 selected skipped")
	}
}

func TestPersonChoosesWhereReviewersCannot(t *testing.T) {
	t.Parallel()
	for says, votes := range map[string][]string{
		"agree on no candidate": {best("c1"), best("c2")},
		"Too close.":            {best("c1"), `{"status":"needs_manual_review","summary":"Too close.","bestCandidateIds":["c1"]}`},
		"No reviewer":           {`{"status":"great"}`},
	} {
		t.Run(says, func(t *testing.T) {
			t.Parallel()
			p, id := contest(t, `"finalApplier":{"model":"applier"}`, votes...)
			p.run()
			if task := p.is(id, Review, says); task.BestOfNSubstage != NeedsPerson {
				t.Errorf("substage %s", task.BestOfNSubstage)
			}
			if _, err := p.SelectCandidate(t.Context(), id, "c9"); !errors.Is(err, ErrNotFound) {
				t.Errorf("an unknown candidate: %v", err)
			}
			must(p.SelectCandidate(t.Context(), id, "c3"))
			p.wait()
			p.is(id, Done)
			p.prints("cat result", "c")
		})
	}
}

func TestFailedFinalVerificationIsNotMerged(t *testing.T) {
	t.Parallel()
	p, id := contest(t, `"finalApplier":{"model":"applier"},"verificationCommand":"echo 3 tests failed; false"`, best("c1"))
	p.run()
	p.is(id, Review, "3 tests failed")
	must(p.SelectCandidate(t.Context(), id, "c2"))
	p.wait()
	p.is(id, Review, "3 tests failed")
	p.prints("git ls-files", "notes")
	p.repair(id, MergeAnyway)
	p.prints("cat result", "b")
}

func TestTooFewWorkersFailTheTaskAndOnlyTheyAreRetried(t *testing.T) {
	t.Parallel()
	p, id := contest(t, `"finalApplier":{"model":"applier"},"minSuccessfulWorkers":2`, best("c3"))
	p.sh("touch a-is-down c-is-down")
	p.run()
	p.is(id, Failed, "1 of 3 workers succeeded", "a-is-down")
	p.sh("rm c-is-down")
	p.repair(id, Retry)
	p.is(id, Done)
	p.candidatesAre(id, "c2 rejected skipped, c3 selected skipped")
	if turns := len(p.turnsOf(coderRole)); turns != 3+2+1 {
		t.Errorf("%d turns, want three workers, two again and the applier", turns)
	}
	p.isTidy()
}

func TestStoppedContestKeepsItsCandidates(t *testing.T) {
	t.Parallel()
	p, id := contest(t, `"finalApplier":{"model":"applier"}`, best("c3"))
	others, g := p.agent, newGate()
	p.act(func(t turn) (string, error) {
		if t.Model == "c" {
			must(t.run("echo early >early"))
			return "", g.pass(t)
		}
		return others(t)
	})
	must(p.Start(t.Context()))
	p.arrival(g)
	p.await(id, func(Task) bool { return len(must(p.Candidates(id))) == 2 })
	p.ok(p.Stop(t.Context()))
	p.act(others)
	p.run()
	p.is(id, Done)
	if p.prints("cat early result", "early\nc"); len(p.turnsOf(coderRole)) != 3+1+1 {
		t.Errorf("%d turns, want three workers, one again and the applier", len(p.turnsOf(coderRole)))
	}
}
