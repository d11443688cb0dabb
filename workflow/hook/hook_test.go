package hook

import (
	"strings"
	"testing"

	"osf/harnesses"
)

func TestCutTag(t *testing.T) {
	for prompt, want := range map[string]string{
		"add tests #workflow":            "add tests",
		"#workflow add tests":            "add tests",
		"#workflow add\ttests #workflow": "add\ttests",
		"  one\r\ntwo\r\n#Workflow\r\n":  "one\r\ntwo",
		"añadir\u00a0#workflow":          "añadir",
		`"say \"hi\" #workflow"`:         `say "hi"`,
		`say "hi" #workflow`:             `say "hi"`,

		"":                          "",
		"#workflow":                 "",
		" #workflow #workflow ":     "",
		"the #workflow tag":         "",
		"see docs#workflow":         "",
		"#workflows are slow":       "",
		"add tests #workflow.":      "",
		`"one" means "a #workflow"`: "",
	} {
		if task, tagged := cutTag(prompt); tagged != (want != "") || tagged && task != want {
			t.Errorf("cutTag(%q) = %q, %t; want %q", prompt, task, tagged, want)
		}
	}
}

func FuzzCutTag(f *testing.F) {
	f.Add("#workflow add tests")
	f.Add("add tests\n#WORKFLOW ")
	f.Fuzz(func(t *testing.T, prompt string) {
		if strings.Contains(prompt, `"`) {
			cutTag(prompt)
			return
		}
		words := strings.Fields(prompt)
		count := len(words)
		if len(words) > 0 && strings.EqualFold(words[0], tag) && len(words[0]) == len(tag) {
			words = words[1:]
		}
		if last := len(words) - 1; last >= 0 && strings.EqualFold(words[last], tag) && len(words[last]) == len(tag) {
			words = words[:last]
		}
		task, tagged := cutTag(prompt)
		if want := len(words) > 0 && len(words) < count; tagged != want || tagged && strings.Join(strings.Fields(task), " ") != strings.Join(words, " ") {
			t.Errorf("cutTag(%q) = %q, %t", prompt, task, tagged)
		}
	})
}

// BenchmarkUntaggedTurn is what osf adds to an ordinary prompt and its reply, beyond starting twice.
func BenchmarkUntaggedTurn(b *testing.B) {
	h := Handler{Env: harnesses.Env{StateHome: b.TempDir(), Getenv: func(string) string { return "" }}, Harness: harnesses.All()[0]}
	prompt := strings.Repeat("Explain this line. ", 500)
	for b.Loop() {
		h.Handle(b.Context(), Event{Name: h.Harness.Hooks.Prompt, Session: "one", Prompt: prompt})
		h.Handle(b.Context(), Event{Name: h.Harness.Hooks.Idle, Session: "one"})
	}
}
