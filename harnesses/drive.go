package harnesses

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"osf/assets"
	"osf/harnesses/configfile"
)

// Drive is how osf runs a harness as an agent. Where a function takes layouts,
// they are the project's and then the global one.
type Drive struct {
	// ACP are the arguments that make the program speak the Agent Client Protocol.
	ACP []string
	// Adapter speaks the protocol for a harness that does not.
	Adapter Adapter
	// RPC is a richer protocol that loops prefer, if the harness has it.
	RPC *RPC
	// Reopen goes before a session's id to continue it in the terminal interface.
	Reopen []string
	// ForVersion amends d, given what the program prints for --version.
	ForVersion func(d Drive, version string) Drive

	// SharesDaemon is whether its instances share a service, which must outlive each of them.
	SharesDaemon bool
	// Server is the HTTP server that it runs beside the protocol, if osf needs it.
	Server *SideServer
	// Failed marks the session update by which a failed turn is told from a good one, if any.
	Failed Marker
	// Mode replaces the mode that a session opens in with the one that the user's settings mean.
	Mode func(current string, layouts []Layout) string
	// ModelVariable holds a JSON config whose "model" a process starts with. It is set for a harness
	// that can switch only to the models of its own catalogue.
	ModelVariable string
	// ReadOnly takes the means of changing files from an agent.
	ReadOnly ReadOnly

	// Command finds a user's slash command, for a harness that cannot run them without its interface.
	Command func(name string, layouts []Layout) (Template, bool)
	// Detaches reports whether a command that it lists would work on after the turn, where nobody can follow it.
	Detaches func(command string) bool
	// DropsUnknownCommands is whether it ignores a prompt that starts with a slash but names no command.
	DropsUnknownCommands bool
}

// Adapter is a program and the npm package that installs it.
type Adapter struct{ Program, Package string }

// RPC describes omp's JSON lines protocol.
type RPC struct {
	Args []string
	// Unsaved is the flag that keeps conversations off the disk.
	Unsaved string
	// Settings is a config file to lay over the user's.
	Settings string
}

// SideServer is an HTTP server with OpenCode 1's routes for permissions and messages.
type SideServer struct {
	// Protect returns the environment that makes it demand these credentials.
	// It is nil where the harness would lock itself out.
	Protect func(user, password string) []string
	// HoldsSubagentRequests is whether a subagent's permission requests show only there.
	HoldsSubagentRequests bool
	// HoldsFailures is whether a provider's failure shows only there.
	HoldsFailures bool
}

// Marker is a value at a gjson path.
type Marker struct{ Path, Value string }

// ReadOnly is what to add when starting a program and opening a session.
type ReadOnly struct {
	Args []string
	Env  func(Env) ([]string, error)
	Mode string
	// SessionMeta is the JSON for a session's _meta.
	SessionMeta string
}

var (
	opencodeIndirectWrites = []string{"task", "opencode_worktree_create", "opencode_worktree_remove"}
	mimoIndirectWrites     = []string{"actor", "cron"}

	opencodeDrive = Drive{
		ACP:    []string{"acp"},
		Reopen: []string{"--session"},
		Server: &SideServer{
			Protect: func(user, password string) []string {
				return []string{"OPENCODE_SERVER_USERNAME=" + user, "OPENCODE_SERVER_PASSWORD=" + password}
			},
			HoldsSubagentRequests: true,
		},
		ReadOnly:             opencodeReadOnly("OPENCODE_CONFIG_CONTENT", opencodeIndirectWrites),
		DropsUnknownCommands: true,
		ForVersion: func(d Drive, version string) Drive {
			// Version 1 prints a bare number, and version 2 starts with its name.
			if strings.HasPrefix(version, "opencode") {
				d.Server, d.DropsUnknownCommands = nil, false
				d.Command, d.Detaches = opencodeCommand, func(string) bool { return true }
			}
			return d
		},
	}
	mimoDrive = Drive{
		ACP:                  []string{"acp"},
		Reopen:               []string{"--session"},
		Server:               &SideServer{HoldsFailures: true},
		ReadOnly:             opencodeReadOnly("MIMOCODE_CONFIG_CONTENT", mimoIndirectWrites),
		DropsUnknownCommands: true,
	}
	claudeDrive = Drive{
		Adapter: Adapter{"claude-agent-acp", "@agentclientprotocol/claude-agent-acp"},
		Reopen:  []string{"--resume"},
		ReadOnly: ReadOnly{
			SessionMeta: `{"claudeCode":{"options":{"tools":["Read","Grep","Glob","Skill"]}}}`,
		},
	}
	codexDrive = Drive{
		Adapter:       Adapter{"codex-acp", "@agentclientprotocol/codex-acp"},
		Reopen:        []string{"resume"},
		Failed:        Marker{"_meta.codex.threadStatus.type", "systemError"},
		Mode:          codexMode,
		ModelVariable: "CODEX_CONFIG",
		Detaches:      func(command string) bool { return command == "goal" },
		ReadOnly:      ReadOnly{Mode: "read-only"},
	}
	geminiDrive = Drive{
		ACP:      []string{"--acp"},
		Reopen:   []string{"--resume"},
		ReadOnly: ReadOnly{Mode: "default"}, // It asks before any change, and osf refuses.
		Command:  geminiCommand,
	}
	ompDrive = Drive{
		ACP: []string{"acp"},
		RPC: &RPC{
			Args:     []string{"--mode", "rpc"},
			Unsaved:  "--no-session",
			Settings: "goal: {continuationModes: [rpc]}\n", // Without it /goal stops after one turn.
		},
		Reopen:       []string{"--resume"},
		SharesDaemon: true,
		ReadOnly:     ReadOnly{Args: []string{"--tools", "read,grep,glob"}},
	}
)

// opencodeReadOnly defines an agent in the config text that variable holds. It
// has only deny rules, because an agent's allow would override the user's denials.
func opencodeReadOnly(variable string, indirectWrites []string) ReadOnly {
	const name = "osf-read-only"
	return ReadOnly{Mode: name, Env: func(env Env) ([]string, error) {
		doc, err := configfile.Parse(configfile.JSONC, []byte(env.Getenv(variable)))
		if err == nil {
			denied := strings.Join(append([]string{"edit", "bash"}, indirectWrites...), `":"deny","`)
			err = doc.Set([]string{"agent", name}, []byte(`{"mode":"primary","permission":{"`+denied+`":"deny"}}`))
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", variable, err)
		}
		return []string{variable + "=" + string(doc.JSON())}, nil
	}}
}

// codexMode undoes the adapter's default, which ignores sandbox_mode and has a
// model answer the requests that are meant for the user.
func codexMode(current string, layouts []Layout) string {
	if current != "agent" {
		return current
	}
	for _, layout := range layouts {
		if configText(filepath.Join(layout.Dir, "config.toml"), "sandbox_mode") == "read-only" ||
			configText(filepath.Join(layout.Dir, "config.toml"), "default_permissions") == ":read-only" {
			return "read-only"
		}
	}
	return "workspace-write"
}

func opencodeCommand(name string, layouts []Layout) (Template, bool) {
	for _, layout := range layouts {
		for _, dir := range []string{"commands", "command"} {
			if text, err := configfile.ReadFile(filepath.Join(layout.Dir, dir, name+".md")); err == nil {
				_, body, _ := assets.SplitFrontmatter(text)
				return Template{Text: string(body), Placeholder: Arguments, Numbered: true}, true
			}
		}
		for _, file := range slices.Backward(layout.Configs) {
			if text := cmp.Or(configText(file, "commands", name, "template"), configText(file, "command", name, "template")); text != "" {
				return Template{Text: text, Placeholder: Arguments, Numbered: true}, true
			}
		}
	}
	return Template{}, false
}

func geminiCommand(name string, layouts []Layout) (Template, bool) {
	for _, layout := range layouts {
		if text := configText(filepath.Join(layout.Dir, "commands", strings.ReplaceAll(name, ":", "/")+".toml"), "prompt"); text != "" {
			return Template{Text: text, Placeholder: "{{args}}"}, true
		}
	}
	return Template{}, false
}

// configText returns the string at key in a config file. A file that cannot be
// read has none: the harness itself will say what is wrong with it.
func configText(file string, key ...string) string {
	data, err := configfile.ReadFile(file)
	if err != nil {
		return ""
	}
	doc, err := configfile.Parse(configfile.FormatOf(file), data)
	if err != nil {
		return ""
	}
	return doc.Get(key).Str
}
