//go:build harness

package main

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"osf/assets"
	"osf/harnesses/harnesstest"
)

const tourWorkflow = `import { agent, defineWorkflow } from "osf/dsl"

const say = (prompt, role) => agent({ prompt, role, output: "assistant" })
const nodes = {
  lead: agent({ prompt: "STEP-LEAD", role: "orchestrator" }),
  build: say(({ outputs }) => "STEP-BUILD " + outputs.lead.part, "coder"),
  flaky: say("STEP-FLAKY"),
  command: say("/osf:plan STEP-COMMAND"),
  path: say("/etc/hosts STEP-PATH"),
  review: say("STEP-REVIEW", "reviewer"),
  slow: say("STEP-SLOW"),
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
// request, a provider's failure and a kill -9 on its way.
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

			var run gjson.Result
			awaitStatus := func(status string) {
				t.Helper()
				box.Until("the run to be "+status, func() bool {
					run = gjson.Parse(box.Run("osf", "workflow", "status", run.Get("id").Str, "--json").Stdout)
					if run.Get("status").Str == "failed" && status != "failed" {
						t.Fatal(run.Raw)
					}
					return run.Get("status").Str == status
				})
			}
			run = gjson.Parse(box.Run("osf", "workflow", "start", "tour", "--detach", "--json").OK().Stdout)
			awaitStatus("waiting")
			wantText(t, run.Get("questions.0.prompt").Str, "touch made")
			if box.Exists("made") {
				t.Error("the command ran before it was allowed")
			}
			box.Run("osf", "workflow", "answer", "allow").OK()
			awaitStatus("failed")
			wantText(t, run.Get("error").Str, "flaky", "no credit left")
			box.Read("made")

			box.Model.On("STEP-FLAKY", harnesstest.Say("Paid."))
			doomed := box.Cmd("osf", "workflow", "resume", "--allow-all")
			if err := doomed.Start(); err != nil {
				t.Fatal(err)
			}
			box.Until("the slow command", func() bool {
				if status := box.Run("osf", "workflow", "status", run.Get("id").Str, "--json").Stdout; gjson.Get(status, "error").Str != run.Get("error").Str && gjson.Get(status, "status").Str == "failed" {
					t.Fatal(status)
				}
				return box.Exists("sleeping")
			})
			_ = doomed.Process.Kill()
			_ = doomed.Wait()
			box.Until("every process to end", func() bool { return len(box.Processes()) == 0 })

			box.Model.On("STEP-SLOW", harnesstest.Say("Rested."))
			before := len(box.Model.Requests())
			wantText(t, box.Run("osf", "workflow", "resume").OK().Stdout, "Rested.")
			for _, request := range box.Model.Requests()[before:] {
				wantText(t, request.Input(), "STEP-SLOW")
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
