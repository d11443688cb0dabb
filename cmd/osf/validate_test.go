package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"osf/harnesses"
)

func TestHangingKeepsWordsWhole(t *testing.T) {
	got := hanging("\x1b[1ma.json:1\x1b[m: error: run `osf --harness codex` now", "  ", 24)
	if want := "\x1b[1ma.json:1\x1b[m: error: run\n  `osf --harness codex`\n  now"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// BenchmarkValidate times a check of a fresh install, from process start to exit. Compare it with BenchmarkInstallHarnesses.
func BenchmarkValidate(b *testing.B) {
	for _, names := range []string{harnesses.Names()[0], strings.Join(harnesses.Names(), ",")} {
		b.Run(names, func(b *testing.B) {
			home, project := b.TempDir(), b.TempDir()
			osf := func(args ...string) {
				cmd := exec.Command("osf", append(args, "--dir", project)...)
				cmd.Env = []string{"HOME=" + home, "PATH=" + os.Getenv("PATH")}
				if out, err := cmd.CombinedOutput(); err != nil {
					b.Fatalf("%v\n%s", err, out)
				}
			}
			osf("--project", "--harness", names)
			for b.Loop() {
				osf("validate")
			}
		})
	}
}
