package loop

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"strings"
)

// Bounds are a loop's range as a file or the command line gives it. Nil is unset.
type Bounds struct{ Start, End, Count *int64 }

// over returns base with the bounds that b sets. An end replaces a count, and the reverse.
func (b Bounds) over(base Bounds) Bounds {
	if b.Start != nil {
		base.Start = b.Start
	}
	if b.End != nil || b.Count != nil {
		base.End, base.Count = b.End, b.Count
	}
	return base
}

// A span is the counters of a run. They are computed, so a loop of any length costs the same.
type span struct {
	Start int64 `json:"start"`
	Step  int64 `json:"step"`
	Items int64 `json:"items"`
}

// span needs a start and a positive step.
func (b Bounds) span(step int64) (span, error) {
	s := span{Start: *b.Start, Step: step}
	// Differences of counters fit only unsigned.
	distance := func(to int64) uint64 { return uint64(to) - uint64(s.Start) }
	switch {
	case (b.End == nil) == (b.Count == nil):
		return s, errors.New("exactly one of end and count must be set")
	case b.End != nil && *b.End < s.Start:
		return s, fmt.Errorf("the end, %d, is before the start, %d", *b.End, s.Start)
	case b.End != nil:
		s.Items = int64(min(distance(*b.End)/uint64(step), math.MaxInt64-1)) + 1
	case *b.Count <= 0:
		return s, fmt.Errorf("the count is %d, but must be at least 1", *b.Count)
	case uint64(*b.Count-1) > distance(math.MaxInt64)/uint64(step):
		return s, errors.New("the counter would overflow 64 bits")
	default:
		s.Items = *b.Count
	}
	return s, nil
}

func (s span) counter(index int64) int64 { return s.Start + index*s.Step }

// turns bounds the turns of a run with so many prompts.
func (s span) turns(prompts int) int {
	high, low := bits.Mul64(uint64(s.Items), uint64(prompts))
	if high > 0 {
		low = math.MaxUint64
	}
	return int(min(low, math.MaxInt/2))
}

// Each kind of template may use the variables of the one before, and more.
var (
	notifyVariables = []string{"counter", "counter_padded", "iteration", "iteration_index", "repo_root", "item_id", "notify_command", "halt_command", "message"}
	promptVariables = notifyVariables[:8]
	itemVariables   = notifyVariables[:5]
)

// variables returns the values for the item at index.
func (p *Pass) variables(index int64) variables {
	counter := p.input.Span.counter(index)
	v := variables{
		"counter":         numberValue(counter),
		"counter_padded":  textValue(fmt.Sprintf("%03d", counter)),
		"iteration":       numberValue(index + 1),
		"iteration_index": numberValue(index),
		"repo_root":       textValue(p.Root),
	}
	item := p.file.itemID.render(v)
	v["item_id"] = textValue(item)
	v["notify_command"] = textValue(p.self + " loop notify --message " + shellQuote("Input is needed for "+item+"."))
	v["halt_command"] = textValue(p.self + " loop halt --message " + shellQuote("Stopped at "+item+"."))
	return v
}

func shellQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
