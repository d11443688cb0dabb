package process

import (
	"fmt"
	"os/exec"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// A group is a job object. Windows kills its members when the last handle to it
// closes, which also happens when osf is killed.
type group struct{ job windows.Handle }

func startGroup(cmd *exec.Cmd, o options) (*group, error) {
	job, err := newJob(o)
	if err != nil {
		return nil, fmt.Errorf("create a job for %s: %w", cmd.Path, err)
	}
	g := &group{job}
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.CreationFlags |= windows.CREATE_NEW_PROCESS_GROUP
	if err := cmd.Start(); err != nil {
		g.end()
		return nil, err
	}
	var joinErr error
	err = cmd.Process.WithHandle(func(process uintptr) {
		joinErr = windows.AssignProcessToJobObject(job, windows.Handle(process))
	})
	if err == nil {
		err = joinErr
	}
	if err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		g.end()
		return nil, fmt.Errorf("put %s in its job: %w", cmd.Path, err)
	}
	return g, nil
}

func newJob(o options) (windows.Handle, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return 0, err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	if o.spareDaemons {
		limits.BasicLimitInformation.LimitFlags |= windows.JOB_OBJECT_LIMIT_BREAKAWAY_OK
	}
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		_ = windows.CloseHandle(job)
		return 0, err
	}
	return job, nil
}

func (g *group) end() { _ = windows.CloseHandle(g.job) }
