package engine

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"osf/workflow/agent"
	"osf/workflow/store"
)

// Agent runs one turn of an agent.
type Agent struct {
	// Turn builds the turn. Its callbacks are called as well as the engine's, but a Permit of its
	// own takes the place of asking a person.
	Turn Func[agent.Turn]
	// Driver, if set, picks a driver other than the run's. Its owner closes it.
	Driver Func[agent.Driver]
	// Origin hands the turn's text to the chat behind the run, where there is one. What the chat
	// submits is the reply.
	Origin bool
	// Output makes the step's output, which is otherwise the reply. Step.Session gives the session.
	Output func(ctx context.Context, s *Step, reply string) (any, error)
}

// Kind implements Node.
func (Agent) Kind() Kind { return KindAgent }

func (n Agent) run(ctx context.Context, s *Step) (any, error) {
	reply, err := n.reply(ctx, s)
	if err != nil || n.Output == nil {
		return reply, err
	}
	return n.Output(ctx, s, reply)
}

func (n Agent) reply(ctx context.Context, s *Step) (string, error) {
	if n.Origin {
		q, asked, err := s.question()
		switch {
		case err != nil:
			return "", err
		case q.Answer != nil:
			s.record.Prompt = q.Prompt
			return Text(q.Answer), nil
		case asked && s.frame.Chat:
			return "", errParked
		case asked:
			if err := s.frame.store.Withdraw(q.Run, q.Step, q.Kind); err != nil {
				return "", err
			}
		}
	}
	turn, err := n.Turn(ctx, s)
	if err != nil {
		return "", err
	}
	if n.Origin && s.frame.Chat {
		return "", s.park(store.Handover, turn.Text)
	}
	driver := s.frame.Driver
	if n.Driver != nil {
		if driver, err = n.Driver(ctx, s); err != nil {
			return "", err
		}
	}
	s.record.Prompt = turn.Text
	return s.prompt(ctx, driver, turn)
}

// Text returns a JSON string's content, and any other value as it is.
func Text(value json.RawMessage) string {
	var text string
	if len(value) == 0 || value[0] != '"' || json.Unmarshal(value, &text) != nil {
		return string(value)
	}
	return text
}

// prompt runs a turn as this step: its session is stored, its events are logged and its
// permission requests go to a person.
func (s *Step) prompt(ctx context.Context, driver agent.Driver, turn agent.Turn) (string, error) {
	if driver == nil {
		return "", errors.New("the run has no agent")
	}
	if err := s.save(); err != nil {
		return "", err
	}
	started, observe := turn.Started, turn.Observe
	turn.Started = func(session agent.Session) error {
		s.record.Session, s.record.SessionFile = session.ID, session.File
		if err := s.save(); err != nil || started == nil {
			return err
		}
		return started(session)
	}
	turn.Observe = func(e agent.Event) {
		s.Log(e)
		if observe != nil {
			observe(e)
		}
	}
	if turn.Permit == nil {
		turn.Permit = s.permit
	}
	return driver.Prompt(ctx, turn)
}

func (s *Step) permit(ctx context.Context, p agent.Permission) (allow bool, err error) {
	request := strings.TrimSpace(p.Title + "\n" + p.Detail)
	if s.frame.AllowAll {
		s.Log(agent.Event{Kind: agent.Notice, Text: "allowed: " + strings.Join(strings.Fields(request), " ")})
		return true, nil
	}
	if err := s.ask(store.Permission, request); err != nil {
		return false, err
	}
	defer func() { err = errors.Join(err, s.frame.store.Withdraw(s.record.Run, s.record.ID, store.Permission)) }()
	for {
		if err := sleep(ctx, pollInterval); err != nil {
			return false, err
		}
		q, asked, err := s.question()
		if !asked || q.Answer != nil {
			return string(q.Answer) == "true", err
		}
	}
}
