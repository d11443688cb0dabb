// Package configfile reads and edits JSONC, TOML and YAML files, and one marked
// block of a Markdown file, without disturbing a byte it was not asked to change.
package configfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Format is the syntax of a config file.
type Format uint8

// The formats. JSONC is JSON that may hold comments and trailing commas.
const (
	JSONC Format = iota
	TOML
	YAML
)

// Limits on a config file: its bytes, and its levels of nesting.
const (
	MaxSize  = 16 << 20
	MaxDepth = 200
)

// FormatOf tells a file's format from its extension. Anything unknown is JSONC.
func FormatOf(path string) Format {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".toml":
		return TOML
	case ".yaml", ".yml":
		return YAML
	}
	return JSONC
}

var (
	errNotRegular = errors.New("not a regular file")
	errTooLarge   = errors.New("larger than the limit of 16 MB")
)

// ReadFile reads a regular file of at most MaxSize bytes, following links.
func ReadFile(path string) ([]byte, error) {
	// Opening a FIFO blocks and opening a device can act on it, so look first.
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, &fs.PathError{Op: "read", Path: path, Err: errNotRegular}
	case info.Size() > MaxSize:
		return nil, &fs.PathError{Op: "read", Path: path, Err: errTooLarge}
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	if _, err := data.ReadFrom(io.LimitReader(file, MaxSize+1)); err != nil {
		return nil, err
	}
	if data.Len() > MaxSize {
		return nil, &fs.PathError{Op: "read", Path: path, Err: errTooLarge}
	}
	return data.Bytes(), nil
}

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
