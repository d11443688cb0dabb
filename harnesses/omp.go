package harnesses

import (
	"bytes"
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"osf/harnesses/configfile"
	"osf/settings"
	"osf/templates"
)

var omp = Harness{
	Name:           "omp",
	Title:          "omp",
	Binaries:       []string{"omp"},
	InstallCommand: "bun install -g @oh-my-pi/pi-coding-agent",
	Traces:         []string{".omp"},
	Sigil:          "/",
	Dispatch:       "To dispatch an agent, use the `task` tool with its exact name as `agent` and the whole brief as the task, then wait for its report.",
	SharedModels:   true,
	ListModels:     ModelList{Args: []string{"models", "--json"}, Field: "models.#.selector"},
	Layout:         ompLayout,
	Render:         renderOmp,
	Rules:          ompRules,
	Drive:          ompDrive,
	Hooks:          pluginHooks,
}

// ompLayout lists the two names of the MCP file, then those of the settings file.
func ompLayout(site Site) Layout {
	dir, configs := site.Path(".omp"), []string{"config.yml"}
	if site.Global {
		configs = []string{"config.yaml", "config.yml"}
		root := cmp.Or(site.Getenv("PI_CONFIG_DIR"), ".omp")
		dir = site.Dir("PI_CODING_AGENT_DIR", root, "agent")
		if profile := cmp.Or(site.Getenv("OMP_PROFILE"), site.Getenv("PI_PROFILE")); profile != "" && profile != "default" {
			dir = filepath.Join(site.Home, root, "profiles", profile, "agent")
		}
	}
	return Layout{
		Dir:     dir,
		Owned:   below(dir, "agents", "rules", "extensions/osf.ts", "extensions/osf-review.ts", "osf"),
		Configs: below(dir, append([]string{".mcp.json", "mcp.json"}, configs...)...),
		Skills:  []string{filepath.Join(dir, "skills"), site.SkillsDir()},
	}
}

func renderOmp(in *Install) {
	servers, configs := in.Layout.Configs[:2], in.Layout.Configs[2:]
	config := in.inUse(configs, configs[len(configs)-1])
	guarded, ask := in.guarded("mcp__" + RuntimeServer + "_")
	always := field{"alwaysApply", "true"}
	in.markdown("rules/osf.md", strings.TrimSpace(string(in.instructions())), always)
	if agent, on := in.defaultAgent(); on {
		in.markdown("rules/"+agent.Name()+".md", in.prompt(agent), always, field{"agents", "main"})
	}
	in.setMainModel(config, "modelRoles", "default")
	for _, agent := range in.subagents() {
		var limits []field
		if agent.ReadOnly {
			limits = []field{listField("tools", []string{"read", "grep", "glob", "web_search"}), listField("mcp", in.serversFor(agent, "", ""))}
		}
		in.agentFile(agent, in.prompt(agent), limits...)
	}
	literal := escaper("^@", "(|@", "[|@", "{|@", "<|@", `"|@`, "'|@", "`|@") // omp would attach the file.
	for _, command := range in.Pack.Commands {
		in.markdown("osf/"+command.Name+".md", literal(in.commandPrompt(command)),
			textField("name", command.Typed()), textField("description", command.Description))
	}
	// omp skips an extension that git ignores, and many projects ignore *.js.
	in.file("extensions/osf.ts", render(in, "omp-extension.ts", struct {
		Guarded []string
		Notes   string
	}{guarded, SessionNotes}))
	in.addPlugin("extensions/osf-review.ts", "omp-review.ts")
	in.addMCPServers(in.inUse(servers, servers[1]), ompServers(in), servers...)
	for _, tool := range ask {
		// Not even --force may turn the user's denial into a question.
		if key := []string{"tools", "approval", tool}; settings.Normalize(in.config(config).Get(key).Str) != "deny" {
			in.entry(config, key, templates.JSON("prompt"))
		}
	}
}

// ompServers leaves out the servers that the user defines in the project's
// .mcp.json, which omp reads too and our entry would shadow.
func ompServers(in *Install) []Server {
	servers := in.Harness.Servers(in.Config)
	if in.Site.Global {
		return servers
	}
	shared, err := in.disk.Config(in.Site.Path(".mcp.json"))
	if err != nil { // omp cannot read it either
		return servers
	}
	return slices.DeleteFunc(servers, func(server Server) bool {
		entry := shared.Get([]string{"mcpServers", server.Name})
		return entry.Exists() && !bytes.Equal(configfile.Canonical([]byte(entry.Raw)), configfile.Canonical(mcpServersEntry(server)))
	})
}
