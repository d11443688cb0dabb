package process

import (
	"bytes"
	"iter"
	"os"
	"strconv"
)

// living yields the id and group of every process that has not exited.
func living() iter.Seq2[int, int] {
	return func(yield func(pid, pgid int) bool) {
		entries, _ := os.ReadDir("/proc")
		for _, entry := range entries {
			pid, err := strconv.Atoi(entry.Name())
			if err != nil {
				continue
			}
			// The line reads "pid (name) state parent group ...".
			stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
			_, afterName, _ := bytes.CutLast(stat, []byte(")"))
			fields := bytes.Fields(afterName)
			if len(fields) < 3 || fields[0][0] == 'Z' {
				continue
			}
			pgid, _ := strconv.Atoi(string(fields[2]))
			if !yield(pid, pgid) {
				return
			}
		}
	}
}

// environment returns bytes that hold the environment pid was started with.
func environment(pid int) []byte {
	env, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/environ")
	return env
}
