//go:build harness

package harnesstest

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"time"
)

// isolationName names the first process of an isolated test run.
const isolationName = "osf-isolated-tests"

// The shell stays on as process 1 to reap orphans; when it ends, the kernel ends
// all that is left. It drops the capabilities lent to a user who is not root.
const isolationScript = `ip link set lo up && setpriv --inh-caps=-all --ambient-caps=-all "$@"; exit`

// A test binary that imports this package starts itself again, in namespaces
// where loopback is the only network and only its own processes exist. Doing so
// here, and not in each TestMain, means that no suite can forget it.
func init() {
	if first, _ := os.ReadFile("/proc/1/cmdline"); bytes.Contains(first, []byte(isolationName)) {
		return
	}
	fmt.Fprintln(os.Stderr, "real-harness tests need Linux namespaces:", isolate())
	os.Exit(1)
}

// isolate replaces this process, and so returns only on failure.
func isolate() error {
	unshare, err := exec.LookPath("unshare")
	if err != nil {
		return err
	}
	args := []string{unshare, "--net", "--pid", "--mount-proc", "--kill-child"}
	if os.Geteuid() != 0 {
		args = append(args, "--map-current-user", "--keep-caps")
	}
	args = append(args, "bash", "-c", isolationScript, isolationName)
	return syscall.Exec(unshare, append(args, os.Args...), os.Environ())
}

// Processes returns the ids of the sandbox's living processes, daemons and
// orphans included. It knows them by the home folder in their environment.
func (s *Sandbox) Processes() []int {
	var pids []int
	environments, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, path := range environments {
		environment, _ := os.ReadFile(path) // The process may be gone by now.
		if slices.ContainsFunc(bytes.Split(environment, []byte{0}), func(v []byte) bool { return string(v) == "HOME="+s.Home }) {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(path)))
			pids = append(pids, pid)
		}
	}
	return pids
}

// EndProcesses kills whatever still runs in the sandbox, such as a harness's
// background service, and returns when it is gone.
func (s *Sandbox) EndProcesses() {
	s.t.Helper()
	s.Until("the sandbox's processes to end", func() bool {
		pids := s.Processes()
		for _, pid := range pids {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
		return len(pids) == 0
	})
}

// Until waits for a condition that nothing announces. If it never holds, the test fails.
func (s *Sandbox) Until(what string, holds func() bool) {
	s.t.Helper()
	deadline := time.Now().Add(patience)
	for pause := 5 * time.Millisecond; !holds(); pause = min(2*pause, 250*time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatalf("gave up waiting for %s", what)
		}
		time.Sleep(pause)
	}
}
