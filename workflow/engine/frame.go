package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"osf/workflow/store"
)

// A frame is one pass through a graph. Its stored steps are its whole state.
type frame struct {
	*execution
	graph *Graph
	scope store.Scope
	input json.RawMessage
	// from, if set, is the node to continue at whatever ran last.
	from string
	// prefix and depth place the frame's steps below their parent.
	prefix string
	depth  int
	// parallel says that other frames may be running.
	parallel bool

	outputs map[string]json.RawMessage
}

// A Result is how a pass through a graph ended.
type Result struct {
	Exit string `json:"exit,omitempty"`
	// Outputs holds the latest output of each node that ran.
	Outputs map[string]json.RawMessage `json:"outputs,omitempty"`
	// Error is set in place of the others for a branch of a Map that failed.
	Error string `json:"error,omitempty"`

	lastNode string
	last     json.RawMessage
}

func (f *frame) walk(ctx context.Context) (Result, error) {
	s, err := f.restore()
	if err != nil {
		return Result{}, err
	}
	for {
		if ctx.Err() != nil {
			return Result{}, context.Cause(ctx)
		}
		if s.record.Status != store.Done {
			if err := s.run(ctx); err != nil {
				return Result{}, err
			}
		}
		next, err := f.graph.route(ctx, s)
		if err != nil {
			return Result{}, err
		}
		if node := s.record.Node; next == "" {
			return Result{Exit: f.graph.ExitAt(node), Outputs: f.outputs, lastNode: node, last: f.outputs[node]}, nil
		}
		if limit := cmp.Or(f.graph.MaxSteps, DefaultMaxSteps); s.record.Number >= limit {
			return Result{}, fmt.Errorf("%s reached its limit of %d steps before %s; end the cycle sooner, or raise maxSteps", f.graph.Name, limit, next)
		}
		s = f.newStep(next, s.record.Number+1)
	}
}

// restore loads the frame's outputs, and returns its last step or the one to begin with.
func (f *frame) restore() (*Step, error) {
	stored, err := f.store.Progress(f.scope)
	if err != nil {
		return nil, err
	}
	f.outputs = map[string]json.RawMessage{}
	var last store.Step
	for _, last = range stored {
		if last.Status == store.Done {
			f.outputs[last.Node] = last.Output
		}
	}
	node := cmp.Or(f.from, last.Node, f.graph.Start)
	if f.graph.Nodes[node] == nil {
		return nil, fmt.Errorf("%s has no node %q to continue at", f.graph.Name, node)
	}
	s := f.newStep(node, last.Number+1)
	if f.from == "" && last.ID != 0 {
		last.Kind = s.record.Kind
		s.record = last
	}
	return s, nil
}

func (f *frame) newStep(node string, number int) *Step {
	return &Step{Input: f.input, Outputs: f.outputs, frame: f, record: store.Step{
		Scope: f.scope, Number: number, Depth: f.depth, Path: f.prefix + node, Node: node, Kind: string(f.graph.Nodes[node].Kind()),
	}}
}

// A stepError is a failure with the path of the innermost step it came from.
type stepError struct {
	path  string
	cause error
}

func (e stepError) Error() string { return fmt.Sprintf("step %s: %v", e.path, e.cause) }
func (e stepError) Unwrap() error { return e.cause }

func locate(path string, err error) error {
	if _, located := errors.AsType[stepError](err); located || err == nil {
		return err
	}
	return stepError{path, err}
}
