package wizard

import (
	"charm.land/huh/v2"
	"charm.land/lipgloss/v2"
)

// The styles use the terminal's own foreground and palette, which suit its
// background, so the terminal is never asked what that is.

func accent() lipgloss.Style { return lipgloss.NewStyle().Foreground(lipgloss.Magenta).Bold(true) }

func (t tone) style() lipgloss.Style {
	style := lipgloss.NewStyle()
	switch t {
	case heading:
		return style.Bold(true)
	case quiet:
		return style.Faint(true)
	case added:
		return style.Foreground(lipgloss.Green)
	case removed:
		return style.Foreground(lipgloss.Red)
	default:
		return style
	}
}

func (t tone) render(text string) string { return t.style().Render(text) }

func newTheme() huh.Theme {
	styles := huh.ThemeBase(false)
	field := &styles.Focused
	field.Base = lipgloss.NewStyle()
	field.SelectSelector = accent().SetString("> ")
	field.MultiSelectSelector = field.SelectSelector
	field.SelectedOption = heading.style()
	field.SelectedPrefix = added.style().Bold(true).SetString("[x] ")
	field.TextInput.Prompt = accent()
	field.TextInput.Placeholder = quiet.style()
	return huh.ThemeFunc(func(bool) *huh.Styles { return styles })
}
