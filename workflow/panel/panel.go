// Package panel is the terminal panel that follows and steers runs.
package panel

import (
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"osf/workflow"
	"osf/workflow/engine"
	"osf/workflow/store"
)

const (
	refreshInterval = 200 * time.Millisecond
	// transcriptEvents is how many of a step's newest events are kept for display.
	transcriptEvents = 1000
)

// Watch shows the run with an id, or with "" the current one, until the user leaves. Runs go on
// without it.
func Watch(ctx context.Context, service workflow.Service, id string, in io.Reader, out io.Writer) error {
	final, err := tea.NewProgram(newModel(ctx, service, id), tea.WithContext(ctx), tea.WithInput(in), tea.WithOutput(out)).Run()
	if err != nil {
		return err
	}
	return final.(*model).failure
}

// A mode says what the keys do.
type mode int

const (
	browsing mode = iota
	drawing
	answering
	stopping
)

type model struct {
	ctx     context.Context
	service workflow.Service
	// id is the run to show, or "" until there is one.
	id string

	run       engine.Run
	steps     []store.Step
	shape     *engine.Shape
	lastEvent int64
	// chosen is the step that the user moved to, or 0 to follow the newest.
	chosen int64
	// transcript belongs to the step transcribed.
	transcript  []store.Event
	transcribed int64

	mode mode
	// question is the one being answered, whatever the run asks meanwhile.
	question store.Question
	input    textinput.Model
	// scroll is the first line shown of the details, the drawing or the question, or -1 for the default.
	scroll        int
	notice        string
	width, height int
	failure       error
}

type (
	tick struct{}
	// finished reports an action that ran outside Update.
	finished struct{ err error }
)

func newModel(ctx context.Context, service workflow.Service, id string) *model {
	input := textinput.New()
	input.Prompt = "> "
	return &model{ctx: ctx, service: service, id: id, input: input, scroll: -1}
}

func (m *model) Init() tea.Cmd { return func() tea.Msg { return tick{} } }

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
		m.input.SetWidth(msg.Width - len(m.input.Prompt) - 1)
	case tick:
		cmd = tea.Tick(refreshInterval, func(time.Time) tea.Msg { return tick{} })
	case finished:
		m.report(msg.err)
	case tea.KeyPressMsg:
		m.notice = ""
		cmd = m.press(msg)
	default:
		m.input, cmd = m.input.Update(msg)
	}
	if m.failure = m.refresh(); m.failure != nil {
		return m, tea.Quit
	}
	return m, cmd
}

func (m *model) report(err error) {
	if m.notice = ""; err != nil {
		m.notice = err.Error()
	}
}

// refresh reads what has changed in the store.
func (m *model) refresh() error {
	// The log is read first, so that whatever is stored meanwhile counts as new next time.
	lastEvent, err := m.service.Engine.Store.LastEvent()
	if err != nil {
		return err
	}
	run, err := m.service.Current(m.id)
	if errors.Is(err, workflow.ErrNoRuns) {
		return nil
	} else if err != nil {
		return err
	}
	if run.ID != m.run.ID || run.Status != m.run.Status || lastEvent != m.lastEvent {
		if m.shape, err = m.service.Engine.Shape(run.ID); err != nil {
			return err
		}
		if m.steps, err = m.service.Engine.Steps(run, workflow.ShownSteps); err != nil {
			return err
		}
	}
	m.id, m.run, m.lastEvent = run.ID, run, lastEvent
	return m.transcribe()
}

func (m *model) transcribe() error {
	step, _ := m.selected()
	if step.ID != m.transcribed {
		m.transcript, m.transcribed = nil, step.ID
	}
	var after int64
	if len(m.transcript) > 0 {
		after = m.transcript[len(m.transcript)-1].ID
	}
	events, err := m.service.Engine.Store.Transcript(step.ID, after)
	m.transcript = append(m.transcript, events...)
	m.transcript = m.transcript[max(len(m.transcript)-transcriptEvents, 0):]
	return err
}

// selected returns the step whose details are shown, and its place in the list, or -1.
func (m *model) selected() (store.Step, int) {
	at := slices.IndexFunc(m.steps, func(s store.Step) bool { return s.ID == m.chosen })
	if at < 0 && len(m.run.Questions) > 0 {
		at = slices.IndexFunc(m.steps, func(s store.Step) bool { return s.ID == m.run.Questions[0].Step })
	}
	if at < 0 {
		at = len(m.steps) - 1
	}
	if at < 0 {
		return store.Step{}, at
	}
	return m.steps[at], at
}
