//go:build unix

package configfile

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestReadFileFollowsLinksButOpensNoFIFO(t *testing.T) {
	dir := t.TempDir()
	file, fifo := filepath.Join(dir, "file"), filepath.Join(dir, "fifo")
	err := errors.Join(os.WriteFile(file, []byte("{}"), 0o600), syscall.Mkfifo(fifo, 0o600),
		os.Symlink(file, file+".link"), os.Symlink(fifo, fifo+".link"))
	if err != nil {
		t.Fatal(err)
	}
	if data, err := ReadFile(file + ".link"); string(data) != "{}" {
		t.Errorf("got %q, %v", data, err)
	}
	if _, err := ReadFile(fifo + ".link"); !errors.Is(err, errNotRegular) {
		t.Errorf("FIFO: %v", err)
	}
}
