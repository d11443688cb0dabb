package harnesses

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"osf/assets"
	"osf/harnesses/configfile"
	"osf/settings"
	"osf/templates"
)

// Disk is what rendering may know of the files at a site.
type Disk interface {
	Exists(path string) bool
	// Config parses one of the layout's config files. One that does not exist is empty.
	Config(path string) (*configfile.Document, error)
	// CanLink reports whether symbolic links work at the site.
	CanLink() bool
}

// Install is a setup being rendered for one harness. Its methods collect the
// units that the harness should have, and any errors on the way.
type Install struct {
	Setup
	Site    Site
	Harness *Harness
	Layout  Layout

	disk  Disk
	units []Unit
	errs  []error
}

// Units renders setup for the harness. The shared skills are not among the units: see SkillUnits.
func (h *Harness) Units(site Site, setup Setup, disk Disk) ([]Unit, error) {
	in := &Install{Setup: setup, Site: site, Harness: h, Layout: h.Layout(site), disk: disk}
	for _, path := range in.Layout.Configs {
		if path == in.Layout.HooksOnly && !setup.Config.On(settings.ChatHooks) {
			continue
		}
		if _, err := disk.Config(path); err != nil {
			return nil, err
		}
	}
	h.Render(in)
	return in.units, errors.Join(in.errs...)
}

// SkillUnits returns the files of skills, placed in dir.
func SkillUnits(dir string, skills ...assets.Skill) []Unit {
	var units []Unit
	for _, skill := range skills {
		anchor := filepath.Join(dir, skill.Name, assets.SkillFile)
		for _, f := range skill.Files {
			unit := Unit{Kind: File, Content: f.Content, Executable: f.Executable}
			if unit.Path = filepath.Join(dir, skill.Name, f.Path); unit.Path != anchor {
				unit.Anchor = anchor
			}
			units = append(units, unit)
		}
	}
	return units
}

func (in *Install) add(units ...Unit) { in.units = append(in.units, units...) }

// file adds a whole file, at a slash-separated path below the harness's folder.
func (in *Install) file(relative string, content []byte) {
	in.add(Unit{Kind: File, Path: filepath.Join(in.Layout.Dir, relative), Content: content})
}

// entry adds a value to the config file at path.
func (in *Install) entry(path string, key []string, value []byte) {
	in.add(Unit{Kind: Entry, Location: Location{path, key}, Content: value})
}

// locations returns each key in each of the files, the highest-ranking file first.
func locations(files []string, keys ...[]string) []Location {
	var all []Location
	for _, path := range slices.Backward(files) {
		for _, key := range keys {
			all = append(all, Location{path, key})
		}
	}
	return all
}

// config returns one of the layout's config files, which Units has already parsed.
func (in *Install) config(path string) *configfile.Document {
	doc, _ := in.disk.Config(path)
	return doc
}

// inUse returns the highest-ranking of files that exists, or else fallback.
func (in *Install) inUse(files []string, fallback string) string {
	for _, path := range slices.Backward(files) {
		if in.disk.Exists(path) {
			return path
		}
	}
	return fallback
}

// render executes one of the embedded templates.
func (in *Install) render[T any](name string, data T) []byte {
	text, err := templates.Render(name, data)
	if err != nil {
		in.errs = append(in.errs, err)
	}
	return text
}

// model returns the model for role, or "" to write none.
func (in *Install) model(role string) string { return in.Harness.Model(in.Models, role) }

// typed rewrites the commands that text mentions as they are typed in this harness.
func (in *Install) typed(text string) string {
	return strings.ReplaceAll(text, "/osf:", in.Harness.Sigil+"osf:")
}

// prompt returns an agent's prompt for this harness.
func (in *Install) prompt(agent assets.Agent) string {
	if agent.Primary {
		return in.typed(agent.Prompt) + "\n\n" + in.Harness.Dispatch
	}
	return in.typed(agent.Prompt)
}

// instructions returns the standing instructions, which the model gets with every request.
func (in *Install) instructions() []byte {
	data := templates.Instructions{Engram: in.Harness.UsesEngram(in.Config), OwnMemory: in.Harness.Memory}
	if in.Config.On(settings.Graphify) {
		data.QueryBudget = in.Config.QueryBudget
	}
	return in.render("instructions.md", data)
}
