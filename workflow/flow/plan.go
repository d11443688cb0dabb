package flow

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// A person has to be able to read what they approve.
const (
	maxFeatures      = 200
	maxCommands      = 20
	maxCommandLength = 1000
)

// Depth is how thorough the final review is.
type Depth string

// The depths of a final review.
const (
	DetailedReview Depth = "detailed"
	BroadReview    Depth = "broad"
)

// Plan is what a person approves. From then on only the statuses of its features change.
type Plan struct {
	Summary           string    `json:"summary"`
	Overview          string    `json:"overview"`
	Requirements      []string  `json:"requirements,omitempty"`
	Decisions         []string  `json:"decisions,omitempty"`
	FinalReviewPolicy Depth     `json:"finalReviewPolicy,omitempty"`
	Features          []Feature `json:"features"`
}

// Feature is one step of a plan.
type Feature struct {
	ID      string   `json:"id"`
	Title   string   `json:"title"`
	Summary string   `json:"summary,omitempty"`
	Targets []string `json:"targets,omitempty"`
	// Validation holds the shell commands that must pass for the feature to complete.
	Validation []string      `json:"validation,omitempty"`
	DependsOn  []string      `json:"dependsOn,omitempty"`
	Status     FeatureStatus `json:"status,omitempty"`
}

// commandMark starts each listed command, since some harnesses show line breaks as spaces.
const commandMark = "$ "

// Commands lists every distinct validation command, one a line: what approval lets osf run.
func (p Plan) Commands() string {
	var commands []string
	for _, f := range p.Features {
		for _, command := range f.Validation {
			commands = append(commands, commandMark+command)
		}
	}
	return strings.Join(distinct(commands), "\n")
}

func (p Plan) find(matches func(Feature) bool) *Feature {
	if i := slices.IndexFunc(p.Features, matches); i >= 0 {
		return &p.Features[i]
	}
	return nil
}

func (p Plan) feature(id string) *Feature {
	return p.find(func(f Feature) bool { return f.ID == id })
}

// withDependents returns the id and those of all features that depend on it, however indirectly.
func (p Plan) withDependents(id string) []string {
	ids := []string{id}
	for i := 0; i < len(ids); i++ {
		for _, f := range p.Features {
			if slices.Contains(f.DependsOn, ids[i]) && !slices.Contains(ids, f.ID) {
				ids = append(ids, f.ID)
			}
		}
	}
	return ids
}

// asDraft fills in defaults and makes every feature pending, whatever status it was sent with.
func (p Plan) asDraft() Plan {
	p.FinalReviewPolicy = cmp.Or(p.FinalReviewPolicy, DetailedReview)
	p.Features = slices.Clone(p.Features)
	for i := range p.Features {
		f := &p.Features[i]
		f.Status, f.Validation, f.DependsOn = FeaturePending, distinct(f.Validation), distinct(f.DependsOn)
	}
	return p
}

func (p Plan) validate() error {
	if len(p.Features) == 0 || len(p.Features) > maxFeatures {
		return fmt.Errorf("plan.features must hold 1 to %d features, not %d", maxFeatures, len(p.Features))
	}
	if err := cmp.Or(
		required("plan.summary", p.Summary),
		required("plan.overview", p.Overview),
		oneOf("plan.finalReviewPolicy", p.FinalReviewPolicy, DetailedReview, BroadReview),
	); err != nil {
		return err
	}
	for i, f := range p.Features {
		if err := f.validate(); err != nil {
			return fmt.Errorf("plan.features[%d].%w", i, err)
		}
		if p.feature(f.ID) != &p.Features[i] {
			return fmt.Errorf("two features have the id %q", f.ID)
		}
		for _, id := range f.DependsOn {
			if p.feature(id) == nil {
				return fmt.Errorf("feature %s depends on %q, which is not in the plan", f.ID, id)
			}
		}
	}
	if cycle := p.cycle(); cycle != nil {
		return fmt.Errorf("dependencies form a cycle: %s", strings.Join(cycle, " -> "))
	}
	return nil
}

func (f Feature) validate() error {
	if !isKebabCase(f.ID) {
		return fmt.Errorf("id must be lower-case words joined by hyphens, such as add-login, not %q", f.ID)
	}
	if len(f.Validation) == 0 || len(f.Validation) > maxCommands {
		return fmt.Errorf("validation must name 1 to %d shell commands that fail unless the feature works", maxCommands)
	}
	for _, command := range f.Validation {
		if len(command) > maxCommandLength || strings.ContainsFunc(command, func(r rune) bool { return !unicode.IsPrint(r) }) {
			return fmt.Errorf("validation must hold single lines of up to %d visible characters, unlike %.80q; put anything longer in a script", maxCommandLength, command)
		}
		if strings.Contains(command, "osf flow check") {
			return errors.New("validation must name the project's own commands, which `osf flow check` then runs")
		}
	}
	return cmp.Or(required("title", f.Title), required("summary", f.Summary))
}

// cycle returns ids that depend on each other in a circle, or nil.
func (p Plan) cycle() []string {
	cleared := map[string]bool{}
	var visit func(path []string, id string) []string
	visit = func(path []string, id string) []string {
		if cleared[id] {
			return nil
		}
		if i := slices.Index(path, id); i >= 0 {
			return append(path[i:], id)
		}
		for _, next := range p.feature(id).DependsOn {
			if cycle := visit(append(path, id), next); cycle != nil {
				return cycle
			}
		}
		cleared[id] = true
		return nil
	}
	for _, f := range p.Features {
		if cycle := visit(nil, f.ID); cycle != nil {
			return cycle
		}
	}
	return nil
}

func isKebabCase(id string) bool {
	for word := range strings.SplitSeq(id, "-") {
		if word == "" || strings.Trim(word, "abcdefghijklmnopqrstuvwxyz0123456789") != "" {
			return false
		}
	}
	return true
}

// distinct trims each item, and drops blank and repeated ones.
func distinct(items []string) []string {
	var kept []string
	seen := map[string]bool{"": true}
	for _, item := range items {
		if item = strings.TrimSpace(item); !seen[item] {
			seen[item] = true
			kept = append(kept, item)
		}
	}
	return kept
}
