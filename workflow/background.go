package workflow

import (
	"errors"
	"fmt"
	"os"
	"os/exec"

	"osf/harnesses/process"
	"osf/workflow/engine"
)

// Background has a run executed by a process that outlives this one. A go-between starts it,
// because a harness that exits kills all descendants of its MCP servers.
func (s Service) Background(run engine.Run, chat bool) error {
	cmd, err := executeCommand(run, chat, "--detach")
	if err != nil {
		return err
	}
	if output, err := cmd.CombinedOutput(); err != nil {
		err = fmt.Errorf("cannot start a process for run %s: %w: %s", run.ID, err, output)
		return errors.Join(err, s.Engine.Fail(run.ID, err))
	}
	return nil
}

// Detach is the work of Background's go-between.
func Detach(run engine.Run, chat bool) error {
	cmd, err := executeCommand(run, chat)
	if err != nil {
		return err
	}
	cmd.SysProcAttr = process.Detached()
	return cmd.Start()
}

func executeCommand(run engine.Run, chat bool, flags ...string) (*exec.Cmd, error) {
	self, err := os.Executable()
	args := []string{"workflow", "execute", run.ID, "--dir", run.Dir, fmt.Sprint("--chat=", chat)}
	return exec.Command(self, append(args, flags...)...), err
}
