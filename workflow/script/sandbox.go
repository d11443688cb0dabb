package script

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"runtime/metrics"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"

	"osf/workflow/agent"
	"osf/workflow/engine"
)

// The limits on loading a file, and on each call of one of its functions.
const (
	timeLimit   = 5 * time.Second
	memoryLimit = 512 << 20
	callDepth   = 2000
	logLimit    = 1 << 20
)

const (
	checkInterval = 10 * time.Millisecond
	// stopGrace is how long a script gets to notice an interrupt. A built-in function never does.
	stopGrace = time.Second
)

// A sandbox runs the code of one workflow, one call at a time. The interpreter has only the
// language's own objects; console is the one that is added.
type sandbox struct {
	Source
	lines map[string]lineMap

	mu               sync.Mutex
	vm               *goja.Runtime
	parse, stringify goja.Callable
	// step is where console writes, and logged how much it has written in this call.
	step   *engine.Step
	logged int
	// lost is set once a call could not be stopped, which leaves vm unusable.
	lost error
}

func newSandbox(source Source) *sandbox {
	b := &sandbox{Source: source, lines: map[string]lineMap{}, vm: goja.New()}
	b.vm.SetMaxCallStackSize(callDepth)
	// Code given to eval could otherwise name a file as its source map.
	b.vm.SetParserOptions(parser.WithDisableSourceMaps)
	builtin := b.vm.Get("JSON").ToObject(b.vm)
	b.parse, _ = goja.AssertFunction(builtin.Get("parse"))
	b.stringify, _ = goja.AssertFunction(builtin.Get("stringify"))
	console := b.vm.NewObject()
	for _, level := range []string{"log", "info", "debug", "warn", "error"} {
		_ = console.Set(level, b.log)
	}
	_ = b.vm.Set("console", console)
	return b
}

func (b *sandbox) log(call goja.FunctionCall) goja.Value {
	if b.step == nil || b.logged > logLimit {
		return goja.Undefined()
	}
	var words []string
	for _, argument := range call.Arguments {
		// As JSON, an error would be {} and undefined would be null.
		if object, ok := argument.(*goja.Object); ok && object.ClassName() != "Error" {
			words = append(words, engine.Text(b.toJSON(argument)))
		} else {
			words = append(words, argument.String())
		}
	}
	line := strings.Join(words, " ")
	if b.logged += len(line) + 100; b.logged > logLimit {
		line = "(the rest of this function's log is left out)"
	}
	b.step.Log(agent.Event{Kind: agent.Notice, Text: line})
	return goja.Undefined()
}

// enter runs work, which may use the interpreter and panic with what a script throws, within the
// limits. An error that names no line of its own gets that of site.
func (b *sandbox) enter(ctx context.Context, step *engine.Step, site goja.Value, work func()) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.lost != nil {
		return b.lost
	}
	b.step, b.logged = step, 0
	b.vm.ClearInterrupt()
	var problem *Problem
	done := make(chan struct{})
	go func() {
		defer close(done)
		problem = b.try(site, work)
	}()
	if exceeded := watch(ctx, done); exceeded != nil {
		b.vm.Interrupt(exceeded)
		select {
		case <-done:
		case <-time.After(stopGrace):
			b.lost = Problem{File: b.Entry, Message: exceeded.Error()}
			return b.lost
		}
	}
	if problem != nil {
		return *problem
	}
	return nil
}

// watch returns nil once done is closed, or else the limit that was exceeded first.
func watch(ctx context.Context, done <-chan struct{}) error {
	ticker := time.NewTicker(checkInterval)
	defer ticker.Stop()
	deadline, ceiling := time.Now().Add(timeLimit), heapSize()+memoryLimit
	for {
		select {
		case <-done:
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-ticker.C:
		}
		switch {
		case time.Now().After(deadline):
			return fmt.Errorf("the code ran for more than %s", timeLimit)
		case heapSize() > ceiling:
			return fmt.Errorf("the code used more than %d MiB of memory", memoryLimit>>20)
		}
	}
}

func heapSize() uint64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// A refusal is panicked with to end a call with a message of ours.
type refusal string

func (b *sandbox) try(site goja.Value, work func()) (problem *Problem) {
	defer func() {
		if cause := recover(); cause != nil {
			problem = new(b.explain(cause, site))
		}
	}()
	if thrown := b.vm.Try(work); thrown != nil {
		return new(b.explain(thrown, site))
	}
	return nil
}

func (b *sandbox) explain(cause any, site goja.Value) (problem Problem) {
	problem = Problem{File: b.Entry, Message: "the code threw a value that has no text"}
	// Describing a thrown value runs more of the script, which can fail in turn.
	defer func() { _ = recover() }()
	b.vm.ClearInterrupt()
	problem.File, problem.Line = b.place(site)
	var stack []goja.StackFrame
	switch cause := cause.(type) {
	case *goja.InterruptedError:
		problem.Message, stack = fmt.Sprint(cause.Value()), cause.Stack()
	case *goja.StackOverflowError:
		problem.Message, stack = fmt.Sprintf("calls nest more than %d deep", callDepth), cause.Stack()
	case *goja.Exception:
		problem.Message, stack = strings.TrimPrefix(strings.TrimPrefix(cause.Value().String(), "GoError: "), "Error: "), cause.Stack()
	case Problem:
		return cause
	default:
		problem.Message = fmt.Sprint(cause)
	}
	if file, line, ok := b.innermost(stack); ok {
		problem.File, problem.Line = file, line
	}
	return problem
}

// place returns where an Error was made, or else the entry file.
func (b *sandbox) place(site goja.Value) (file string, line int) {
	if site != nil {
		if file, line, ok := b.innermost(b.vm.Try(func() { panic(site) }).Stack()); ok {
			return file, line
		}
	}
	return b.Entry, 0
}

// innermost returns the first position of a stack that lies in the source.
func (b *sandbox) innermost(stack []goja.StackFrame) (file string, line int, ok bool) {
	for _, frame := range stack {
		at := frame.Position()
		if b.lines[at.Filename] == nil {
			continue
		}
		if lines, err := b.lines[at.Filename](); err == nil {
			if _, _, line, _, ok := lines.Source(at.Line, at.Column-1); ok {
				return at.Filename, line, true
			}
		}
	}
	return "", 0, false
}

// The methods below are for use within enter.

// must passes on what a script threw.
func must(value goja.Value, err error) goja.Value {
	if err != nil {
		panic(err)
	}
	return value
}

// call calls a function and, if it is asynchronous, returns what it resolves to.
func (b *sandbox) call(fn goja.Callable, arguments ...goja.Value) goja.Value {
	result := must(fn(goja.Undefined(), arguments...))
	if object, ok := result.(*goja.Object); !ok || object.ExportType() != reflect.TypeFor[*goja.Promise]() {
		return result
	}
	promise := result.Export().(*goja.Promise)
	switch promise.State() {
	case goja.PromiseStateRejected:
		panic(promise.Result())
	case goja.PromiseStatePending:
		panic(refusal("the function waits for something that never happens; a workflow has no timers, so use a wait node"))
	}
	return promise.Result()
}

func (b *sandbox) fromJSON(value json.RawMessage) goja.Value {
	if value == nil {
		return goja.Undefined()
	}
	return must(b.parse(goja.Undefined(), b.vm.ToValue(string(value))))
}

func (b *sandbox) toJSON(value goja.Value) json.RawMessage {
	text := must(b.stringify(goja.Undefined(), value))
	if goja.IsUndefined(text) {
		return json.RawMessage("null")
	}
	return json.RawMessage(text.String())
}

// context returns the argument of a workflow's functions. A value is parsed only if it is read.
func (b *sandbox) context(s *engine.Step) *goja.Object {
	context, outputs := b.vm.NewObject(), b.vm.NewObject()
	for _, id := range slices.Sorted(maps.Keys(s.Outputs)) {
		b.setLazily(outputs, id, s.Outputs[id])
	}
	b.setLazily(context, "input", s.Input)
	_ = context.Set("outputs", outputs)
	return context
}

func (b *sandbox) setLazily(object *goja.Object, key string, value json.RawMessage) {
	parsed := sync.OnceValue(func() goja.Value { return b.fromJSON(value) })
	getter := b.vm.ToValue(func(goja.FunctionCall) goja.Value { return parsed() })
	_ = object.DefineAccessorProperty(key, getter, nil, goja.FLAG_TRUE, goja.FLAG_TRUE)
}
