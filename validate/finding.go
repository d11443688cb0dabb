package validate

import "slices"

// Severity tells a fault from advice.
type Severity string

const (
	// Error stops a harness, or makes it drop something that the user configured.
	Error Severity = "error"
	// Warning is everything else worth knowing.
	Warning Severity = "warning"
)

// Finding is one thing that is wrong, its consequence and its remedy.
type Finding struct {
	Severity Severity `json:"severity"`
	Code     string   `json:"code"`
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

// Report is the result of a check.
type Report struct {
	Findings []Finding `json:"findings"`
}

// Count returns the number of findings of a severity.
func (r Report) Count(severity Severity) int {
	return len(slices.DeleteFunc(slices.Clone(r.Findings), func(f Finding) bool { return f.Severity != severity }))
}
