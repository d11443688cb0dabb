package console

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"github.com/tidwall/gjson"

	"osf/workflow"
	"osf/workflow/engine"
	"osf/workflow/store"
)

// margin sets the text of a model or a workflow apart from ours.
const margin = "  │ "

// Mark returns the symbol of a status.
func Mark(status store.Status) string {
	switch status {
	case store.Running:
		return "▸"
	case store.Waiting:
		return "◷"
	case store.Done:
		return "✓"
	case store.Failed:
		return "✗"
	case store.Cancelled:
		return "■"
	}
	return "○"
}

// State returns a run's status, with its exit.
func State(run engine.Run) string {
	if run.Exit == "" {
		return string(run.Status)
	}
	return fmt.Sprintf("%s (%s)", run.Status, run.Exit)
}

// Task returns the task that a run was given, clipped to a width.
func Task(run engine.Run, width int) string {
	return Clip(gjson.GetBytes(run.Input, "task").Str, width)
}

// Note returns what there is to say after a step's name: its choice, and its time.
func Note(step store.Step) string {
	choice := gjson.GetBytes(step.Output, "choice").Str
	if choice == "" {
		return timing(step)
	}
	if ungated := gjson.GetBytes(step.Detail, "choice").Str; ungated != "" && ungated != choice {
		choice += " (leaning to " + ungated + ")"
	}
	return strings.TrimSpace("→ " + Clip(choice, 60) + " " + timing(step))
}

// timing returns when a wait ends, or how long a slow step took.
func timing(step store.Step) string {
	if step.Finished.IsZero() && !step.Wakes.IsZero() {
		return "until " + Clock(step.Wakes)
	}
	if took := step.Finished.Sub(step.Started); took >= time.Second {
		return took.Round(time.Second).String()
	}
	return ""
}

// StepLine returns a step as one line of an outline.
func StepLine(step store.Step) string {
	name := step.Node
	// The steps of a map's branch have a path such as "each[2]/review".
	if above := strings.TrimSuffix(step.Path, "/"+step.Node); step.Depth > 0 && strings.HasSuffix(above, "]") {
		name = fmt.Sprintf("[%d] %s", step.Branch, name)
	}
	return strings.Repeat("  ", step.Depth) + strings.TrimSpace(Mark(step.Status)+" "+Clip(name, 80)+" "+Note(step))
}

// Clock returns a local time, with its date unless that is today's.
func Clock(t time.Time) string {
	if t.Format(time.DateOnly) == time.Now().Format(time.DateOnly) {
		return t.Format(time.TimeOnly)
	}
	return t.Format("2006-01-02 15:04")
}

// Clip returns text on one line of at most width columns.
func Clip(text string, width int) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	return ansi.Truncate(strings.Join(words, " "), width, "…")
}

// Printable drops the characters with which text from a file or a model could drive a terminal or reorder a line.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			return -1
		}
		return r
	}, text)
}

// Value returns a string's text, and any other JSON value indented.
func Value(value json.RawMessage) string {
	var indented bytes.Buffer
	if json.Indent(&indented, value, "", "  ") != nil {
		return string(value)
	}
	return engine.Text(indented.Bytes())
}

// Result returns a run's output for a person: its summary, if it has one.
func Result(output json.RawMessage) string {
	if summary := gjson.GetBytes(output, "summary").Str; summary != "" {
		return summary
	}
	return Value(output)
}

// Question returns a question in full, under a line that says who asks.
func Question(q store.Question) string {
	return Heading(q) + "\n" + margin + strings.ReplaceAll(strings.TrimSpace(q.Prompt), "\n", "\n"+margin)
}

// Heading says who asks a question.
func Heading(q store.Question) string {
	switch q.Kind {
	case store.Permission:
		return "The agent asks for permission:"
	case store.Handover:
		return "The run waits for the chat that started it to do this step:"
	}
	return "The run waits for your answer:"
}

// HowToResume returns the command that continues a failed run.
func HowToResume(run engine.Run) string {
	if run.Kind != workflow.Kind {
		return "osf " + run.Kind + " resume"
	}
	return "osf workflow resume " + run.ID
}

// HowToAnswer returns the command that settles a question.
func HowToAnswer(run engine.Run, q store.Question) string {
	command := "osf workflow answer " + run.ID
	if len(run.Questions) > 1 {
		command += fmt.Sprint(" --question ", q.ID)
	}
	switch q.Kind {
	case store.Permission:
		return "Answer with: " + command + " allow (or deny)"
	case store.Handover:
		return "Type /workflow status in that chat, or give the step to a new session with: " + HowToResume(run)
	}
	if run.Kind != workflow.Kind {
		return "Continue with: " + HowToResume(run)
	}
	return "Answer with: " + command + " TEXT"
}
