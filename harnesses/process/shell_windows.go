package process

import (
	"os/exec"
	"syscall"
)

// Shell returns a command that runs a line in cmd.exe, which does not follow Go's quoting of arguments.
func Shell(line string) *exec.Cmd {
	cmd := exec.Command("cmd.exe")
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /d /s /c "` + line + `"`}
	return cmd
}
