package harnesses

import (
	"path/filepath"
	"slices"

	"osf/assets"
	"osf/settings"
	"osf/templates"
)

// One install serves OpenCode 1 and 2, so everything is written in the version 1 shape, which both load.
var opencode = Harness{
	Name:           "opencode",
	Title:          "OpenCode",
	Binaries:       []string{"opencode", "opencode2"},
	InstallCommand: "npm install -g opencode-ai",
	Traces:         []string{"opencode.json", "opencode.jsonc", ".opencode"},
	Sigil:          "/",
	Dispatch:       "To dispatch an agent, start it as a subagent by its exact name and put the whole brief in the prompt.",
	SharedModels:   true,
	ListModels:     ModelList{Args: []string{"models"}},
	Layout: func(site Site) Layout {
		usual := filepath.Join(site.Dir("XDG_CONFIG_HOME", ".config"), "opencode")
		layout := opencodeLayout(site, "opencode", usual)
		// Version 2 reads this folder in place of the usual one, and version 1 on top of it.
		if moved := site.Getenv("OPENCODE_CONFIG_DIR"); site.Global && filepath.IsAbs(moved) && filepath.Clean(moved) != usual {
			lower := layout.Configs
			layout = opencodeLayout(site, "opencode", filepath.Clean(moved))
			layout.Configs = append(lower, layout.Configs[1:]...) // Neither reads config.json there.
		}
		layout.Skills = append(layout.Skills, site.Path(".claude/skills"))
		return layout
	},
	Render: opencodeFork{
		name:           "opencode",
		schema:         "https://opencode.ai/config.json",
		indirectWrites: opencodeIndirectWrites,
		panel:          true,
	}.render,
	Rules: opencodeRules,
	Drive: opencodeDrive,
	Hooks: pluginHooks,
}

var opencodeIndirectWrites = []string{"task", "opencode_worktree_create", "opencode_worktree_remove"}

// opencodeLayout serves OpenCode and its forks, which differ in name and in their global folder.
func opencodeLayout(site Site, name, globalDir string) Layout {
	dir, outer := site.Path("."+name), []string{site.Path(name + ".json"), site.Path(name + ".jsonc")}
	if site.Global {
		dir, outer = globalDir, []string{filepath.Join(globalDir, "config.json")}
	}
	in := func(name string) string { return filepath.Join(dir, name) }
	return Layout{
		Dir:     dir,
		Owned:   []string{in("agents"), in("osf.md"), in("plugins/osf.ts"), in("plugins/osf-panel")},
		Configs: append(outer, in(name+".json"), in(name+".jsonc")),
		Skills:  []string{in("skills"), in("skill"), site.SkillsDir()},
	}
}

// opencodeFork is what sets OpenCode and its forks apart when the pack is rendered.
type opencodeFork struct {
	name   string
	schema string
	// indirectWrites are the permissions with which an agent could get something
	// written without editing or a shell, such as by dispatching another.
	indirectWrites []string
	// panel is whether it has a version whose terminal interface takes plugins.
	panel bool
}

// opencodeInstall writes into the config file in the harness's own folder. A
// project's root file ranks lower, and is only read.
type opencodeInstall struct {
	*Install
	fork   opencodeFork
	target string // the .json or .jsonc, whichever is in use
}

func (f opencodeFork) render(in *Install) {
	own := in.Layout.Configs[len(in.Layout.Configs)-2:]
	o := opencodeInstall{in, f, in.inUse(own, own[0])}
	// The harness rewrites a file that has no $schema.
	key := []string{"$schema"}
	o.add(Unit{Kind: Entry, Location: Location{o.target, key}, Content: templates.JSON(f.schema), Rivals: locations(own, key), OnlyInNewFile: true})
	o.addInstructions()
	for _, agent := range in.Pack.Agents {
		o.addAgent(agent)
	}
	if in.Config.On(settings.DefaultAgent) {
		name := assets.Prefix + settings.Orchestrator
		o.set(templates.JSON(name), []string{"default_agent"})
		// With this entry the default agent exists even if its file is deleted.
		o.setForAgent(name, "mode", "primary")
	}
	for _, server := range in.Harness.Servers(in.Config) {
		o.addServer(server)
	}
	o.addPermissions()
	for _, command := range in.Pack.Commands {
		o.addCommand(command)
	}
	in.addPlugin("plugins/osf.ts", "opencode-plugin.ts")
	if f.panel {
		in.addPlugin("plugins/osf-panel/tui.tsx", "opencode-panel.tsx")
	}
}

// set adds an entry at the first of keys. The others are spellings of the same setting.
func (o opencodeInstall) set(value []byte, keys ...[]string) {
	o.add(Unit{Kind: Entry, Location: Location{o.target, keys[0]}, Content: value, Rivals: locations(o.Layout.Configs, keys...)})
}

// setForAgent sets a field in an agent's entry.
func (o opencodeInstall) setForAgent(agent, field, value string) {
	keys := [][]string{{"agent", agent, field}, {"agents", agent, field}}
	if o.hasVersion2Entry(agent) {
		slices.Reverse(keys)
	}
	if !o.disabled(agent) {
		o.set(templates.JSON(value), keys...)
	}
}

// hasVersion2Entry reports whether the user has an entry for agent under "agents".
// One under "agent" beside it would hide it from version 1.
func (o opencodeInstall) hasVersion2Entry(agent string) bool {
	return o.config(o.target).Get([]string{"agents", agent}).Exists()
}

// disabled reports whether the user has switched agent off. In version 2, any entry in a higher file brings it back.
func (o opencodeInstall) disabled(agent string) bool {
	switches := locations(o.Layout.Configs, []string{"agent", agent, "disable"}, []string{"agents", agent, "disabled"})
	return slices.ContainsFunc(switches, func(at Location) bool { return o.config(at.Path).Get(at.Key).Bool() })
}

// addInstructions lists our text in the config, because a new AGENTS.md would hide the user's CLAUDE.md.
func (o opencodeInstall) addInstructions() {
	o.file("osf.md", o.instructions())
	files := []string{o.Site.Show(filepath.Join(o.Layout.Dir, "osf.md"))}
	if o.Config.On(settings.Runtime) {
		files = append(files, SessionNotes)
	}
	at := Location{o.target, []string{"instructions"}}
	if o.Site.Global {
		// Among the global files a list replaces the lower ones, so join the list that wins.
		for _, path := range o.Layout.Configs {
			if filepath.Dir(path) == o.Layout.Dir && o.config(path).Get(at.Key).Exists() {
				at.Path = path
			}
		}
	}
	for _, file := range files {
		o.add(Unit{Kind: Element, Location: at, Content: templates.JSON(file)})
	}
}

func (o opencodeInstall) addAgent(agent assets.Agent) {
	// An agent's allow would override the user's deny, so there are only denials.
	var deny []string
	if agent.ReadOnly {
		deny = append([]string{"edit", "bash"}, o.fork.indirectWrites...)
	}
	if !agent.Primary {
		guarded, _ := o.guarded(RuntimeServer + "_")
		deny = append(deny, guarded...)
	}
	agent.Prompt = o.prompt(agent)
	o.file("agents/"+agent.Name()+".md", o.render("opencode-agent.md", struct {
		assets.Agent
		Deny []string
	}{agent, deny}))
	// A model in the frontmatter would beat the user's own setting.
	if model := o.model(agent.Role); model != "" {
		o.setForAgent(agent.Name(), "model", model)
	}
}

// addCommand writes a config entry, the only form that keeps its exact name in both versions.
func (o opencodeInstall) addCommand(command assets.Command) {
	entry := struct {
		Description string `json:"description"`
		Agent       string `json:"agent,omitempty"`
		Template    string `json:"template"`
	}{Description: command.Description, Template: o.commandBody(command)}
	if command.Agent != "" {
		entry.Agent = assets.Prefix + command.Agent
	}
	o.set(templates.JSON(entry), []string{"command", command.Typed()}, []string{"commands", command.Typed()})
}

func (o opencodeInstall) addServer(server Server) {
	entry := struct {
		Type     string            `json:"type"`
		Command  []string          `json:"command,omitempty"`
		URL      string            `json:"url,omitempty"`
		Headers  map[string]string `json:"headers,omitempty"`
		CodeMode *bool             `json:"codemode,omitempty"`
	}{Type: "local", Command: server.Command, URL: server.URL}
	if server.Name == RuntimeServer {
		// In code mode, version 2 shows the person only one line of the plan they are asked to approve.
		entry.CodeMode = new(false)
	}
	if server.URL != "" {
		entry.Type = "remote"
	}
	if server.TokenVariable != "" {
		entry.Headers = map[string]string{"Authorization": "Bearer {env:" + server.TokenVariable + "}"}
	}
	keys := [][]string{{"mcp", server.Name}, {"mcp", "servers", server.Name}}
	if o.config(o.target).Get([]string{"mcp", "servers"}).IsObject() {
		slices.Reverse(keys)
	}
	o.set(templates.JSON(entry), keys...)
}
