package board

import (
	"context"
	"errors"

	"osf/workflow/agent"
	"osf/workflow/engine"
)

// driver returns a driver for a worktree, set up by the settings of the project itself.
func (b *Board) driver(dir string, options Options) (agent.Driver, error) {
	if b.newDriver != nil {
		return b.newDriver(dir)
	}
	config, err := agent.Load(b.site, options.Harness)
	if err != nil {
		return nil, err
	}
	config.Site = b.site.Project(dir)
	return agent.New(config)
}

// A promptFunc is a driver that leaves closing to whoever owns the one it calls.
type promptFunc func(context.Context, agent.Turn) (string, error)

func (f promptFunc) Prompt(ctx context.Context, turn agent.Turn) (string, error) { return f(ctx, turn) }
func (promptFunc) Close()                                                        {}

// resumingDriver is for turns that continue the card's session. Each says all it needs to, so a
// session that was cut off before the harness saved it need not block the task.
func (j *job) resumingDriver(context.Context, *engine.Step) (agent.Driver, error) {
	return promptFunc(func(ctx context.Context, turn agent.Turn) (string, error) {
		reply, err := j.driver.Prompt(ctx, turn)
		if !errors.Is(err, agent.ErrSessionLost) {
			return reply, err
		}
		turn.Observe(agent.Event{Kind: agent.Notice, Text: "This is a new session: " + err.Error()})
		turn.Session = agent.Session{}
		return j.driver.Prompt(ctx, turn)
	}), nil
}

// coderTurn continues the card's session, or opens it.
func (j *job) coderTurn(text string) agent.Turn {
	c := j.card()
	turn := j.turn(coderRole, text, c.ExecutionModel, j.options.ExecutionModel)
	turn.Session = agent.Session{ID: c.SessionID, File: c.SessionFile}
	turn.Started = func(session agent.Session) error {
		return j.update(func(c *card) { c.SessionID, c.SessionFile = session.ID, session.File })
	}
	return turn
}
