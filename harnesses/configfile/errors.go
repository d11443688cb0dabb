package configfile

import (
	"bytes"
	"errors"
	"fmt"
)

// SyntaxError says where and why a file cannot be read, or cannot take an edit.
// Reason never quotes a value from the file, because configs hold secrets.
type SyntaxError struct {
	Line, Column int
	Reason       string
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Reason)
}

const (
	reasonTooDeep   = "nested too deep: the limit is 200 levels"
	reasonNotObject = "the top level is not an object"
)

// checkEncoding refuses UTF-16, which Windows PowerShell writes by default.
func checkEncoding(src text) error {
	marked := src.has(0, "\xff\xfe") || src.has(0, "\xfe\xff")
	if marked || bytes.Count(src[:min(4, len(src))], []byte{0}) >= 2 {
		return src.errorAt(0, "the file is UTF-16; save it as UTF-8")
	}
	return nil
}

// blameConflict names an unfinished merge, if there is one, as the cause of err.
func blameConflict(src text, err error) error {
	for at := src.first(); at < len(src); at = src.nextLine(at) {
		if src.has(at, "<<<<<<< ") {
			return src.errorAt(at, "the file has git conflict markers; finish the merge")
		}
	}
	return err
}

// checkLineEndings refuses a CR that no LF follows, where lines carry meaning.
func checkLineEndings(src text) error {
	for at, b := range src {
		if b == '\r' && !src.has(at+1, "\n") {
			return src.errorAt(at, "a line ends in CR alone; save the file with LF or CRLF line endings")
		}
	}
	return nil
}

// checkInvisibleBreaks refuses the characters that some YAML parsers take for text, and others for spacing.
func checkInvisibleBreaks(src text) error {
	for _, char := range "\u0085\u2028\u2029" + bom {
		if at := bytes.IndexRune(src[src.first():], char); at >= 0 {
			return src.errorAt(src.first()+at, fmt.Sprintf("YAML parsers disagree on the invisible character %U here; remove it", char))
		}
	}
	return nil
}

// blamePaste adds to a syntax error what pasting from a page or chat may have left on its line or the one before.
func blamePaste(src text, err error) error {
	problem, ok := errors.AsType[*SyntaxError](err)
	if !ok {
		return err
	}
	at := 0
	for range problem.Line - 2 {
		at = src.nextLine(at)
	}
	switch near := src[at:src.nextLine(src.nextLine(at))]; {
	case bytes.ContainsAny(near, "\u00a0\u200b"):
		problem.Reason += " (there is a no-break or zero-width space nearby); retype it"
	case bytes.ContainsAny(near, "“”"):
		problem.Reason += " (there are curly quotes nearby); use straight ones"
	case bytes.Contains(near, []byte("```")):
		problem.Reason += " (there is a Markdown code fence nearby); remove it"
	}
	return problem
}
