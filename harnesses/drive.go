package harnesses

import (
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
	// Starting is a part of the error with which it refuses a session while its service is slow to start.
	Starting string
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
