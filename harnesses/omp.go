package harnesses

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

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
	in.file("extensions/osf.ts", in.render("omp-extension.ts", struct {
		Guarded []string
		Notes   string
	}{guarded, SessionNotes}))
	in.addPlugin("extensions/osf-review.ts", "omp-review.ts")
	addOmpServers(in, servers)
	for _, tool := range ask {
		// Not even --force may turn the user's denial into a question.
		if key := []string{"tools", "approval", tool}; settings.Normalize(in.config(config).Get(key).Str) != "deny" {
			in.entry(config, key, templates.JSON("prompt"))
		}
	}
}

// addOmpServers registers the servers in whichever of files is in use. omp also reads a project's .mcp.json.
func addOmpServers(in *Install, files []string) {
	path := in.inUse(files, files[len(files)-1])
	for _, server := range in.Harness.Servers(in.Config) {
		key := []string{"mcpServers", server.Name}
		unit := Unit{Kind: Entry, Location: Location{path, key}, Content: mcpServersEntry(server), Rivals: locations(files, key)}
		if !in.Site.Global {
			unit.Shadows = Location{in.Site.Path(".mcp.json"), key}
		}
		in.add(unit)
	}
}

var ompDrive = Drive{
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

var ompRules = Rules{{
	Sources: func(v View) []Source {
		project := v.upward(true)
		return slices.Concat(
			ompSharedSkills.borrowed(paths(project, ".claude/skills", ".codex/skills", ".opencode/skills")...),
			ompSharedSkills.at(paths(v.roots(), ".agents/skills")...), ompSkills.at(paths(v.own(), "skills")...),
			ompAgents.at(paths(v.own(), "agents")...), ompCommands.at(paths(v.own(), "commands")...),
			ompServerFile.at(paths(v.own(), ".mcp.json", "mcp.json")...),
			ompSettings.at(append(firstOf(v.own()[:1], "config.yml", "config.yaml"), paths(v.own()[1:], "config.yml")...)...))
	},
	Instructions: Instructions{Files: func(v View) []string {
		return slices.Concat(firstOf(v.upward(true), ".omp/AGENTS.md", "AGENTS.md", "CLAUDE.md"),
			paths(v.own()[:1], "AGENTS.md"), paths(v.own(), "APPEND_SYSTEM.md", "RULES.md", "rules/osf*.md"))
	}},
	Servers: ServerRules{Environment: "env", Headers: "headers", References: DollarBraces,
		Off: func(v View) []string { return v.listed(paths(v.own(), "mcp.json"), "disabledServers") }},
	List: listOmp,
}}

func listOmp(ctx context.Context, p Probe) (Loaded, error) {
	skills, err := p.output(ctx, "skill", "list", "--json")
	if err != nil {
		return nil, err
	}
	agents, err := p.output(ctx, "render-system", "--tool", "task")
	return Loaded{Skills: texts(gjson.Get(skills, "skills.#.name")), Agents: between(agents, "- `", "`")}, err
}

var (
	ompSettings = &ConfigRules{Unparsable: &Effect{Fatal, "move the file aside and not start"}, Invalid: drops,
		Shape: &Shape{Unknown: tolerates, Keys: []Key{
			{"task", &Shape{Types: Object, Invalid: stops, Unknown: tolerates, Keys: []Key{
				{"agentModelOverrides", &Shape{Types: Object, Invalid: drops}}, {"disabledAgents", anyValue}}}},
			{"modelRoles modelPresets modelTags", objectValue}, {"enabledModels disabledProviders extensions disabledExtensions", listValue},
			{"temperature topP topK", numberValue}, {"defaultThinkingLevel shellPath", textValue},
			{"compaction providers skills commands tools memory memories theme statusLine", anyValue},
			{"mcpServers", &Shape{Instead: "move the servers to mcp.json, beside this file"}},
		}},
		Sections: []Section{{Category: Agents, Key: []string{"task", "agentModelOverrides"}, Shape: anyValue, Model: "@this", Amends: true}},
	}
	ompServerFile = &ConfigRules{Unparsable: skipsFile, Invalid: skips, Refuses: Comments | TrailingCommas,
		Shape: &Shape{Invalid: drops, Unknown: ignores, Keys: []Key{
			{"$schema", textValue}, {"mcpServers", objectValue}, {"disabledServers enabledServers", textList}, {"servers mcp", misplacedServers}}},
		Sections: []Section{{Category: MCPServers, Key: []string{"mcpServers"}, Shape: &Shape{Choose: ompServer}}},
	}

	ompAgents = &FolderRules{Category: Agents, Extension: ".md", Flat: true, Named: true, Repair: SplitLines, Unparsable: skips, Invalid: skips,
		Refuses: ByteOrderMark, Twice: usesProjects, Shape: &Shape{Required: "name description", Keys: []Key{
			{"name", &Shape{Types: Text, Hint: `a name other than "main" and "sub"`,
				Valid: func(name string) bool { return isFilled(name) && !Words("main sub").Has(strings.ToLower(name)) }}},
			{"description", filledText}, {"permission", misplacedRules},
			{"tools", &Shape{Types: Text | List, Invalid: &Effect{Loss, "give the agent no tools"}, Hint: "a list of tool names"}},
		}}}
	ompCommands     = &FolderRules{Category: Commands, Extension: ".md", Flat: true, Repair: SplitLines, Unparsable: dropsFields, Twice: usesProjects, Shape: anyValue}
	ompSharedSkills = &FolderRules{Category: Skills, Flat: true, Named: true, Repair: SplitLines, Unparsable: dropsFields, Twice: listsBoth, Shape: anyValue}
	ompSkills       = &FolderRules{Category: Skills, Flat: true, Named: true, Repair: SplitLines, Unparsable: skips, Invalid: skips, Twice: listsBoth,
		Shape: &Shape{Required: "description"}}
)

func ompServer(entry gjson.Result) *Shape {
	shape := &Shape{Types: Object, Required: "command", Unknown: ignores, Keys: []Key{
		{"type", &Shape{Types: Text, Values: "stdio http sse"}}, {"url cwd", textValue},
		{"command", &Shape{Types: Text, Invalid: &Effect{Unread, "start no MCP server at all"}, Hint: `the program alone, with its arguments in "args"`}},
		{"args", listValue}, {"env headers", objectValue},
		{"enabled timeout requestIdFormat instructions platforms auth oauth", anyValue}, {"environment", misplacedEnv},
	}}
	if entry.Get("url").Exists() {
		shape.Required = "url"
	}
	return shape
}
