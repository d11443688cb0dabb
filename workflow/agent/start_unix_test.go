//go:build unix

package agent_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"osf/workflow/agent"
)

func TestHarnessThatCrashesAsItStartsIsStartedAgain(t *testing.T) {
	for crashes, recovers := range map[int]bool{2: true, 3: false} {
		r := newRig(t, false, func(c *agent.Config) {
			script := fmt.Sprintf(`#!/bin/sh
				test "$1" = --version || { echo >>"$0.starts"; test $(wc -l <"$0.starts") -gt %d || { echo table exists >&2; exit 1; }; }
				exec %q "$@"`, crashes, c.Program)
			c.Program = filepath.Join(t.TempDir(), "harness")
			if err := os.WriteFile(c.Program, []byte(script), 0o777); err != nil {
				t.Fatal(err)
			}
		})
		reply, err := r.Prompt(t.Context(), agent.Turn{Text: "hello"})
		if recovers != (reply == "ok") || !recovers && !strings.Contains(fmt.Sprint(err), "table exists") {
			t.Errorf("after %d crashes: %q, %v", crashes, reply, err)
		}
	}
}
