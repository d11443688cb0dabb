package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"osf/workflow/store"
)

const (
	// plainExit is the exit of a child graph that names none.
	plainExit = "done"
	// defaultLimit is how many branches of a Map run at once unless it says otherwise.
	defaultLimit = 4
	// MaxBranches is the most items that one Map may have.
	MaxBranches = 10_000
)

// Include runs a child graph. Its output is {choice, exit, outputs}, where choice is the exit.
type Include struct {
	Graph *Graph
	// Input gives the child its input. Without it the child gets its parent's.
	Input Func[any]
}

// Kind implements Node.
func (Include) Kind() Kind { return KindInclude }

func (n Include) run(ctx context.Context, s *Step) (any, error) {
	if n.Input == nil {
		n.Input = Const[any](s.Input)
	}
	if err := s.fixInput(ctx, n.Input); err != nil {
		return nil, err
	}
	child := s.child(n.Graph, s.record.Input)
	result, err := child.walkToExit(ctx)
	return struct {
		Choice string `json:"choice"`
		Result
	}{result.Exit, result}, err
}

// Map runs a child graph once for each item, in parallel, with the item as its input. Its output
// is a list of Result in the order of the items.
type Map struct {
	Graph *Graph
	Items Func[[]any]
	// Limit is how many branches run at once.
	Limit int
	// KeepGoing reports a branch's failure in its Result. Otherwise the first stops the rest.
	KeepGoing bool
}

// Kind implements Node.
func (Map) Kind() Kind { return KindMap }

func (n Map) run(ctx context.Context, s *Step) (any, error) {
	var items []json.RawMessage
	if err := s.fixInput(ctx, n.items); err != nil {
		return nil, err
	}
	if err := json.Unmarshal(s.record.Input, &items); err != nil {
		return nil, err
	}
	results := make([]Result, len(items))
	var parked atomic.Bool
	branches, ctx := errgroup.WithContext(ctx)
	branches.SetLimit(cmp.Or(n.Limit, defaultLimit))
	for i, item := range items {
		child := s.child(n.Graph, item)
		child.scope.Branch, child.prefix, child.parallel = i, fmt.Sprintf("%s[%d]/", s.record.Path, i), true
		branches.Go(func() (err error) {
			results[i], err = child.walkToExit(ctx)
			switch {
			case errors.Is(err, errParked):
				parked.Store(true)
			case err != nil && n.KeepGoing && ctx.Err() == nil:
				results[i] = Result{Error: err.Error()}
			default:
				return err
			}
			return nil
		})
	}
	if err := branches.Wait(); err != nil {
		return nil, err
	}
	if parked.Load() {
		return nil, errParked
	}
	return results, nil
}

func (n Map) items(ctx context.Context, s *Step) ([]any, error) {
	items, err := n.Items(ctx, s)
	if len(items) > MaxBranches {
		return nil, fmt.Errorf("it has more than %d items", MaxBranches)
	}
	return items, err
}

// fixInput stores what a step gives its children, so that every attempt gives them the same.
func (s *Step) fixInput[T any](ctx context.Context, input Func[T]) error {
	if s.record.Input != nil {
		return nil
	}
	value, err := input(ctx, s)
	if err != nil {
		return err
	}
	if s.record.Input, err = Encode(value); err != nil {
		return err
	}
	return s.save()
}

func (s *Step) child(g *Graph, input json.RawMessage) *frame {
	return &frame{
		execution: s.frame.execution, graph: g, input: input,
		scope:  store.Scope{Run: s.record.Run, Parent: s.record.ID},
		prefix: s.record.Path + "/", depth: s.record.Depth + 1, parallel: s.frame.parallel,
	}
}

func (f *frame) walkToExit(ctx context.Context) (Result, error) {
	result, err := f.walk(ctx)
	if err != nil || result.Exit != "" {
		return result, err
	}
	if len(f.graph.Exits) > 0 {
		return Result{}, fmt.Errorf("%s ended at %s, which is none of its exits", f.graph.Name, result.lastNode)
	}
	result.Exit = plainExit
	return result, nil
}
