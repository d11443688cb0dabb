package installer

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"osf/harnesses"
)

// testSite is a scratch project with a home folder of its own.
type testSite struct {
	testing.TB
	harnesses.Site
}

func newSite(tb testing.TB, files tree) testSite {
	tb.Helper()
	dir, err := filepath.EvalSymlinks(tb.TempDir())
	if err != nil {
		tb.Fatal(err)
	}
	home := filepath.Join(dir, "home")
	env := harnesses.Env{
		Home: home, ConfigHome: filepath.Join(home, ".config"), StateHome: filepath.Join(home, ".state"),
		Getenv: func(string) string { return "" },
	}
	s := testSite{tb, env.Project(filepath.Join(dir, "project"))}
	s.must(errors.Join(os.Mkdir(home, 0o777), os.Mkdir(s.Root, 0o777)))
	s.writeAll(files)
	return s
}

func (s testSite) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s testSite) write(path, content string) {
	s.Helper()
	s.must(os.MkdirAll(filepath.Dir(s.Path(path)), 0o777))
	s.must(os.WriteFile(s.Path(path), []byte(content), 0o666))
}

func (s testSite) writeAll(files tree) {
	s.Helper()
	for path, content := range files {
		s.write(path, content)
	}
}

// read returns "" for a file that is not there.
func (s testSite) read(path string) string {
	data, _ := os.ReadFile(s.Path(path))
	return string(data)
}

func (s testSite) run(makePlan func() (*Plan, error)) *Plan {
	s.Helper()
	plan, err := Run(s.Context(), s.Site, makePlan)
	s.must(err)
	return plan
}

func (s testSite) planInstall(request Request) (*Plan, error) {
	request.Version = "1.0.0"
	return Install(s.Site, request)
}

func (s testSite) install(request Request) *Plan {
	s.Helper()
	return s.run(func() (*Plan, error) { return s.planInstall(request) })
}

func (s testSite) uninstall(names ...string) {
	s.Helper()
	s.run(func() (*Plan, error) { return Uninstall(s.Site, names) })
}

// tree maps paths to contents. A folder's path ends in a slash, and a link's content starts with an arrow.
type tree map[string]string

func (s testSite) tree() tree {
	s.Helper()
	found := tree{}
	s.must(fs.WalkDir(os.DirFS(s.Root), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir():
			found[path+"/"] = ""
		case entry.Type()&fs.ModeSymlink != 0:
			target, _ := os.Readlink(s.Path(path))
			found[path] = "-> " + target
		default:
			found[path] = s.read(path)
		}
		return err
	}))
	return found
}

func (s testSite) requireTree(want tree, when string) {
	s.Helper()
	got := s.tree()
	all := maps.Clone(got)
	maps.Copy(all, want)
	var differences []string
	for _, path := range slices.Sorted(maps.Keys(all)) {
		have, there := got[path]
		if expected, wanted := want[path]; there != wanted {
			differences = append(differences, path+map[bool]string{true: " is extra", false: " is missing"}[there])
		} else if have != expected {
			differences = append(differences, unified(path, path, []byte(expected), []byte(have), masker{}))
		}
	}
	if len(differences) > 0 {
		s.Fatalf("%s:\n%s", when, strings.Join(differences, "\n"))
	}
}

// withoutBuiltinSkills keeps tests that install many times quick.
func withoutBuiltinSkills(s testSite) []string {
	pack, err := s.WholePack(nil)
	s.must(err)
	var names []string
	for _, skill := range pack.Skills {
		names = append(names, skill.Name)
	}
	return names
}

func skillText(name string, lines ...string) string {
	return "---\nname: " + name + "\ndescription: Use when testing.\n---\n\n" + strings.Join(lines, "\n") + "\n"
}

func promptText(lines ...string) string {
	return "---\ndescription: For testing.\n---\n" + strings.Join(lines, "\n") + "\n"
}
