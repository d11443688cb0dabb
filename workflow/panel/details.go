package panel

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/tidwall/gjson"

	"osf/workflow/agent"
	"osf/workflow/console"
	"osf/workflow/engine"
	"osf/workflow/store"
)

// sectionLimit is the most bytes of one text that are laid out.
const sectionLimit = 32 << 10

// details describes a step, with what matters most first: its result once it has one.
func details(step store.Step, transcript []store.Event, width int) []string {
	facts := []string{step.Kind, string(step.Status), console.Clock(step.Started)}
	if step.Attempt > 1 {
		facts = append(facts, fmt.Sprint("attempt ", step.Attempt))
	}
	if step.Finished.IsZero() && !step.Wakes.IsZero() {
		facts = append(facts, console.Note(step))
	}
	lines := []string{bold(console.Clip(step.Path, width)), faint(strings.Join(facts, " · "))}
	section := func(title, text string) {
		if text = strings.TrimSpace(text); text != "" {
			lines = append(append(lines, "", bold(title)), wrap(text, width)...)
		}
	}
	section("Error", step.Error)
	section("Decision", decision(step))
	section("Output", head(output(step.Output)))
	section("Prompt", head(step.Prompt))
	section("Transcript", tail(conversation(transcript)))
	return lines
}

// output shows an object's text fields as text, which JSON would put on one line.
func output(value json.RawMessage) string {
	object := gjson.ParseBytes(value)
	if !object.IsObject() || len(value) <= len("{}") {
		return console.Value(value)
	}
	var text strings.Builder
	object.ForEach(func(key, member gjson.Result) bool {
		fmt.Fprintf(&text, "%s: %s\n", key.Str, console.Value(json.RawMessage(member.Raw)))
		return true
	})
	return text.String()
}

func decision(step store.Step) string {
	var verdict engine.Verdict
	if json.Unmarshal(step.Detail, &verdict) != nil {
		return ""
	}
	source := verdict.Source
	if source == engine.SourceModel {
		source = "the harness's model, with no measured confidence"
	}
	lines := []string{verdict.Choice + ", by " + source}
	if verdict.Confidence != nil {
		lines[0] += fmt.Sprintf(", with confidence %.2f", *verdict.Confidence)
	}
	likeliest := func(a, b string) int {
		return cmp.Or(cmp.Compare(verdict.Probabilities[b], verdict.Probabilities[a]), cmp.Compare(a, b))
	}
	for _, choice := range slices.SortedFunc(maps.Keys(verdict.Probabilities), likeliest) {
		lines = append(lines, fmt.Sprintf("%.2f %s", verdict.Probabilities[choice], choice))
	}
	return strings.Join(lines, "\n")
}

func conversation(events []store.Event) string {
	var text strings.Builder
	line := func(format string, args ...any) {
		if text.Len() > 0 && !strings.HasSuffix(text.String(), "\n") {
			text.WriteByte('\n')
		}
		fmt.Fprintf(&text, format+"\n", args...)
	}
	for _, e := range events {
		switch e.Kind {
		case store.EventKind(agent.Message):
			text.WriteString(e.Text)
		case store.EventKind(agent.Thought):
		case store.Asked:
			line("· asked: %s", console.Clip(e.Text, 200))
		case store.Answered:
			line("· answered: %s", console.Clip(engine.Text(json.RawMessage(e.Text)), 200))
		default:
			line("· %s", e.Text)
		}
	}
	return text.String()
}

func head(text string) string {
	if len(text) <= sectionLimit {
		return text
	}
	return text[:sectionLimit] + "…\n(`osf workflow status --json` has the rest)"
}

func tail(text string) string {
	if len(text) <= sectionLimit {
		return text
	}
	return "…" + text[len(text)-sectionLimit:]
}

func wrap(text string, width int) []string {
	return strings.Split(ansi.Wrap(printable(text), width, ""), "\n")
}

// printable leaves of a model's text nothing that could drive the terminal or move a column.
func printable(text string) string {
	return console.Printable(strings.ReplaceAll(text, "\t", "    "))
}
