// Package git holds what the runtime needs to know about a repository and its work trees.
package git

import (
	"os"
	"path/filepath"
	"strings"
)

// Root returns the top of the work tree that holds dir, and false outside git.
func Root(dir string) (string, bool) {
	for {
		if holdsRepository(dir) {
			return dir, true
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return "", false
		}
		dir = parent
	}
}

// holdsRepository is not misled by the empty .git folder that some sandboxes mount.
func holdsRepository(dir string) bool {
	info, err := os.Stat(filepath.Join(dir, ".git"))
	if err == nil && info.IsDir() {
		_, err = os.Lstat(filepath.Join(dir, ".git", "HEAD"))
	}
	return err == nil
}

// InMainWorktree returns the folder of the main worktree that corresponds to dir: dir itself,
// unless it lies in a linked worktree. A bare repository stands in for the main worktree it lacks.
func InMainWorktree(dir string) string {
	root, ok := Root(dir)
	if !ok {
		return dir
	}
	gitDir, ok := follow(root, ".git", "gitdir: ")
	if !ok {
		return dir
	}
	// A submodule also has a .git file, but only a linked worktree has a common directory.
	main, ok := follow(gitDir, "commondir", "")
	if !ok {
		return dir
	}
	if filepath.Base(main) == ".git" {
		main = filepath.Dir(main)
	}
	return filepath.Join(main, strings.TrimPrefix(dir, root))
}

// follow reads a file in which git keeps the path of a folder, absolute or relative to dir.
func follow(dir, name, prefix string) (string, bool) {
	data, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		return "", false
	}
	target, ok := strings.CutPrefix(strings.TrimRight(string(data), "\r\n"), prefix)
	if !filepath.IsAbs(target) {
		target = filepath.Join(dir, target)
	}
	return filepath.Clean(target), ok
}
