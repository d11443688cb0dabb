package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"osf/harnesses/process"
	"osf/workflow/agent"
	"osf/workflow/engine"
)

// The graph has a node for each prompt, and these.
const (
	notifyNode    = "(notify)"
	pauseNode     = "(pause)"
	resumeNode    = "(resume)"
	messageNode   = "(message)"
	haltedNode    = "(halted)"
	completedNode = "(completed)"
)

var ownNodes = []string{notifyNode, pauseNode, resumeNode, messageNode, haltedNode, completedNode}

const notifyLimit = 30 * time.Second

// A route is an output that names the next node.
type route struct {
	Choice string `json:"choice"`
	// Error is why notify.command failed.
	Error string `json:"error,omitempty"`
}

// graph compiles the file to a cycle through its prompts. The item is data in
// each step's output, so the graph's size does not depend on the range.
func (p *Pass) graph(stepsTaken int) *engine.Graph {
	end := engine.Compute{Run: engine.Const[any](nil)}
	g := &engine.Graph{
		Name:     Kind,
		Start:    p.file.prompts[0].id,
		MaxSteps: stepsTaken + p.input.Span.turns(len(p.file.prompts)) + len(ownNodes),
		Exits:    map[string]string{string(Halted): haltedNode, string(Completed): completedNode},
		Nodes: map[string]engine.Node{
			messageNode:   engine.Agent{Turn: p.messageTurn, Output: p.afterMessage},
			notifyNode:    engine.Compute{Run: p.withProgress(p.notify)},
			resumeNode:    engine.Compute{Run: p.withProgress(func(_ context.Context, at progress) route { return route{Choice: at.nextNode()} })},
			pauseNode:     engine.Checkpoint{Prompt: p.pauseMessage},
			haltedNode:    end,
			completedNode: end,
		},
		Edges: []engine.Edge{{From: pauseNode, To: resumeNode}},
	}
	link := func(from string, targets ...string) {
		for _, to := range targets {
			g.Edges = append(g.Edges, engine.Edge{From: from, Choice: to, To: to})
		}
	}
	anywhere := []string{completedNode}
	for i, prompt := range p.file.prompts {
		g.Nodes[prompt.id] = engine.Agent{Turn: p.promptTurn, Output: p.afterPrompt}
		link(prompt.id, p.file.prompts[(i+1)%len(p.file.prompts)].id, notifyNode)
		anywhere = append(anywhere, prompt.id)
	}
	link(p.file.prompts[len(p.file.prompts)-1].id, completedNode)
	link(notifyNode, pauseNode, haltedNode)
	link(resumeNode, anywhere...)
	link(messageNode, append(anywhere, notifyNode)...)
	return g
}

func (p *Pass) withProgress(f func(context.Context, progress) route) engine.Func[any] {
	return func(ctx context.Context, s *engine.Step) (any, error) {
		at, err := p.input.latest(s.Outputs)
		if err != nil {
			return nil, err
		}
		return f(ctx, at), nil
	}
}

func (p *Pass) promptTurn(_ context.Context, s *engine.Step) (agent.Turn, error) {
	at, err := p.input.latest(s.Outputs)
	if err != nil {
		return agent.Turn{}, err
	}
	here := p.position(at.Next.index(), p.file.index(at.Next.PromptID))
	text := p.file.prompts[here.PromptIndex].text.render(p.variables(here.index()))
	if strings.TrimSpace(text) == "" || strings.TrimSpace(here.ItemID) == "" {
		return agent.Turn{}, fmt.Errorf("its text or loop.item_id is blank for the counter %d; change the conditions in it", here.Counter)
	}
	session := s.Session() // That of a failed attempt.
	if session.ID == "" && !at.Fresh {
		session = at.Session
	}
	// A harness may not have saved a session whose first prompt was cut short.
	p.driver.replaceable = at.Fresh
	return p.turn(s, here, text, session), nil
}

func (p *Pass) afterPrompt(_ context.Context, s *engine.Step, reply string) (any, error) {
	at, err := p.input.latest(s.Outputs)
	if err != nil {
		return nil, err
	}
	index, number := at.Next.index(), p.file.index(at.Next.PromptID)
	at.Last, at.Next, at.Control = p.position(index, number), nil, p.mailbox.take()
	if sent := p.file.prompts[number]; at.Control == nil && sent.pauseAfter {
		at.Control = &Control{PauseAfter, sent.message.render(p.variables(index))}
	}
	if number+1 < len(p.file.prompts) {
		at.Next, at.Fresh = new(p.position(index, number+1)), p.file.prompts[number+1].newSession
	} else if index+1 < p.input.Span.Items {
		at.Next, at.Fresh = new(p.position(index+1, 0)), true
	}
	return p.afterTurn(s, at, at.Last, reply), nil
}

func (p *Pass) messageTurn(_ context.Context, s *engine.Step) (agent.Turn, error) {
	at := p.spec.At
	p.driver.replaceable = false
	return p.turn(s, at.Last.forMessage(), p.spec.Message, cmp.Or(s.Session(), at.Session)), nil
}

func (p *Pass) afterMessage(_ context.Context, s *engine.Step, reply string) (any, error) {
	at := p.spec.At
	at.Control = p.mailbox.take()
	// In a session of its own the message would be lost on the prompts that follow.
	at.Fresh = at.Fresh && s.Session().ID == at.Session.ID
	return p.afterTurn(s, at, at.Last.forMessage(), reply), nil
}

func (p *Pass) turn(s *engine.Step, here Position, text string, session agent.Session) agent.Turn {
	p.mailbox.take() // A request belongs to the turn that made it.
	env := p.env
	if p.setsItemEnv {
		env = append([]string{"AGENTFLOW_ITEM_ID=" + here.ItemID, "AGENTFLOW_COUNTER=" + strconv.FormatInt(here.Counter, 10)}, env...)
	}
	s.Log(agent.Event{Kind: agent.Notice, Text: fmt.Sprintf("%s, item %d of %d", here.ItemID, here.Iteration, p.input.Span.Items)})
	return agent.Turn{Text: text, Session: session, Env: env, Started: func(session agent.Session) error {
		p.warn(s, p.logs.prompt(here, session, text))
		_, err := p.export(p.ID)
		return err
	}}
}

func (p *Pass) afterTurn(s *engine.Step, at progress, here Position, reply string) progress {
	p.warn(s, p.logs.output(here, s.Session(), reply))
	at.Turns, at.Session, at.Choice = at.Turns+1, s.Session(), at.nextNode()
	if at.Control != nil {
		at.Choice = notifyNode
	}
	return at
}

// warn reports a log that cannot be written, which is no reason to repeat a turn.
func (p *Pass) warn(s *engine.Step, err error) {
	if err != nil {
		s.Log(agent.Event{Kind: agent.Notice, Text: "Cannot write the log: " + err.Error()})
	}
}

func (p *Pass) pauseMessage(_ context.Context, s *engine.Step) (string, error) {
	at, err := p.input.latest(s.Outputs)
	if err != nil {
		return "", err
	}
	return at.Control.Message, nil
}

// notify runs notify.command, whose failure does not prevent the stop.
func (p *Pass) notify(ctx context.Context, at progress) route {
	next := route{Choice: pauseNode}
	if at.Control.Kind == Halt {
		next.Choice = haltedNode
	}
	if p.file.notify == nil {
		return next
	}
	p.driver.Close() // Whoever is notified may open the session at once.
	v := p.variables(at.Last.index())
	v["message"] = textValue(at.Control.Message)
	var argv []string
	for _, arg := range p.file.notify {
		argv = append(argv, arg.render(v))
	}
	ctx, cancel := context.WithTimeoutCause(ctx, notifyLimit, errors.New("it took longer than "+notifyLimit.String()))
	defer cancel()
	output := &process.Tail{Limit: 2000}
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Stderr = p.Root, output
	// A notifier such as xdg-open may leave a program running on purpose.
	if err := process.Run(ctx, cmd, process.SpareDaemons()); err != nil {
		next.Error = strings.TrimSuffix(fmt.Sprintf("notify.command failed: %v: %s", err, strings.TrimSpace(output.String())), ": ")
	}
	return next
}

// A recoveringDriver starts a new session in place of one that is gone, where that loses nothing that could be had.
type recoveringDriver struct {
	agent.Driver
	// unsaved is whether sessions end with their process. replaceable is for the current turn.
	unsaved, replaceable bool
}

func (d *recoveringDriver) Prompt(ctx context.Context, turn agent.Turn) (string, error) {
	reply, err := d.Driver.Prompt(ctx, turn)
	if errors.Is(err, agent.ErrSessionLost) && (d.replaceable || d.unsaved && turn.Session.File == "") {
		turn.Observe(agent.Event{Kind: agent.Notice, Text: "The earlier session was not saved, so this is a new one"})
		turn.Session = agent.Session{}
		return d.Driver.Prompt(ctx, turn)
	}
	return reply, err
}
