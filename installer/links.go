package installer

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"osf/harnesses"
)

// origin is who made a link in a project.
type origin uint8

const (
	unknown  origin = iota
	madeHere        // git does not track it
	cloned          // git tracks it, and the repository has a remote
)

// originOf asks git. It is only called for a link that leaves the project.
func originOf(link string) origin {
	git := func(args ...string) (string, error) {
		args = append([]string{"-C", filepath.Dir(link), "-c", "core.fsmonitor=false", "--literal-pathspecs"}, args...)
		out, err := exec.Command("git", args...).Output()
		return string(out), err
	}
	tracked, err := git("ls-files", "--", filepath.Base(link))
	if err != nil {
		return unknown
	}
	if tracked == "" {
		return madeHere
	}
	if remotes, _ := git("remote"); remotes != "" {
		return cloned
	}
	return unknown
}

// follow returns the real path that a link leads to.
func follow(site harnesses.Site, link string) (string, error) {
	target, err := filepath.EvalSymlinks(link)
	if err != nil {
		return "", site.FileError(link, errors.New("this link leads nowhere; repair or remove it"))
	}
	return target, nil
}

// checkLink refuses to write through a link that takes osf out of a project's
// files, unless its origin is one of those trusted. A home folder is the user's own.
func checkLink(site harnesses.Site, link, target string, trusted ...origin) error {
	if site.Global {
		return nil
	}
	rel, inside := harnesses.Within(site.Root, target)
	inGit := slices.Contains(strings.Split(strings.ToLower(filepath.ToSlash(rel)), "/"), ".git")
	if inside && !inGit || !inside && slices.Contains(trusted, originOf(link)) {
		return nil
	}
	return site.FileError(link, fmt.Errorf("this link leads out of the project, to %s, and may have come with the repository; "+
		"osf follows such a link only in a git repository that does not track it, so untrack or replace it", site.Show(target)))
}
