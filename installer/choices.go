package installer

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"osf/assets"
	"osf/harnesses"
	"osf/settings"
)

// ErrChoice marks a choice that names nothing osf knows, or contradicts another.
var ErrChoice = errors.New("invalid choice")

type choiceError struct{ error }

func (choiceError) Is(target error) bool { return target == ErrChoice }

func badChoice(format string, args ...any) error { return choiceError{fmt.Errorf(format, args...)} }

func unknownName(kind, name string, valid []string) error {
	return badChoice("unknown %s %q; %s", kind, name, settings.Suggest(name, valid))
}

// Choices are changes to the recorded settings. Whatever they do not mention stays as it was.
type Choices struct {
	// Harnesses are added and DropHarnesses are removed.
	Harnesses, DropHarnesses []string
	MCP                      []string
	// With and Without name options, MCP presets and skills. Without also names packs.
	With, Without []string
	// Packs are folders, absolute or relative to the current one.
	Packs  []string
	Preset string
	// Models are written [HARNESS:]ROLE=ID, and apply after Preset.
	Models []string
}

func normalized(names []string) []string {
	var clean []string
	for _, name := range names {
		if name = settings.Normalize(name); name != "" {
			clean = append(clean, name)
		}
	}
	return clean
}

// toggled returns list with name in it or not. It leaves list itself alone.
func toggled(list []string, name string, in bool) []string {
	switch has := slices.Contains(list, name); {
	case in && !has:
		return append(slices.Clip(list), name)
	case !in && has:
		return slices.DeleteFunc(slices.Clone(list), func(item string) bool { return item == name })
	}
	return list
}

func toggleAll(list *[]string, kind string, names, valid []string, in bool) error {
	for _, name := range normalized(names) {
		if !slices.Contains(valid, name) {
			return unknownName(kind, name, valid)
		}
		*list = toggled(*list, name, in)
	}
	return nil
}

// configure returns config with the choices made and the defaults filled in, and its pack.
func (c Choices) configure(site harnesses.Site, config settings.Config) (settings.Config, assets.Pack, error) {
	config.Options = maps.Clone(config.Options)
	if _, chosen := config.Options[settings.Engram]; !chosen {
		config.Options[settings.Engram] = harnesses.OnPath(string(settings.Engram))
	}
	if err := errors.Join(
		toggleAll(&config.Harnesses, "harness", c.Harnesses, harnesses.Names(), true),
		toggleAll(&config.Harnesses, "harness", c.DropHarnesses, harnesses.Names(), false),
		toggleAll(&config.MCP, "MCP preset", c.MCP, harnesses.PresetNames(), true),
	); err != nil {
		return config, assets.Pack{}, err
	}
	if len(config.Harnesses) == 0 {
		for _, h := range harnesses.Detect(site) {
			config.Harnesses = append(config.Harnesses, h.Name)
		}
	}
	without, err := c.choosePacks(site, &config)
	if err != nil {
		return config, assets.Pack{}, err
	}
	pack, err := site.WholePack(config.Packs)
	if err != nil {
		return config, pack, err
	}
	with := normalized(c.With)
	for _, name := range slices.Concat(with, without) {
		if slices.Contains(with, name) && slices.Contains(without, name) {
			return config, pack, badChoice("%q is in both --with and --without", name)
		}
		if err := switchPart(&config, pack, name, slices.Contains(with, name)); err != nil {
			return config, pack, err
		}
	}
	return config, harnesses.Trim(pack, config), nil
}

// choosePacks adds and drops packs, and returns the names in Without that are not packs.
func (c Choices) choosePacks(site harnesses.Site, config *settings.Config) ([]string, error) {
	var rest []string
	for _, name := range c.Without {
		asPath, _ := filepath.Abs(name)
		i := slices.IndexFunc(config.Packs, func(pack string) bool {
			return pack == name || path.Base(pack) == name || site.Resolve(pack) == asPath
		})
		if i < 0 {
			rest = append(rest, name)
		} else {
			config.Packs = toggled(config.Packs, config.Packs[i], false)
		}
	}
	for _, dir := range c.Packs {
		resolved, err := harnesses.RealDir(dir)
		if err != nil {
			return nil, err
		}
		config.Packs = toggled(config.Packs, site.Show(resolved), true)
	}
	return normalized(rest), nil
}

// switchPart turns an option, an MCP preset or a skill on or off. A name means the first of those that has it.
func switchPart(config *settings.Config, pack assets.Pack, name string, on bool) error {
	skills := slices.Clone(config.Without)
	for _, skill := range pack.Skills {
		skills = append(skills, skill.Name)
	}
	switch {
	case slices.Contains(settings.OptionNames(), name):
		config.Options[settings.Option(name)] = on
	case slices.Contains(harnesses.PresetNames(), name):
		config.MCP = toggled(config.MCP, name, on)
	case slices.Contains(skills, name):
		config.Without = toggled(config.Without, name, !on)
	case slices.Contains(skills, assets.Prefix+name):
		config.Without = toggled(config.Without, assets.Prefix+name, !on)
	case slices.Contains(harnesses.Names(), name):
		return badChoice("%q is a harness; add it with `osf --harness %[1]s`, or remove it with `osf uninstall --harness %[1]s`", name)
	default:
		parts := append(settings.OptionNames(), harnesses.PresetNames()...)
		if nearest, ok := settings.Nearest(name, append(skills, parts...)); ok {
			return badChoice("unknown name %q; did you mean %q?", name, nearest)
		}
		return badChoice("unknown name %q; use a skill, a recorded pack, or one of %s", name, strings.Join(parts, ", "))
	}
	return nil
}

// assign returns models with the choices made.
func (c Choices) assign(models settings.Models, roles []string, chosen []*harnesses.Harness) (settings.Models, error) {
	models = maps.Clone(models)
	if c.Preset != "" {
		preset, err := findPreset(settings.Normalize(c.Preset))
		if err != nil {
			return nil, err
		}
		for _, role := range roles {
			models[settings.Slot{Role: role}] = preset.Model(role)
		}
	}
	for _, choice := range c.Models {
		slot, id, err := parseModel(choice, roles, chosen)
		if err != nil {
			return nil, err
		}
		models[slot] = id
	}
	return models, nil
}

func findPreset(name string) (settings.Preset, error) {
	i := slices.Index(settings.PresetNames(), name)
	if i < 0 {
		return settings.Preset{}, unknownName("model preset", name, settings.PresetNames())
	}
	return settings.Presets()[i], nil
}

func parseModel(choice string, roles []string, chosen []*harnesses.Harness) (settings.Slot, string, error) {
	target, id, ok := strings.Cut(choice, "=")
	if !ok {
		return settings.Slot{}, "", badChoice("--model %s: write it as ROLE=ID", choice)
	}
	slot := settings.Slot{Role: settings.Normalize(target)}
	if harness, role, ok := strings.Cut(slot.Role, ":"); ok {
		if slot = (settings.Slot{Harness: harness, Role: role}); !slices.Contains(harnesses.Names(), harness) {
			return slot, "", unknownName("harness", harness, harnesses.Names())
		}
	} else if !slices.ContainsFunc(chosen, func(h *harnesses.Harness) bool { return h.SharedModels }) {
		// The top level would reach none of the chosen harnesses.
		if len(chosen) > 1 {
			return slot, "", badChoice("--model %s: %s have different models; write it as HARNESS:ROLE=ID", choice, harnesses.Titles(chosen))
		}
		slot.Harness = chosen[0].Name
	}
	if slot.Role = strings.TrimPrefix(slot.Role, assets.Prefix); !slices.Contains(roles, slot.Role) {
		return slot, "", unknownName("role", slot.Role, roles)
	}
	id = settings.CleanModel(id)
	if err := settings.CheckModel(slot, id); err != nil {
		return slot, "", badChoice("--model %s: %w", choice, err)
	}
	return slot, id, nil
}
