package installer

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"osf/assets"
	"osf/harnesses"
	"osf/harnesses/configfile"
	"osf/settings"
)

const registryFile = "registry.md"

// RegistryPath is the list of skills that the orchestrator consults, relative to the project.
const RegistryPath = settings.StatePath + "/" + registryFile

// RegisteredSkill is a skill that a harness can see.
type RegisteredSkill struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Path        string `json:"path"`
}

// WriteRegistry lists every skill that these harnesses can see from the project, whoever installed it.
func WriteRegistry(project harnesses.Site, list []*harnesses.Harness) ([]RegisteredSkill, error) {
	found := map[string]RegisteredSkill{}
	visited := map[string]bool{}
	// The project comes first, so its skill is the one listed under a name that both have.
	for _, site := range []harnesses.Site{project, project.GlobalSite()} {
		for _, h := range list {
			for _, dir := range h.Layout(site).Skills {
				findSkills(dir, visited, func(path string, meta assets.SkillMeta) {
					if _, taken := found[meta.Name]; !taken {
						found[meta.Name] = RegisteredSkill{meta.Name, strings.Join(strings.Fields(meta.Description), " "), project.Show(path)}
					}
				})
			}
		}
	}
	skills := []RegisteredSkill{}
	var text strings.Builder
	text.WriteString("# Skill registry\n\nEvery skill available in this project. `osf registry` writes this file; edits to it are lost.\n\n")
	for _, name := range slices.Sorted(maps.Keys(found)) {
		skill := found[name]
		skills = append(skills, skill)
		fmt.Fprintf(&text, "- %s: %s (%s)\n", skill.Name, skill.Description, skill.Path)
	}
	return skills, settings.WriteState(project.Root, registryFile, []byte(text.String()))
}

// findSkills visits the skills in and below dir. It follows links, as harnesses do, but enters no folder twice.
func findSkills(dir string, visited map[string]bool, visit func(path string, meta assets.SkillMeta)) {
	resolved, err := filepath.EvalSymlinks(dir)
	if err != nil || visited[resolved] {
		return
	}
	visited[resolved] = true
	path := filepath.Join(dir, assets.SkillFile)
	if text, err := configfile.ReadFile(path); err == nil {
		// `osf validate` explains a skill that is left out here.
		if meta, _, err := assets.ReadSkill(path, text); err == nil && meta.Name != "" && !strings.ContainsAny(meta.Name, "\r\n") {
			visit(path, meta)
		}
		return
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if (entry.IsDir() || entry.Type()&fs.ModeSymlink != 0) && entry.Name() != "node_modules" && entry.Name() != ".git" {
			findSkills(filepath.Join(dir, entry.Name()), visited, visit)
		}
	}
}
