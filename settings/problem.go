// Package settings holds the two files that people edit, config.json and
// models.json: their types, how they are read, and the entries that store them.
package settings

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Problem is one fault in a settings file.
type Problem struct {
	File    string
	Line    int
	Message string
	Fix     string
	// Harmless marks a key that osf does not know and that resembles none it does.
	Harmless bool
}

func (p Problem) Error() string {
	return fmt.Sprintf("%s:%d: %s; %s", p.File, p.Line, p.Message, p.Fix)
}

// Problems is everything wrong with the settings, in file order.
type Problems []Problem

// Err joins the problems that make the settings unusable.
func (ps Problems) Err() error {
	var errs []error
	for _, p := range ps {
		if !p.Harmless {
			errs = append(errs, p)
		}
	}
	return errors.Join(errs...)
}

// Nearest returns the valid name that name is most likely a typo of.
func Nearest(name string, valid []string) (string, bool) {
	best, limit := "", 1+min(len(name), 12)/4
	for _, candidate := range valid {
		if len(name) > len(candidate)+limit {
			continue
		}
		if d := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate)); d <= limit {
			best, limit = candidate, d-1
		}
	}
	return best, best != ""
}

// Suggest tells the user what to write in place of an unknown name.
func Suggest(name string, valid []string) string {
	if nearest, ok := Nearest(name, valid); ok {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	return "use one of " + strings.Join(slices.Sorted(slices.Values(valid)), ", ")
}

// Normalize returns a name as osf stores it.
func Normalize(name string) string {
	return strings.ToLower(strings.TrimSpace(name))
}
