package wizard

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"charm.land/lipgloss/v2"
)

// stage is the part of the wizard that a question belongs to.
type stage string

const (
	stageHarnesses stage = "Harnesses"
	stagePlace     stage = "Place"
	stageModels    stage = "Models"
	stageExtras    stage = "Extras"
	stageReview    stage = "Review"
	// stageInstalled stands alone, ahead of the others.
	stageInstalled stage = "Already installed"
)

// question is one screen. Any of its text may come from a file, so a terminal shows it through printable.
type question struct {
	stage               stage
	notice, title, hint string
	// body is read before answering, and may be of any length.
	body    []line
	choices []choice
	// multiple allows any number of answers, and required then asks for at least one.
	multiple, required bool
	// search replaces choices with a list that the user narrows by typing.
	search *search
	// first is whether going back leaves the wizard. From a nested question it returns to the one that opened it.
	first, nested bool

	// answer holds the values that are preselected, and then those the user chose.
	answer []string
	// back is set by a user who goes back without answering.
	back bool
}

type choice struct{ value, label, note string }

// line is one line of a body. Its label, if any, stands in a column to the left.
type line struct {
	label, text string
	tone        tone
	// quoted marks a line of a file, which shows where it had to be wrapped.
	quoted bool
}

type tone uint8

const (
	normal tone = iota
	heading
	quiet
	added
	removed
)

// accept records an answer, or says why it will not do.
func (q *question) accept(values []string) error {
	if q.required && len(values) == 0 {
		return errors.New("choose at least one")
	}
	if q.search != nil {
		if err := q.search.check(values[0]); err != nil {
			return err
		}
	}
	q.answer = values
	return nil
}

// preselected returns the index of the choice that Enter alone gives.
func (q *question) preselected(choices []choice) int {
	return max(0, slices.IndexFunc(choices, func(c choice) bool { return slices.Contains(q.answer, c.value) }))
}

// columns returns the text of each choice, padded so that the notes line up.
func columns(choices []choice) (labels, notes []string) {
	width := 0
	for _, c := range choices {
		width = max(width, lipgloss.Width(printable(c.label)))
	}
	for _, c := range choices {
		label := printable(c.label)
		if c.note != "" {
			label = padded(label, width+2)
		}
		labels, notes = append(labels, label), append(notes, printable(c.note))
	}
	return labels, notes
}

func padded(text string, width int) string {
	return text + strings.Repeat(" ", max(0, width-lipgloss.Width(text)))
}

// labelWidth is the width of the column that holds a body's labels.
const labelWidth = 12

// printable marks the characters that could drive the terminal or hide text, instead of passing them on.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return unicode.ReplacementChar
	}, strings.ReplaceAll(text, "\t", "    "))
}

func diffLines(diff string) []line {
	var lines []line
	tones := map[byte]tone{'+': added, '-': removed, '@': quiet}
	for text := range strings.Lines(diff) {
		lines = append(lines, line{text: strings.TrimRight(text, "\r\n"), tone: tones[text[0]], quoted: true})
	}
	return lines
}
