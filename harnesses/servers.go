package harnesses

import (
	"slices"

	"osf/settings"
)

// Server is an MCP server that osf can register: a local Command or a remote URL.
type Server struct {
	Name    string
	Purpose string
	Command []string
	URL     string
	// TokenVariable names the variable that holds its bearer token. The token itself is never stored.
	TokenVariable string
	// ReadOnly is whether none of its tools changes anything.
	ReadOnly bool
}

// RuntimeServer is the name under which `osf mcp` is registered.
const RuntimeServer = "osf"

// RuntimeTool is a tool of the runtime server that changes something. Subagents get none of them.
type RuntimeTool struct {
	Name string
	// Ask is whether a call needs a person's yes.
	Ask bool
}

// Runtime lists the tools that a harness must guard.
func Runtime() []RuntimeTool {
	return []RuntimeTool{
		{Name: "flow_plan_save"},
		{Name: "flow_plan_approve", Ask: true},
		{Name: "flow_run_start"},
		{Name: "flow_feature_complete"},
		{Name: "flow_feature_reset"},
		{Name: "flow_session_close"},
		{Name: "workflow", Ask: true},
		{Name: "workflow_follow"},
		{Name: "tasks"},
	}
}

// SessionNotes is the file that keeps a project's active session in the model's context.
const SessionNotes = settings.StatePath + "/session.md"

// Presets lists the servers that --mcp can name.
func Presets() []Server {
	return []Server{
		{Name: "github", Purpose: "issues and pull requests", URL: "https://api.githubcopilot.com/mcp/", TokenVariable: "GITHUB_PERSONAL_ACCESS_TOKEN"},
		{Name: "playwright", Purpose: "a browser the agent can drive", Command: []string{"npx", "-y", "@playwright/mcp@latest"}},
		{Name: "context7", Purpose: "current library documentation", URL: "https://mcp.context7.com/mcp", ReadOnly: true},
	}
}

// PresetNames returns the name of every preset.
func PresetNames() []string {
	var names []string
	for _, s := range Presets() {
		names = append(names, s.Name)
	}
	return names
}

// UsesEngram reports whether config gives the harness Engram as its memory.
func (h *Harness) UsesEngram(config settings.Config) bool {
	return config.On(settings.Engram) && h.Memory == ""
}

// Servers returns the servers that config gives the harness.
func (h *Harness) Servers(config settings.Config) []Server {
	var servers []Server
	if config.On(settings.Runtime) {
		servers = append(servers, Server{Name: RuntimeServer, Command: []string{"osf", "mcp"}})
	}
	if h.UsesEngram(config) {
		servers = append(servers, Server{Name: string(settings.Engram), Command: []string{"engram", "mcp"}})
	}
	return append(servers, slices.DeleteFunc(Presets(), func(s Server) bool { return !slices.Contains(config.MCP, s.Name) })...)
}
