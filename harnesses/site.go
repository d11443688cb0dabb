package harnesses

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"osf/settings"
)

// Env is the user's environment, read once at start.
type Env struct {
	Home string
	// ConfigHome and StateHome are for osf's own files. Harnesses have their own rules.
	ConfigHome string
	StateHome  string
	// ProgramDir is the folder that osf runs from.
	ProgramDir string
	Getenv     func(name string) string
}

// Dir returns the folder that a variable names, or else the given one under the home folder.
func (e Env) Dir(variable string, underHome ...string) string {
	if dir := e.Getenv(variable); filepath.IsAbs(dir) {
		return filepath.Clean(dir)
	}
	return filepath.Join(e.Home, filepath.Join(underHome...))
}

// Site is where an install lives: one project, or the user's home.
type Site struct {
	Env
	Global bool
	// Root is the project's folder, or the home folder when Global.
	Root string
}

// Project returns the site of the project in root.
func (e Env) Project(root string) Site { return Site{Env: e, Root: root} }

// GlobalSite returns the site that serves every project of the user.
func (e Env) GlobalSite() Site { return Site{Env: e, Global: true, Root: e.Home} }

// Path joins a slash-separated path to the site's root.
func (s Site) Path(relative string) string { return filepath.Join(s.Root, relative) }

// SettingsDir holds config.json, models.json and the lock.
func (s Site) SettingsDir() string {
	if s.Global {
		return filepath.Join(s.ConfigHome, "osf")
	}
	return s.Path(settings.ProjectDir)
}

// SkillsDir is where skills go, once for all harnesses.
func (s Site) SkillsDir() string { return s.Path(".agents/skills") }

// Show returns path as people and the lock write it: with forward slashes,
// relative to the project or else to "~" where it can be.
func (s Site) Show(path string) string {
	if rel, ok := Within(s.Root, path); ok && !s.Global {
		return filepath.ToSlash(rel)
	}
	if rel, ok := Within(s.Home, path); ok {
		return "~/" + filepath.ToSlash(rel)
	}
	return filepath.ToSlash(path)
}

// Resolve is the inverse of Show.
func (s Site) Resolve(shown string) string {
	if rest, ok := strings.CutPrefix(shown, "~/"); ok {
		return filepath.Join(s.Home, rest)
	}
	if filepath.IsAbs(shown) {
		return filepath.Clean(shown)
	}
	return s.Path(shown)
}

// Within returns path relative to dir, if it is dir or lies below it. Both must be clean.
func Within(dir, path string) (string, bool) {
	if path == dir {
		return ".", true
	}
	return strings.CutPrefix(path, strings.TrimSuffix(dir, string(filepath.Separator))+string(filepath.Separator))
}

// ErrHomeIsNoProject reports a project that would be the home folder or the root of the disk.
var ErrHomeIsNoProject = errors.New("is not a project")

// FindProject returns the project that dir belongs to: the nearest parent with
// an .osf folder, else the git root, else dir. The home folder never counts.
func FindProject(env Env, dir string) (Site, error) {
	dir, err := RealDir(dir)
	if err != nil {
		return Site{}, err
	}
	for _, marker := range []string{settings.ProjectDir, ".git"} {
		for parent := dir; !env.isTop(parent); parent = filepath.Dir(parent) {
			if exists(filepath.Join(parent, marker)) {
				return env.Project(parent), nil
			}
		}
	}
	return ProjectAt(env, dir)
}

// ProjectAt returns the project in exactly dir.
func ProjectAt(env Env, dir string) (Site, error) {
	dir, err := RealDir(dir)
	if err != nil {
		return Site{}, err
	}
	if env.isTop(dir) {
		return Site{}, fmt.Errorf("%s %w: change to a project's folder, or use --global to serve every project", dir, ErrHomeIsNoProject)
	}
	return env.Project(dir), nil
}

func (e Env) isTop(dir string) bool {
	if dir == filepath.Dir(dir) {
		return true
	}
	home, homeErr := os.Stat(e.Home)
	info, err := os.Stat(dir)
	return homeErr == nil && err == nil && os.SameFile(home, info)
}

// RealDir returns the absolute path of an existing folder, with links resolved.
func RealDir(dir string) (string, error) {
	abs, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	if info, err := os.Stat(abs); err != nil || !info.IsDir() {
		return "", fmt.Errorf("%s is not a folder that osf can open", abs)
	}
	return filepath.EvalSymlinks(abs)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
