package process

import (
	"syscall"

	"golang.org/x/sys/windows"
)

// Detached is for a process that neither osf's end nor the terminal's Ctrl-C may reach.
// It gets a hidden console, so that its agents do not each open a window.
func Detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW | windows.CREATE_NEW_PROCESS_GROUP}
}
