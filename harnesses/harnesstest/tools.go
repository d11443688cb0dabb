//go:build harness

package harnesstest

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"github.com/adrg/xdg"
	"github.com/gofrs/flock"
)

// toolPath names a place in the folder that .ci/setup fills.
func toolPath(parts ...string) string {
	root := os.Getenv("OSF_TEST_TOOLS")
	if root == "" {
		root = filepath.Join(xdg.CacheHome, "osf-test-tools")
	}
	return filepath.Join(root, filepath.Join(parts...))
}

// Pinned returns the path of a program in one of the pinned sets, such as "lint".
func Pinned(set, program string) string { return toolPath(set, "bin", program) }

// searchPath is the PATH of a sandbox with these harnesses.
func (s *Sandbox) searchPath(harnesses []*Harness) string {
	s.t.Helper()
	osf, err := buildOSF()
	s.check(err)
	dirs := []string{osf, toolPath("bin"), toolPath("system")}
	for _, h := range harnesses {
		dirs = append(dirs, toolPath(h.ID, "bin"))
	}
	for _, dir := range dirs {
		if !s.Exists(dir) {
			s.t.Fatalf("%s is missing: run .ci/setup", dir)
		}
	}
	return strings.Join(dirs, string(filepath.ListSeparator))
}

// buildOSF builds this checkout's osf and returns its folder. The folder is kept
// between runs, so that Go can skip linking when nothing has changed.
var buildOSF = sync.OnceValues(func() (string, error) {
	module, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return "", fmt.Errorf("find the checkout: %w", err)
	}
	dir := toolPath("cache", fmt.Sprintf("osf-%.6x", sha256.Sum256(module)))
	return dir, exclusively(dir, func() error {
		output, err := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", dir, "osf/cmd/osf").CombinedOutput()
		if err != nil {
			return fmt.Errorf("build osf: %w\n%s", err, output)
		}
		return nil
	})
})

// exclusively creates a cache folder and fills it while no other test binary does.
func exclusively(dir string, fill func() error) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	lock := flock.New(dir + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	return fill()
}
