package agent

import (
	"cmp"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"

	"osf/assets"
	"osf/harnesses"
	"osf/settings"
)

// Config says which harness to drive, and where.
type Config struct {
	Harness *harnesses.Harness
	// Site is the project. Its root is where the agent works.
	Site   harnesses.Site
	Pack   assets.Pack
	Models settings.Models

	// Program replaces the harness's program on PATH.
	Program string
	// PreferRPC uses the harness's RPC mode, if it has one. Only then can sessions be Unsaved.
	PreferRPC bool
	Unsaved   bool
	// LimitPrefix replaces the constant of that name.
	LimitPrefix string
}

// Load returns the config that a project's settings give, or the global ones if
// it has none. Without a name the harness is the first that can be started of
// those the settings record, or else of those the project uses.
func Load(site harnesses.Site, name string) (Config, error) {
	setup, problems, err := site.Load()
	if err == nil && problems.Err() == nil && len(setup.Config.Harnesses) == 0 && len(setup.Models) == 0 && len(setup.Config.Packs) == 0 {
		setup, problems, err = site.GlobalSite().Load()
	}
	if err = cmp.Or(err, problems.Err()); err != nil {
		return Config{}, err
	}
	candidates := harnesses.Named(setup.Config.Harnesses...)
	if name != "" {
		if candidates = harnesses.Named(settings.Normalize(name)); len(candidates) == 0 {
			return Config{}, fmt.Errorf("there is no harness %q; %s", name, settings.Suggest(name, harnesses.Names()))
		}
	} else if len(candidates) == 0 {
		candidates = harnesses.Detect(site)
	}
	startable := slices.IndexFunc(candidates, func(h *harnesses.Harness) bool { return Config{Harness: h}.Check() == nil })
	return Config{Harness: candidates[max(startable, 0)], Site: site, Pack: setup.Pack, Models: setup.Models}, nil
}

// UsesRPC reports whether the driver will speak the harness's RPC mode.
func (c Config) UsesRPC() bool { return c.PreferRPC && c.Harness.Drive.RPC != nil }

// Check says why the harness cannot be started, if its program is missing.
func (c Config) Check() error {
	_, err := c.agentProgram()
	return err
}

// Reopen returns the command that continues a session in the harness's terminal interface.
func (c Config) Reopen(session Session) (*exec.Cmd, error) {
	program, err := c.harnessProgram()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(program, append(slices.Clone(c.Harness.Drive.Reopen), cmp.Or(session.File, session.ID))...)
	cmd.Dir = c.Site.Root
	return cmd, nil
}

func (c Config) harnessProgram() (string, error) {
	if c.Program != "" {
		path, err := exec.LookPath(c.Program)
		if err != nil {
			return "", err
		}
		return filepath.Abs(path)
	}
	if path, found := c.Harness.Program(); found {
		return path, nil
	}
	return "", fmt.Errorf("%s is not on PATH; install it with: %s", c.Harness.Binaries[0], c.Harness.InstallCommand)
}

func (c Config) agentProgram() (string, error) {
	adapter := c.Harness.Drive.Adapter
	if adapter.Program == "" {
		return c.harnessProgram()
	}
	path, err := exec.LookPath(adapter.Program)
	if err != nil {
		return "", fmt.Errorf("osf drives %s through %s, which is not on PATH; install it with: npm install -g %s",
			c.Harness.Title, adapter.Program, adapter.Package)
	}
	return path, nil
}
