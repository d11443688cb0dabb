package settings

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"
)

const (
	// ProjectDir holds a project's settings and lock.
	ProjectDir = ".osf"
	// StatePath holds what stays out of git: runs, sessions and generated notes.
	StatePath = ProjectDir + "/state"
)

// StateDir returns the project's state folder, which it creates and hides from git.
func StateDir(root string) (string, error) {
	dir := filepath.Join(root, StatePath)
	for _, folder := range []string{filepath.Dir(dir), dir} {
		// A cloned repository could point either folder anywhere.
		if info, err := os.Lstat(folder); err == nil && !info.IsDir() {
			return "", fmt.Errorf("%s is a link or a file, and osf keeps its state only in a real folder; move it away", folder)
		}
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	ignore := filepath.Join(dir, ".gitignore")
	if _, err := os.Lstat(ignore); !errors.Is(err, fs.ErrNotExist) {
		return dir, err
	}
	return dir, atomic.WriteFile(ignore, bytes.NewReader([]byte("*\n")))
}

// WriteState atomically replaces a file in the project's state folder.
func WriteState(root, name string, data []byte) error {
	dir, err := StateDir(root)
	if err != nil {
		return err
	}
	return atomic.WriteFile(filepath.Join(dir, name), bytes.NewReader(data))
}
