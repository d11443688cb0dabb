package validate

import (
	"cmp"
	"slices"
)

// Severity tells a fault from advice.
type Severity string

const (
	// Error stops a harness, or makes it drop something that the user configured.
	Error Severity = "error"
	// Warning is everything else worth knowing.
	Warning Severity = "warning"
)

// Code names a kind of finding. Scripts rely on codes, so none is ever renamed.
type Code string

// The codes, which docs/validate.md explains.
const (
	Unreadable        Code = "unreadable"
	ConfigSyntax      Code = "config-syntax"
	FrontmatterSyntax Code = "frontmatter-syntax"
	UnknownKey        Code = "unknown-key"
	MisplacedKey      Code = "misplaced-key"
	MissingKey        Code = "missing-key"
	RepeatedKey       Code = "repeated-key"
	InvalidValue      Code = "invalid-value"
	BadReference      Code = "bad-reference"
	DefaultAgent      Code = "default-agent"
	RuleCancelled     Code = "rule-cancelled"
	MisplacedFile     Code = "misplaced-file"
	SkillSpec         Code = "skill-spec"
	DeadLink          Code = "dead-link"
	Duplicate         Code = "duplicate"
	LongInstructions  Code = "long-instructions"
	CommandMissing    Code = "mcp-command-missing"
	VariableUnset     Code = "variable-unset"
	VariableSyntax    Code = "variable-syntax"
	LiteralSecret     Code = "literal-secret"
	Settings          Code = "settings"
	ModelOverridden   Code = "model-overridden"
	Prerequisite      Code = "prerequisite"
	StepRemaining     Code = "step-remaining"
	Workflow          Code = "workflow"
	HarnessFailed     Code = "harness-failed"
	NotLoaded         Code = "not-loaded"
	ModelUnknown      Code = "model-unknown"
	Handshake         Code = "mcp-handshake"
)

// Finding is one thing that is wrong, its consequence and its remedy.
type Finding struct {
	Severity Severity `json:"severity"`
	Code     Code     `json:"code"`
	// Path is the file as people write it. Line is 0 when no line is at fault.
	Path    string `json:"path"`
	Line    int    `json:"line"`
	Message string `json:"message"`
	Fix     string `json:"fix"`

	// File is the absolute path, and Key the config entry in it, if there is one.
	File string   `json:"-"`
	Key  []string `json:"-"`
	// Fatal is whether a harness refuses to start.
	Fatal bool `json:"-"`
}

func (f Finding) rank() int {
	switch {
	case f.Fatal:
		return 0
	case f.Severity == Error:
		return 1
	}
	return 2
}

// Context is the text that a harness adds to every request, in bytes.
type Context struct {
	Harness string `json:"harness"`
	Title   string `json:"-"`
	// Skills counts their names and descriptions.
	Skills       int `json:"skills"`
	Instructions int `json:"instructions"`
}

// Report is the result of a check. Fatal errors come first, then other errors, then warnings, each in file order.
type Report struct {
	Findings []Finding `json:"findings"`
	Context  []Context `json:"context"`
}

// Add puts findings in their places.
func (r *Report) Add(findings ...Finding) {
	r.Findings = append(r.Findings, findings...)
	slices.SortStableFunc(r.Findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.rank(), b.rank()), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line))
	})
}

// Count returns the number of findings of a severity.
func (r Report) Count(severity Severity) int {
	n := 0
	for _, f := range r.Findings {
		if f.Severity == severity {
			n++
		}
	}
	return n
}
