package installer

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
)

// A journey is a run to interrupt, and what leads up to it.
type journey struct {
	name    string
	prepare func(testSite)
	plan    func(testSite) (*Plan, error)
	// leaves are the user's edits to our files, which uninstall must leave.
	leaves []string
}

func teamProject() tree {
	return tree{
		".opencode/opencode.jsonc":      "\ufeff{\r\n\t// ours\r\n\t\"mcp\": { },\r\n\t\"command\": {\"osf:plan\": {\"template\": \"mine\"}}, // keep\r\n}\r\n",
		"AGENTS.md":                     "never push",
		".codex/config.toml":            "# mine\nmodel = \"x\"\n",
		"pack/skills/kept/SKILL.md":     skillText("kept", "one", "two", "three", "four"),
		"pack/skills/updated/SKILL.md":  skillText("updated", "old"),
		"pack/skills/dropped/SKILL.md":  skillText("dropped", "old"),
		"pack/skills/dropped/ref/a.txt": "a",
	}
}

func journeys() []journey {
	first := func(s testSite) Request {
		return Request{Force: true, Harnesses: []string{"opencode"}, Packs: []string{s.Path("pack")}, Without: withoutBuiltinSkills(s)}
	}
	return []journey{
		{name: "install", prepare: func(testSite) {}, plan: func(s testSite) (*Plan, error) { return s.planInstall(first(s)) }},
		{
			name: "upgrade",
			prepare: func(s testSite) {
				s.install(first(s))
				s.write(".agents/skills/kept/SKILL.md", skillText("kept", "mine", "two", "three", "four"))
				s.write("pack/skills/kept/SKILL.md", skillText("kept", "one", "two", "three", "new"))
				s.write("pack/skills/updated/SKILL.md", skillText("updated", "new"))
				s.write("pack/commands/added.md", promptText("new"))
				s.must(os.RemoveAll(s.Path("pack/skills/dropped")))
			},
			plan: func(s testSite) (*Plan, error) {
				return s.planInstall(Request{MCP: []string{"context7"}, Without: []string{"runtime"}})
			},
			leaves: []string{".agents/", ".agents/skills/", ".agents/skills/kept/", ".agents/skills/kept/SKILL.md"},
		},
		{name: "uninstall", prepare: func(s testSite) { s.install(first(s)) }, plan: func(s testSite) (*Plan, error) { return Uninstall(s.Site, nil) }},
	}
}

func (j journey) start(t *testing.T) (testSite, []step) {
	t.Helper()
	s := newSite(t, teamProject())
	j.prepare(s)
	plan, err := j.plan(s)
	s.must(err)
	_, err = backupsOf(s.Site).save(plan)
	s.must(err)
	var steps []step
	for _, stage := range plan.steps() {
		steps = append(steps, stage.steps...)
	}
	return s, steps
}

// killed returns a site on which the run died after n steps, in the middle of the next write.
func (j journey) killed(t *testing.T, n int) testSite {
	t.Helper()
	s, steps := j.start(t)
	for _, step := range steps[:n] {
		s.must(step.do())
	}
	if writing := steps[n].writes; writing != "" {
		s.must(os.WriteFile(tempPath(writing), []byte("half of a fi"), 0o666))
	}
	return s
}

func TestKilledAtEveryWrite(t *testing.T) {
	for _, j := range journeys() {
		t.Run(j.name, func(t *testing.T) {
			t.Parallel()
			s, steps := j.start(t)
			before := s.tree()
			s.run(func() (*Plan, error) { return j.plan(s) })
			after := s.tree()
			s.uninstall()
			uninstalled := s.tree()
			original := newSite(t, teamProject()).tree()
			for path, content := range uninstalled {
				if !strings.HasPrefix(path, "pack/") && !slices.Contains(j.leaves, path) && original[path] != content {
					t.Fatalf("uninstall left %s as %q", path, content)
				}
			}

			for n := range steps {
				s := j.killed(t, n)
				for path, content := range s.tree() {
					if content != before[path] && content != after[path] && !strings.HasSuffix(path, ".osf-tmp") && path != ".osf/lock.json" {
						t.Fatalf("killed after %d steps: %s is neither old nor new", n, path)
					}
				}
				s.run(func() (*Plan, error) { return j.plan(s) })
				s.requireTree(after, fmt.Sprintf("killed after %d steps, then run again", n))

				s = j.killed(t, n)
				want := maps.Clone(uninstalled)
				for _, path := range j.leaves {
					want[path] = s.tree()[path]
				}
				s.uninstall()
				s.requireTree(want, fmt.Sprintf("killed after %d steps, then uninstalled", n))
			}
		})
	}
}

func TestFullDiskAtEveryWriteChangesNothing(t *testing.T) {
	for _, j := range journeys() {
		t.Run(j.name, func(t *testing.T) {
			t.Parallel()
			s, steps := j.start(t)
			before := s.tree()
			for n := range steps {
				full := append(slices.Clone(steps[:n]), step{do: func() error { return syscall.ENOSPC }})
				if err := runSteps([]stage{{steps: full}}); !errors.Is(err, syscall.ENOSPC) || errors.Is(err, errHalfDone) {
					t.Fatalf("step %d: %v", n, err)
				}
				s.requireTree(before, fmt.Sprintf("out of space at step %d", n))
			}
		})
	}
}

func TestStalePlanWritesNothing(t *testing.T) {
	changes := map[string]string{
		"a file it edits":      ".opencode/opencode.jsonc",
		"a file it only reads": "opencode.json",
		"a file it creates":    ".opencode/agents/osf-coder.md",
	}
	for name, path := range changes {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, teamProject())
			plan, err := s.planInstall(Request{})
			s.must(err)
			s.write(path, `{"model": "saved/meanwhile"}`)
			want := s.tree()
			if err := plan.Apply(t.Context()); !errors.Is(err, ErrStale) || !strings.Contains(err.Error(), path) {
				t.Fatalf("Apply: %v", err)
			}
			s.requireTree(want, "after a stale plan")
		})
	}
}

func TestConfigRewrittenDuringARunIsPlannedAgain(t *testing.T) {
	s := newSite(t, tree{".opencode/opencode.json": `{"a": 1}`})
	rewrite := sync.OnceFunc(func() { s.write(".opencode/opencode.json", `{"a": 2}`) })
	s.run(func() (*Plan, error) {
		defer rewrite()
		return s.planInstall(Request{})
	})
	if config := s.read(".opencode/opencode.json"); !strings.Contains(config, `"a": 2`) || !strings.Contains(config, "osf:plan") {
		t.Fatalf("config is %s", config)
	}
}

func TestRunsAtOnceDoNotInterleave(t *testing.T) {
	s := newSite(t, teamProject())
	original := s.tree()
	var group sync.WaitGroup
	for _, name := range []string{"opencode", "mimo", "codex", "claude"} {
		group.Go(func() {
			_, err := Run(t.Context(), s.Site, func() (*Plan, error) { return s.planInstall(Request{Harnesses: []string{name}}) })
			if err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if plan := s.install(Request{}); !plan.Empty() || len(plan.Config.Harnesses) != 4 {
		t.Fatalf("harnesses %v, still to write %v", plan.Config.Harnesses, plan.Files())
	}
	s.uninstall()
	s.requireTree(original, "after uninstall")
}

func TestSkillsAreCopiedWhereLinksDoNotWork(t *testing.T) {
	s := newSite(t, nil)
	original := s.tree()
	s.install(Request{Harnesses: []string{"claude"}})
	// This is how git checks a link out where it cannot make one.
	for path, content := range s.tree() {
		if target, isLink := strings.CutPrefix(content, "-> "); isLink {
			s.must(os.Remove(s.Path(path)))
			s.write(path, target)
		}
	}
	s.install(Request{})
	if got := s.tree()[".claude/skills/osf-tdd/SKILL.md"]; got == "" || got != s.read(".agents/skills/osf-tdd/SKILL.md") {
		t.Fatalf("the copy is %q", got)
	}
	if plan := s.install(Request{}); !plan.Empty() {
		t.Fatalf("a re-run writes %v", plan.Files())
	}
	s.uninstall()
	s.requireTree(original, "after uninstall")
}

func TestBackupsAreBoundedButKeepOnlyCopies(t *testing.T) {
	s := newSite(t, teamProject())
	original := s.tree()
	s.install(Request{Force: true, Harnesses: []string{"opencode"}, Without: withoutBuiltinSkills(s)})
	for i := range 2 * keptBackups {
		s.install(Request{Models: []string{fmt.Sprintf("coder=p/m%d", i)}})
	}
	if got := backupsOf(s.Site).numbers(); len(got) != keptBackups+1 || got[keptBackups] != 1 {
		t.Fatalf("backups %v, want the last %d and the first", got, keptBackups)
	}
	s.uninstall()
	s.requireTree(original, "after uninstall")
}
