// Package configfile reads and edits JSONC, TOML and YAML files, and one marked
// block of a Markdown file, without disturbing a byte it was not asked to change.
package configfile

import (
	"bytes"
	"errors"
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
