package harnesses

import (
	"path/filepath"

	"osf/assets"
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
	NextStep:       "trust this folder and its MCP servers when Claude Code asks",
	Layout:         claudeLayout,
	Render:         renderClaude,
	Rules:          claudeRules,
	Drive:          claudeDrive,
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
	in.file("rules/osf.md", in.instructions())
	in.linkSkills()
	for _, agent := range in.Pack.Agents {
		in.agentFile(agent, in.prompt(agent), claudeLimit(agent, guarded))
	}
	for _, command := range in.Pack.Commands {
		in.markdown(commandPath(command)+".md", in.commandPrompt(command),
			textField("description", command.Description),
			textField("argument-hint", command.ArgumentHint),
			textField("model", in.model(command.Agent)),
			field{"disable-model-invocation", "true"})
	}
	in.addMCPServers(serversFile)
	for _, tool := range ask {
		in.add(Unit{Kind: Element, Location: Location{settingsFile, []string{"permissions", "ask"}}, Content: templates.JSON(tool)})
	}
	if agent, on := in.defaultAgent(); on {
		in.entry(settingsFile, []string{"agent"}, templates.JSON(agent.Name()))
	}
}

// claudeLimit narrows an agent's tools. Neither key grants a permission.
func claudeLimit(agent assets.Agent, guarded []string) field {
	switch {
	case agent.ReadOnly:
		return listField("tools", []string{"Read", "Grep", "Glob", "WebFetch", "WebSearch", "Skill"})
	case agent.Primary:
		return field{}
	}
	return listField("disallowedTools", append([]string{"Agent"}, guarded...))
}
