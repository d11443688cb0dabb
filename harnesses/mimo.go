package harnesses

import (
	"path/filepath"

	"github.com/tidwall/gjson"
)

// MiMo Code is a fork of OpenCode 1 that reads none of its files.
var mimo = Harness{
	Name:           "mimo",
	Title:          "MiMo Code",
	Binaries:       []string{"mimo"},
	InstallCommand: "npm install -g @mimo-ai/cli",
	Traces:         []string{"mimocode.json", "mimocode.jsonc", ".mimocode"},
	Sigil:          "/",
	Dispatch: "To dispatch an agent, use the `actor` tool with its exact name and put the whole brief in the prompt. " +
		"Use the `run` action, which waits for the report; `spawn` only for tasks that run side by side.",
	// An install for Codex names another memory in AGENTS.md, which MiMo Code reads too.
	Memory:       "the project's MEMORY.md at the path your system prompt gives, whatever AGENTS.md says; search it with the `memory` tool",
	SharedModels: true,
	ListModels:   ModelList{Args: []string{"models"}},
	Layout: func(site Site) Layout {
		global := filepath.Join(site.Dir("XDG_CONFIG_HOME", ".config"), "mimocode")
		if home := site.Getenv("MIMOCODE_HOME"); filepath.IsAbs(home) {
			global = filepath.Join(home, "config")
		}
		return opencodeLayout(site, "mimocode", global)
	},
	Render: opencodeFork{
		name:           "mimocode",
		schema:         "https://mimo.xiaomi.com/mimocode/config.json",
		indirectWrites: mimoIndirectWrites,
	}.render,
	Rules: mimoRules,
	Drive: mimoDrive,
	Hooks: pluginHooks,
}

var mimoIndirectWrites = []string{"actor", "cron"}

var mimoDrive = Drive{
	ACP:                  []string{"acp"},
	Reopen:               []string{"--session"},
	Server:               &SideServer{HoldsFailures: true},
	ReadOnly:             opencodeReadOnly("MIMOCODE_CONFIG_CONTENT", mimoIndirectWrites),
	DropsUnknownCommands: true,
}

var mimoRules = Rules{{
	Sources: func(v View) []Source {
		var all []Source
		if v.Getenv("MIMOCODE_DISABLE_CLAUDE_CODE_COMMANDS") == "" {
			all = opencode1Commands.borrowed(paths(v.roots(), ".claude/commands")...)
		}
		return append(all, opencodeSources(v, "mimocode", mimoConfig, mimoAgents, opencode1Commands, mimoSkills)...)
	},
	Instructions: Instructions{Key: "instructions", Files: func(v View) []string { return opencodeInstructions(v, "mimocode", "CLAUDE.md") }},
	Servers:      opencodeServers,
	DefaultAgent: DefaultAgentRules{"default_agent", "build plan compose orchestrator", true, failsPrompts},
	List:         listOpencode1,
}}

var (
	mimoConfig = &ConfigRules{Unparsable: stops, Invalid: stops, MissingFile: stops, Unescaped: true,
		Shape: &Shape{Extends: opencodeKeys, Unknown: stops, Keys: []Key{
			{"model vision_model", textValue}, {"history auto_worktree", anyValue}, {"theme keybinds tui", movedToTUI},
			{"llmServer compose retry", objectValue}, {"skills", &Shape{Types: Object, Extends: opencodeSkillPaths}},
			{"model_groups", &Shape{Types: Object, Each: &Shape{Types: Text | Object, Required: "default"}}},
			{"tool", &Shape{Types: Object, Keys: []Key{
				{"invocation_style", mimoStyle}, {"invocation_style_by_tool", &Shape{Types: Object, Each: mimoStyle}}}}},
			{"checkpoint", &Shape{Types: Object, Keys: []Key{
				{"thresholds", textList}, {"fork memory_reconcile_on_search", flagValue}, {"push_caps", &Shape{Types: Object, Each: numberValue}},
				{"reserved memory_search_score_floor", numberValue}, {"task_archive_days task_cleanup_days", countValue}}}},
			{"memory dream distill voice workflow", &Shape{Types: Object, Keys: []Key{
				{"disable_write cc_index auto", flagValue}, {"asr_model control_model", textValue},
				{"interval_days maxConcurrentAgents maxDepth maxLifecycleAgents scriptDeadlineMs", numberValue}}}},
			{"mcpServers", &Shape{Instead: `put the servers under "mcp", each with a "type" of "local" or "remote"`}},
		}},
		Sections: []Section{
			{Category: Agents, Key: []string{"agent"}, Shape: mimoAgent},
			{Category: Commands, Key: []string{"command"}, Shape: opencodeCommandEntry},
			{Category: MCPServers, Key: []string{"mcp"}, Shape: &Shape{Choose: mimoServer}},
		},
	}
	mimoStyle = &Shape{Types: Text, Values: "json shell"}
	mimoAgent = &Shape{Types: Object, Extends: opencodeAgent, Unknown: tolerates, Keys: []Key{{"tool_allowlist", textList}}}

	mimoAgents = &FolderRules{Category: Agents, Extension: ".md", Named: true, Repair: QuoteColons, OpenEnded: true,
		Unparsable: dropsFields, Invalid: stops, Twice: mergesFields, Shape: mimoAgent}
	mimoSkills = &FolderRules{Category: Skills, Named: true, Repair: QuoteColons, OpenEnded: true, Unparsable: skips, Invalid: skips,
		Twice: &Effect{Nuisance, "use only one of them"}, Shape: &Shape{Required: "name description", Keys: []Key{{"name description", textValue}}}}
)

func mimoServer(entry gjson.Result) *Shape {
	shape := *opencodeServer(entry)
	shape.Keys = append([]Key{
		{"timeout", numberValue}, {"disabled", &Shape{Invalid: drops, Instead: `write "enabled"`}},
		{"cwd", &Shape{Invalid: drops, Instead: "change the folder in the server's own command"}},
	}, shape.Keys...)
	return &shape
}
