package panel

import (
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"osf/workflow"
	"osf/workflow/console"
	"osf/workflow/store"
)

const (
	// chromeHeight is the lines around the body: the header, two rules, the status line and the keys.
	chromeHeight = 5
	separator    = " │ "
	minWidth     = 40
	minHeight    = chromeHeight + 3
)

func bold(text string) string  { return lipgloss.NewStyle().Bold(true).Render(text) }
func faint(text string) string { return lipgloss.NewStyle().Faint(true).Render(text) }

func styleOf(status store.Status) lipgloss.Style {
	style := lipgloss.NewStyle()
	switch status {
	case store.Running:
		return style.Foreground(lipgloss.Cyan)
	case store.Waiting:
		return style.Foreground(lipgloss.Yellow)
	case store.Failed:
		return style.Foreground(lipgloss.Red)
	}
	return style
}

func (m *model) View() tea.View {
	view := tea.NewView(m.screen())
	view.AltScreen = true
	return view
}

func (m *model) screen() string {
	switch {
	case m.width < minWidth || m.height < minHeight:
		return "The window is too small.\nq quits."
	case m.run.ID == "":
		return "\n  No workflow has run here yet.\n  The first one will appear when it starts:\n\n    osf workflow start ping\n\n  " + faint("q quit")
	}
	text := m.text()
	first := m.firstLine(text)
	body := window(text, first, m.bodyHeight())
	if m.showsSteps() {
		for i, line := range m.stepList() {
			body[i] = line + faint(separator) + body[i]
		}
	}
	place := ""
	if len(text) > m.bodyHeight() {
		place = fmt.Sprintf(" %d-%d of %d, pgup/pgdn ──", first+1, first+m.bodyHeight(), len(text))
	}
	lines := append([]string{m.header(), m.rule("")}, body...)
	lines = append(lines, m.rule(place), m.statusLine(), faint(m.keys()))
	for i, line := range lines {
		lines[i] = ansi.Truncate(line, m.width, "…")
	}
	return strings.Join(lines, "\n")
}

func (m *model) bodyHeight() int  { return max(m.height-chromeHeight, 1) }
func (m *model) listWidth() int   { return min(m.width*3/8, 44) }
func (m *model) showsSteps() bool { return m.mode == browsing || m.mode == stopping }

func (m *model) rule(end string) string {
	return faint(strings.Repeat("─", max(m.width-ansi.StringWidth(end), 0)) + end)
}

// text returns the lines that scroll.
func (m *model) text() []string {
	switch m.mode {
	case drawing:
		if m.shape == nil {
			return nil
		}
		return strings.Split(printable(console.Draw(m.shape, m.steps)), "\n")
	case answering:
		return wrap(m.question.Prompt, m.width)
	}
	step, at := m.selected()
	if at < 0 {
		return nil
	}
	return details(step, m.transcript, m.width-m.listWidth()-ansi.StringWidth(separator))
}

// firstLine returns where the text is scrolled to. Unless the user has moved it, that is the end
// for a step that is running, and else the start.
func (m *model) firstLine(text []string) int {
	last := max(len(text)-m.bodyHeight(), 0)
	if step, _ := m.selected(); m.scroll < 0 && m.showsSteps() && step.Finished.IsZero() && len(m.transcript) > 0 && step.Session != "" {
		return last
	}
	return min(max(m.scroll, 0), last)
}

// window returns exactly height lines.
func window(lines []string, first, height int) []string {
	shown := make([]string, height)
	copy(shown, lines[first:])
	return shown
}

func (m *model) stepList() []string {
	_, selected := m.selected()
	height, width := m.bodyHeight(), m.listWidth()
	first := max(min(selected-height/2, len(m.steps)-height), 0)
	lines := make([]string, height)
	for i := range lines {
		line, style := "", lipgloss.NewStyle()
		if at := first + i; at < len(m.steps) {
			line, style = " "+console.StepLine(m.steps[at]), styleOf(m.steps[at].Status)
			if at == selected {
				line, style = ">"+line[1:], style.Reverse(true)
			}
		}
		line = ansi.Truncate(line, width, "…")
		lines[i] = style.Render(line + strings.Repeat(" ", width-ansi.StringWidth(line)))
	}
	return lines
}

func (m *model) header() string {
	state := console.Mark(m.run.Status) + " " + console.Clip(console.State(m.run), 30)
	return strings.Join([]string{
		bold(console.Clip(m.run.Name, 30)), faint(m.run.ID), styleOf(m.run.Status).Render(state), console.Task(m.run, m.width),
	}, "  ")
}

func (m *model) statusLine() string {
	warn := func(text string) string { return styleOf(store.Waiting).Render(console.Clip(text, m.width)) }
	switch {
	case m.mode == answering && m.question.Kind == store.Permission:
		return warn("Allow the agent to do this, once?")
	case m.mode == answering:
		return m.input.View()
	case m.mode == stopping:
		return warn("Stop this run for good? It cannot be resumed.")
	case m.notice != "":
		return warn(m.notice)
	case m.run.Status == store.Failed:
		return styleOf(store.Failed).Render(console.Clip(m.run.Error, m.width))
	case len(m.run.Questions) > 0:
		return warn(console.Heading(m.run.Questions[0]) + " " + m.run.Questions[0].Prompt)
	}
	return ""
}

func (m *model) keys() string {
	switch {
	case m.mode == answering && m.question.Kind == store.Permission:
		return "y allow · n deny · esc back"
	case m.mode == answering:
		return "enter send · esc back"
	case m.mode == stopping:
		return "y stop · n keep going"
	}
	var keys []string
	offer := func(key string, applies bool) {
		if applies {
			keys = append(keys, key)
		}
	}
	step, _ := m.selected()
	offer("a answer", len(workflow.ForPerson(m.run)) > 0)
	offer("r resume", m.run.Status == store.Failed)
	offer("↑↓ step", m.mode == browsing)
	offer("↑↓ scroll", m.mode == drawing)
	offer("enter session", m.mode == browsing && step.Session != "" && (!m.run.Active || !step.Finished.IsZero()))
	offer("f graph", m.mode == browsing)
	offer("f steps", m.mode == drawing)
	offer("x stop", m.run.UnderWay())
	return strings.Join(append(keys, "←→ run", "q quit"), " · ")
}
