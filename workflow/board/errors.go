package board

import (
	"errors"
	"fmt"
)

// Every refusal matches one of these with [errors.Is]. Any other error is a failure of osf, git or the disk.
var (
	ErrInvalid  = errors.New("invalid")
	ErrNotFound = errors.New("not found")
	// ErrConflict refuses what cannot be done while a task is under way.
	ErrConflict = errors.New("conflict")
)

type refusal struct {
	kind    error
	message string
}

func (r refusal) Error() string { return r.message }
func (r refusal) Unwrap() error { return r.kind }

func invalid(format string, args ...any) error {
	return refusal{ErrInvalid, fmt.Sprintf(format, args...)}
}

func notFound(format string, args ...any) error {
	return refusal{ErrNotFound, fmt.Sprintf(format, args...)}
}

func conflict(format string, args ...any) error {
	return refusal{ErrConflict, fmt.Sprintf(format, args...)}
}
