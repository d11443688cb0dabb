// Package assets holds the built-in pack of agents, commands and skills, and
// loads team packs that have the same layout. A pack names no harness.
package assets

import (
	"cmp"
	"embed"
	"slices"
)

//go:embed agents commands skills
var builtin embed.FS

// Prefix starts the installed name of every agent and built-in skill.
const Prefix = "osf-"

// Pack is a set of agents, commands and skills, each sorted by name.
type Pack struct {
	Agents   []Agent
	Commands []Command
	Skills   []Skill
}

// Agent is a role and its prompt.
type Agent struct {
	Role        string `yaml:"-"`
	Description string `yaml:"description"`
	Primary     bool   `yaml:"primary"`
	ReadOnly    bool   `yaml:"read-only"`
	Prompt      string `yaml:"-"`
}

// Name is what a harness calls the agent.
func (a Agent) Name() string { return Prefix + a.Role }

// Command is a prompt that the user starts by name.
type Command struct {
	Name         string `yaml:"-"`
	Description  string `yaml:"description"`
	ArgumentHint string `yaml:"argument-hint"`
	// Agent is the role of the primary agent that runs the command, if any.
	Agent string `yaml:"agent"`
	// Bare marks a command of the runtime, which is typed without "osf:".
	Bare bool   `yaml:"bare"`
	Body string `yaml:"-"`
}

// Typed is what the user types after the harness's sigil.
func (c Command) Typed() string {
	if c.Bare {
		return c.Name
	}
	return "osf:" + c.Name
}

// Skill is a folder in the Agent Skills format.
type Skill struct {
	Name  string
	Files []File
}

// File is one file of a skill. Path is relative to the skill's folder, with forward slashes.
type File struct {
	Path       string
	Content    []byte
	Executable bool
}

// Builtin returns the embedded pack.
func Builtin() (Pack, error) { return load(builtin, "built-in pack") }

// Overlay returns p with the items of top added, each replacing the one of the same name.
func (p Pack) Overlay(top Pack) Pack {
	return Pack{
		Agents:   overlay(p.Agents, top.Agents, func(a Agent) string { return a.Role }),
		Commands: overlay(p.Commands, top.Commands, func(c Command) string { return c.Name }),
		Skills:   overlay(p.Skills, top.Skills, func(s Skill) string { return s.Name }),
	}
}

func overlay[T any](base, top []T, name func(T) string) []T {
	all := slices.Concat(top, base)
	slices.SortStableFunc(all, func(a, b T) int { return cmp.Compare(name(a), name(b)) })
	return slices.CompactFunc(all, func(a, b T) bool { return name(a) == name(b) })
}

// Agent returns the agent that has role.
func (p Pack) Agent(role string) (Agent, bool) {
	i := slices.IndexFunc(p.Agents, func(a Agent) bool { return a.Role == role })
	if i < 0 {
		return Agent{}, false
	}
	return p.Agents[i], true
}

// Roles lists the agents' roles, primary ones first.
func (p Pack) Roles() []string {
	var primary, others []string
	for _, a := range p.Agents {
		if a.Primary {
			primary = append(primary, a.Role)
		} else {
			others = append(others, a.Role)
		}
	}
	return append(primary, others...)
}
