//go:build unix

package validate_test

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"osf/harnesses"
	"osf/validate"
)

// None of these may hang or use up memory, which the test's own time limit would show.
func TestHostileFilesAreFindings(t *testing.T) {
	const skill = ".agents/skills/a/SKILL.md"
	levels := []string{"a0: &a0 [x, x, x, x, x, x, x, x, x]\n"}
	for i := 1; i < 30; i++ {
		levels = append(levels, fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9)))
	}
	bomb := strings.Join(levels, "")
	text := func(text string) func(string) error {
		return func(path string) error { return os.WriteFile(path, []byte(text), 0o666) }
	}
	link := func(target string) func(string) error {
		return func(path string) error { return os.Symlink(target, path) }
	}
	fifo := func(path string) error { return syscall.Mkfifo(path, 0o666) }
	huge := func(path string) error {
		write(t, path, "")
		return os.Truncate(path, 8<<30)
	}
	for _, c := range []struct {
		name, harness, path string
		create              func(path string) error
		want                string
	}{
		{"alias bomb in a skill", "opencode", skill, text("---\nname: a\ndescription: b\n" + bomb + "---\n"), `SKILL.md:\d+: error: .*alias`},
		{"alias bomb in settings", "omp", ".omp/config.yml", text(bomb), `config.yml:\d+: error: .*alias`},
		{"deep nesting", "opencode", "opencode.json", text(strings.Repeat(`{"a":`, 1e6)), `opencode.json:1: error: nested too deep`},
		{"link to a parent", "opencode", ".agents/skills/a", link(".."), `skills/a:0: warning: .*leads back`},
		{"link to the root", "opencode", ".opencode/agents/a", link("/"), `agents/a:0: warning: .*leads back`},
		{"folder link to itself", "opencode", ".agents/skills/a", link("a"), `skills/a:0: error: .*symbolic links`},
		{"file link to itself", "opencode", "opencode.json", link("opencode.json"), `opencode.json:0: error: .*symbolic links`},
		{"link to a device", "opencode", skill, link("/dev/zero"), `SKILL.md:0: error: .*not a regular file`},
		{"dead link as instructions", "opencode", "AGENTS.md", link("gone.md"), `AGENTS.md:0: error: .*go without`},
		{"pipe as config", "opencode", "opencode.json", fifo, `opencode.json:0: error: .*not a regular file`},
		{"pipe as skill", "opencode", skill, fifo, `SKILL.md:0: error: .*not a regular file`},
		{"pipe as instructions", "gemini", "GEMINI.md", fifo, `GEMINI.md:0: error: it is not a file`},
		{"pipe as settings", "opencode", ".osf/config.json", fifo, `config.json:0: error: .*not a regular file`},
		{"huge config", "opencode", "opencode.json", huge, `opencode.json:0: warning: .*limit of 16 MB`},
		{"huge skill", "opencode", skill, huge, `SKILL.md:0: warning: .*limit of 16 MB`},
		{"huge frontmatter", "opencode", skill, text("---\n" + strings.Repeat("a: b\n", 1e6) + "---\n"), `SKILL.md:0: warning: .*limit of 256 KB`},
	} {
		t.Run(c.name, func(t *testing.T) {
			site := newSite(t, tree{c.path: ""}, "GEMINI_CLI_TRUST_WORKSPACE=true")
			must(t, os.Remove(site.Path(c.path)))
			must(t, c.create(site.Path(c.path)))
			wantFindings(t, validate.Check(site, validate.Options{Harnesses: harnesses.Named(c.harness)}).Findings, c.want)
		})
	}
}

func TestLinkedSkills(t *testing.T) {
	site := newSite(t, tree{".agents/skills/a/SKILL.md": skillText("a"), "shared/b.md": skillText("b"), ".agents/skills/b/notes.md": ""})
	write(t, site.Resolve("~/.codex/skills/README"), "")
	must(t, os.Symlink(site.Path(".agents/skills/a"), site.Resolve("~/.codex/skills/a")))
	must(t, os.Symlink(site.Path("shared/b.md"), site.Path(".agents/skills/b/SKILL.md")))
	// Two paths to one folder are no duplicate, and only Codex minds a linked file.
	wantFindings(t, validate.Check(site, validate.Options{Harnesses: harnesses.Named("opencode", "codex")}).Findings,
		`b/SKILL.md:0: error: SKILL.md is a symbolic link; Codex will skip this skill \[`)
}
