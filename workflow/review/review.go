// Package review words a request to check work against its goals, and reads the verdict.
package review

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"osf/settings"
	"osf/workflow/engine"
)

// Role is the pack's read-only reviewer.
const Role = "reviewer"

// Status is a reviewer's conclusion.
type Status string

// The conclusions.
const (
	Pass      Status = "pass"
	GapsFound Status = "gaps_found"
	Blocked   Status = "blocked" // The work could not be judged.
)

// A Verdict is a reviewer's reply.
type Verdict struct {
	Status  Status   `json:"status"`
	Summary string   `json:"summary"`
	Gaps    []string `json:"gaps"`
	// RecommendedPrompt tells the author how to close the gaps.
	RecommendedPrompt string `json:"recommendedPrompt"`
}

// Prompt asks for a verdict on the work in the reviewer's folder. The diff may be empty.
func Prompt(goals, diff string) string {
	text := "Check whether the work in this folder meets the goals below. Change nothing.\n\n<goals>\n" + strings.TrimSpace(goals) + "\n</goals>\n\n"
	if diff != "" {
		text += "<diff>\n" + strings.TrimRight(diff, "\n") + "\n</diff>\n\n"
	}
	return text + `In place of any other reply format, end with one JSON object that has these keys:
- "status": "pass" if every goal is met, "gaps_found" if one is not or something blocking is wrong, "blocked" if you cannot judge
- "summary": a sentence or two
- "gaps": one string for each blocking finding, with its file; empty for a pass
- "recommendedPrompt": what to tell the author so that the gaps get closed`
}

// Parse reads the verdict at the end of a reply. A status it does not know is an error, never a pass.
func Parse(reply string) (Verdict, error) {
	v, _, err := Read(reply)
	if err != nil {
		return Verdict{}, err
	}
	switch v.Status {
	case Pass, Blocked:
	case GapsFound:
		if len(v.Gaps) == 0 && v.Summary == "" && v.RecommendedPrompt == "" {
			return Verdict{}, errors.New("the reviewer found gaps but named none")
		}
	default:
		return Verdict{}, fmt.Errorf("the reviewer's status is %q, not %s, %s or %s", v.Status, Pass, GapsFound, Blocked)
	}
	return v, nil
}

// Read is Parse for a review with statuses and keys of its own. It also returns the whole object.
func Read(reply string) (Verdict, gjson.Result, error) {
	raw, err := engine.Object(reply)
	if err != nil {
		return Verdict{}, gjson.Result{}, fmt.Errorf("the reviewer gave no verdict: %w", err)
	}
	object := gjson.ParseBytes(raw)
	return Verdict{
		Status:            Status(strings.NewReplacer(" ", "_", "-", "_").Replace(settings.Normalize(object.Get("status").String()))),
		Summary:           strings.TrimSpace(object.Get("summary").String()),
		Gaps:              Texts(object.Get("gaps")),
		RecommendedPrompt: strings.TrimSpace(object.Get("recommendedPrompt").String()),
	}, object, nil
}

// Texts reads a list of strings, for which models also send one string, null, or a list of objects.
func Texts(list gjson.Result) []string {
	texts := []string{}
	for _, item := range list.Array() {
		if text := strings.TrimSpace(item.String()); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

// Findings returns the summary and the gaps as text.
func (v Verdict) Findings() string {
	return strings.TrimSpace(strings.Join(append([]string{v.Summary}, v.Gaps...), "\n- "))
}
