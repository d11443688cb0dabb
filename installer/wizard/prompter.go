package wizard

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"
)

// prompter asks line by line, for a terminal that cannot draw screens. huh has such
// a mode, but it takes the end of input for a yes to everything and cannot go back.
type prompter struct {
	in  *bufio.Reader
	out io.Writer
}

const (
	goBack = "b"
	escape = "\x1b"
	// maxListed bounds a search's list, since there is no scrolling.
	maxListed = 15
)

func newPrompter(in io.Reader, out io.Writer) prompter { return prompter{bufio.NewReader(in), out} }

func (p prompter) converse(ctx context.Context, questions iter.Seq[*question]) error {
	for q := range questions {
		p.say("")
		for _, text := range []string{q.notice, q.title, q.hint} {
			if text != "" {
				p.say(text)
			}
		}
		for _, l := range q.body {
			if l.label != "" {
				l.text = padded(l.label, labelWidth) + l.text
			}
			p.say("  " + l.text)
		}
		if err := p.ask(ctx, q); err != nil {
			return err
		}
	}
	return nil
}

func (p prompter) say(text string) { _, _ = fmt.Fprintln(p.out, printable(text)) }

// ask lists the choices until it has an answer that q accepts.
func (p prompter) ask(ctx context.Context, q *question) error {
	selected, choices, query := q.answer, q.choices, ""
	for {
		status := ""
		if q.search != nil {
			choices, status = q.search.find(query, maxListed)
		}
		if !q.multiple {
			selected = []string{choices[q.preselected(choices)].value}
		}
		p.list(q, choices, selected, status)
		reply, err := p.read(ctx)
		if err != nil {
			return err
		}
		switch values, numeric := numbered(choices, reply); {
		case reply == goBack || reply == escape:
			q.back = true
			return nil
		case reply == "":
		case numeric && q.multiple:
			selected = flipped(selected, values)
			continue
		case numeric && len(values) == 1:
			selected = values
		case q.search != nil:
			query = reply
			continue
		default:
			p.say("That is not one of the numbers.")
			continue
		}
		if err = q.accept(selected); err == nil {
			return nil
		}
		p.say(err.Error())
	}
}

func (p prompter) list(q *question, choices []choice, selected []string, status string) {
	on, off, prompt := ">", " ", "A number, or Enter for the marked one"
	if q.multiple {
		on, off, prompt = "[x]", "[ ]", "Numbers to switch, or Enter to continue"
	} else if q.search != nil {
		prompt = "Text to search for, a number, or Enter for the marked one"
	}
	labels, notes := columns(choices)
	for i, c := range choices {
		mark := off
		if slices.Contains(selected, c.value) {
			mark = on
		}
		p.say(fmt.Sprintf("%s %2d. %s%s", mark, i+1, labels[i], notes[i]))
	}
	if status != "" {
		p.say(status)
	}
	if !q.first {
		prompt += " (" + goBack + " goes back)"
	}
	_, _ = fmt.Fprint(p.out, prompt+": ")
}

// read returns a line. The end of input cancels, as an interrupt does.
func (p prompter) read(ctx context.Context) (string, error) {
	replies := make(chan string, 1)
	go func() {
		defer close(replies)
		if reply, err := p.in.ReadString('\n'); err == nil {
			replies <- reply
		}
	}()
	select {
	case reply, ok := <-replies:
		if ok {
			return strings.TrimSpace(reply), nil
		}
	case <-ctx.Done():
	}
	p.say("")
	return "", context.Canceled
}

// numbered returns the values of the choices whose numbers make up reply.
func numbered(choices []choice, reply string) (values []string, ok bool) {
	for word := range strings.FieldsSeq(strings.ReplaceAll(reply, ",", " ")) {
		n, err := strconv.Atoi(word)
		if err != nil || n < 1 || n > len(choices) {
			return nil, false
		}
		values = append(values, choices[n-1].value)
	}
	return values, true
}

func flipped(selected, values []string) []string {
	return append(without(selected, values...), without(values, selected...)...)
}
