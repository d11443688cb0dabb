//go:build harness

package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	ht "osf/harnesses/harnesstest"
)

// A realBoard is a project with osf installed and not committed, as it is right after `osf install`.
type realBoard struct {
	*ht.Sandbox
	t *testing.T
	h *ht.Harness
}

func newRealBoard(t *testing.T, h *ht.Harness) realBoard {
	t.Helper()
	t.Parallel()
	b := realBoard{ht.New(t, h), t, h}
	b.Run("osf", "--project", "--yes", "--harness", h.Name).OK()
	return b
}

func (b realBoard) osf(args ...string) string {
	b.t.Helper()
	return strings.TrimSpace(b.Run("osf", append([]string{"board"}, args...)...).OK().Stdout)
}

// writes has the model change files with the harness's shell tool when its prompt holds trigger.
func (b realBoard) writes(trigger, script string) {
	b.Model.On(trigger, b.h.Shell(script), ht.Say("Done."))
}

// holds checks the whole content of the target branch, and that nothing is left running.
func (b realBoard) holds(want string) {
	b.t.Helper()
	if got := b.Run("git", "grep", "", "main").Stdout; got != want {
		b.t.Errorf("main holds:\n%swant:\n%s", got, want)
	}
	if left := b.Run("sh", "-c", "git worktree list | sed 1d; ls .osf/state/config-edits 2>/dev/null; true").OK().Stdout; left != "" {
		b.t.Errorf("left behind: %s", left)
	}
	if left := b.Processes(); len(left) > 0 && b.h != ht.OpenCode2 { // Its instances share a service.
		b.t.Errorf("processes are left: %v", left)
	}
}

func TestRealBoardRunsDependentTasksThroughReview(t *testing.T) {
	for _, h := range []*ht.Harness{ht.OpenCode1, ht.OpenCode2} {
		t.Run(h.ID, func(t *testing.T) {
			b := newRealBoard(t, h)
			b.writes("Create a file hello.txt", "echo hello >hello.txt")
			b.writes("Create goodbye.txt", "sed s/hello/goodbye/ hello.txt >goodbye.txt")
			b.writes("found gaps. Close them", "echo friend >>goodbye.txt")
			b.Model.On("Check whether the work", func(r ht.Request) ht.Reply {
				if strings.Contains(r.Input(), "+friend") {
					return ht.Say(`{"status":"pass","summary":"Complete."}`)(r)
				}
				return ht.Say(`{"status":"gaps_found","summary":"Too curt.","gaps":["Nobody is addressed."]}`)(r)
			})
			first := b.osf("add", "Task A", "Create a file hello.txt", "--no-review", "--model", h.ModelID(ht.SecondModel))
			second := b.osf("add", "Task B", "Create goodbye.txt", "--after", first)
			b.osf("start")

			b.holds("main:goodbye.txt:goodbye\nmain:goodbye.txt:friend\nmain:hello.txt:hello\n")
			if count := gjson.Get(b.osf("list", second, "--json"), "reviewCount").Int(); count != 1 {
				t.Errorf("%d reviews found gaps", count)
			}
			if work := b.Model.Request("Create a file hello.txt", 0); work.Model != ht.SecondModel || !strings.Contains(string(work.Body), "osf-tasks") {
				t.Errorf("the agent ran on %s, or lacked the project's uncommitted skills", work.Model)
			}
			wantText(t, b.Model.Request("found gaps. Close them", 0).Text(), "Carry out this task", "Nobody is addressed.")
		})
	}
}

func TestRealBoardPlansCardsThatTheChatAdded(t *testing.T) {
	h := ht.OpenCode1
	b := newRealBoard(t, h)
	card := ht.Args{"name": "Colour", "prompt": "Choose a colour", "planmode": true}
	b.Model.On("MAKE-CARDS", h.MCP("osf", "tasks", ht.Args{"tasks": []ht.Args{card}}))
	b.Prompt(h, "MAKE-CARDS").OK()
	id := gjson.Get(b.osf("list", "--json"), "0.id").Str

	b.Model.On("How should this task", ht.Say("Write blue to colour.txt."))
	b.writes("Write blue to colour.txt.", "echo blue >colour.txt")
	b.Model.On("Check whether the work", ht.Say(`{"status":"pass"}`))
	wantText(t, b.osf("start"), "awaits approval")
	b.holds("")
	b.osf("answer", id, "approve")
	b.holds("main:colour.txt:blue\n")
}

func TestRealBoardBestOfThree(t *testing.T) {
	h := ht.OpenCode1
	b := newRealBoard(t, h)
	b.Model.On("Sign the page", func(r ht.Request) ht.Reply { return h.Shell("echo " + r.Model + " >page.txt")(r) }, ht.Say("Signed."))
	b.Model.On("Compare their candidates", ht.Say(`{"status":"pass","bestCandidateIds":["c2"]}`))
	b.writes("you finish it", "echo checked >>page.txt")
	id := b.osf("add", "Sign the page", "--input", fmt.Sprintf(`{"executionStrategy":"best_of_n","bestOfNConfig":{
		"workers":[{"model":%q,"count":1},{"model":%q,"count":1},{"model":%q,"count":1}],"reviewers":[{"count":1}],"minSuccessfulWorkers":3,"verificationCommand":"test -s page.txt"}}`,
		h.ModelID(ht.DefaultModel), h.ModelID(ht.SecondModel), h.ModelID(ht.ThirdModel)))
	b.osf("start")

	b.holds("main:page.txt:m2\nmain:page.txt:checked\n")
	wantText(t, b.Model.Request("Compare their candidates", 0).Input(), "+m1", "+m2", "+m3")
	wantText(t, b.osf("list", id), "c1, rejected", "c2, selected, verification passed", "c3, rejected")
}
