package web

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"osf/workflow/agent"
	"osf/workflow/review"
)

// A scriptedAgent does what words in its prompt say:
//
//	write:NAME  write the file NAME.txt, which holds the turn's model
//	ask:WORD    ask for permission, and fail without it
//	say:TEXT    say the rest of the line
//	wait:       go on until the turn is cancelled
//
// As a reviewer it finds a gap in a task that says "flawed", and leaves best-of-N to a person.
type scriptedAgent struct{ dir string }

func newScriptedAgent(dir string) (agent.Driver, error) { return scriptedAgent{dir}, nil }

func (scriptedAgent) Close() {}

var instruction = regexp.MustCompile(`(write|ask|wait):(\w*)|(say):(.*)`)

func (a scriptedAgent) Prompt(ctx context.Context, turn agent.Turn) (string, error) {
	if turn.Session.ID == "" {
		turn.Session.ID = rand.Text()
	}
	if err := turn.Started(turn.Session); err != nil {
		return "", err
	}
	switch {
	case strings.Contains(turn.Text, "bestCandidateIds"):
		return `{"status":"needs_manual_review","summary":"Too close to call."}`, nil
	case turn.Role == review.Role && strings.Contains(turn.Text, "flawed"):
		return `{"status":"gaps_found","summary":"Not yet.","gaps":["There is no test."]}`, nil
	case turn.Role == review.Role:
		return `{"status":"pass","summary":"Fine."}`, nil
	case turn.Role == "researcher" && strings.Contains(turn.Text, "Shorter"):
		return "A short plan.", nil
	case turn.Role == "researcher":
		return "A long plan.", nil
	}
	for _, match := range instruction.FindAllStringSubmatch(turn.Text, -1) {
		if err := a.follow(ctx, turn, match[1]+match[3], match[2]+match[4]); err != nil {
			return "", err
		}
	}
	return "Finished.", nil
}

func (a scriptedAgent) follow(ctx context.Context, turn agent.Turn, verb, rest string) error {
	switch verb {
	case "write":
		turn.Observe(agent.Event{Kind: agent.Tool, Text: "write " + rest})
		return os.WriteFile(filepath.Join(a.dir, rest+".txt"), []byte("by "+turn.Model+"\n"), 0o666)
	case "ask":
		if allowed, err := turn.Permit(ctx, agent.Permission{Title: rest}); !allowed {
			return errors.Join(err, errors.New("not allowed"))
		}
	case "say":
		turn.Observe(agent.Event{Kind: agent.Message, Text: rest})
	case "wait":
		<-ctx.Done()
	}
	return ctx.Err()
}
