package wizard

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"charm.land/huh/v2"
	"github.com/charmbracelet/x/ansi"
)

const (
	margin   = 2
	maxWidth = 120
	// maxMatches bounds a search's list, since huh draws every row at each key.
	maxMatches = 100
	// footerHeight is a line for a problem or a status, and one for the keys.
	footerHeight = 2
	// minRows is the space for answers that a hint may not take.
	minRows = 4
)

// page is a question as it is laid out on the screen.
type page struct {
	*question
	field huh.Field
	// selection returns the values that Enter would give.
	selection func() []string
	// input holds the text of a search.
	input           *huh.Input
	typed           string
	status, problem string
	// head stays in place. Of text, room lines are shown, from offset on.
	head         []string
	text         []line
	room, offset int
}

func (s *screen) show(q *question) {
	s.page = page{question: q}
	if q.search != nil {
		s.input = huh.NewInput().Prompt("Search: ").Placeholder("part of a name, or a whole id").Value(&s.typed)
		s.prepare(s.input)
	}
	s.layOut(q.answer)
}

func (s *screen) prepare(field huh.Field) {
	keys := huh.NewDefaultKeyMap()
	keys.Select.Filter.Unbind()
	field.WithTheme(s.theme).WithKeyMap(keys).WithWidth(s.textWidth()).Focus()
}

func (s *screen) textWidth() int { return min(s.width, maxWidth) - 2*margin }

// layOut shares the screen between the parts of the question. The choices come first, and the body scrolls in the rest.
func (s *screen) layOut(selected []string) {
	s.head = []string{"", s.progress(), ""}
	if s.notice != "" {
		s.head = slices.Concat(s.head, styled(s.wrap(line{text: s.notice, tone: removed})), []string{""})
	}
	s.head = append(s.head, styled(s.wrap(line{text: s.title, tone: heading}))...)
	limit := s.height - footerHeight - max(len(s.choices), minRows) - 1
	if hint := s.wrap(line{text: s.hint}); s.hint != "" && len(s.head)+len(hint) <= limit {
		s.head = append(s.head, styled(hint)...)
	}
	s.head = append(s.head[:min(len(s.head), max(limit, s.height/2))], "")
	free := s.height - len(s.head) - footerHeight
	choices := s.choices
	if s.search != nil {
		choices, s.status = s.search.find(s.typed, maxMatches)
		s.input.WithWidth(s.textWidth())
		free -= 2
	}
	s.text = s.wrap(s.body...)
	rows := min(len(choices), free)
	s.room = min(len(s.text), max(0, free-rows-1))
	s.offset = min(s.offset, len(s.text)-s.room)
	s.setField(choices, selected, rows)
}

func (s *screen) setField(choices []choice, selected []string, rows int) {
	selectorWidth := len("> ")
	if s.multiple {
		selectorWidth = len("> [x] ")
	}
	var options []huh.Option[string]
	labels, notes := columns(choices)
	for i, c := range choices {
		text := ansi.Truncate(labels[i]+ansi.ResetStyle+quiet.render(notes[i]), s.textWidth()-selectorWidth, "…")
		options = append(options, huh.NewOption(text, c.value).Selected(slices.Contains(selected, c.value)))
	}
	// The options go in last: huh draws them at every call, and without a theme builds one for each row.
	if s.multiple {
		var values []string
		list := huh.NewMultiSelect[string]().Filterable(false).Height(rows)
		s.prepare(list)
		s.field = list.Options(options...).Value(&values)
		s.field.Update(tea.KeyPressMsg{Code: tea.KeyHome})
		s.field.Focus() // fills values
		s.selection = func() []string { return values }
		return
	}
	list := huh.NewSelect[string]().Height(rows)
	s.prepare(list)
	list.Options(options...).View() // it can scroll to its cursor only once it has been drawn
	s.field = list.Height(rows)
	s.selection = func() []string {
		value, _ := list.Hovered() // there is always a choice
		return []string{value}
	}
}

// edit passes typing to the search, if the question has one.
func (s *screen) edit(msg tea.Msg) bool {
	if s.search == nil {
		return false
	}
	before := s.typed
	if s.input.Update(msg); s.typed != before {
		s.layOut(nil)
	}
	return true
}

// scroll moves through a body that does not fit, if that is what key does.
func (s *screen) scroll(key string) bool {
	page := max(1, s.room-1)
	moves := map[string]int{"space": page, "pgdown": page, "right": page, "b": -page, "pgup": -page, "left": -page, "end": len(s.text), "home": -len(s.text)}
	if len(s.choices) == 1 { // nothing else needs these keys, which a mouse wheel also sends
		maps.Copy(moves, map[string]int{"down": 1, "j": 1, "up": -1, "k": -1})
	}
	if moves[key] == 0 || s.room == len(s.text) {
		return false
	}
	s.offset = max(0, min(s.offset+moves[key], len(s.text)-s.room))
	return true
}

// wrap breaks lines to the screen's width. Each comes back with its label as a finished left column.
func (s *screen) wrap(lines ...line) (rows []line) {
	for _, l := range lines {
		first, rest := "", ""
		if l.label != "" {
			first, rest = padded(l.label, labelWidth), padded("", labelWidth)
		} else if l.quoted {
			rest = "↳ "
		}
		width := s.textWidth() - ansi.StringWidth(rest)
		// Wrapping by words alone can overshoot at a hyphen.
		for text := range strings.SplitSeq(ansi.Hardwrap(ansi.Wrap(printable(l.text), width, ""), width, true), "\n") {
			rows = append(rows, line{label: first, text: text, tone: l.tone})
			first = rest
		}
	}
	return rows
}

// styled colours wrapped lines. That is slow, so it is done only to those in view.
func styled(lines []line) (rows []string) {
	for _, l := range lines {
		rows = append(rows, quiet.render(l.label)+l.tone.render(l.text))
	}
	return rows
}

func (s *screen) progress() string {
	stages := []stage{stageHarnesses, stagePlace, stageModels, stageExtras, stageReview}
	if s.stage == stageInstalled {
		stages = []stage{stageInstalled}
	}
	var names []string
	for _, name := range stages {
		if name == s.stage {
			names = append(names, accent().Render(string(name)))
		} else {
			names = append(names, quiet.render(string(name)))
		}
	}
	return accent().Reverse(true).Render(" osf ") + "  " + strings.Join(names, quiet.render(" › "))
}

func (s *screen) keys() string {
	keys := []string{"↑↓ move", "enter choose", "esc back", "ctrl+c quit"}
	if s.first {
		keys = append(keys[:2], "esc quit")
	}
	if s.multiple {
		keys = slices.Replace(keys, 1, 2, "space select", "enter continue")
	}
	return quiet.render(strings.Join(keys, " · "))
}

func (s *screen) draw() string {
	rows := slices.Concat(s.head, styled(s.text[s.offset:s.offset+s.room]))
	switch {
	case s.search != nil:
		rows = append(rows, s.input.View(), "")
	case s.room == 0:
	case s.room < len(s.text):
		rows = append(rows, accent().Render(fmt.Sprintf("── lines %d-%d of %d · ←→ or space to scroll ──", s.offset+1, s.offset+s.room, len(s.text))))
	default:
		rows = append(rows, "")
	}
	rows = append(rows, strings.Split(s.field.View(), "\n")...)
	if s.problem != "" {
		rows = append(rows, removed.render(printable(s.problem)), s.keys())
	} else {
		rows = append(rows, quiet.render(printable(s.status)), s.keys())
	}
	for i, row := range rows {
		rows[i] = strings.Repeat(" ", margin) + ansi.Truncate(row, s.textWidth(), "…")
	}
	return strings.Join(rows, "\n")
}
