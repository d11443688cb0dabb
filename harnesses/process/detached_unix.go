//go:build unix

package process

import "syscall"

// Detached is for a process that neither osf's end nor the terminal's Ctrl-C may reach.
func Detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
