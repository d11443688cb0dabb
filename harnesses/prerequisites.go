package harnesses

import (
	"os/exec"
	"slices"
	"strings"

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
	// InShell is whether Fix sets a variable, which a running osf cannot see.
	InShell bool
}

// Describe says what is missing, and what for.
func (p Prerequisite) Describe() string {
	if p.Name == "osf" {
		return "osf on your PATH, for " + p.For
	}
	return p.Name + ", for " + p.For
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
		needs = append(needs, Prerequisite{Name: name, For: choice, Fix: fix, Met: OnPath(name)})
	}
	variable := func(name, choice, assignment string, met bool) {
		needs = append(needs, Prerequisite{Name: name, For: choice, Fix: "export " + assignment, Met: met, InShell: true})
	}
	chosen := Named(config.Harnesses...)
	for _, h := range chosen {
		_, found := h.Program()
		needs = append(needs, Prerequisite{Name: h.Binaries[0], For: h.Title, Fix: h.InstallCommand, Met: found})
		if adapter := h.Drive.Adapter; adapter.Program != "" && config.On(settings.ChatHooks) {
			program(adapter.Program, "#workflow reviews in "+h.Title, "npm install -g "+adapter.Package)
		}
	}
	if config.On(settings.Runtime) {
		variable("osf", "gated sessions", pathWith(env.ProgramDir), OnPath("osf"))
	} else if config.On(settings.ChatHooks) {
		variable("osf", "#workflow reviews", pathWith(env.ProgramDir), OnPath("osf"))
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
			variable(s.TokenVariable, s.Name, s.TokenVariable+"=YOUR_TOKEN", env.Getenv(s.TokenVariable) != "")
		case s.Command != nil:
			program(s.Command[0], s.Name, "brew install node   # or: apt install npm")
		}
	}
	return needs
}

// pathWith returns the shell assignment that puts dir on PATH.
func pathWith(dir string) string {
	return `PATH="` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`").Replace(dir) + `:$PATH"`
}
