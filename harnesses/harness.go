// Package harnesses describes each AI coding harness: where its files live,
// what osf writes there, what it accepts, and how it is listed and driven.
package harnesses

import (
	"os/exec"
	"slices"
	"strings"

	"osf/settings"
)

// Harness is one tool that osf installs into. It is data, plus a function that renders the pack for it.
type Harness struct {
	// Name is what flags and settings call it. Title is what people do.
	Name  string
	Title string
	// Binaries are the names of its program, the usual one first.
	Binaries []string
	// InstallCommand installs that program.
	InstallCommand string
	// Traces are the files and folders that show a project uses it.
	Traces []string
	// Sigil is typed before a command's name.
	Sigil string
	// Dispatch tells a primary agent how to start a subagent here.
	Dispatch string
	// Memory says where its own memory lives. A harness that has one never gets Engram.
	Memory string
	// SharedModels is whether it takes the provider/model ids at the top of models.json.
	SharedModels bool
	// ListModels asks it for its model ids, if it can tell.
	ListModels ModelList
	// ModelAliases are names that stand for its current models, which the wizard offers.
	ModelAliases []string

	Layout func(Site) Layout
	Render func(*Install)
	Rules  Rules
	Drive  Drive
	Hooks  Hooks
}

// Layout is where a harness keeps its files at one site. All paths are absolute.
// The installer touches nothing else, whatever a lock file says.
type Layout struct {
	// Dir is the harness's own folder.
	Dir string
	// Owned are the folders in which osf writes whole files, and single files of its own.
	Owned []string
	// Configs are the config files that osf may edit and must respect, from lowest rank to highest.
	Configs []string
	// HooksOnly is the one of Configs, if any, that holds nothing but hooks. It matters only with chat-hooks on.
	HooksOnly string
	// Notes are the Markdown files in which osf may keep a block.
	Notes []string
	// Skills are all the folders in which the harness looks for skills.
	Skills []string
}

// All returns every harness, in detection order.
func All() []*Harness {
	return []*Harness{&opencode, &mimo, &claude, &codex, &gemini, &omp}
}

// Names returns the name of every harness, in detection order.
func Names() []string {
	var names []string
	for _, h := range All() {
		names = append(names, h.Name)
	}
	return names
}

// Named returns the harnesses with these names, in detection order.
func Named(names ...string) []*Harness {
	return slices.DeleteFunc(All(), func(h *Harness) bool { return !slices.Contains(names, h.Name) })
}

// Titles joins the titles of harnesses for a sentence.
func Titles(list []*Harness) string {
	var titles []string
	for _, h := range list {
		titles = append(titles, h.Title)
	}
	if last := len(titles) - 1; last > 0 {
		return strings.Join(titles[:last], ", ") + " and " + titles[last]
	}
	return strings.Join(titles, "")
}

// Program returns the path of the harness's program, if it is on PATH.
func (h *Harness) Program() (string, bool) {
	for _, name := range h.Binaries {
		if path, err := exec.LookPath(name); err == nil {
			return path, true
		}
	}
	return "", false
}

// Trace returns the file or folder that shows the harness is used at site.
func (h *Harness) Trace(site Site) (string, bool) {
	if site.Global {
		dir := h.Layout(site).Dir
		return site.Show(dir), exists(dir)
	}
	i := slices.IndexFunc(h.Traces, func(trace string) bool { return exists(site.Path(trace)) })
	if i < 0 {
		return "", false
	}
	return h.Traces[i], true
}

// Detect chooses harnesses for a user who named none: those in use at site,
// else the first on PATH, else the first of all.
func Detect(site Site) []*Harness {
	if used := usedAt(site); len(used) > 0 {
		return used
	}
	for _, h := range All() {
		if _, found := h.Program(); found {
			return []*Harness{h}
		}
	}
	return All()[:1]
}

// InUse returns the harnesses that a project's agents may run in: those used
// in the project or in the home folder, or else whichever Detect chooses.
func InUse(project Site) []*Harness {
	if used := usedAt(project, project.GlobalSite()); len(used) > 0 {
		return used
	}
	return Detect(project)
}

func usedAt(sites ...Site) []*Harness {
	return slices.DeleteFunc(All(), func(h *Harness) bool {
		return !slices.ContainsFunc(sites, func(site Site) bool {
			_, found := h.Trace(site)
			return found
		})
	})
}

// Model returns the model that the harness should use for role, or "" to leave it to the harness.
func (h *Harness) Model(models settings.Models, role string) string {
	id, overridden := models[settings.Slot{Harness: h.Name, Role: role}]
	if !overridden && h.SharedModels {
		id = models[settings.Slot{Role: role}]
	}
	if id == settings.Inherit {
		return ""
	}
	return id
}
