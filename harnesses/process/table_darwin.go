package process

import (
	"iter"

	"golang.org/x/sys/unix"
)

const zombie = 5 // SZOMB in sys/proc.h.

// living yields the id and group of every process that has not exited.
func living() iter.Seq2[int, int] {
	return func(yield func(pid, pgid int) bool) {
		table, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
		for i := range table {
			p := &table[i]
			if p.Proc.P_stat != zombie && !yield(int(p.Proc.P_pid), int(p.Eproc.Pgid)) {
				return
			}
		}
	}
}

// environment returns bytes that hold the environment pid was started with.
func environment(pid int) []byte {
	argsAndEnv, _ := unix.SysctlRaw("kern.procargs2", pid)
	return argsAndEnv
}
