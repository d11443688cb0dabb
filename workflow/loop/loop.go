// Package loop runs an .agentflow.yml: the same prompts, in order, for each
// value of a counter. The file is compiled to a graph for the engine.
package loop

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"osf/harnesses"
	"osf/workflow/agent"
	"osf/workflow/console"
	"osf/workflow/engine"
	"osf/workflow/store"
)

const (
	// Kind marks a loop's runs in the store.
	Kind = "loop"

	limitPrefix = "AGENTFLOW_OMP_"
	keptRuns    = 20
)

// ErrNoRun reports that the loop has never been run.
var ErrNoRun = errors.New("no loop has been run here; start one with 'osf loop run'")

// A Loop is a loop file and the place where it runs. Its paths are absolute.
// Root and StateFile together say which runs are its own.
type Loop struct {
	Engine engine.Engine
	// Project supplies the settings. Root is where the agent works.
	Project   harnesses.Site
	Root      string
	File      string
	StateFile string
	// Program replaces the provider's program on PATH.
	Program string
}

// A Pass takes a run from its start, or from where it stopped, to its next stop.
type Pass struct {
	Loop
	// ID is the run's.
	ID string

	file     *file
	input    input
	spec     spec
	compiled *engine.Graph
	from     string

	self        string
	driver      *recoveringDriver
	mailbox     *mailbox
	logs        logs
	env         []string
	setsItemEnv bool
}

// Start creates a run of the file, with any bounds in override in place of its own.
func (l Loop) Start(override Bounds) (*Pass, error) {
	p, err := l.newPass(l.File)
	if err != nil {
		return nil, err
	}
	p.input = input{Version: 1, Provider: p.file.provider, File: l.File, StateFile: l.StateFile}
	if p.input.Span, err = override.over(p.file.bounds).span(p.file.step); err != nil {
		return nil, err
	}
	p.input.First, p.compiled = p.position(0, 0), p.graph(0)
	if err := errors.Join(l.checkFree(""), l.checkStateFile()); err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(p.input)
	if err != nil {
		return nil, err
	}
	if p.ID, err = l.Engine.Create(engine.Request{Kind: Kind, Dir: l.Root, Graph: p.compiled, Input: encoded, Spec: []byte("{}")}); err != nil {
		return nil, err
	}
	// Another process may have passed the same check meanwhile.
	if err := l.checkFree(p.ID); err != nil {
		return nil, errors.Join(err, l.Engine.Store.DeleteRun(p.ID))
	}
	return p, l.Engine.Prune(Kind, keptRuns)
}

// Resume prepares to continue the paused or failed run, after sending message if it is not blank.
// The run keeps its range, and takes the prompts from its file as they are now.
func (l Loop) Resume(message string) (*Pass, error) {
	r, err := l.current()
	if errors.Is(err, ErrNoRun) {
		// The project may have been moved during a pause.
		err = cmp.Or(l.checkStateFile(), err)
	}
	if err != nil {
		return nil, err
	}
	if status := r.status(); status == Running {
		return nil, busy(r.run)
	} else if status != Paused && status != Failed {
		return nil, fmt.Errorf("the run is %s and cannot be resumed; start another with 'osf loop run'", status)
	}
	p, err := l.newPass(r.input.File)
	if err != nil {
		return nil, err
	}
	switch name := l.show(r.input.File); {
	case p.file.provider != r.input.Provider:
		return nil, fmt.Errorf("the run's sessions are %s's, but %s now names %s; change it back, or %s", r.input.Provider, name, p.file.provider, giveUp(r.run))
	case r.at.Next != nil && p.file.index(r.at.Next.PromptID) < 0:
		return nil, fmt.Errorf("the run goes on with the prompt %q, which is no longer in %s; put it back, or %s", r.at.Next.PromptID, name, giveUp(r.run))
	}
	p.ID, p.input, p.spec = r.run.ID, r.input, r.spec
	halting := r.at.Control != nil && r.at.Control.Kind == Halt
	if strings.TrimSpace(message) != "" && !halting {
		p.from, p.spec = messageNode, spec{message, r.at}
	} else if r.last.Node == pauseNode {
		p.from = resumeNode
	}
	p.compiled = p.graph(r.last.Number)
	encoded, err := json.Marshal(p.spec)
	if err != nil {
		return nil, err
	}
	return p, l.Engine.Redefine(p.ID, p.compiled, encoded)
}

func (l Loop) newPass(path string) (*Pass, error) {
	f, err := l.read(path)
	if err != nil {
		return nil, err
	}
	config, err := l.agentConfig(f.provider)
	if err != nil {
		return nil, err
	}
	config.Unsaved = !f.sessions
	driver, err := agent.New(config)
	if err = errors.Join(err, config.Check()); err != nil {
		return nil, err
	}
	p := &Pass{Loop: l, file: f, self: selfCommand(), driver: &recoveringDriver{Driver: driver, unsaved: config.UsesRPC()}}
	// Only a new process can have other values, so each item then costs a start.
	// Any script of a loop written for AgentFlow may rely on them.
	p.setsItemEnv = config.UsesRPC() || strings.Contains(f.source, "AGENTFLOW_ITEM_ID") || strings.Contains(f.source, "AGENTFLOW_COUNTER")
	if f.logs {
		p.logs = logs(filepath.Join(filepath.Dir(l.StateFile), "runs"))
	}
	return p, nil
}

func (l Loop) read(path string) (*file, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w; write one (see 'osf loop --help'), or name it with --config", path, fs.ErrNotExist)
	}
	f, problems := readFile(path, l.show(path))
	return f, problems.Err()
}

func (l Loop) agentConfig(provider string) (agent.Config, error) {
	config, err := agent.Load(l.Project, provider)
	config.Site.Root, config.Program, config.PreferRPC, config.LimitPrefix = l.Root, l.Program, true, limitPrefix
	return config, err
}

func (l Loop) show(path string) string { return l.Project.Project(l.Root).Show(path) }

// Execute runs until the loop pauses, halts, fails or completes. A failed run is a state, not an error.
func (p *Pass) Execute(ctx context.Context, follower console.Follower, allowAll bool) (_ State, err error) {
	if p.mailbox, err = openMailbox(); err != nil {
		return State{}, err
	}
	defer p.mailbox.close()
	p.env = []string{controlVariable + "=" + p.mailbox.dir}
	if strings.Contains(p.file.source, "agentflow notify") || strings.Contains(p.file.source, "agentflow halt") {
		path, err := p.mailbox.aliasAgentflow(p.self, p.Project.Getenv("PATH"))
		if err != nil {
			return State{}, err
		}
		p.env = append(p.env, path)
	}
	follower.Title = func(step store.Step) string {
		if step.Kind != string(engine.KindAgent) {
			return ""
		}
		return step.Node
	}
	if _, err := follower.Follow(ctx, p.ID, func(ctx context.Context) (engine.Run, error) {
		return p.Engine.Execute(ctx, p.ID, p.compiled, engine.Options{Driver: p.driver, AllowAll: allowAll, From: p.from})
	}); err != nil {
		return State{}, err
	}
	return p.export(p.ID)
}

// State returns that of the latest run, without contacting any agent.
func (l Loop) State() (State, error) {
	r, err := l.current()
	return r.state(), err
}

// Reopen returns the command that continues the paused run's session in the harness's own interface.
func (l Loop) Reopen() (*exec.Cmd, error) {
	r, err := l.current()
	if err != nil {
		return nil, err
	}
	if r.status() != Paused {
		return nil, fmt.Errorf("the run is %s; only a paused run can be opened", r.status())
	}
	config, err := l.agentConfig(r.input.Provider)
	if err != nil {
		return nil, err
	}
	if config.UsesRPC() && r.at.Session.File == "" {
		return nil, errors.New("the session was not saved; set sessions.enabled to true to keep the next ones")
	}
	return config.Reopen(r.at.Session)
}

// runs returns the loop's own, newest first.
func (l Loop) runs() (own []engine.Run, err error) {
	all, err := l.Engine.Runs(Kind)
	for _, run := range all {
		if run.Dir == l.Root && gjson.GetBytes(run.Input, "stateFile").Str == l.StateFile {
			own = append(own, run)
		}
	}
	return own, err
}

func (l Loop) current() (record, error) {
	runs, err := l.runs()
	if err != nil {
		return record{}, err
	}
	if len(runs) == 0 {
		return record{}, ErrNoRun
	}
	return l.record(runs[0].ID)
}

// checkFree refuses while any run but the one with that id is running or paused.
func (l Loop) checkFree(id string) error {
	runs, err := l.runs()
	for _, run := range runs {
		if status := (record{run: run}).status(); run.ID != id && (status == Running || status == Paused) {
			return busy(run)
		}
	}
	return err
}

func busy(run engine.Run) error {
	if run.Active {
		return fmt.Errorf("the loop is already running; wait for it, or %s", giveUp(run))
	}
	return fmt.Errorf("the loop is paused; continue it with 'osf loop resume', or %s", giveUp(run))
}

func giveUp(run engine.Run) string { return "end the run with 'osf workflow cancel " + run.ID + "'" }
