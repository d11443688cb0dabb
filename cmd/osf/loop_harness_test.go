//go:build harness

package main

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"osf/harnesses/harnesstest"
)

// milestones has the shape of AgentFlow's own example, with a notifier that stays on this computer.
const milestones = `provider: %s

loop:
  start: 14
  end: 35          # inclusive; use either end or count
  count: null
  step: 1
  item_id: "M{{counter}}"

sessions:
  enabled: true

notify:
  command:
    - sh
    - -c
    - echo "$0" "$1" >> notified
    - "message={{message}}"
    - "item_id={{item_id}}"

prompts:
  - id: plan
    text: |
      Write a plan for {{item_id}}.

      To ask me something first, run:
      {{notify_command}}

  - id: review-plan
    text: |
      Look for gaps in the plan.

  - id: summarize-open-questions
    pause_after: true
    message: "Review open questions for {{item_id}}."
    text: |
      Say what is still undecided.

  - id: implement
    new_session: true
    text: |
      /goal Build {{item_id}} as planned.

  - id: review-and-fix
    text: |
      Check the work. If nothing is left to do, run:
      {{halt_command}}
`

// runsOwnCommand has the model run the osf command that its prompt gave it.
func runsOwnCommand(h *harnesstest.Harness) harnesstest.Script {
	return func(r harnesstest.Request) harnesstest.Reply {
		return h.Shell(regexp.MustCompile(`osf loop \w+ --message '.*'`).FindString(r.Input()))(r)
	}
}

// startMilestones runs the loop until the agent's own notify pauses it. It returns the function that
// runs a loop command and checks where that stops.
func startMilestones(t *testing.T, h *harnesstest.Harness) (box *harnesstest.Sandbox, loop func(want string, args ...string)) {
	t.Helper()
	t.Parallel()
	box = harnesstest.New(t, h)
	box.Write(".agentflow.yml", fmt.Sprintf(milestones, h.Name))
	loop = func(want string, args ...string) {
		t.Helper()
		result := box.Run("osf", append([]string{"loop", "--json"}, append(args, "--allow-all")...)...).OK()
		got := gjson.Get(result.Stdout, "[status,current.item_id,current.prompt_id,pending_control.message]|@ugly").Raw
		if got != want {
			t.Fatalf("osf loop %s stopped at %s, want %s\n%s", args[0], got, want, result.Stderr)
		}
	}
	box.Model.On("Write a plan for M14", runsOwnCommand(h), harnesstest.Say("Which database?"))
	loop(`["paused","M14","review-plan","Input is needed for M14."]`, "run", "--count", "2")
	return box, loop
}

// TestRealLoopResumesItsSession has what depends on the harness, in the fewest starts of it.
// MiMo Code, which is the slowest to start, loads sessions as OpenCode 1 does.
func TestRealLoopResumesItsSession(t *testing.T) {
	for _, h := range []*harnesstest.Harness{harnesstest.Claude, harnesstest.Codex, harnesstest.Gemini} {
		t.Run(h.ID, func(t *testing.T) {
			box, loop := startMilestones(t, h)
			box.Model.On("Never mind", runsOwnCommand(h), harnesstest.Say("Stopped."))
			loop(`["halted","M14","plan","Dropped."]`, "resume", "Never mind. Run osf loop halt --message 'Dropped.'")
			wantText(t, box.Model.Request("Never mind", 0).Text(), "Write a plan for M14", "Which database?")
		})
	}
}

func TestRealLoop(t *testing.T) {
	for _, h := range []*harnesstest.Harness{harnesstest.OpenCode1, harnesstest.OpenCode2, harnesstest.Omp} {
		t.Run(h.ID, func(t *testing.T) {
			box, loop := startMilestones(t, h)
			box.Model.On("Check the work", runsOwnCommand(h), harnesstest.Say("All done."))
			loop(`["paused","M14","implement","Review open questions for M14."]`, "resume")
			loop(`["halted","M14","review-and-fix","Stopped at M14."]`, "resume", "Use SQLite.")

			wantText(t, box.Model.Request("Use SQLite.", 0).Text(), "Write a plan for M14", "Which database?", "Say what is still undecided")
			if last := box.Model.Request("Check the work", 0).Text(); !strings.Contains(last, "Build M14 as planned") || strings.Contains(last, "Use SQLite.") {
				t.Errorf("the last prompt was not in the session of new_session:\n%s", last)
			}
			wantText(t, box.Read("notified"), "message=Input is needed for M14. item_id=M14\nmessage=Review open questions for M14. item_id=M14\nmessage=Stopped at M14. item_id=M14\n")

			box.Model.On("which code word", func(r harnesstest.Request) harnesstest.Reply {
				return harnesstest.Say("It is " + regexp.MustCompile(`OSF[A-Z2-7]{10}\b`).FindString(r.Text()))(r)
			})
			box.Run("osf", "loop", "smoke-test").OK()
		})
	}
}

// BenchmarkRealTwentyPrompts compares a loop with a shell loop over "opencode run".
func BenchmarkRealTwentyPrompts(b *testing.B) {
	for _, h := range []*harnesstest.Harness{harnesstest.OpenCode1, harnesstest.OpenCode2} {
		box := harnesstest.New(b, h)
		box.Write(".agentflow.yml", "provider: opencode\nloop: {start: 1, count: 20, step: 1, item_id: '{{counter}}'}\nprompts: [{id: greet, text: Hello}]\n")
		box.Prompt(h, "Hello").OK() // The first start sets up a database.
		b.Run(h.ID+"/osf-loop", func(b *testing.B) {
			for b.Loop() {
				box.Run("osf", "loop", "run").OK()
			}
		})
		b.Run(h.ID+"/opencode-run", func(b *testing.B) {
			for b.Loop() {
				for range 20 {
					box.Prompt(h, "Hello").OK()
				}
			}
		})
	}
}
