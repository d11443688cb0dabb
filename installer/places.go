package installer

import (
	"path/filepath"
	"slices"

	"osf/harnesses"
	"osf/settings"
)

// conflictsFolder holds the pack's version of whatever is in conflict, beside the settings.
const conflictsFolder = "conflicts"

// places are the paths that osf may touch. A project's lock can come from
// anyone, so it counts for nothing outside them.
type places struct {
	owned, configs, notes []string
}

// placesOf returns the places of these harnesses alone.
func placesOf(site harnesses.Site, list []*harnesses.Harness) places {
	var p places
	for _, h := range list {
		layout := h.Layout(site)
		p.owned = append(p.owned, layout.Owned...)
		p.configs = append(p.configs, layout.Configs...)
		p.notes = append(p.notes, layout.Notes...)
	}
	return p
}

// allPlaces returns those of every harness and osf's own.
func allPlaces(site harnesses.Site) places {
	p := placesOf(site, harnesses.All())
	p.owned = append(p.owned, site.SkillsDir(), site.SettingsFile(conflictsFolder))
	for _, name := range []string{settings.ConfigFile, settings.ModelsFile} {
		p.configs = append(p.configs, site.SettingsFile(name))
		p.owned = append(p.owned, site.SettingsFile(settings.SchemaFile(name)))
	}
	return p
}

func isWithin(dir, path string) bool {
	_, within := harnesses.Within(dir, path)
	return within
}

func (p places) owns(path string) bool {
	return slices.ContainsFunc(p.owned, func(dir string) bool { return isWithin(dir, path) })
}

// below reports whether path lies strictly below one of the owned folders.
func (p places) below(path string) bool { return p.owns(filepath.Dir(path)) }

// allow reports whether a record of this kind may name path.
func (p places) allow(kind harnesses.Kind, path string) bool {
	switch kind {
	case harnesses.File, harnesses.Link:
		return p.owns(path)
	case harnesses.Entry, harnesses.Element:
		return slices.Contains(p.configs, path)
	case harnesses.Block:
		return slices.Contains(p.notes, path)
	case hostKind:
		return slices.Contains(p.configs, path) || slices.Contains(p.notes, path)
	case folderKind:
		leadsTo := func(place string) bool { return place != path && isWithin(path, place) }
		return p.owns(path) || slices.ContainsFunc(slices.Concat(p.owned, p.configs, p.notes), leadsTo)
	}
	return false
}
