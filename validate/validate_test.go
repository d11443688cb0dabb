package validate_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/rogpeppe/go-internal/txtar"

	"osf/harnesses"
	"osf/installer"
	"osf/validate"
)

var update = flag.Bool("update", false, "rewrite the findings in testdata")

// A tree maps paths to contents. Paths are in the project, or start with "~/".
type tree map[string]string

// newSite returns a git project with a home folder of its own, in which only these variables are set.
func newSite(t testing.TB, files tree, variables ...string) harnesses.Site {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	home := filepath.Join(root, "home")
	site := harnesses.Env{Home: home, ConfigHome: filepath.Join(home, ".config"), StateHome: filepath.Join(root, "state"), ProgramDir: "/opt/$tools", Getenv: func(name string) string {
		for _, variable := range variables {
			if value, ok := strings.CutPrefix(variable, name+"="); ok {
				return value
			}
		}
		return ""
	}}.Project(filepath.Join(root, "project"))
	must(t, os.MkdirAll(site.Path(".git"), 0o777))
	for path, text := range files {
		write(t, site.Resolve(path), strings.ReplaceAll(text, "$PROJECT", filepath.ToSlash(site.Root)))
	}
	return site
}

func write(t testing.TB, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o777))
	must(t, os.WriteFile(path, []byte(text), 0o666))
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func describe(findings []validate.Finding) string {
	var text strings.Builder
	for _, f := range findings {
		fmt.Fprintf(&text, "%s:%d: %s: %s [%s]\n  fix: %s\n", f.Path, f.Line, f.Severity, f.Message, f.Code, f.Fix)
	}
	return text.String()
}

// wantFindings requires one finding for each pattern, in order.
func wantFindings(t *testing.T, findings []validate.Finding, patterns ...string) {
	t.Helper()
	matches := func(f validate.Finding, pattern string) bool {
		return regexp.MustCompile(pattern).MatchString(describe([]validate.Finding{f}))
	}
	if !slices.EqualFunc(findings, patterns, matches) {
		t.Errorf("got:\n%swant:\n%s", describe(findings), strings.Join(patterns, "\n"))
	}
}

// eachExample visits the archives in testdata. Each has a project, the variables
// in its comment's "env" lines, and last of all the findings about it.
func eachExample(t *testing.T, test func(t *testing.T, path string, files tree, variables []string, want string)) {
	t.Helper()
	t.Setenv("PATH", t.TempDir())
	paths, _ := filepath.Glob(filepath.Join("testdata", "*.txtar"))
	if len(paths) == 0 {
		t.Fatal("there are no examples")
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			must(t, err)
			files, last := tree{}, len(archive.Files)-1
			for _, f := range archive.Files[:last] {
				files[f.Name] = string(f.Data)
			}
			var variables []string
			for line := range strings.Lines(string(archive.Comment)) {
				if variable, ok := strings.CutPrefix(strings.TrimSpace(line), "env "); ok {
					variables = append(variables, variable)
				}
			}
			test(t, path, files, variables, string(archive.Files[last].Data))
		})
	}
}

func TestFindings(t *testing.T) {
	eachExample(t, func(t *testing.T, path string, files tree, variables []string, want string) {
		t.Helper()
		got := describe(validate.Check(newSite(t, files, variables...), validate.Options{}).Findings)
		if *update {
			archive, err := txtar.ParseFile(path)
			must(t, err)
			archive.Files[len(archive.Files)-1].Data = []byte(got)
			write(t, path, string(txtar.Format(archive)))
		} else if got != want {
			t.Errorf("%s", diff.Diff("want", []byte(want), "got", []byte(got)))
		}
		if strings.Contains(got, "s3cr3t") {
			t.Error("a secret was printed")
		}
	})
}

func TestLineEndingsChangeNoFinding(t *testing.T) {
	eachExample(t, func(t *testing.T, _ string, files tree, variables []string, want string) {
		t.Helper()
		for path, text := range files {
			files[path] = strings.ReplaceAll(text, "\n", "\r\n")
		}
		if got := describe(validate.Check(newSite(t, files, variables...), validate.Options{}).Findings); got != want {
			t.Errorf("%s", diff.Diff("LF", []byte(want), "CRLF", []byte(got)))
		}
	})
}

// Every code has a row in the manual, and shows in an example or in a script of the command.
func TestEveryCodeIsDocumentedAndTested(t *testing.T) {
	found := func(pattern string, globs ...string) (codes []string) {
		for _, glob := range globs {
			paths, _ := filepath.Glob(glob)
			for _, path := range paths {
				text, err := os.ReadFile(path)
				must(t, err)
				for _, match := range regexp.MustCompile(pattern).FindAllSubmatch(text, -1) {
					codes = append(codes, string(match[1]))
				}
			}
		}
		slices.Sort(codes)
		return slices.Compact(codes)
	}
	codes := found(`Code = "(.+)"`, "finding.go")
	if documented := found("(?m)^\\| `([a-z-]+)` \\|", "../docs/validate.md"); len(codes) == 0 || !slices.Equal(codes, documented) {
		t.Errorf("the codes are\n%v\nbut the manual lists\n%v", codes, documented)
	}
	tested := found(` \\?\[([a-z-]+)\\?\]`, "testdata/*.txtar", "../cmd/osf/testdata/script/validate_*.txtar")
	for _, code := range codes {
		if !slices.Contains(tested, code) {
			t.Errorf("no test shows %s", code)
		}
	}
}

func skillText(name string) string {
	return "---\nname: " + name + "\ndescription: Use it.\n---\n" + strings.Repeat("Check the result before going on.\n", 50)
}

func TestContextCountsWhatEachHarnessReads(t *testing.T) {
	site := newSite(t, tree{
		".agents/skills/one/SKILL.md":   skillText("one"),
		"~/.agents/skills/one/SKILL.md": skillText("one"),
		".claude/skills/two/SKILL.md":   skillText("two"),
		".claude/skills/off/SKILL.md":   "---\ndescription: Hidden.\ndisable-model-invocation: true\n---\n",
		"AGENTS.md":                     strings.Repeat("a", 100),
		"CLAUDE.md":                     "@AGENTS.md\n",
		"~/.codex/AGENTS.md":            strings.Repeat("a", 1000),
	})
	got := validate.Check(site, validate.Options{Harnesses: harnesses.Named("claude", "codex")}).Context
	want := []validate.Context{
		{Harness: "claude", Title: "Claude Code", Skills: len("two" + "Use it."), Instructions: 111},
		{Harness: "codex", Title: "Codex", Skills: len("one" + "Use it."), Instructions: 1100},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestLongInstructionsAreCutByCodex(t *testing.T) {
	site := newSite(t, tree{"AGENTS.md": strings.Repeat("a", 33<<10)})
	codex := validate.Options{Harnesses: harnesses.Named("codex")}
	wantFindings(t, validate.Check(site, codex).Findings, `AGENTS.md:0: error: .*more than 32768.*Codex will cut off`)
	write(t, site.Resolve("~/.codex/config.toml"), "project_doc_max_bytes = 65536\n")
	wantFindings(t, validate.Check(site, codex).Findings)
}

func BenchmarkSkills(b *testing.B) {
	for _, n := range []int{25, 1000, 5000} {
		files := tree{}
		for i := range n {
			name := fmt.Sprint("skill-", i)
			files[".agents/skills/"+name+"/SKILL.md"] = skillText(name)
		}
		site := newSite(b, files)
		for name, chosen := range map[string][]*harnesses.Harness{"one": harnesses.All()[:1], "all": harnesses.All()} {
			b.Run(fmt.Sprintf("skills=%d/harnesses=%s", n, name), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					if report := validate.Check(site, validate.Options{Harnesses: chosen}); report.Context[0].Skills == 0 {
						b.Fatal("no skill was read")
					}
				}
			})
		}
	}
}

// BenchmarkAfterInstall times the check with which every install ends.
func BenchmarkAfterInstall(b *testing.B) {
	for _, names := range [][]string{harnesses.Names()[:1], harnesses.Names()} {
		site := newSite(b, nil)
		plan, err := installer.Run(b.Context(), site, func() (*installer.Plan, error) {
			return installer.Install(site, installer.Request{Version: "1.0.0", Harnesses: names})
		})
		must(b, err)
		b.Run(strings.Join(names, ","), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				validate.Check(site, validate.Options{Setup: &plan.Setup})
			}
		})
	}
}

// FuzzCheck gives the same text to every reader. Whatever it is, each finding has a place, a cause and a fix.
func FuzzCheck(f *testing.F) {
	f.Add("---\nname: a\ndescription: b: c\ntools: [x\n---\n[a](b.md)")
	f.Add(`{"mcp": {"a": {"type": "local", "command": ["{env:A}", "{file:b}"]}}, "permission": {"a*": "ask", "*": "deny"}}`)
	f.Add(`{"mcpServers": {"a": {"command": "", "args": [], "env": {"KEY": "${A:-b}"}}}}`)
	f.Add("[mcp_servers.a]\nenv_vars = [{name = 'A'}]\n")
	site := newSite(f, nil)
	f.Fuzz(func(t *testing.T, text string) {
		for _, path := range []string{
			"opencode.json", "mimocode.json", ".mcp.json", ".claude/settings.json", ".codex/config.toml", ".gemini/settings.json",
			".omp/config.yml", ".omp/mcp.json", ".opencode/agents/a.md", ".gemini/agents/a.md", ".agents/skills/a/SKILL.md", ".osf/models.json",
		} {
			write(t, site.Path(path), text)
		}
		for _, finding := range validate.Check(site, validate.Options{}).Findings {
			if finding.Path == "" || finding.Message == "" || finding.Fix == "" {
				t.Errorf("incomplete: %+v", finding)
			}
		}
	})
}

func TestFrontmatterAsPeopleSaveIt(t *testing.T) {
	const agent = "---\ndescription: Helps\nmode: subagent\n---\nHelp.\n"
	for name, c := range map[string]struct {
		text string
		want []string
	}{
		"BOM":         {"\ufeff" + agent, nil},
		"CR alone":    {strings.ReplaceAll(agent, "\n", "\r"), []string{"error: a line ends in CR alone"}},
		"UTF-16":      {"\xff\xfe" + strings.Join(strings.Split(agent, ""), "\x00"), []string{"error: the file is not UTF-8"}},
		"space above": {"\n" + agent, []string{"error: the frontmatter does not start the file"}},
	} {
		t.Run(name, func(t *testing.T) {
			wantFindings(t, validate.Check(newSite(t, tree{".opencode/agents/a.md": c.text}), validate.Options{}).Findings, c.want...)
		})
	}
}
