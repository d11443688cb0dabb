package harnesses

import (
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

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
		layout := opencodeLayout(site, "opencode", filepath.Join(site.Dir("XDG_CONFIG_HOME", ".config"), "opencode"))
		layout.Skills = append(layout.Skills, site.Path(".claude/skills"))
		return layout
	},
	Render: func(in *Install) { renderOpencode(in, "opencode", "https://opencode.ai/config.json") },
	Rules:  opencodeRules,
	Drive:  opencodeDrive,
}

// opencodeLayout serves OpenCode and its forks, which differ in name and in their global folder.
func opencodeLayout(site Site, name, globalDir string) Layout {
	dir, outer := site.Path("."+name), []string{site.Path(name + ".json"), site.Path(name + ".jsonc")}
	if site.Global {
		dir, outer = globalDir, []string{filepath.Join(globalDir, "config.json")}
	}
	in := func(name string) string { return filepath.Join(dir, name) }
	return Layout{
		Dir:     dir,
		Owned:   []string{in("agents"), in("osf.md")},
		Configs: append(outer, in(name+".json"), in(name+".jsonc")),
		Skills:  []string{in("skills"), in("skill"), site.SkillsDir()},
	}
}

// opencodeInstall writes into the config file in the harness's own folder. A
// project's root file outranks nothing there, so it is only read.
type opencodeInstall struct {
	*Install
	own    []string // the .json and .jsonc in the harness's folder
	target string   // the one of them that is in use
}

func renderOpencode(in *Install, name, schema string) {
	own := in.Layout.Configs[len(in.Layout.Configs)-2:]
	o := opencodeInstall{in, own, in.inUse(own, filepath.Join(in.Layout.Dir, name+".json"))}
	// The harness rewrites a file that has no $schema.
	o.add(Unit{Kind: Entry, Location: Location{o.target, []string{"$schema"}}, Content: templates.JSON(schema), OnlyInNewFile: true})
	o.addInstructions()
	for _, agent := range in.Pack.Agents {
		o.addAgent(agent)
	}
	if in.Config.On(settings.DefaultAgent) {
		name := assets.Prefix + settings.Orchestrator
		o.set(templates.JSON(name), []string{"default_agent"})
		// With this entry the default agent exists even if its file is deleted.
		o.set(templates.JSON("primary"), []string{"agent", name, "mode"}, []string{"agents", name, "mode"})
	}
	for _, server := range in.Harness.Servers(in.Config) {
		o.addServer(server)
	}
	o.addAsks()
	for _, command := range in.Pack.Commands {
		o.addCommand(command)
	}
}

// set adds an entry at the first of keys. The others are spellings of the same setting.
func (o opencodeInstall) set(value []byte, keys ...[]string) {
	o.add(Unit{Kind: Entry, Location: Location{o.target, keys[0]}, Content: value, Rivals: locations(o.Layout.Configs, keys...)})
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
			if o.config(path).Get(at.Key).Exists() {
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
		deny = append(deny, "edit", "bash")
	}
	if !agent.Primary && o.Config.On(settings.Runtime) {
		for _, tool := range Runtime() {
			deny = append(deny, RuntimeServer+"_"+tool.Name)
		}
	}
	agent.Prompt = o.prompt(agent)
	o.file("agents/"+agent.Name()+".md", render(o.Install, "opencode-agent.md", struct {
		assets.Agent
		Deny []string
	}{agent, deny}))
	// A model in the frontmatter would beat the user's own setting.
	if model := o.model(agent.Role); model != "" {
		o.set(templates.JSON(model), []string{"agent", agent.Name(), "model"}, []string{"agents", agent.Name(), "model"})
	}
}

// addCommand writes a config entry, the only form that keeps its exact name in both versions.
func (o opencodeInstall) addCommand(command assets.Command) {
	entry := struct {
		Description string `json:"description"`
		Agent       string `json:"agent,omitempty"`
		Template    string `json:"template"`
	}{Description: command.Description, Template: command.Body}
	if command.Agent != "" {
		entry.Agent = assets.Prefix + command.Agent
	}
	o.set(templates.JSON(entry), []string{"command", command.Typed()}, []string{"commands", command.Typed()})
}

func (o opencodeInstall) addServer(server Server) {
	entry := struct {
		Type    string            `json:"type"`
		Command []string          `json:"command,omitempty"`
		URL     string            `json:"url,omitempty"`
		Headers map[string]string `json:"headers,omitempty"`
	}{Type: "local", Command: server.Command, URL: server.URL}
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

// addAsks has the harness ask before the calls that need a person's yes. The
// last matching rule wins, so no rule is added where it would lift a denial.
func (o opencodeInstall) addAsks() {
	for _, tool := range Runtime() {
		name := RuntimeServer + "_" + tool.Name
		if !tool.Ask || !o.Config.On(settings.Runtime) || o.denies(name) {
			continue
		}
		key := []string{"permission", name}
		if o.config(o.target).Get(key[:1]).Type == gjson.String {
			key = append([]string{"agent", assets.Prefix + settings.Orchestrator}, key...)
		}
		o.set(templates.JSON("ask"), key)
	}
}

// denies reports whether the last of the user's wildcard rules that covers tool denies it.
func (o opencodeInstall) denies(tool string) bool {
	denied := false
	for _, path := range o.Layout.Configs {
		o.config(path).Get([]string{"permission"}).ForEach(func(pattern, action gjson.Result) bool {
			// A plain string in place of the rules has no pattern, and covers every tool.
			if matches, _ := filepath.Match(pattern.Str, tool); matches && pattern.Str != tool || pattern.Str == "" {
				denied = action.Str == "deny"
			}
			return true
		})
	}
	return denied
}
