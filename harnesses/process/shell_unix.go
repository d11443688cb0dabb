//go:build unix

package process

import "os/exec"

// Shell returns a command that runs a line in the shell. That is bash where there is one, since
// people and models alike write for it.
func Shell(line string) *exec.Cmd {
	shell, err := exec.LookPath("bash")
	if err != nil {
		shell = "/bin/sh"
	}
	return exec.Command(shell, "-c", line)
}
