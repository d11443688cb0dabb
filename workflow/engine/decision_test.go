package engine

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"osf/workflow/agent"
	"osf/workflow/store"
)

type classifierFunc func(context.Context) (Verdict, error)

func (f classifierFunc) Classify(ctx context.Context, _ string, _ []string, _ json.RawMessage) (Verdict, error) {
	return f(ctx)
}

func TestDecision(t *testing.T) {
	picks := func(choice string, confidence *float64) Classifier {
		return classifierFunc(func(context.Context) (Verdict, error) { return Verdict{choice, "jev", confidence, nil}, nil })
	}
	down := classifierFunc(func(context.Context) (Verdict, error) { return Verdict{}, errors.New("down") })
	silent := classifierFunc(func(ctx context.Context) (Verdict, error) { <-ctx.Done(); return Verdict{}, ctx.Err() })
	for name, c := range map[string]struct {
		classifier     Classifier
		gate           *float64
		reply          string
		choice, source string
	}{
		"confident":                  {picks("drop", new(0.65)), new(0.65), "", "drop", "jev"},
		"not confident":              {picks("drop", new(0.64)), new(0.65), "", Uncertain, "jev"},
		"no confidence":              {picks("drop", nil), new(0.65), "", Uncertain, "jev"},
		"no gate":                    {picks("drop", new(0.1)), nil, "", "drop", "jev"},
		"unlisted choice":            {picks("other", new(1.0)), nil, "keep", "keep", SourceModel},
		"classifier fails":           {down, nil, `I pick {"choice": "drop"}`, "drop", SourceModel},
		"classifier is silent":       {silent, nil, "keep", "keep", SourceModel},
		"bare word":                  {nil, nil, "**Keep**.\n", "keep", SourceModel},
		"the model passes no gate":   {nil, new(0.0), `{"choice":"keep","confidence":1}`, Uncertain, SourceModel},
		"the model must make a pick": {nil, nil, "keep or drop", "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tr := newTrial(t, chain(Decision{Const("Which?"), []string{"keep", "drop"}, c.gate}, outputOf("a")))
			run := tr.execute(Options{Classifier: c.classifier, Driver: replying(c.reply)})
			if c.choice == "" {
				wantRun(t, run, store.Failed, "the model chose none of keep, drop")
				return
			}
			wantRun(t, run, store.Done, `{"choice":"`+c.choice+`"}`)
			if detail := string(tr.steps()[0].Detail); !strings.Contains(detail, `"source":"`+c.source+`"`) {
				t.Errorf("recorded %s", detail)
			}
		})
	}
}

func TestDecidingModelSeesTheStateAndGetsNoPermission(t *testing.T) {
	driver := &fakeDriver{reply: func(ctx context.Context, turn agent.Turn) (string, error) {
		allowed, err := turn.Permit(ctx, agent.Permission{Title: "bash"})
		if allowed || !strings.Contains(turn.Text, `{"input":{"task":"t"},"outputs":{"a":"seen"}}`) {
			t.Errorf("allowed is %t for: %s", allowed, turn.Text)
		}
		return "x", err
	}}
	tr := newTrial(t, chain(gives(`"seen"`), Decision{Prompt: Const("Which?"), Choices: []string{"x"}}, gives(`1`)))
	wantRun(t, tr.execute(Options{Driver: driver, AllowAll: true}), store.Done, `1`)
}
