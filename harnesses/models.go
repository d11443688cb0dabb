package harnesses

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
)

// ModelList is how a harness is asked for its models.
type ModelList struct {
	// Args make its program print one model per line, the id first.
	Args []string
	// Field is the gjson path of the ids, for a program that prints JSON instead.
	Field string
	// Partial is whether the harness also takes models that it does not list.
	Partial bool
}

// Models asks the harness for the ids of the models it offers at site. It takes
// seconds, and leaves no process behind. A harness that cannot tell returns none.
func (h *Harness) Models(ctx context.Context, site Site) ([]string, error) {
	if h.ListModels.Args == nil {
		return nil, nil
	}
	probes, err := h.Probes(ctx, site)
	if err != nil {
		return nil, err
	}
	if len(probes) == 0 {
		return nil, fmt.Errorf("%s is not on PATH", h.Binaries[0])
	}
	return probes[0].Models(ctx, h.ListModels)
}

// Models returns the ids that the program lists, in its order.
func (p Probe) Models(ctx context.Context, list ModelList) (ids []string, err error) {
	ask := list.ask
	if p.Edition.Models != nil {
		ask = p.Edition.Models
	}
	err = p.guard(func(p Probe) error {
		ids, err = ask(ctx, p)
		return err
	})
	return ids, err
}

func (list ModelList) ask(ctx context.Context, p Probe) ([]string, error) {
	out, err := p.output(ctx, list.Args...)
	if err != nil {
		return nil, err
	}
	if list.Field != "" {
		if ids := gjson.Get(out, list.Field); ids.IsArray() {
			return texts(ids), nil
		}
		return nil, errors.New("the list of models is not in the expected form")
	}
	var ids []string
	for line := range strings.Lines(out) {
		if words := strings.Fields(line); len(words) > 0 && strings.Contains(words[0], "/") {
			ids = append(ids, words[0])
		}
	}
	return ids, nil
}
