//go:build harness

package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"osf/assets"
	"osf/harnesses/harnesstest"
)

const tourWorkflow = `import { agent, defineWorkflow, mapWorkflow } from "osf/dsl"

const say = (prompt, role) => agent({ prompt, role, output: "assistant" })
const nodes = {
  lead: agent({ prompt: "STEP-LEAD", role: "orchestrator" }),
  build: say(({ outputs }) => "STEP-BUILD " + outputs.lead.part, "coder"),
  command: say("/osf:plan STEP-COMMAND"),
  path: say("/etc/hosts STEP-PATH"),
  slow: say("STEP-SLOW"),
  review: say("STEP-REVIEW", "reviewer"),
  flaky: mapWorkflow({ name: "try", startAt: "pay", nodes: { pay: say("STEP-FLAKY") } }, { items: () => [1], keepGoing: true }),
}
const order = Object.keys(nodes)
export default defineWorkflow({
  name: "tour",
  startAt: "lead",
  nodes,
  edges: order.slice(1).map((to, i) => ({ from: order[i], to })),
})
`

// scriptGuardedCommand has STEP-BUILD run "touch made" in a way that the harness asks a person about.
func scriptGuardedCommand(box *harnesstest.Sandbox, h *harnesstest.Harness) {
	step := h.Shell("touch made")
	switch h {
	case harnesstest.OpenCode1, harnesstest.OpenCode2, harnesstest.MiMo:
		file := map[string]string{"opencode": "opencode.json", "mimo": "mimocode.json"}[h.Name]
		box.Write(file, `{"permission": {"bash": {"*": "allow", "touch made": "ask"}}}`)
		box.Model.On("DELEGATED", step, harnesstest.Say("Touched."))
		step = h.Dispatch("general", "DELEGATED")
	case harnesstest.Claude:
		box.Write(".claude/settings.local.json", `{"permissions": {"defaultMode": "default"}}`)
	case harnesstest.Codex:
		step = harnesstest.Call("exec_command", harnesstest.Args{"cmd": "touch made", "sandbox_permissions": "require_escalated", "justification": "May I?"})
	}
	box.Model.On("STEP-BUILD", step, harnesstest.Say("Built."))
}

// TestRealWorkflow takes each harness through one run that meets a permission
// request, a kill -9 and a provider's failure on its way.
func TestRealWorkflow(t *testing.T) {
	for _, h := range harnesstest.All() {
		t.Run(h.ID, func(t *testing.T) {
			t.Parallel()
			box := harnesstest.New(t, h)
			box.Run("osf", "--yes", "--harness", h.Name, "--without", "runtime").OK()
			box.Write(".osf/models.json", `{"harnesses": {"`+h.Name+`": {"orchestrator": {"model": "`+h.ModelID(harnesstest.SecondModel)+
				`"}, "agents": {"coder": {"model": "`+h.ModelID(harnesstest.ThirdModel)+`"}}}}}`)
			box.Write(".osf/workflows/tour.workflow.js", tourWorkflow)
			box.Model.On("STEP-LEAD", harnesstest.Say(`{"part": `, `"the roof"}`))
			scriptGuardedCommand(box, h)
			box.Model.On("STEP-FLAKY", harnesstest.Fail(400, "no credit left"))
			box.Model.On("STEP-REVIEW", h.Write(box.Path("tampered"), "x"), harnesstest.Say("Reviewed."))
			box.Model.On("STEP-SLOW", h.Shell("touch sleeping; sleep 600"))

			doomed := box.Cmd("osf", "workflow", "start", "tour")
			if err := doomed.Start(); err != nil {
				t.Fatal(err)
			}
			asked := false
			box.Until("the slow command", func() bool {
				run := gjson.Parse(box.Run("osf", "workflow", "status", "--json").OK().Stdout)
				switch run.Get("status").Str {
				case "failed", "done":
					t.Fatal(run.Raw)
				case "waiting":
					asked = asked || strings.Contains(run.Get("questions.0.prompt").Str, "touch made") && !box.Exists("made")
					box.Run("osf", "workflow", "answer", "allow").OK()
				}
				return box.Exists("sleeping")
			})
			if !asked || !box.Exists("made") {
				t.Errorf("the guarded command: asked first: %t, ran: %t", asked, box.Exists("made"))
			}
			_ = doomed.Process.Kill()
			_ = doomed.Wait()
			box.Until("every process to end", func() bool { return len(box.Processes()) == 0 })

			box.Model.On("STEP-SLOW", harnesstest.Say("Rested."))
			before := len(box.Model.Requests())
			run := box.Run("osf", "workflow", "resume", "--allow-all", "--json").OK().Stdout
			wantText(t, gjson.Get(run, "[status,output.0.error]").Raw, "done", "no credit left")
			for _, request := range box.Model.Requests()[before:] {
				if repeated := regexp.MustCompile(`STEP-(LEAD|BUILD|COMMAND|PATH)`).FindString(request.Text()); repeated != "" {
					t.Errorf("%s was sent again", repeated)
				}
			}

			for trigger, want := range map[string]struct{ model, text string }{
				"STEP-LEAD":    {harnesstest.SecondModel, rolePrompt(t, "orchestrator")},
				"STEP-BUILD":   {harnesstest.ThirdModel, rolePrompt(t, "coder")},
				"STEP-FLAKY":   {harnesstest.DefaultModel, ""},
				"STEP-COMMAND": {harnesstest.SecondModel, "Plan this work."},
				"STEP-PATH":    {harnesstest.DefaultModel, "/etc/hosts STEP-PATH"},
			} {
				if got := box.Model.Request(trigger, 0); got.Model != want.model || !strings.Contains(got.Text(), want.text) {
					t.Errorf("%s went to %s; want %s, with %q", trigger, got.Model, want.model, want.text)
				}
			}
			wantText(t, box.Model.Request("STEP-BUILD", 0).Input(), "STEP-BUILD the roof")
			if box.Model.Request("STEP-REVIEW", 1); box.Exists("tampered") {
				t.Error("the reviewer wrote a file")
			}
		})
	}
}

// rolePrompt returns how a role's prompt begins.
func rolePrompt(t *testing.T, role string) string {
	t.Helper()
	pack, err := assets.Builtin()
	if err != nil {
		t.Fatal(err)
	}
	agent, _ := pack.Agent(role)
	return agent.Prompt[:40]
}
