package harnesses

import "path/filepath"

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
		indirectWrites: []string{"actor", "cron"},
	}.render,
	Rules: mimoRules,
	Drive: mimoDrive,
	Hooks: pluginHooks,
}
