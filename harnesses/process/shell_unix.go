//go:build unix

package process

import "os/exec"

// Shell returns a command that runs a line in the shell. That is bash where there is one, since
// people and models alike write for it, and `make test | tail` then fails when the tests do.
func Shell(line string) *exec.Cmd {
	if bash, err := exec.LookPath("bash"); err == nil {
		return exec.Command(bash, "-o", "pipefail", "-c", line)
	}
	return exec.Command("/bin/sh", "-c", line)
}
