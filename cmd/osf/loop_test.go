package main

import (
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/testscript"

	"osf/workflow/agent/agenttest"
)

func init() {
	programs["fake-agent"] = agenttest.Main
	scriptCommands["fake-harness"] = fakeHarness
}

// fakeHarness puts agenttest's stand-in on PATH: fake-harness NAME...
func fakeHarness(ts *testscript.TestScript, _ bool, names []string) {
	dir := filepath.Join(ts.Getenv("HOME"), "bin")
	ts.Check(os.MkdirAll(dir, 0o777))
	for _, name := range names {
		ts.Check(os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\nexec fake-agent \"$@\"\n"), 0o777))
	}
	ts.Setenv("PATH", dir+string(os.PathListSeparator)+ts.Getenv("PATH"))
}
