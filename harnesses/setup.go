package harnesses

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"osf/assets"
	"osf/harnesses/configfile"
	"osf/settings"
)

// Setup is what the user has chosen for a site, and the pack that follows from it.
type Setup struct {
	Config settings.Config
	Models settings.Models
	Pack   assets.Pack
}

// Known returns the names that settings may use, with these roles.
func Known(roles []string) settings.Known {
	return settings.Known{Harnesses: Names(), MCP: PresetNames(), Roles: roles}
}

// Load reads the site's settings, which need not exist, and its pack. The
// error is a *FileError when a settings file cannot be read or parsed.
func (s Site) Load() (Setup, settings.Problems, error) {
	configFile, modelsFile := s.SettingsFile(settings.ConfigFile), s.SettingsFile(settings.ModelsFile)
	doc, err := s.ReadConfig(configFile)
	if err != nil {
		return Setup{}, nil, err
	}
	config, problems := settings.ReadConfig(s.Show(configFile), doc, Known(nil))
	setup := Setup{Config: config}
	if setup.Pack, err = s.Pack(config); err != nil {
		return setup, problems, err
	}
	if doc, err = s.ReadConfig(modelsFile); err != nil {
		return setup, problems, err
	}
	models, more := settings.ReadModels(s.Show(modelsFile), doc, Known(setup.Pack.Roles()))
	setup.Models = models
	return setup, append(problems, more...), nil
}

// SettingsFile returns the path of a file in the settings folder.
func (s Site) SettingsFile(name string) string { return filepath.Join(s.SettingsDir(), name) }

// FileError is a file that cannot be read or parsed. Line is 0 when no line is at fault.
type FileError struct {
	File   string
	Line   int
	Reason string
	Err    error
}

func (e *FileError) Error() string {
	switch {
	case e.Line == 0:
		return e.File + ": " + e.Reason
	case strings.Contains(e.Reason, "; "): // It has its own way out.
		return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Reason)
	}
	return fmt.Sprintf("%s:%d: %s; fix that line and try again", e.File, e.Line, e.Reason)
}

func (e *FileError) Unwrap() error { return e.Err }

// FileError names path, and the line if err has one, as the place of err.
func (s Site) FileError(path string, err error) *FileError {
	located := &FileError{File: s.Show(path), Reason: err.Error(), Err: err}
	if syntax, ok := errors.AsType[*configfile.SyntaxError](err); ok {
		located.Line, located.Reason = syntax.Line, syntax.Reason
	} else if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		located.Reason = pathErr.Err.Error()
	}
	return located
}

// ReadConfig parses a config file. One that does not exist is empty.
func (s Site) ReadConfig(path string) (*configfile.Document, error) {
	data, err := configfile.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, s.FileError(path, err)
	}
	doc, err := configfile.Parse(configfile.FormatOf(path), data)
	if err != nil {
		return nil, s.FileError(path, err)
	}
	return doc, nil
}

// Pack returns the pack that config asks for.
func (s Site) Pack(config settings.Config) (assets.Pack, error) {
	pack, err := s.WholePack(config.Packs)
	return Trim(pack, config), err
}

// WholePack returns the built-in pack with the recorded team packs laid over it.
func (s Site) WholePack(packs []string) (assets.Pack, error) {
	pack, err := assets.Builtin()
	if err != nil {
		return assets.Pack{}, err
	}
	for _, recorded := range packs {
		dir, err := s.PackDir(recorded)
		if err != nil {
			return assets.Pack{}, err
		}
		team, err := assets.Load(dir, recorded)
		if err != nil {
			return assets.Pack{}, err
		}
		pack = pack.Overlay(team)
	}
	return pack, pack.Check()
}

// Trim returns pack without the parts that config leaves out.
func Trim(pack assets.Pack, config settings.Config) assets.Pack {
	pack.Skills = slices.DeleteFunc(slices.Clone(pack.Skills), func(s assets.Skill) bool { return slices.Contains(config.Without, s.Name) })
	pack.Commands = slices.DeleteFunc(slices.Clone(pack.Commands), func(c assets.Command) bool { return c.Bare && !config.On(settings.Runtime) })
	return pack
}

// PackDir returns the real folder of a recorded pack. A project's settings may
// have come with a clone, so they cannot name a folder outside the project.
func (s Site) PackDir(recorded string) (string, error) {
	dir, err := RealDir(s.Resolve(recorded))
	if err != nil {
		return "", fmt.Errorf("the pack %s is missing: bring its folder back, or drop it with --without %s", recorded, recorded)
	}
	if _, inside := Within(s.Root, dir); !inside && !s.Global {
		return "", fmt.Errorf("the pack %s lies outside the project, where teammates would not find it: move it into the project, or use it with --global", recorded)
	}
	return dir, nil
}
