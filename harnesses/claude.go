package harnesses

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"osf/assets"
	"osf/settings"
	"osf/templates"
)

var claude = Harness{
	Name:           "claude",
	Title:          "Claude Code",
	Binaries:       []string{"claude"},
	InstallCommand: "npm install -g @anthropic-ai/claude-code",
	Traces:         []string{".claude", "CLAUDE.md"},
	Sigil:          "/",
	Dispatch:       "To dispatch an agent, use the `Agent` tool with its exact name as `subagent_type`, and put the whole brief in the prompt.",
	ModelAliases:   []string{"opus", "sonnet", "haiku"},
	Layout:         claudeLayout,
	Render:         renderClaude,
	Rules:          claudeRules,
	Drive:          claudeDrive,
	Hooks:          Hooks{Prompt: "UserPromptSubmit", Idle: "Stop", TimeUnit: time.Second, Status: true},
}

// claudeLayout lists the settings file first, then the file that holds MCP servers.
func claudeLayout(site Site) Layout {
	dir, servers := site.Path(".claude"), site.Path(".mcp.json")
	if site.Global {
		dir, servers = site.Dir("CLAUDE_CONFIG_DIR", ".claude"), filepath.Join(site.Dir("CLAUDE_CONFIG_DIR"), ".claude.json")
	}
	return Layout{
		Dir:     dir,
		Owned:   below(dir, "agents", "commands", "skills", "rules"),
		Configs: []string{filepath.Join(dir, "settings.json"), servers},
		Skills:  below(dir, "skills"),
	}
}

func renderClaude(in *Install) {
	settingsFile, serversFile := in.Layout.Configs[0], in.Layout.Configs[1]
	guarded, ask := in.guarded("mcp__" + RuntimeServer + "__")
	// A new CLAUDE.md would hide the user's AGENTS.md. A rule hides nothing.
	rule := in.instructions()
	if in.Config.On(settings.Runtime) && !in.Site.Global {
		rule = append(rule, "\n@../../"+SessionNotes+"\n"...)
	}
	in.file("rules/osf.md", rule)
	in.linkSkills()
	for _, agent := range in.Pack.Agents {
		in.agentFile(agent, in.prompt(agent), claudeLimit(in, agent))
		if agent.Primary { // Any agent could be dispatched, and this one has every tool.
			in.element(settingsFile, []string{"permissions", "deny"}, templates.JSON("Agent("+agent.Name()+")"))
		}
	}
	// Claude Code runs, attaches or substitutes these in a command.
	literal := escaper("^!`", "^@", "```|!", "$|{CLAUDE_", "|$0", "|$1", "|$2", "|$3", "|$4", "|$5", "|$6", "|$7", "|$8", "|$9")
	for _, command := range in.Pack.Commands {
		in.markdown(commandPath(command)+".md", literal(in.commandPrompt(command)),
			textField("description", command.Description),
			textField("argument-hint", command.ArgumentHint),
			textField("model", in.model(command.Agent)),
			field{"disable-model-invocation", "true"})
	}
	in.addMCPServers(serversFile, in.Harness.Servers(in.Config))
	for _, tool := range ask {
		in.element(settingsFile, []string{"permissions", "ask"}, templates.JSON(tool))
	}
	if guarded != nil {
		in.element(settingsFile, []string{"hooks", "PreToolUse"}, claudeSubagentHook(guarded))
	}
	in.addHooks(settingsFile)
	if agent, on := in.defaultAgent(); on {
		in.entry(settingsFile, []string{"agent"}, templates.JSON(agent.Name()))
	}
}

// claudeLimit narrows an agent's tools. Neither key grants a permission.
func claudeLimit(in *Install, agent assets.Agent) field {
	switch {
	case agent.ReadOnly:
		tools := []string{"Read", "Grep", "Glob", "WebFetch", "WebSearch", "Skill"}
		return listField("tools", append(tools, in.serversFor(agent, "mcp__", "")...))
	case agent.Primary:
		return field{}
	}
	// The whole server, because every request repeats this list for each agent.
	return listField("disallowedTools", []string{"Agent", "mcp__" + RuntimeServer})
}

// claudeSubagentHook refuses tools to every subagent, built-in ones and the user's too.
// Only their calls have an agent_id, which no argument can imitate: its quotes are escaped.
func claudeSubagentHook(tools []string) []byte {
	const script = `if grep -q '"agent_id":'; then echo 'Only the main agent may call this tool.' >&2; exit 2; fi`
	return fmt.Appendf(nil, `{"matcher":%s,"hooks":[{"type":"command","command":%s}]}`,
		templates.JSON(strings.Join(tools, "|")), templates.JSON(script))
}
