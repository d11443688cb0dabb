package installer

import (
	"bytes"
	"slices"

	"osf/harnesses"
	"osf/settings"
	"osf/templates"
)

// readConfig returns the recorded choices.
func (b *builder) readConfig() (settings.Config, error) {
	path := b.site.SettingsFile(settings.ConfigFile)
	doc, err := b.Config(path)
	if err != nil {
		return settings.Config{}, err
	}
	config, problems := settings.ReadConfig(b.site.Show(path), doc, harnesses.Known(nil))
	return config, problems.Err()
}

// isSetting reports whether r is an entry of config.json or models.json.
func (b *builder) isSetting(r record) bool { return slices.Contains(b.settingsFiles[:], r.Path) }

// droppedRoles returns the roles that osf once put in models.json and that the
// pack has no more. The user may have given them a model, and that is no typo.
func (b *builder) droppedRoles(current []string) []string {
	var roles []string
	for _, r := range b.old.records {
		if n := len(r.Key); b.isSetting(r) && n >= 3 && r.Key[n-1] == "model" && !slices.Contains(current, r.Key[n-2]) {
			roles = append(roles, settings.Normalize(r.Key[n-2]))
		}
	}
	return roles
}

// schemaUnits returns the JSON Schemas of the settings files, which know the pack's roles.
func schemaUnits(site harnesses.Site, roles []string) ([]harnesses.Unit, error) {
	names := struct{ Harnesses, MCP, Options, Agents []string }{
		harnesses.Names(), harnesses.PresetNames(), settings.OptionNames(), toggled(roles, settings.Orchestrator, false),
	}
	var units []harnesses.Unit
	for _, name := range []string{settings.SchemaFile(settings.ConfigFile), settings.SchemaFile(settings.ModelsFile)} {
		content, err := templates.Render(name, names)
		if err != nil {
			return nil, err
		}
		units = append(units, harnesses.Unit{Kind: harnesses.File, Path: site.SettingsFile(name), Content: content})
	}
	return units, nil
}

// store writes the settings that are new or have changed since they were read.
// They are units like any other, so uninstall takes out exactly what osf put in.
func (b *builder) store(name string, read, chosen []settings.Entry) error {
	path := b.site.SettingsFile(name)
	doc, err := b.Config(path)
	if err != nil {
		return err
	}
	for _, entry := range chosen {
		at := harnesses.Location{Path: path, Key: settings.Spelled(doc, entry.Key)}
		w := b.want(harnesses.Unit{Kind: harnesses.Entry, Location: at, Content: entry.Value})
		b.wanted[w.id()] = true
		asRead := slices.ContainsFunc(read, func(e settings.Entry) bool {
			return slices.Equal(e.Key, entry.Key) && bytes.Equal(e.Value, entry.Value)
		})
		if value := doc.Get(at.Key); asRead && value.Exists() {
			if old, ours := b.recorded(w, []byte(value.Raw), true); ours {
				b.new.put(old)
			}
			continue
		}
		w.side = New
		if err := b.settle(w); err != nil {
			return err
		}
	}
	return nil
}
