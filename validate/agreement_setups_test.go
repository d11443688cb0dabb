//go:build harness

package validate_test

import (
	"slices"
	"strings"
)

// A setup is something small that a user might write. It does not say whether it is
// good: the harness decides that, by showing its MARK or not. NAME is unique to the
// setup, and WITNESS is an MCP server that only records its arguments and $K.
type setup struct {
	name  string
	files map[string]string
	// key makes the one file's text a JSON value at this path, in a file that setups share.
	key string
	// shows is what the harness must show, if not MARK.
	shows string
}

func file(name, path, text string) setup {
	return setup{name: name, files: map[string]string{path: text}}
}

func entry(name, path, key, value string) setup {
	return setup{name: name, files: map[string]string{path: value}, key: key}
}

func (s setup) and(path, text string) setup { s.files[path] = text; return s }
func (s setup) showing(text string) setup   { s.shows = text; return s }

const bom = "\ufeff"

func markdown(fields ...string) string {
	return "---\n" + strings.Join(fields, "\n") + "\n---\nDo the work.\n"
}
func crlf(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }

func skillSetups(dir string) []setup {
	path, good := dir+"/NAME/SKILL.md", markdown("name: NAME", "description: MARK")
	return []setup{
		file("skill", path, good),
		file("skill with CRLF", path, crlf(good)),
		file("skill with BOM", path, bom+good),
		file("skill without name", path, markdown("description: MARK")),
		file("skill without frontmatter", path, "Do the work.\n").showing("NAME"),
		file("skill without description", path, markdown("name: NAME")).showing("NAME"),
		file("skill named unlike its folder", path, markdown("name: other-NAME", "description: MARK")),
		file("skill with a colon in its description", path, markdown("name: NAME", "description: MARK use when: asked")),
		file("skill with an unknown key", path, markdown("name: NAME", "description: MARK", "author: me")),
		file("skill with an open quote", path, markdown("name: NAME", `description: "MARK`)),
		file("skill with a repeated key", path, markdown("name: NAME", "description: MARK", "description: MARK")),
		file("skill with unclosed frontmatter", path, "---\nname: NAME\ndescription: MARK\n"),
		file("skill with a blank first line", path, "\n"+good),
		file("skill file in lower case", dir+"/NAME/skill.md", good),
		file("skill in a group", dir+"/group/NAME/SKILL.md", good),
	}
}

// opencodeSetups serve OpenCode and its forks, whose files are called name.
func opencodeSetups(name string) []setup {
	const command = `"command": {"NAME": {"description": "MARK", "template": "Do it"}}`
	path := name + ".json"
	config := func(title, text string) setup { return file(title, path, text) }
	setting := func(title, member string) setup { return config(title, "{"+member+"}").showing(member) }
	server := func(title, value string) setup { return entry("server "+title, path, "mcp.NAME", value) }
	agent := func(title string, fields ...string) setup {
		return file("agent "+title, "."+name+"/agents/NAME.md", markdown(append(fields, "description: MARK")...)).showing(`"description":"MARK`)
	}
	prompt := func(title string, fields ...string) setup {
		return file("command "+title, "."+name+"/commands/NAME.md", markdown(append(fields, "description: MARK")...)).showing(`"description":"MARK`)
	}
	return slices.Concat(skillSetups(".agents/skills"), []setup{
		config("config with BOM, comments, commas and CRLF", bom+"{ // Mine.\r\n"+command+",\r\n}"),
		file("config in the own folder", "."+name+"/"+name+".jsonc", "{"+command+"}"),
		config("config that lacks a comma", `{"share": "manual" `+command+"}"),
		config("config in single quotes", "{'share': 'manual', "+command+"}"),
		config("config with an unknown key", `{"team": 1, `+command+"}"),
		config("mcpServers", `{"mcpServers": {"NAME": {"command": "WITNESS", "args": ["MARK"]}}}`),
		config("file reference", `{"command": {"NAME": {"description": "{file:./about.txt}", "template": "x"}}}`).and("about.txt", "MARK"),
		config("missing file reference", `{"command": {"NAME": {"description": "MARK", "template": "{file:./gone.txt}"}}}`).showing("gone.txt"),
		config("variable that holds a quote", `{"command": {"NAME": {"description": "MARK", "template": "{env:QUOTE}"}}}`),
		config("variable outside quotes", `{"compaction": {"reserved": {env:NUMBER}}, `+command+"}"),
		config("permissions of version 2", `{"permissions": [{"action": "shell", "resource": "MARK", "effect": "deny"}]}`),
		config("permission pattern", `{"permission": {"bash": {"*": "ask", "MARK": "deny"}}}`),
		config("permission with a wrong action", `{"permission": {"bash": {"MARK": "never"}}}`),
		config("instructions as text", `{"instructions": "MARK.md"}`),
		config("provider without options", `{"provider": {"mine": {"npm": "@ai-sdk/openai-compatible", "baseURL": "http://127.0.0.1/MARK"}}}`),
		setting("share with a wrong value", `"share":"sometimes"`),
		setting("username as a number", `"username":5`),
		setting("watcher with text for a list", `"watcher":{"ignore":"MARK"}`),
		setting("compaction with text for a flag", `"compaction":{"auto":"MARK"}`),
		config("formatter with its command as text", `{"formatter": {"mine": {"command": "MARK"}}}`),
		config("language server without a command", `{"lsp": {"mine": {"extensions": [".MARK"]}}}`),
		config("checkpoint with an object for a list", `{"checkpoint": {"thresholds": {"a": 1}}, `+command+"}"),

		entry("command entry", path, "command.NAME", `{"description": "MARK", "template": "x"}`),
		entry("command entry with prompt", path, "command.NAME", `{"description": "MARK", "prompt": "x"}`),
		entry("command entry as text", path, "command.NAME", `"MARK"`),
		entry("agent entry", path, "agent.NAME", `{"description": "MARK", "mode": "subagent", "prompt": "x"}`),
		entry("agent entry with a wrong mode", path, "agent.NAME", `{"description": "MARK", "mode": "helper"}`),
		entry("agent entry of version 2", path, "agents.NAME", `{"description": "MARK", "system": "x"}`),
		entry("command entry of version 2", path, "commands.NAME", `{"description": "MARK", "template": "x"}`),

		server("with arguments", `{"type": "local", "command": ["WITNESS", "MARK"]}`),
		server("with environment", `{"type": "local", "command": ["WITNESS"], "environment": {"K": "MARK"}}`),
		server("with env", `{"type": "local", "command": ["WITNESS"], "env": {"K": "MARK"}}`),
		server("with args", `{"type": "local", "command": ["WITNESS"], "args": ["MARK"]}`),
		server("with its command as text", `{"type": "local", "command": "WITNESS MARK"}`),
		server("without type", `{"command": ["WITNESS", "MARK"]}`),
		server("enabled, without type", `{"command": ["WITNESS", "MARK"], "enabled": true}`),
		server("of type stdio", `{"type": "stdio", "command": ["WITNESS", "MARK"]}`),
		server("with a number in its environment", `{"type": "local", "command": ["WITNESS", "MARK"], "environment": {"PORT": 80}}`),
		server("with a timeout", `{"type": "local", "command": ["WITNESS", "MARK"], "timeout": 60000}`),
		server("with a variable", `{"type": "local", "command": ["WITNESS", "MARK-{env:LANG}"]}`).showing("MARK-C.UTF-8"),
		server("with a shell variable", `{"type": "local", "command": ["WITNESS"], "environment": {"K": "MARK-${LANG}"}}`).showing("MARK-C.UTF-8"),
		entry("server of version 2", path, "mcp.servers.NAME", `{"type": "local", "command": ["WITNESS", "MARK"]}`),

		agent("plain", "mode: subagent"),
		agent("with limits", "temperature: 0.1", "permission:", "  edit: deny", "tools:", "  write: false"),
		agent("with a hex colour", `color: "#00ff00"`),
		agent("with a named colour", "color: blue").showing(`"color":"blue"`),
		agent("with Claude Code's tools", "tools: Read, Grep"),
		agent("with a wrong mode", "mode: helper"),
		agent("with temperature as text", "temperature: low"),
		agent("with no steps", "steps: 0"),
		agent("with an unknown key", "author: me"),
		agent("with a colon in a value", "author: me: myself"),
		agent("with an open bracket", "tags: [a"),
		agent("with a repeated key", "mode: all", "mode: all"),
		file("agent with BOM and CRLF", "."+name+"/agent/NAME.md", bom+crlf(markdown("description: MARK"))).showing(`"description":"MARK`),
		file("agent in a subfolder", "."+name+"/agents/team/NAME.md", markdown("description: MARK")),
		prompt("plain"),
		prompt("with an unknown key", "argument-hint: task"),
		prompt("with subtask as text", "subtask: maybe"),
		prompt("with an open bracket", "tags: [a"),
	})
}

// namedAgentSetups serve the harnesses whose agents are Markdown files with a name.
func namedAgentSetups(dir string) []setup {
	path, good := dir+"/NAME.md", markdown("name: NAME", "description: MARK")
	return []setup{
		file("agent", path, good),
		file("agent with BOM", path, bom+good),
		file("agent with CRLF", path, crlf(good)),
		file("agent without name", path, markdown("description: MARK")),
		file("agent without description", path, markdown("name: NAME")).showing("NAME"),
		file("agent with a colon in its name", path, markdown("name: team:NAME", "description: MARK")),
		file("agent with a colon in its description", path, markdown("name: NAME", "description: MARK use when: asked")),
		file("agent with an unknown key", path, markdown("name: NAME", "description: MARK", "author: me")),
		file("agent with Claude Code's tools", path, markdown("name: NAME", "description: MARK", "tools: Read, Grep")),
		file("agent in a subfolder", dir+"/team/NAME.md", good),
	}
}

// serverSetups serve the harnesses that have "mcpServers".
func serverSetups(path string) []setup {
	server := func(title, value string) setup { return entry("server "+title, path, "mcpServers.NAME", value) }
	return []setup{
		server("with env", `{"command": "WITNESS", "env": {"K": "MARK"}}`),
		server("with environment", `{"command": "WITNESS", "environment": {"K": "MARK"}}`),
		server("with a variable", `{"command": "WITNESS", "env": {"K": "MARK-${LANG}"}}`).showing("MARK-C.UTF-8"),
		server("with OpenCode's variable", `{"command": "WITNESS", "env": {"K": "MARK-{env:LANG}"}}`).showing("MARK-C.UTF-8"),
		file("server with its command as a list", path, `{"mcpServers": {"NAME": {"command": ["WITNESS", "MARK"]}}}`),
		server("without command", `{"args": ["MARK"]}`),
		server("with an unknown key", `{"command": "WITNESS", "args": ["MARK"], "note": "mine"}`),
		file("servers with a comment", path, "{ // Mine.\n"+oneServer+"}"),
		file("servers with a trailing comma", path, "{"+oneServer+",}"),
		file("servers with BOM", path, bom+"{"+oneServer+"}"),
	}
}

const oneServer = `"mcpServers": {"NAME": {"command": "WITNESS", "args": ["MARK"]}}`

func claudeSetups() []setup {
	const settings = ".claude/settings.json"
	return slices.Concat(skillSetups(".claude/skills"), namedAgentSetups(".claude/agents"), serverSetups(".mcp.json"), []setup{
		file("command", ".claude/commands/NAME.md", markdown("description: MARK", "argument-hint: [task] [file]")),
		file("settings with an unknown key", settings, `{"language": "MARK", "team": 1}`),
		file("settings with a comment", settings, `{"language": "MARK"} // Mine.`),
		file("settings with a wrong type", settings, `{"language": "MARK", "permissions": {"allow": "Bash"}}`),
		file("servers as VS Code has them", ".mcp.json", `{"servers": {"NAME": {"command": "WITNESS", "args": ["MARK"]}}}`),
		file("servers as a plugin has them", ".mcp.json", `{"NAME": {"command": "WITNESS", "args": ["MARK"]}}`),
		file("servers in the settings", settings, "{"+oneServer+"}"),
	})
}

func codexSetups() []setup {
	const path, marked = ".codex/config.toml", "developer_instructions = 'MARK'\n"
	const agent, good = ".codex/agents/NAME.toml", "name = 'NAME'\ndescription = 'MARK'\n"
	server := func(title, value string) setup { return entry("server "+title, path, "mcp_servers.NAME", value) }
	return slices.Concat(skillSetups(".agents/skills"), []setup{
		file("agent", agent, good+"developer_instructions = 'Work.'\n"),
		file("agent without instructions", agent, good),
		file("agent with an unknown key", agent, good+"developer_instructions = 'Work.'\nmode = 'subagent'\n"),
		file("agent with an open quote", agent, good+"developer_instructions = 'Work.\n"),
		file("config with BOM and an unknown key", path, bom+marked+"team = 1\n"),
		file("config with a repeated key", path, marked+marked),
		file("hooks as a list", path, marked+"[[hooks]]\nevent = 'Stop'\n"),
		file("config with a wrong value", path, marked+"sandbox_mode = 'none'\n"),
		server("with env", `{"command": "WITNESS", "env": {"K": "MARK"}}`),
		server("with environment", `{"command": "WITNESS", "environment": {"K": "MARK"}}`),
		server("with a variable", `{"command": "WITNESS", "env": {"K": "MARK-${LANG}"}}`).showing("MARK-C.UTF-8"),
		server("with its command as a list", `{"command": ["WITNESS", "MARK"]}`),
		server("with a command and a url", `{"command": "WITNESS", "args": ["MARK"], "url": "http://127.0.0.1:9/"}`),
		entry("mcpServers", path, "mcpServers.NAME", `{"command": "WITNESS", "args": ["MARK"]}`),
	})
}

func geminiSetups() []setup {
	const command = ".gemini/commands/NAME.toml"
	tools := func(title, list string) setup {
		return file("agent with "+title, ".gemini/agents/NAME.md", markdown("name: NAME", "description: MARK", "tools: "+list))
	}
	return slices.Concat(skillSetups(".gemini/skills"), namedAgentSetups(".gemini/agents"), serverSetups(".gemini/settings.json"), []setup{
		tools("known tools", "[read_file, mcp_docs_*]"),
		tools("a tool of the main agent", "[list_background_processes]"),
		tools("an unknown tool", "[read_file, Bash]"),
		file("former name of a setting", ".gemini/settings.json", `{"contextFileName": "NOTES.md"}`).and("NOTES.md", "MARK"),
		file("context file", ".gemini/settings.json", `{"context": {"fileName": "NOTES.md"}}`).and("NOTES.md", "MARK"),
		file("command", command, "prompt = 'MARK'\nauthor = 'me'\n"),
		file("command without prompt", command, "description = 'MARK'\n"),
		file("command with an open quote", command, "prompt = 'MARK\n"),
	})
}

func ompSetups() []setup {
	const path = ".omp/config.yml"
	return slices.Concat(skillSetups(".omp/skills"), namedAgentSetups(".omp/agents"), serverSetups(".omp/mcp.json"), []setup{
		file("settings with an unknown key", path, "team: 1\nmodelRoles:\n  default: mock/m2\n").showing(`"model":"m2"`),
		file("settings with an open bracket", path, "team: [1\nmodelRoles:\n  default: mock/m2\n").showing(`"model":"m2"`),
	})
}
