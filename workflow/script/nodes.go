package script

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/dop251/goja"

	"osf/assets"
	"osf/settings"
	"osf/workflow/agent"
	"osf/workflow/engine"
)

// asksForObject follows the prompt of a step whose output is JSON.
const asksForObject = "\n\nGive your result as one JSON object, with nothing after it."

const maxWait = 366 * 24 * time.Hour

func (b *builder) node(f fields) engine.Node {
	switch engine.Kind(f.text("type")) {
	case engine.KindCompute:
		f.only("run")
		f.require("run")
		return engine.Compute{Run: f.computed("run", b.anyValue)}
	case engine.KindAgent:
		return b.agentNode(f)
	case engine.KindDecision:
		return decisionNode(f)
	case engine.KindCheckpoint:
		f.only("prompt")
		return engine.Checkpoint{Prompt: f.prompt()}
	case engine.KindWait:
		f.only("ms")
		return engine.Wait{For: f.constantOrComputed("ms", "a number", goja.IsNumber, duration)}
	case engine.KindInclude:
		f.only("workflow", "input")
		return engine.Include{Graph: f.child(), Input: f.computed("input", b.anyValue)}
	case engine.KindMap:
		f.only("workflow", "items", "limit", "keepGoing")
		f.require("items")
		return engine.Map{Graph: f.child(), Items: f.computed("items", b.items), Limit: f.count("limit"), KeepGoing: f.flag("keepGoing")}
	}
	f.report("", "%s must be made by compute, agent, decision, checkpoint, wait, includeWorkflow or mapWorkflow", f.what)
	return nil
}

func (f fields) child() *engine.Graph {
	return f.workflow(f, f.get("workflow"), "the workflow of "+f.what)
}

func (b *builder) agentNode(f fields) engine.Node {
	f.only("prompt", "output", "session", "validate", "role", "model")
	prompt, validate := f.prompt(), f.function("validate")
	wantsObject := f.oneOf("output", "json", "assistant") == "json"
	role, model := strings.TrimPrefix(f.text("role"), assets.Prefix), f.text("model")
	if role != "" && b.roles != nil && b.roles() != nil && !slices.Contains(b.roles(), role) {
		f.report("role", "there is no role %q; %s", role, settings.Suggest(role, b.roles()))
	}
	return engine.Agent{
		Origin: f.oneOf("session", "child", "origin") == "origin",
		Turn: func(ctx context.Context, s *engine.Step) (agent.Turn, error) {
			text, err := prompt(ctx, s)
			if wantsObject {
				text += asksForObject
			}
			return agent.Turn{Text: text, Role: role, Model: model}, err
		},
		Output: func(ctx context.Context, s *engine.Step, reply string) (any, error) {
			output, err := agentOutput(reply, wantsObject)
			if err != nil || validate == nil {
				return output, err
			}
			return output, b.enter(ctx, s, f.site, func() {
				if !b.call(validate, b.fromJSON(output), b.context(s)).ToBoolean() {
					panic(refusal(fmt.Sprintf("validate refused the agent's result: %.300s", output)))
				}
			})
		},
	}
}

func agentOutput(reply string, wantsObject bool) (json.RawMessage, error) {
	if !wantsObject {
		return engine.Encode(reply)
	}
	object, err := engine.Object(reply)
	if err != nil {
		return nil, fmt.Errorf("%w: %.200q", err, reply)
	}
	return object, nil
}

func decisionNode(f fields) engine.Node {
	f.only("prompt", "choices", "minConfidence")
	f.require("choices")
	node := engine.Decision{Prompt: f.prompt()}
	for _, choice := range f.list("choices") {
		if !goja.IsString(choice) {
			f.report("choices", "the choices of %s must be strings, not %s", f.what, describe(choice))
			break
		}
		node.Choices = append(node.Choices, choice.String())
	}
	if gate := f.typed("minConfidence", "a number", goja.IsNumber); gate != nil {
		node.MinConfidence = new(gate.ToFloat())
	}
	return node
}

func (f fields) prompt() engine.Func[string] {
	return f.constantOrComputed("prompt", "a string", goja.IsString, func(value goja.Value) string {
		if strings.TrimSpace(value.String()) == "" {
			panic(refusal("the prompt is blank"))
		}
		return value.String()
	})
}

func (f fields) condition(from string) engine.Func[bool] {
	when := f.function("when")
	if when == nil {
		return nil
	}
	return func(ctx context.Context, s *engine.Step) (bool, error) {
		return f.within(ctx, s, func() bool {
			argument := f.context(s)
			f.setLazily(argument, "output", s.Outputs[from])
			return f.call(when, argument).ToBoolean()
		})
	}
}

// within returns what work computes in the sandbox.
func (f fields) within[T any](ctx context.Context, s *engine.Step, work func() T) (T, error) {
	// Work that had to be abandoned may still write its result.
	result := new(T)
	if err := f.enter(ctx, s, f.site, func() { *result = work() }); err != nil {
		return *new(T), err
	}
	return *result, nil
}

// computed returns a function field, or nil if there is none.
func (f fields) computed[T any](key string, convert func(goja.Value) T) engine.Func[T] {
	fn := f.function(key)
	if fn == nil {
		return nil
	}
	return func(ctx context.Context, s *engine.Step) (T, error) {
		return f.within(ctx, s, func() T { return convert(f.call(fn, f.context(s))) })
	}
}

// constantOrComputed returns a required field that is a value, or a function that gives one.
func (f fields) constantOrComputed[T any](key, want string, fits func(goja.Value) bool, convert func(goja.Value) T) engine.Func[T] {
	f.require(key)
	if isFunction(f.get(key)) {
		return f.computed(key, func(value goja.Value) T {
			if !fits(value) {
				panic(refusal(fmt.Sprintf("%q must return %s, not %s", key, want, describe(value))))
			}
			return convert(value)
		})
	}
	value := f.typed(key, want+" or a function", fits)
	if value == nil {
		return nil
	}
	var constant T
	if err := f.try(f.site, func() { constant = convert(value) }); err != nil {
		f.problems = append(f.problems, *err)
	}
	return engine.Const(constant)
}

func duration(ms goja.Value) time.Duration {
	if n := ms.ToFloat(); math.IsNaN(n) || n < 0 || n > float64(maxWait.Milliseconds()) {
		panic(refusal(fmt.Sprintf("cannot wait for %s ms; a wait lasts from 0 to %.0f days", ms, maxWait.Hours()/24)))
	}
	return time.Duration(ms.ToFloat() * float64(time.Millisecond))
}

func (b *sandbox) anyValue(value goja.Value) any { return b.toJSON(value) }

func (b *sandbox) items(value goja.Value) (items []any) {
	if !isList(value) {
		panic(refusal(`"items" must return a list, not ` + describe(value)))
	}
	b.vm.ForOf(value, func(item goja.Value) bool {
		items = append(items, b.toJSON(item))
		return len(items) <= engine.MaxBranches
	})
	return items
}
