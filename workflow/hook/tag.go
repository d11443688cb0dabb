package hook

import (
	"strings"
	"unicode"
)

const tag = "#workflow"

// cutTag returns a prompt without the tag, which counts only as its first or last word, beside other text.
func cutTag(prompt string) (task string, tagged bool) {
	task = strings.TrimSpace(prompt)
	if quoted, ok := unquote(task); ok {
		task = strings.TrimSpace(quoted)
	}
	if end := strings.IndexFunc(task, unicode.IsSpace); end == len(tag) && strings.EqualFold(task[:end], tag) {
		task, tagged = strings.TrimSpace(task[end:]), true
	}
	if start := len(task) - len(tag); start >= 0 && strings.EqualFold(task[start:], tag) {
		if rest := strings.TrimSpace(task[:start]); rest == "" || len(rest) < start {
			task, tagged = rest, true
		}
	}
	return task, tagged && task != ""
}

// unquote undoes the quoting of a harness that builds the prompt from its command line.
func unquote(text string) (string, bool) {
	inner, opens := strings.CutPrefix(text, `"`)
	inner, closes := strings.CutSuffix(inner, `"`)
	return strings.ReplaceAll(inner, `\"`, `"`), opens && closes && strings.Count(inner, `"`) == strings.Count(inner, `\"`)
}
