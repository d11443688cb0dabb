//go:build unix

package main

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/tidwall/gjson"
)

// A workflowProject has one workflow, w, and a stand-in for a harness.
type workflowProject struct {
	t         *testing.T
	dir, home string
	// agents is a pipe that every agent and each of its children holds open.
	agents int
}

func newWorkflowProject(t *testing.T, definition string) workflowProject {
	t.Helper()
	t.Parallel()
	p := workflowProject{t: t, dir: t.TempDir(), home: t.TempDir()}
	pipe, folder := filepath.Join(p.home, "agents"), filepath.Join(p.dir, ".osf", "workflows")
	const imports = `import { agent, checkpoint, compute, defineWorkflow, includeWorkflow, mapWorkflow, wait } from "osf/dsl"
		const say = (prompt) => agent({ prompt, output: "assistant" })
		const chain = (nodes, ids = Object.keys(nodes)) =>
			defineWorkflow({ name: "w", startAt: ids[0], nodes, edges: ids.slice(1).map((to, i) => ({ from: ids[i], to })) })
		`
	p.check(errors.Join(syscall.Mkfifo(pipe, 0o600), os.MkdirAll(folder, 0o777),
		os.WriteFile(filepath.Join(p.home, "opencode"), []byte("#!/bin/sh\nexec fake-agent \"$@\" 9>\"$HOME/agents\"\n"), 0o777),
		os.WriteFile(filepath.Join(folder, "w.workflow.js"), []byte(imports+definition), 0o666)))
	var err error
	p.agents, err = syscall.Open(pipe, syscall.O_RDONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	p.check(err)
	t.Cleanup(func() { _ = syscall.Close(p.agents) })
	return p
}

func (p workflowProject) check(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

func (p workflowProject) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(p.t.Context(), "osf", append([]string{"workflow"}, args...)...)
	cmd.Dir, cmd.Env = p.dir, []string{"HOME=" + p.home, "TERM=xterm", "PATH=" + p.home + ":" + os.Getenv("PATH")}
	return cmd
}

func (p workflowProject) start(args ...string) *exec.Cmd {
	cmd := p.command(args...)
	p.check(cmd.Start())
	return cmd
}

func (p workflowProject) status() gjson.Result {
	p.t.Helper()
	output, err := p.command("status", "--json").Output()
	p.check(err)
	return gjson.ParseBytes(output)
}

func (p workflowProject) until(what string, holds func() bool) {
	p.t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.t.Fatalf("waited in vain for %s: %s", what, p.status())
		}
	}
}

func (p workflowProject) agentsLive() bool {
	_, err := syscall.Read(p.agents, make([]byte, 1))
	return err != nil
}

func (p workflowProject) end(cmd *exec.Cmd, signal syscall.Signal) {
	p.t.Helper()
	_ = cmd.Process.Signal(signal)
	_ = cmd.Wait()
	p.until("the agents to end", func() bool { return !p.agentsLive() })
}

// prompts counts the agent's turns whose prompt held text.
func (p workflowProject) prompts(text string) int {
	log, _ := os.ReadFile(filepath.Join(p.home, "agent.log"))
	return strings.Count(string(log), text)
}

func TestWorkflowKilledInEachStepResumesThere(t *testing.T) {
	p := newWorkflowProject(t, `const stalls = (name) => "!sh test -e "+name+" || { touch "+name+"; sleep 600; } #"+name+"."
		export default chain({
			first: say(stalls("first")),
			child: includeWorkflow(chain({ a: say(stalls("a")), b: say(stalls("b")) })),
			each: mapWorkflow(chain({ item: say(({ input }) => stalls(input)) }), { items: () => ["x", "y"], limit: 1 }),
			last: say(stalls("last")),
		})`)
	names, args := []string{"first", "a", "b", "x", "y", "last"}, []string{"start", "w"}
	for _, name := range names {
		cmd := p.start(args...)
		p.until("step "+name, func() bool { _, err := os.Stat(filepath.Join(p.dir, name)); return err == nil })
		if !p.agentsLive() || p.status().Get("status").Str != "running" {
			t.Fatalf("%s is not running: %s", name, p.status())
		}
		p.end(cmd, syscall.SIGKILL)
		if status := p.status(); status.Get("status").Str != "failed" {
			t.Fatalf("after a kill: %s", status)
		}
		args = []string{"resume"}
	}
	p.check(p.command("resume").Run())
	for _, name := range names {
		if got := p.prompts("#" + name + "."); got != 2 {
			t.Errorf("%s ran %d times; want once cut off and once whole", name, got)
		}
	}
}

func TestWorkflowKilledAtRandomRepeatsNoFinishedStep(t *testing.T) {
	p := newWorkflowProject(t, `const count = (name, id) => defineWorkflow({ name, startAt: "n", maxSteps: 1000,
			nodes: { n: compute({ run: ({ outputs }) => (outputs.n ?? 0) + 1 }), say: say((c) => "#" + id(c) + c.outputs.n + "."), end: wait({ ms: 1 }) },
			edges: [{ from: "n", to: "say" }, { from: "say", to: "n", when: ({ outputs }) => outputs.n < 40 }, { from: "say", to: "end" }] })
		export default chain({
			ask: checkpoint({ prompt: "Go?" }),
			child: includeWorkflow(count("c", () => "c")),
			each: mapWorkflow(count("m", ({ input }) => input), { items: () => ["x", "y"] }),
		})`)
	p.check(p.command("start", "w").Run())
	random, finished := rand.New(rand.NewPCG(7, 8)), map[string]int{}
	status := p.status()
	for status.Get("status").Str != "done" {
		args, logged := []string{"resume"}, p.prompts("prompt")
		if status.Get("status").Str == "waiting" {
			args = []string{"answer"}
		}
		cmd := p.start(args...)
		p.until("progress", func() bool { return p.prompts("prompt") > logged || len(finished) > 110 })
		time.Sleep(time.Duration(random.Int64N(int64(30 * time.Millisecond))))
		if len(finished) > 110 {
			p.check(cmd.Wait())
		}
		p.end(cmd, syscall.SIGKILL)
		status = p.status()
		for _, prompt := range status.Get(`steps.#(kind=="agent")#|#(status=="done")#.prompt`).Array() {
			if runs, known := finished[prompt.Str]; known && runs != p.prompts(prompt.Str) {
				t.Fatalf("%s ran again after it had finished", prompt.Str)
			}
			finished[prompt.Str] = p.prompts(prompt.Str)
		}
	}
	if steps := len(status.Get("steps").Array()); len(finished) != 120 || steps != 3+3*81 {
		t.Errorf("%d prompts finished in %d steps", len(finished), steps)
	}
}

// A restart of the computer ends every process, and leaves only files.
func TestWorkflowCheckpointAndWaitOutliveEveryProcess(t *testing.T) {
	p := newWorkflowProject(t, `export default chain({
		work: say("#work."), ask: checkpoint({ prompt: "Go?" }), nap: wait({ ms: 2000 }), end: compute({ run: ({ outputs }) => outputs.ask }) })`)
	p.check(p.command("start", "w").Run())
	if status := p.status(); p.agentsLive() || status.Get("status").Str != "waiting" || status.Get("active").Bool() {
		t.Fatalf("a checkpoint holds a process: %s", status)
	}
	cmd := p.start("answer", "go on")
	var wakes gjson.Result
	p.until("the wait", func() bool { wakes = p.status().Get("steps.2.wakes"); return wakes.Exists() })
	p.end(cmd, syscall.SIGKILL)
	if p.status().Get("status").Str != "done" {
		p.check(p.command("resume").Run())
	}
	status := p.status()
	if status.Get("output.text").Str != "go on" || status.Get("steps.2.wakes").Str != wakes.Str ||
		status.Get("steps.2.finished").Time().Before(wakes.Time()) || p.prompts("#work.") != 1 {
		t.Errorf("the wait was to end at %s: %s", wakes, status)
	}
}

func TestWorkflowInterruptEndsAgentsAndCanBeResumed(t *testing.T) {
	p := newWorkflowProject(t, `export default chain({ a: say("!hang") })`)
	cmd := p.start("start", "w")
	p.until("the turn", func() bool { return p.prompts("!hang") > 0 })
	p.end(cmd, syscall.SIGINT)
	if status := p.status(); cmd.ProcessState.ExitCode() != exitCancelled || status.Get("status").Str != "failed" {
		t.Errorf("exit code %d: %s", cmd.ProcessState.ExitCode(), status)
	}
}

// onTerminal runs a command on a terminal, and returns the function that waits for text on it and then types.
func (p workflowProject) onTerminal(args ...string) (cmd *exec.Cmd, after func(text, keys string)) {
	cmd = p.command(args...)
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: 80})
	p.check(err)
	p.t.Cleanup(func() { _ = terminal.Close() })
	log, err := os.Create(filepath.Join(p.t.TempDir(), "terminal"))
	p.check(err)
	go func() { _, _ = io.Copy(log, terminal); _ = log.Close() }()
	seen := 0
	return cmd, func(text, keys string) {
		p.t.Helper()
		p.until(text, func() bool {
			shown, _ := os.ReadFile(log.Name())
			at := strings.Index(string(shown[seen:]), text)
			if at >= 0 {
				seen += at + len(text)
			}
			return at >= 0
		})
		_, err := fmt.Fprint(terminal, keys)
		p.check(err)
	}
}

func TestWorkflowAsksForPermissionOnTheTerminal(t *testing.T) {
	p := newWorkflowProject(t, `export default chain({ a: say("!ask build it"), b: say("!ask deploy it") })`)
	cmd, after := p.onTerminal("start", "w")
	for _, exchange := range [][2]string{{"build it", "y\n"}, {"deploy it", "\n"}} {
		after(exchange[0], "")
		after("[y/N]", "")
		// What is typed before a request can have been read does not answer it.
		time.Sleep(300 * time.Millisecond)
		after("", exchange[1])
	}
	_ = cmd.Wait()
	if status := p.status(); status.Get("steps.0.output").Str != "allowed" || !strings.Contains(status.Get("error").Str, "refused permission") {
		t.Errorf("got %s", status)
	}
}

func TestWorkflowAnswerWithoutTextAsksOnTheTerminal(t *testing.T) {
	p := newWorkflowProject(t, `export default chain({ ask: checkpoint({ prompt: "Which_region?" }) })`)
	p.check(p.command("start", "w").Run())
	for _, attempt := range []struct{ keys, status string }{{keyCtrlD, "waiting"}, {"eu\n", "done"}} {
		cmd, after := p.onTerminal("answer")
		after("Which_region?", "")
		after("Your answer:", attempt.keys)
		_ = cmd.Wait()
		if status := p.status(); status.Get("status").Str != attempt.status {
			t.Fatalf("after %q: %s", attempt.keys, status)
		}
	}
	if status := p.status(); status.Get("output.text").Str != "eu" {
		t.Errorf("got %s", status)
	}
}

func TestWorkflowPanelAnswersOpensAndStops(t *testing.T) {
	p := newWorkflowProject(t, `export default chain({
		ask: checkpoint({ prompt: "Which_region?" }), work: say(({ outputs }) => "!ask deploy_" + outputs.ask.text), rest: say("!say resting\n!hang") })`)
	p.check(p.command("start", "w").Run())
	cmd, after := p.onTerminal("watch")
	after("Which_region?", "aeu\r")
	p.until("the request", func() bool { return p.status().Get("questions.0.kind").Str == "permission" })
	after("permission:", "ay")
	after("resting", "k\r")
	// The stand-in leaves at the end of its input.
	p.until("the session", func() bool { return p.prompts("start --session "+p.status().Get("steps.1.session").Str) == 1 })
	after("", "\x04")
	const fullScreen = "\x1b[?1049h"
	after(fullScreen, "")
	after("allowed", "xy")
	p.until("the stop", func() bool { return p.status().Get("status").Str == "cancelled" && !p.agentsLive() })
	// The run's process writes to the store until it gives up its lock.
	p.until("the run's process to finish", func() bool { return len(must(os.ReadDir(filepath.Join(p.dir, ".osf", "state", "runs")))) == 0 })
	after("", "q")
	p.check(cmd.Wait())
	if p.prompts("deploy_eu") != 1 {
		t.Error("the answer did not reach the agent")
	}
}
