package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"osf/workflow"
	"osf/workflow/console"
	"osf/workflow/engine"
	"osf/workflow/store"
)

// recentSteps is how many steps a reply names.
const recentSteps = 20

// workflowTools returns the tool that has every action, and one for those that are not the user's to
// decide: a harness asks before every call of a tool, or before none.
func (s *Server) workflowTools() []tool {
	const shared = `"name":` + stringSchema + `,"runId":` + stringSchema + `,"question":` + stringSchema + `,"result":` + stringSchema
	return []tool{{
		name:        "workflow",
		description: "Run a workflow graph, only if the user explicitly asks for one. Follow each reply's next.",
		schema: `{"type":"object","required":["action"],"properties":{
			"action":{"type":"string","enum":["list","start","status","cancel","submit","answer"]},` + shared + `,
			"task":` + stringSchema + `,
			"input":{"type":"string","description":"JSON object"},
			"value":{"type":"string","description":"The user's own answer"}}}`,
		question: workflowQuestion,
		fallback: "osf workflow",
		call:     s.workflowCall("list", "start", "status", "cancel", "submit", "answer", "graph"),
	}, {
		name:        "workflow_follow",
		description: "The workflow actions that need no approval.",
		schema: `{"type":"object","required":["action"],"properties":{
			"action":{"type":"string","enum":["list","status","graph","submit"]},` + shared + `}}`,
		harmless: true,
		call:     s.workflowCall("list", "status", "graph", "submit"),
	}}
}

func (s *Server) workflowCall(actions ...string) func(context.Context, *project, json.RawMessage) (any, bool, error) {
	return func(ctx context.Context, p *project, input json.RawMessage) (any, bool, error) {
		call, err := decode[workflowCall](asStrings(input))
		if err != nil {
			return nil, false, fmt.Errorf("the input is not valid: %w", err)
		}
		if !slices.Contains(actions, call.Action) {
			return nil, false, fmt.Errorf("this tool has no action %q; it has %s", call.Action, strings.Join(actions, ", "))
		}
		reply, err := call.do(ctx, workflow.Service{Site: s.Env.Project(p.dir), Engine: engine.Engine{Store: p.store}}, p.client)
		return reply, false, err
	}
}

type workflowCall struct {
	Action, Name, Task, Input, RunID, Result, Value string
	Question                                        int64 `json:",string"`
}

// workflowQuestion words the calls that are the user's to decide. One that cannot be read is refused later.
func workflowQuestion(input json.RawMessage) string {
	switch c, _ := decode[workflowCall](asStrings(input)); c.Action {
	case "start":
		return fmt.Sprintf("Start the workflow %q? Its agents will work in this project without you.\n\nTask: %q\nInput: %q", c.Name, c.Task, c.Input)
	case "answer":
		return fmt.Sprintf("Give this as your answer to the checkpoint of run %q?\n\n%q", cmp.Or(c.RunID, "current"), c.Value)
	}
	return ""
}

// asStrings forgives the two things models do with text arguments: they send a JSON value in
// place of its text, and blanks for those they do not use.
func asStrings(input json.RawMessage) json.RawMessage {
	var arguments map[string]json.RawMessage
	if len(input) > maxInputBytes || json.Unmarshal(input, &arguments) != nil {
		return input
	}
	texts := map[string]string{}
	for name, value := range arguments {
		if text := engine.Text(value); strings.TrimSpace(text) != "" && string(value) != "null" {
			texts[name] = text
		}
	}
	encoded, _ := engine.Encode(texts)
	return encoded
}

func (c workflowCall) do(ctx context.Context, service workflow.Service, client string) (any, error) {
	chat := service.Chat(client)
	var run engine.Run
	var err error
	switch c.Action {
	case "list":
		listings, err := service.List(ctx)
		return map[string]any{"workflows": listings}, err
	case "graph":
		drawing, err := c.draw(ctx, service)
		return map[string]string{"graph": drawing, "next": "Show the graph unchanged, in a code block."}, err
	case "start":
		run, err = chat.Start(ctx, c.Name, c.Task, c.Input)
	case "status":
		run, err = service.Current(c.RunID)
	case "cancel":
		run, err = chat.Cancel(ctx, c.RunID)
	case "answer":
		run, err = chat.Answer(ctx, c.RunID, c.Question, c.Value)
	case "submit":
		if c.Result == "" {
			return nil, errors.New("submit needs a result")
		}
		run, err = chat.Submit(ctx, c.RunID, c.Question, c.Result)
	}
	if err != nil {
		return nil, err
	}
	return describeRun(service, run)
}

func (c workflowCall) draw(ctx context.Context, service workflow.Service) (string, error) {
	shape, steps, err := service.Picture(ctx, cmp.Or(c.Name, c.RunID))
	if err != nil {
		return "", err
	}
	return console.Draw(shape, steps), nil
}

type runReply struct {
	RunID    string          `json:"runId"`
	Name     string          `json:"name"`
	Status   store.Status    `json:"status"`
	Exit     string          `json:"exit,omitempty"`
	Error    string          `json:"error,omitempty"`
	Steps    []string        `json:"steps,omitempty"`
	Output   json.RawMessage `json:"output,omitempty"`
	Question string          `json:"question,omitempty"`
	Prompt   string          `json:"prompt,omitempty"`
	Next     string          `json:"next"`
}

func describeRun(service workflow.Service, run engine.Run) (runReply, error) {
	reply := runReply{RunID: run.ID, Name: run.Name, Status: run.Status, Exit: run.Exit, Error: run.Error, Output: run.Output, Next: nextInChat(run)}
	if len(run.Questions) > 0 {
		reply.Prompt = run.Questions[0].Prompt
	}
	if len(run.Questions) > 1 {
		reply.Question = strconv.FormatInt(run.Questions[0].ID, 10)
		reply.Next += " Pass question too."
	}
	steps, err := service.Engine.Steps(run, recentSteps)
	for _, step := range steps {
		reply.Steps = append(reply.Steps, strings.TrimSpace(fmt.Sprintf("%s: %s %s", step.Path, step.Status, console.Note(step))))
	}
	return reply, err
}

func nextInChat(run engine.Run) string {
	switch {
	case run.Status == store.Failed:
		return "Tell the user the error. In a terminal they can continue with: " + console.HowToResume(run)
	case run.Status.Final():
		return "Tell the user how it ended."
	case len(run.Questions) == 0:
		return "It goes on in the background. Tell the user, and end your turn without polling. They can ask with /workflow status, " +
			"or follow it in a terminal with: osf workflow watch " + run.ID
	case run.Questions[0].Kind == store.Handover:
		return "This step is yours: do what prompt says, then call workflow_follow with action submit, runId and your result."
	case run.Questions[0].Kind == store.Checkpoint:
		return "Show the user prompt and end your turn. When they reply, call workflow with action answer, runId and their words as value. Never answer for them."
	}
	return "An agent asks for the permission in prompt. Only the user can answer, in a terminal. " + console.HowToAnswer(run, run.Questions[0])
}
