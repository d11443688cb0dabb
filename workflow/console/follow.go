// Package console shows runs on a terminal: as a stream of lines, as a drawing, or in a panel.
package console

import (
	"bufio"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"osf/workflow/agent"
	"osf/workflow/engine"
	"osf/workflow/store"
)

const (
	followInterval = 50 * time.Millisecond
	eventBatch     = 500
)

// A Follower prints a run's progress while it is executed, and puts its agents' permission
// requests to the person at the terminal.
type Follower struct {
	Engine engine.Engine
	// Printf must drop control characters, since much of the text is a model's.
	Printf func(format string, args ...any)
	// Keyboard is nil without a terminal. Requests then wait for `osf workflow answer`.
	Keyboard io.Reader
	// Title, if set, names a step in place of its path and choice. A step without a title is not shown.
	Title func(store.Step) string
}

// Follow calls execute, which executes the run, and prints what is logged until it returns.
func (f Follower) Follow(ctx context.Context, id string, execute func(context.Context) (engine.Run, error)) (run engine.Run, err error) {
	after, err := f.Engine.Store.LastEvent()
	if err != nil {
		return run, err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	executed := make(chan struct{})
	go func() {
		defer close(executed)
		run, err = execute(ctx)
	}()
	p := &progress{Follower: f, run: id, after: after, titles: map[int64]string{}}
	if failure := p.follow(executed); failure != nil {
		stop()
		<-executed
		return run, failure
	}
	return run, err
}

// progress is the state of one Follow.
type progress struct {
	Follower
	run   string
	after int64
	// titles are those of the steps under way.
	titles map[int64]string
	// speaker is the step whose lines were printed last, and midLine whether one is unfinished.
	speaker int64
	midLine bool

	// asking says that a request may be open, and shown lists those that were printed.
	asking bool
	shown  []store.Question
	typed  chan typedLine
	// promptedAt keeps a line that was typed ahead from answering a request unseen.
	promptedAt time.Time
}

type typedLine struct {
	text string
	at   time.Time
}

func (p *progress) follow(executed <-chan struct{}) error {
	defer p.endLine()
	ticker := time.NewTicker(followInterval)
	defer ticker.Stop()
	for {
		select {
		case <-executed:
			return p.catchUp()
		case line, more := <-p.typed:
			if err := p.answer(line, more); err != nil {
				return err
			}
		case <-ticker.C:
		}
		if err := p.catchUp(); err != nil {
			return err
		}
		if err := p.showRequests(); err != nil {
			return err
		}
	}
}

func (p *progress) catchUp() error {
	for {
		events, err := p.Engine.Store.Events(p.run, p.after, eventBatch)
		for _, e := range events {
			p.after = e.ID
			if err := p.show(e); err != nil {
				return err
			}
		}
		if err != nil || len(events) < eventBatch {
			return err
		}
	}
}

func (p *progress) show(e store.Event) error {
	switch e.Kind {
	case store.StepChanged:
		return p.showStep(e)
	case store.Asked:
		p.asking = true
	case store.EventKind(agent.Message):
		p.stream(e)
	case store.EventKind(agent.Tool), store.EventKind(agent.Notice):
		p.turnTo(e.Step)
		p.line("  · " + Clip(e.Text, 160))
	}
	return nil
}

func (p *progress) showStep(e store.Event) error {
	status := store.Status(e.Text)
	title, known := p.titles[e.Step]
	if known && status == store.Running {
		return nil
	}
	step, err := p.Engine.Store.Step(e.Step)
	if err != nil {
		return err
	}
	if !known {
		if title = step.Path; p.Title != nil {
			title = p.Title(step)
		}
		p.titles[e.Step] = title
	}
	ended := status != store.Running && status != store.Waiting
	if ended {
		delete(p.titles, e.Step)
	}
	switch kind := engine.Kind(step.Kind); {
	case title == "":
	case status == store.Running && (kind == engine.KindAgent || kind == engine.KindDecision):
		p.turnTo(e.Step)
	case ended, status == store.Waiting && kind == engine.KindWait && step.Finished.IsZero():
		p.speaker = 0
		note := Note(step)
		if p.Title != nil {
			note = timing(step)
		}
		p.line(strings.TrimSpace(Mark(status) + " " + title + " " + note))
	}
	return nil
}

// turnTo names a step before its lines, and again whenever a parallel one came between.
func (p *progress) turnTo(step int64) {
	if title := p.titles[step]; title != "" && step != p.speaker {
		p.line(Mark(store.Running) + " " + title)
	}
	p.speaker = step
}

// stream prints a piece of a reply behind a margin, so that it cannot pass for a line of ours.
func (p *progress) stream(e store.Event) {
	p.turnTo(e.Step)
	var out strings.Builder
	for line := range strings.Lines(e.Text) {
		if !p.midLine {
			out.WriteString(margin)
		}
		out.WriteString(line)
		p.midLine = !strings.HasSuffix(line, "\n")
	}
	p.Printf("%s", out.String())
}

func (p *progress) line(text string) {
	p.endLine()
	p.Printf("%s\n", text)
}

func (p *progress) endLine() {
	if p.midLine {
		p.Printf("\n")
		p.midLine = false
	}
}

// showRequests prints the open permission requests: at a terminal, one at a time.
func (p *progress) showRequests() error {
	if !p.asking {
		return nil
	}
	run, err := p.Engine.Run(p.run)
	if err != nil {
		return err
	}
	among := func(questions []store.Question, q store.Question) bool {
		return slices.ContainsFunc(questions, func(other store.Question) bool { return other.ID == q.ID })
	}
	p.shown = slices.DeleteFunc(p.shown, func(q store.Question) bool { return !among(run.Questions, q) })
	p.asking = len(run.Questions) > 0
	for _, q := range run.Questions {
		if q.Kind != store.Permission || among(p.shown, q) || p.Keyboard != nil && len(p.shown) > 0 {
			continue
		}
		p.shown = append(p.shown, q)
		p.turnTo(q.Step)
		p.line(Question(q))
		if p.Keyboard == nil {
			p.line(HowToAnswer(run, q))
			continue
		}
		p.Printf("Allow it once? [y/N] ")
		p.promptedAt = time.Now()
		p.listen()
	}
	return nil
}

// listen starts to read the keyboard. Reading earlier would stop a job in the background.
func (p *progress) listen() {
	if p.typed != nil {
		return
	}
	typed, lines := make(chan typedLine), bufio.NewScanner(p.Keyboard)
	p.typed = typed
	go func() {
		defer close(typed)
		for lines.Scan() {
			typed <- typedLine{lines.Text(), time.Now()}
		}
	}()
}

func (p *progress) answer(line typedLine, more bool) error {
	if !more {
		p.Keyboard, p.typed, p.shown = nil, nil, nil
		p.Printf("\n")
		return nil
	}
	if len(p.shown) == 0 {
		return nil
	}
	if line.at.Sub(p.promptedAt) < followInterval {
		p.Printf("\nAllow it once? [y/N] ")
		return nil
	}
	allow, _ := engine.ParsePermission(line.text)
	if err := p.Engine.Permit(p.shown[0], allow); !errors.Is(err, store.ErrAnswered) {
		return err
	}
	return nil
}
