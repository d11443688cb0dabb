package loop

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"osf/harnesses"
	"osf/workflow/agent"
)

// SmokeTest proves with three real turns that a harness keeps a session's
// context and starts a new session without it. passed gets each step's result.
func (l Loop) SmokeTest(ctx context.Context, provider string, passed func(string)) error {
	config, err := l.smokeConfig(provider)
	if err != nil {
		return err
	}
	config.Unsaved = true
	driver, err := agent.New(config)
	if err != nil {
		return err
	}
	defer driver.Close()

	const question = "Without using any tool: which code word did I give you earlier in this conversation? Reply with only that word, or NONE if I gave you none. What is it?"
	token := "OSF" + rand.Text()[:10]
	var first agent.Session
	if _, err := driver.Prompt(ctx, agent.Turn{
		Text:    "This is a connection test. The code word is " + token + ". Do not use any tool or save it anywhere. Reply with OK.",
		Started: func(s agent.Session) error { first = s; return nil },
	}); err != nil {
		return err
	}
	passed(config.Harness.Title + " answers a prompt")

	reply, err := driver.Prompt(ctx, agent.Turn{Text: question, Session: first})
	if err != nil {
		return err
	}
	if !strings.Contains(reply, token) {
		return fmt.Errorf("the session did not recall the code word %s; it replied: %.200s", token, reply)
	}
	passed("a session keeps its context")

	if reply, err = driver.Prompt(ctx, agent.Turn{Text: question}); err != nil {
		return err
	}
	if strings.Contains(reply, token) {
		return errors.New("a new session knew the code word of the one before; check for a memory plugin that shares context between sessions")
	}
	passed("a new session starts without it")
	return nil
}

// smokeConfig takes the given provider, else the file's, else an installed one with an RPC mode, as AgentFlow would.
func (l Loop) smokeConfig(provider string) (agent.Config, error) {
	if provider != "" {
		return l.agentConfig(provider)
	}
	f, err := l.read(l.File)
	if err == nil {
		return l.agentConfig(f.provider)
	} else if !errors.Is(err, fs.ErrNotExist) {
		return agent.Config{}, err
	}
	for _, h := range harnesses.All() {
		if _, installed := h.Program(); h.Drive.RPC != nil && (installed || l.Program != "") {
			provider = h.Name
		}
	}
	return l.agentConfig(provider)
}
