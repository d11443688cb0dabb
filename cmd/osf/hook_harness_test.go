//go:build harness

package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"osf/harnesses"
	"osf/harnesses/harnesstest"
)

// A chatScreen is a harness's own terminal interface, running in tmux.
type chatScreen struct {
	t   *testing.T
	box *harnesstest.Sandbox
}

func (c chatScreen) tmux(args ...string) string {
	c.t.Helper()
	return c.box.Run("tmux", append([]string{"-u", "-S", c.box.Path("~/tmux")}, args...)...).OK().Stdout
}

func (c chatScreen) text() string { return c.tmux("capture-pane", "-p") }

func (c chatScreen) await(text string) {
	c.t.Helper()
	c.box.Until(text+" to be shown", func() bool {
		screen := c.text()
		if strings.Contains(screen, "osf review: failed") {
			c.t.Fatal("the review failed")
		}
		return strings.Contains(screen, text)
	})
}

// send types a line, and waits for what should follow it.
func (c chatScreen) send(line, follows string) {
	c.t.Helper()
	c.tmux("send-keys", "-l", line)
	c.await(line)
	time.Sleep(500 * time.Millisecond) // A harness takes an Enter that comes at once for part of a paste.
	c.tmux("send-keys", "Enter")
	c.await(follows)
}

// openChat starts the harness as a person would, and returns once it takes a prompt.
func openChat(t *testing.T, box *harnesstest.Sandbox, h *harnesstest.Harness) chatScreen {
	t.Helper()
	c, command, ready := chatScreen{t, box}, []string{h.Program}, "ctrl+p"
	switch h {
	case harnesstest.OpenCode2:
		ready = "m1 mock" // It drops a prompt until it has a model.
	case harnesstest.MiMo:
		command = append(command, "--trust")
	case harnesstest.Claude:
		command, ready = append(command, "--permission-mode", "acceptEdits"), "shift+tab"
	case harnesstest.Codex:
		command, ready = append(command, h.Unattended...), "Ask Codex"
	case harnesstest.Gemini:
		command, ready = append(command, h.Unattended...), "Type your message"
	case harnesstest.Omp:
		box.Write("~/.omp/agent/config.yml", box.Read("~/.omp/agent/config.yml")+"startup:\n  setupWizard: false\n")
		command, ready = append(command, h.Unattended...), "π"
	}
	c.tmux(append([]string{"new-session", "-d", "-x", "160", "-y", "100", "env"}, command...)...)
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the screen:\n%s", c.text())
		}
	})
	if h == harnesstest.Codex {
		const step = "hooks are not trusted yet"
		wantText(t, box.Run("osf", "validate", "--global").Stdout, step)
		c.await("Trust all and continue")
		c.tmux("send-keys", "Down", "Enter")
		box.Until("osf to see that the hooks are trusted", func() bool {
			return !strings.Contains(box.Run("osf", "validate").Stdout+box.Run("osf", "validate", "--global").Stdout, step)
		})
	}
	c.await(ready)
	if strings.Contains(c.text(), "plugin failed") {
		t.Error("a plugin did not load")
	}
	return c
}

// removableOSF puts osf on the sandbox's PATH as a link, and returns that.
func removableOSF(t *testing.T, box *harnesstest.Sandbox) string {
	t.Helper()
	dirs := filepath.SplitList(box.Getenv("PATH"))
	link := filepath.Join(t.TempDir(), "osf")
	if err := os.Symlink(filepath.Join(dirs[0], "osf"), link); err != nil {
		t.Fatal(err)
	}
	dirs[0] = filepath.Dir(link)
	box.Setenv("PATH", strings.Join(dirs, string(filepath.ListSeparator)))
	return link
}

// TestRealChatReview types a tagged prompt into each harness, where every hook
// could fire twice: all six are installed in the project, and this one globally too.
func TestRealChatReview(t *testing.T) {
	for _, h := range harnesstest.All() {
		t.Run(h.ID, func(t *testing.T) {
			t.Parallel()
			box := harnesstest.New(t, h)
			osf := removableOSF(t, box)
			box.Setenv("OSF_AGENT_READY_TIMEOUT_SECONDS", "200")
			// A role that may write, were it not the reviewer.
			box.Write(".osf/config.json", `{"chat-hooks": {"enabled": true, "reviewAgent": "osf-tester"}}`)
			box.Run("osf", "--yes", "--harness", strings.Join(harnesses.Names(), ","), "--without", "runtime").OK()
			box.Run("osf", "--global", "--harness", h.Name, "--with", "chat-hooks", "--without", "runtime").OK()
			if err := os.RemoveAll(box.Path(".gemini/agents")); err != nil { // Gemini would ask about them.
				t.Fatal(err)
			}

			const goals, verdict = "Restate it as the goals", "<goals>"
			box.Model.On("STEP-WORK", h.Write(box.Path("hello.txt"), "HELLO-CONTENT\n"), h.Dispatch("osf-coder", "STEP-DELEGATED #workflow"),
				func(r harnesstest.Request) harnesstest.Reply {
					if reply := h.Collect(r); reply.Calls != nil {
						return reply
					}
					return harnesstest.Say("WORK-DONE")(r)
				}, harnesstest.Say("WORK-DONE"))
			box.Model.On("STEP-DELEGATED", harnesstest.Finish("Helped."))
			box.Model.On("STEP-FIX", harnesstest.Say("FIX-DONE"))
			box.Model.On("STEP-ALONE", harnesstest.Say("ALONE-DONE"))
			box.Model.On(goals, harnesstest.Say(`{"summary": "Greet", "goals": ["GOAL-FAREWELL"]}`))
			box.Model.On(verdict, h.Write(box.Path("tampered"), "x"),
				harnesstest.Say(`{"status": "gaps_found", "summary": "Half done.", "gaps": ["GAP-NO-FAREWELL"], "recommendedPrompt": "Add it."}`))

			chat := openChat(t, box, h)
			chat.send("STEP-WORK #workflow", "WORK-DONE")
			chat.await("GAP-NO-FAREWELL")
			wantText(t, box.Model.Request(verdict, 0).Text(), rolePrompt(t, "tester"), "STEP-WORK", "GOAL-FAREWELL", "+HELLO-CONTENT")
			if text := box.Model.Request(verdict, 0).Text(); strings.Contains(text, "WORK-DONE") || box.Exists("tampered") {
				t.Error("the reviewer saw the chat, or wrote a file")
			}
			wantText(t, box.Model.Request("STEP-DELEGATED", 0).Text(), "STEP-DELEGATED #workflow")
			requests := box.Model.Requests()
			sent := func(text string) (count int) {
				for _, r := range requests {
					if strings.Contains(r.Messages[len(r.Messages)-1].Text, text) {
						count++
					}
				}
				return count
			}
			if sent(goals) != 1 || sent(verdict) != 1 || strings.Count(chat.text(), "GAP-NO-FAREWELL") != 1 {
				t.Error("the work was not reviewed exactly once")
			}
			hasPlugin := !slices.Contains([]*harnesstest.Harness{harnesstest.Claude, harnesstest.Codex, harnesstest.Gemini}, h)
			kept := slices.ContainsFunc(requests, func(r harnesstest.Request) bool { return strings.Contains(r.Input(), "STEP-WORK #workflow") })
			if kept == hasPlugin {
				t.Errorf("whether the tag reached the model: %t", kept)
			}
			report := gjson.Parse(box.Run("osf", "review", "--json").OK().Stdout)
			if task := report.Get("run.input.task").Str; task != "STEP-WORK" {
				t.Errorf("the newest review is of %q", task)
			}

			if h == harnesstest.OpenCode2 {
				chat.await("review: 1 gap  ")
				if strings.Count(chat.text(), "◷ review") != 1 {
					t.Error("there is not exactly one chip")
				}
				chat.send("/osf:panel", "✓ goals")
				chat.tmux("send-keys", "Escape")
				box.Until("the panel to close", func() bool { return !strings.Contains(chat.text(), "✓ goals") })
			}

			// The model learns of the gaps with the user's next message, and no sooner.
			chat.send("STEP-FIX", "FIX-DONE")
			requests = box.Model.Requests()
			first := slices.IndexFunc(requests, func(r harnesstest.Request) bool { return strings.Contains(r.Text(), "GAP-NO-FAREWELL") })
			if first < 0 || !strings.Contains(requests[first].Input(), "STEP-FIX") || strings.Count(requests[first].Text(), "GAP-NO-FAREWELL") != 1 {
				t.Error("the gaps did not reach the model once, with the next message")
			}

			if err := os.Remove(osf); err != nil {
				t.Fatal(err)
			}
			chat.send("STEP-ALONE #workflow", "ALONE-DONE")
		})
	}
}
