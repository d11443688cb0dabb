//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// checkout is the root of this module.
func checkout() string { return must(filepath.Abs(filepath.Join("..", ".."))) }

func installScript() string {
	return string(must(os.ReadFile(filepath.Join(checkout(), "install.sh"))))
}

func TestInstallScriptCutOffRunsNothing(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	// The first program that the script runs, and the only one it can find.
	d.program("mktemp", `: >"$HOME/ran"; exit 1`)
	ran := func(script string) bool {
		cmd := d.command("/bin/sh")
		cmd.Stdin = strings.NewReader(script)
		_ = cmd.Run() // it fails either way
		_, err := os.Stat(d.path("~/ran"))
		return err == nil
	}
	script := strings.TrimSpace(installScript())
	for end := len(script) - 1; end > 0; end = strings.LastIndexByte(script[:end], '\n') {
		if ran(script[:end]) {
			t.Fatalf("the script ran when cut off after byte %d", end)
		}
	}
	if !ran(script) {
		t.Error("the whole script did not run either")
	}
}
