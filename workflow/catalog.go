package workflow

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"osf/harnesses"
	"osf/settings"
	"osf/workflow/agent"
	"osf/workflow/script"
)

const folderName = "workflows"

// foldersOf returns the workflow folders of one site: osf's, then OpenCode's.
func foldersOf(site harnesses.Site, roles func() []string) (folders []script.Folder) {
	for _, dir := range []string{site.SettingsDir(), harnesses.Named("opencode")[0].Layout(site).Dir} {
		folder := script.Folder{Path: filepath.Join(dir, folderName), Roles: roles}
		folder.Shown = site.Show(folder.Path)
		if !site.Global {
			folder.Within = site.Root
		}
		folders = append(folders, folder)
	}
	return folders
}

// rolesAt returns the roles that a run can use, or nil if faulty settings keep that from being known.
func rolesAt(site harnesses.Site) []string {
	config, err := agent.Load(site, "")
	if err != nil {
		return nil
	}
	return config.Pack.Roles()
}

// folders returns where workflows are looked for, in order.
func (s Service) folders() []script.Folder {
	roles := sync.OnceValue(func() []string { return rolesAt(s.Site) })
	return slices.Concat(foldersOf(s.Site, roles), foldersOf(s.Site.GlobalSite(), roles), []script.Folder{script.Bundled()})
}

// Check returns the problems of the workflow files at a site. It starts no process.
func Check(ctx context.Context, site harnesses.Site) (problems []script.Problem) {
	for _, folder := range foldersOf(site, sync.OnceValue(func() []string { return rolesAt(site) })) {
		workflows, err := folder.Load(ctx)
		if err != nil {
			problems = append(problems, script.Problem{File: folder.Shown, Message: err.Error()})
		}
		for _, w := range workflows {
			for _, problem := range w.Problems {
				// A file that several import has its faults once.
				if !slices.Contains(problems, problem) {
					problems = append(problems, problem)
				}
			}
		}
	}
	return problems
}

// A Listing describes a workflow that can be named.
type Listing struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	// File is empty for a bundled workflow.
	File     string          `json:"file,omitempty"`
	Problems script.Problems `json:"problems,omitempty"`
}

// List returns the workflows by name, without those that another overrides.
func (s Service) List(ctx context.Context) (listings []Listing, err error) {
	for _, folder := range s.folders() {
		workflows, err := folder.Load(ctx)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", folder.Shown, err)
		}
		overriding := slices.Clone(listings)
		for _, w := range workflows {
			if slices.ContainsFunc(overriding, func(l Listing) bool { return strings.EqualFold(l.Name, w.Name) }) {
				continue
			}
			listing := Listing{Name: w.Name, Problems: w.Problems}
			if w.Graph != nil {
				listing.Description = w.Graph.Description
			}
			if !w.Source.Bundled() {
				listing.File = w.Source.Entry
			}
			listings = append(listings, listing)
		}
	}
	slices.SortStableFunc(listings, func(a, b Listing) int { return strings.Compare(a.Name, b.Name) })
	return listings, nil
}

// Find returns the first workflow of a name. If that has problems, they are the error.
func (s Service) Find(ctx context.Context, name string) (script.Workflow, error) {
	for _, folder := range s.folders() {
		w, found, err := folder.Find(ctx, name)
		switch {
		case err != nil:
			return w, fmt.Errorf("%s: %w", folder.Shown, err)
		case w.Problems != nil:
			return w, w.Problems
		case found:
			return w, nil
		}
	}
	return script.Workflow{}, s.missing(ctx, name)
}

// missing explains a name that no workflow has. It may be that of a file.
func (s Service) missing(ctx context.Context, name string) error {
	listings, err := s.List(ctx)
	if err != nil {
		return err
	}
	var names []string
	for _, listing := range listings {
		if listing.File != "" && script.IsCalled(listing.File, name) {
			return fmt.Errorf("there is no workflow %q; the one in %s has the name %q", name, listing.File, listing.Name)
		}
		names = append(names, listing.Name)
	}
	for _, folder := range s.folders() {
		if file, found := folder.Overlooked(name); found {
			return fmt.Errorf("there is no workflow %q; if %s is one, make its name end in .workflow.ts or .workflow.js", name, file)
		}
	}
	return fmt.Errorf("there is no workflow %q; %s", name, settings.Suggest(name, names))
}
