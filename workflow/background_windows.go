package workflow

import (
	"syscall"

	"golang.org/x/sys/windows"
)

// The process gets a hidden console, so that its agents do not each open a window.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW | windows.CREATE_NEW_PROCESS_GROUP}
}
