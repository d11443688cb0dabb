package panel

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"osf/workflow"
	"osf/workflow/engine"
	"osf/workflow/store"
)

func (m *model) press(msg tea.KeyPressMsg) tea.Cmd {
	switch key := msg.String(); {
	case key == "ctrl+c":
		return tea.Quit
	case key == "pgdown":
		m.scrollBy(m.bodyHeight() - 1)
	case key == "pgup":
		m.scrollBy(1 - m.bodyHeight())
	case m.mode == answering:
		return m.pressWhileAnswering(msg)
	case m.mode == stopping:
		if m.mode = browsing; key == "y" {
			return m.stop()
		}
	default:
		return m.pressWhileBrowsing(key)
	}
	return nil
}

func (m *model) pressWhileBrowsing(key string) tea.Cmd {
	switch key {
	case "q":
		return tea.Quit
	case "esc":
		m.enter(browsing)
	case "up", "k":
		m.move(-1)
	case "down", "j":
		m.move(1)
	case "home", "g":
		m.move(-workflow.ShownSteps)
	case "end", "G":
		m.move(workflow.ShownSteps)
	case "left", "h":
		m.switchRun(1)
	case "right", "l":
		m.switchRun(-1)
	case "f":
		if m.mode == drawing {
			m.enter(browsing)
		} else {
			m.enter(drawing)
		}
	case "enter":
		return m.openSession()
	case "a":
		return m.beginAnswer()
	case "r":
		if m.run.Status == store.Failed {
			return m.resume()
		}
	case "x":
		if m.run.UnderWay() {
			m.mode = stopping
		}
	}
	return nil
}

func (m *model) enter(to mode) { m.mode, m.scroll = to, -1 }

func (m *model) scrollBy(lines int) {
	text := m.text()
	m.scroll = max(min(m.firstLine(text)+lines, len(text)-m.bodyHeight()), 0)
}

func (m *model) move(by int) {
	if m.mode == drawing {
		m.scrollBy(by)
		return
	}
	_, at := m.selected()
	m.chosen, m.scroll = 0, -1
	// Moving past the last step goes back to following the run.
	if to := max(at+by, 0); to < len(m.steps) {
		m.chosen = m.steps[to].ID
	}
}

// switchRun moves to an older run, or with a negative distance to a newer one.
func (m *model) switchRun(by int) {
	runs, err := m.service.Runs()
	m.report(err)
	if to := slices.IndexFunc(runs, func(run engine.Run) bool { return run.ID == m.id }) + by; to >= 0 && to < len(runs) {
		m.id, m.chosen, m.scroll = runs[to].ID, 0, -1
	}
}

func (m *model) openSession() tea.Cmd {
	step, _ := m.selected()
	cmd, err := m.service.Reopen(m.run, step)
	if m.report(err); err != nil {
		return nil
	}
	return tea.ExecProcess(cmd, func(err error) tea.Msg { return finished{err} })
}

func (m *model) beginAnswer() tea.Cmd {
	questions := workflow.ForPerson(m.run)
	if len(questions) == 0 {
		m.notice = "this run does not wait for an answer"
		return nil
	}
	step, _ := m.selected()
	m.question = questions[max(slices.IndexFunc(questions, func(q store.Question) bool { return q.Step == step.ID }), 0)]
	m.enter(answering)
	m.input.Reset()
	return m.input.Focus()
}

func (m *model) pressWhileAnswering(msg tea.KeyPressMsg) (cmd tea.Cmd) {
	switch key := msg.String(); {
	case key == "esc":
		m.enter(browsing)
	case key == "up":
		m.scrollBy(-1)
	case key == "down":
		m.scrollBy(1)
	case m.question.Kind == store.Permission:
		if key == "y" || key == "n" {
			return m.answer(key)
		}
	case key == "enter":
		return m.answer(m.input.Value())
	default:
		m.input, cmd = m.input.Update(msg)
	}
	return cmd
}

func (m *model) answer(text string) tea.Cmd {
	m.enter(browsing)
	m.chosen = 0
	service, run, question := m.service, m.run, m.question
	return perform(func() error {
		parked, err := service.Answer(run, question, text)
		if err != nil || !parked {
			return err
		}
		return service.Background(run, false)
	})
}

func (m *model) resume() tea.Cmd {
	m.chosen = 0
	ctx, service, run := m.ctx, m.service, m.run
	return perform(func() error {
		if err := service.Resume(ctx, run, workflow.Changes{}); err != nil {
			return err
		}
		return service.Background(run, false)
	})
}

func (m *model) stop() tea.Cmd {
	m.notice = "stopping…"
	ctx, service, run := m.ctx, m.service, m.run
	return perform(func() error {
		_, err := service.Cancel(ctx, run)
		return err
	})
}

func perform(action func() error) tea.Cmd { return func() tea.Msg { return finished{action()} } }
