package board

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"osf/harnesses"
	"osf/workflow/agent"
	"osf/workflow/store"
)

const (
	passes = `{"status":"pass","summary":"Fine."}`
	gaps   = `{"status":"gaps_found","summary":"Not yet.","gaps":["no greeting"],"recommendedPrompt":"Add a greeting."}`
)

func TestMain(m *testing.M) {
	for name, value := range map[string]string{"GIT_CONFIG_GLOBAL": os.DevNull, "GIT_CONFIG_NOSYSTEM": "1", "XDG_CONFIG_HOME": os.DevNull} {
		if err := os.Setenv(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}

// A project is a repository with a board whose agents are a function.
type project struct {
	*Board
	t   testing.TB
	dir string

	mu    sync.Mutex
	agent func(turn) (string, error)
	turns []turn
}

type turn struct {
	agent.Turn
	ctx context.Context
	dir string
}

// obey is the default agent. A coder runs the lines of its prompt that start with "$ ", and a reviewer passes.
func (t turn) obey() (string, error) {
	if t.Role != coderRole {
		return passes, nil
	}
	for line := range strings.Lines(t.Text) {
		if script, ok := strings.CutPrefix(line, "$ "); ok {
			if _, err := sh(t.dir, script); err != nil {
				return "", err
			}
		}
	}
	return "Did it.", nil
}

func (t turn) run(script string) (string, error) { return sh(t.dir, script) }

func (t turn) has(text string) bool { return strings.Contains(t.Text, text) }

func sh(dir, script string) (string, error) {
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s: %w: %s", script, err, output)
	}
	return strings.TrimSpace(string(output)), err
}

func newProject(t testing.TB) *project {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	p := &project{t: t, dir: dir, agent: turn.obey}
	p.sh("git init -q --template= -b main; git config user.name Test; git config user.email test@example.com; echo one >notes; git add .; git commit -qm first")
	p.Board = p.open(dir)
	return p
}

// open returns a board that shares nothing with the project's but the disk, as another process's would.
func (p *project) open(dir string) *Board {
	st := must(store.New(dir))
	b := New(Config{Site: harnesses.Env{Getenv: func(string) string { return "" }}.Project(dir), Store: st, NewDriver: p.newDriver})
	p.t.Cleanup(func() {
		b.Close()
		_ = st.Close()
	})
	return b
}

func (p *project) newDriver(dir string) (agent.Driver, error) {
	return promptFunc(func(ctx context.Context, request agent.Turn) (string, error) {
		t := turn{request, ctx, dir}
		p.mu.Lock()
		p.turns = append(p.turns, t)
		act, session := p.agent, request.Session
		if session.ID == "" {
			session.ID = fmt.Sprint("session-", len(p.turns))
		}
		p.mu.Unlock()
		if err := t.Started(session); err != nil {
			return "", err
		}
		reply, err := act(t)
		t.Observe(agent.Event{Kind: agent.Message, Text: reply})
		return reply, err
	}), nil
}

func (p *project) act(fn func(turn) (string, error)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.agent = fn
}

func (p *project) turnsOf(role string) (turns []turn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, t := range p.turns {
		if t.Role == role {
			turns = append(turns, t)
		}
	}
	return turns
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (p *project) ok(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

func (p *project) sh(script string) string {
	p.t.Helper()
	output, err := sh(p.dir, script)
	p.ok(err)
	return output
}

// prints fails the test unless a script in the project's folder prints want.
func (p *project) prints(script, want string) {
	p.t.Helper()
	if got := p.sh(script); got != want {
		p.t.Fatalf("%s printed %q, want %q", script, got, want)
	}
}

// add creates a task from a script for the coder and further members of a JSON object.
func (p *project) add(name, script string, members ...string) string {
	p.t.Helper()
	task, err := p.Create(patch(append(members, fmt.Sprintf(`"name":%q,"prompt":%q`, name, "$ "+script))...))
	p.ok(err)
	return task.ID
}

func patch(members ...string) Edit[Input] {
	return Patch([]byte("{" + strings.Join(members, ",") + "}"))
}

func after(ids ...string) string { return `"requirements":` + string(encode(ids)) }

func (p *project) configure(members string) {
	must(p.SetOptions(PatchOptions([]byte("{" + members + "}"))))
}

func (p *project) patience() context.Context {
	ctx, cancel := context.WithTimeout(p.t.Context(), 2*time.Minute)
	p.t.Cleanup(cancel)
	return ctx
}

// run starts the board, and waits until it has nothing to do.
func (p *project) run() {
	p.t.Helper()
	_, err := p.Start(p.t.Context())
	p.ok(err)
	p.wait()
}

func (p *project) wait() {
	p.t.Helper()
	p.ok(p.Wait(p.patience()))
}

func (p *project) repair(id string, action Action) {
	p.t.Helper()
	_, err := p.Repair(p.t.Context(), id, RepairRequest{Action: action})
	p.ok(err)
	p.wait()
}

// await returns a task once a condition holds for it.
func (p *project) await(id string, holds func(Task) bool) (task Task) {
	p.t.Helper()
	p.ok(p.until(p.patience(), func(*state) bool {
		task = must(p.Task(id))
		return holds(task)
	}))
	return task
}

// is fails the test unless a task has the status, and says each of the texts.
func (p *project) is(id string, status Status, texts ...string) Task {
	p.t.Helper()
	task := must(p.Task(id))
	if task.Status != status || task.Active {
		p.t.Fatalf("%s is %s (active: %t), want %s: %s %s", task.Name, task.Status, task.Active, status, task.ErrorMessage, task.Notice)
	}
	contains(p.t, task.ErrorMessage+task.Notice, texts...)
	return task
}

// isTidy fails the test if a worktree or a branch of the board is left.
func (p *project) isTidy() {
	p.t.Helper()
	p.prints("git worktree list | sed 1d; git branch --list 'osf/*'", "")
}

func contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%q is missing from:\n%s", part, text)
		}
	}
}

// A gate holds agents until the test lets them go.
type gate struct {
	arrived chan turn
	open    chan struct{}
}

func newGate() gate { return gate{make(chan turn, 64), make(chan struct{})} }

func (g gate) pass(t turn) error {
	g.arrived <- t
	t.Observe(agent.Event{Kind: agent.Notice, Text: "At the gate."})
	select {
	case <-g.open:
		return nil
	case <-t.ctx.Done():
		return context.Cause(t.ctx)
	}
}

// arrival waits for the next agent to come to a gate.
func (p *project) arrival(g gate) {
	p.t.Helper()
	p.ok(p.until(p.patience(), func(s *state) bool { return len(g.arrived) > 0 || !s.busy() }))
	if len(g.arrived) == 0 {
		p.t.Fatalf("no agent came: %+v", must(p.Tasks()))
	}
	<-g.arrived
}

// holdAfterWork makes coders whose prompt has the text do their work and then wait at a gate.
func (p *project) holdAfterWork(text string) gate {
	g := newGate()
	p.act(func(t turn) (string, error) {
		reply, err := t.obey()
		if err == nil && t.Role == coderRole && t.has(text) {
			err = g.pass(t)
		}
		return reply, err
	})
	return g
}
