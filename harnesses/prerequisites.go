package harnesses

import (
	"os/exec"
	"slices"

	"osf/settings"
)

// Prerequisite is a program or a variable that one of the user's choices needs.
type Prerequisite struct {
	Name string
	// For is the choice that needs it.
	For string
	// Fix is the command that provides it.
	Fix string
	Met bool
}

// OnPath reports whether a program can be run by name.
func OnPath(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

// Prerequisites lists what config needs from the machine. It starts no process.
func Prerequisites(env Env, config settings.Config) []Prerequisite {
	var needs []Prerequisite
	program := func(name, choice, fix string) {
		needs = append(needs, Prerequisite{name, choice, fix, OnPath(name)})
	}
	chosen := Named(config.Harnesses...)
	for _, h := range chosen {
		_, found := h.Program()
		needs = append(needs, Prerequisite{h.Binaries[0], h.Title, h.InstallCommand, found})
		if adapter := h.Drive.Adapter; adapter.Program != "" && config.On(settings.ChatHooks) {
			program(adapter.Program, "#workflow reviews in "+h.Title, "npm install -g "+adapter.Package)
		}
	}
	const findOSF = `export PATH="$HOME/.local/bin:$PATH"`
	if config.On(settings.Runtime) {
		program("osf", "gated sessions", findOSF)
	} else if config.On(settings.ChatHooks) {
		program("osf", "#workflow reviews", findOSF)
	}
	if slices.ContainsFunc(chosen, func(h *Harness) bool { return h.UsesEngram(config) }) {
		program("engram", "Engram memory", "brew install gentleman-programming/tap/engram")
	}
	if config.On(settings.Graphify) {
		program("graphify", "the code graph", "uv tool install graphifyy")
	}
	for _, s := range Presets() {
		switch {
		case !slices.Contains(config.MCP, s.Name):
		case s.TokenVariable != "":
			needs = append(needs, Prerequisite{s.TokenVariable, s.Name, "export " + s.TokenVariable + "=YOUR_TOKEN", env.Getenv(s.TokenVariable) != ""})
		case s.Command != nil:
			program(s.Command[0], s.Name, "brew install node   # or: apt install npm")
		}
	}
	return needs
}
