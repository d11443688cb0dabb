// Package workflow is the one set of operations on workflow files and their runs, under the
// command line, the panel and the MCP tool. Its subpackages are the rest of the runtime.
package workflow

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"strings"

	"github.com/tidwall/gjson"

	"osf/harnesses"
	"osf/workflow/agent"
	"osf/workflow/engine"
	"osf/workflow/script"
	"osf/workflow/store"
)

const (
	// Kind is the kind of the runs of workflow files.
	Kind = "workflow"
	// keptRuns is how many of the newest runs stay in the store.
	keptRuns    = 100
	specVersion = 1
)

// A Service works on the workflows and runs of one project.
type Service struct {
	Site   harnesses.Site
	Engine engine.Engine
}

// A spec is what a run keeps in order to go on as it began, whatever has happened to its files.
type spec struct {
	Version  int           `json:"version"`
	Source   script.Source `json:"source"`
	Harness  string        `json:"harness,omitempty"`
	AllowAll bool          `json:"allowAll,omitempty"`
}

// A Request says which workflow to start, and how.
type Request struct {
	Name string
	// Task becomes the "task" of the input.
	Task string
	// Input is a JSON object, or empty.
	Input string
	// Harness is the one to run agents on. Without it the project's settings choose.
	Harness  string
	AllowAll bool
}

// ErrInput means that a Request's Input is not a JSON object.
var ErrInput = errors.New(`the input must be a JSON object, such as {"everyMinutes": 5}`)

// ErrNoTask means that a Request has no task for a workflow that needs one.
var ErrNoTask = errors.New("needs a task")

func (r Request) input() (json.RawMessage, error) {
	var input map[string]json.RawMessage
	if err := json.Unmarshal([]byte(cmp.Or(r.Input, "{}")), &input); err != nil || input == nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return nil, fmt.Errorf("%w: %w", ErrInput, syntax)
		}
		return nil, ErrInput
	}
	if task := strings.TrimSpace(r.Task); task != "" {
		input["task"], _ = engine.Encode(task)
	}
	return engine.Encode(input)
}

// Create checks all that a run will need, and stores it. Execute or Background should follow.
func (s Service) Create(ctx context.Context, r Request) (engine.Run, error) {
	return s.create(ctx, r, false)
}

func (s Service) create(ctx context.Context, r Request, chat bool) (engine.Run, error) {
	input, err := r.input()
	if err != nil {
		return engine.Run{}, err
	}
	w, err := s.Find(ctx, r.Name)
	if err != nil {
		return engine.Run{}, err
	}
	// A chat's agent can take the task from the conversation.
	if w.Graph.NeedsTask && !chat && !gjson.GetBytes(input, "task").Exists() {
		return engine.Run{}, fmt.Errorf("%s %w", w.Name, ErrNoTask)
	}
	// The harness of a chat is given whether or not it is needed.
	if needsHarness(w.Graph, chat) || !chat && r.Harness != "" {
		if chat && r.Harness == "" {
			return engine.Run{}, errUnknownChat
		}
		if r.Harness, err = s.startableHarness(r.Harness); err != nil {
			return engine.Run{}, err
		}
	}
	encoded, err := json.Marshal(spec{specVersion, w.Source, r.Harness, r.AllowAll})
	if err != nil {
		return engine.Run{}, err
	}
	if err := s.Engine.Prune(Kind, keptRuns-1); err != nil {
		return engine.Run{}, err
	}
	id, err := s.Engine.Create(engine.Request{Kind: Kind, Dir: s.Site.Root, Graph: w.Graph, Input: input, Spec: encoded})
	if err != nil {
		return engine.Run{}, err
	}
	return s.Engine.Run(id)
}

func (s Service) startableHarness(name string) (string, error) {
	config, err := agent.Load(s.Site, name)
	if err != nil {
		return "", err
	}
	return config.Harness.Name, config.Check()
}

// needsHarness reports whether a graph has a step that osf must start an agent for.
func needsHarness(g *engine.Graph, chat bool) bool {
	for _, node := range g.Nodes {
		turn, isAgent := node.(engine.Agent)
		child := engine.Child(node)
		if isAgent && (!chat || !turn.Origin) || node.Kind() == engine.KindDecision || child != nil && needsHarness(child, chat) {
			return true
		}
	}
	return false
}

// Execute takes a created, answered or resumed run as far as it can go. With chat, origin steps
// wait for the chat's agent.
func (s Service) Execute(ctx context.Context, run engine.Run, chat bool) (engine.Run, error) {
	graph, options, err := s.prepare(ctx, run, chat)
	if err != nil {
		if err := s.Engine.Fail(run.ID, err); err != nil {
			return engine.Run{}, err
		}
		return s.Engine.Run(run.ID)
	}
	return s.Engine.Execute(ctx, run.ID, graph, options)
}

func (s Service) prepare(ctx context.Context, run engine.Run, chat bool) (*engine.Graph, engine.Options, error) {
	sp, err := s.spec(run)
	if err != nil {
		return nil, engine.Options{}, err
	}
	options := engine.Options{AllowAll: sp.AllowAll, Chat: chat}
	if key := s.Site.Getenv(jevKeyVariable); key != "" {
		options.Classifier = jev{url: jevURL, key: key}
	}
	graph, err := sp.Source.Graph(ctx)
	if err != nil || !needsHarness(graph, chat) {
		return graph, options, err
	}
	config, err := agent.Load(s.siteOf(run), sp.Harness)
	if err == nil {
		options.Driver, err = agent.New(config)
	}
	return graph, options, err
}

// siteOf returns where a run works, which may be another worktree of the repository.
func (s Service) siteOf(run engine.Run) harnesses.Site { return s.Site.Project(run.Dir) }

func (s Service) spec(run engine.Run) (sp spec, err error) {
	if run.Kind != Kind {
		return sp, fmt.Errorf("run %s belongs to `osf %s`; continue it there", run.ID, run.Kind)
	}
	if err := s.decodeSpec(run, &sp); err != nil {
		return sp, err
	}
	if sp.Version != specVersion {
		return sp, fmt.Errorf("run %s was started by a newer osf; upgrade to continue it", run.ID)
	}
	return sp, nil
}

func (s Service) decodeSpec(run engine.Run, into any) error {
	definition, err := s.Engine.Store.Definition(run.ID)
	if err != nil {
		return err
	}
	return json.Unmarshal(definition.Spec, into)
}

// Answer gives a person's words to a question. If it reports parked, Execute or Background should follow.
func (s Service) Answer(run engine.Run, q store.Question, text string) (parked bool, err error) {
	if q.Kind == store.Permission {
		allow, understood := engine.ParsePermission(text)
		if !understood {
			return false, errors.New("answer a permission request with allow or deny")
		}
		return false, s.Engine.Permit(q, allow)
	}
	if _, err := s.spec(run); err != nil {
		return false, err
	}
	answer := json.RawMessage(cmp.Or(strings.TrimSpace(text), "{}"))
	if !json.Valid(answer) {
		if answer, err = engine.Encode(map[string]string{"text": string(answer)}); err != nil {
			return false, err
		}
	}
	return s.Engine.Answer(q, answer)
}

// Cancel ends a run for good, and returns it once its agents are gone.
func (s Service) Cancel(ctx context.Context, run engine.Run) (engine.Run, error) {
	if err := s.Engine.Cancel(ctx, run.ID); err != nil {
		return run, err
	}
	return s.Engine.Run(run.ID)
}

// Changes are what a run can be given when it is resumed.
type Changes struct {
	// Reload takes the workflow's files as they are now.
	Reload   bool
	AllowAll bool
}

// Resume readies a run that has stopped. Execute or Background should follow.
func (s Service) Resume(ctx context.Context, run engine.Run, changes Changes) error {
	sp, err := s.spec(run)
	switch {
	case err != nil:
		return err
	case run.Status.Final():
		return fmt.Errorf("run %s is already %s; start a new one with: osf workflow start %s", run.ID, run.Status, run.Name)
	case run.Active:
		return fmt.Errorf("run %s is still going; see it with: osf workflow watch %s", run.ID, run.ID)
	}
	if changes != (Changes{}) {
		if err := s.change(ctx, run, sp, changes); err != nil {
			return err
		}
	}
	return s.Engine.Requeue(run.ID)
}

func (s Service) change(ctx context.Context, run engine.Run, sp spec, changes Changes) error {
	sp.AllowAll = sp.AllowAll || changes.AllowAll
	if changes.Reload {
		w, err := Service{Site: s.siteOf(run)}.Find(ctx, run.Name)
		if err != nil {
			return err
		}
		sp.Source = w.Source
	}
	graph, err := sp.Source.Graph(ctx)
	if err != nil {
		return err
	}
	// A run that has no harness yet could be continued by a chat on any.
	if needsHarness(graph, false) {
		if sp.Harness, err = s.startableHarness(sp.Harness); err != nil {
			return err
		}
	}
	encoded, err := json.Marshal(sp)
	if err != nil {
		return err
	}
	return s.Engine.Redefine(run.ID, graph, encoded)
}

// Editable reports whether a run goes by a workflow file of the user's.
func (s Service) Editable(run engine.Run) bool {
	sp, err := s.spec(run)
	return err == nil && !sp.Source.Bundled()
}

// Edited reports whether a run's workflow now differs from the one it goes by.
func (s Service) Edited(ctx context.Context, run engine.Run) bool {
	sp, err := s.spec(run)
	if err != nil {
		return false
	}
	w, err := Service{Site: s.siteOf(run)}.Find(ctx, run.Name)
	return err == nil && !maps.Equal(w.Source.Files, sp.Source.Files)
}

// Reopen returns the command that shows a step's session in its harness.
func (s Service) Reopen(run engine.Run, step store.Step) (*exec.Cmd, error) {
	switch {
	case step.Session == "":
		return nil, errors.New("this step has no session of its own")
	case run.Active && step.Finished.IsZero():
		return nil, errors.New("the agent is still using this session; open it when the step has ended")
	}
	// Runs of other kinds record their harness under the same key.
	var sp struct{ Harness string }
	if err := s.decodeSpec(run, &sp); err != nil {
		return nil, err
	}
	config, err := agent.Load(s.siteOf(run), sp.Harness)
	if err != nil {
		return nil, err
	}
	return config.Reopen(agent.Session{ID: step.Session, File: step.SessionFile})
}
