package main

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"osf/harnesses"
)

func init() { scriptCommands["claude-state"] = claudeState }

// claudeState writes a ~/.claude.json whose values would not survive decoding and encoding: claude-state FILE PROJECTS
func claudeState(ts *testscript.TestScript, _ bool, args []string) {
	count, err := strconv.Atoi(args[1])
	ts.Check(err)
	projects := make([]string, count)
	for i := range projects {
		projects[i] = fmt.Sprintf(`    "/src/app.%d": {"mcpServers": {"osf": {}}, "cost": 1.50e0, "id": 12345678901234567890, "history": ["<PRIVATE> \ud83d"]}`, i)
	}
	text := "{\n  \"numStartups\": 7,\n  \"projects\": {\n" + strings.Join(projects, ",\n") + "\n  },\n  \"primaryApiKey\": \"PRIVATE\"\n}"
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(text), 0o600))
}

// BenchmarkInstallHarnesses times a first install, from process start to exit, for each harness and for all at once.
func BenchmarkInstallHarnesses(b *testing.B) {
	for _, names := range append(harnesses.Names(), strings.Join(harnesses.Names(), ",")) {
		b.Run(names, func(b *testing.B) {
			home := b.TempDir()
			for b.Loop() {
				b.StopTimer()
				install := exec.Command("osf", "--project", "--dir", b.TempDir(), "--harness", names)
				install.Env = []string{"HOME=" + home, "PATH=" + os.Getenv("PATH")}
				b.StartTimer()
				if out, err := install.CombinedOutput(); err != nil {
					b.Fatalf("%v\n%s", err, out)
				}
			}
		})
	}
}
