package harnesses

import (
	"context"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

var opencodeRules = Rules{{
	Version: "1",
	Sources: func(v View) []Source {
		return slices.Concat(
			opencodeSources(v, "opencode", opencode1Config, opencode1Agents, opencode1Commands, opencode1Skills),
			opencode1Skills.borrowed(paths(v.roots(), ".claude/skills")...))
	},
	Instructions: Instructions{Key: "instructions", Files: func(v View) []string { return opencodeInstructions(v, "opencode", "CLAUDE.md") }},
	Servers:      opencodeServers,
	DefaultAgent: DefaultAgentRules{"default_agent", "build plan", true, failsPrompts},
	List:         listOpencode1,
}, {
	Version: "2",
	Banner:  "opencode",
	Sources: func(v View) []Source {
		global := []string{v.UserDir}
		if dir := v.Getenv("OPENCODE_CONFIG_DIR"); dir != "" {
			global[0] = dir
		}
		roots := v.upward(false)
		own := paths(roots, ".opencode")
		all := opencode2Config.at(append(paths(global, "opencode.json", "opencode.jsonc"), v.Getenv("OPENCODE_CONFIG"))...)
		all = append(all, opencode2Config.at(paths(roots, "opencode.json", "opencode.jsonc")...)...)
		all = append(all, opencode2Skills.borrowed(paths(v.roots(), ".claude/skills")...)...)
		all = append(all, opencode2Skills.at(paths(v.roots(), ".agents/skills")...)...)
		for _, dir := range append(global, own...) {
			all = append(all, opencodeFolder(dir, "opencode", opencode2Config, opencode2Agents, opencode2Commands, opencode2Skills)...)
		}
		return append(all, Source{Variable: "OPENCODE_CONFIG_CONTENT", Config: opencode2Config})
	},
	Instructions: Instructions{Key: "instructions", Files: func(v View) []string { return opencodeInstructions(v, "opencode") }},
	Servers:      opencodeServers,
	DefaultAgent: DefaultAgentRules{"default_agent", "build plan", true, &Effect{Loss, "start with the build agent"}},
	List:         listOpencode2,
	Models:       opencode2Models,
}}

// opencodeSources serves OpenCode 1 and its forks. Of a project's own folders, the outermost wins.
func opencodeSources(v View, name string, config *ConfigRules, agents, commands, skills *FolderRules) []Source {
	prefix, roots := strings.ToUpper(name), v.upward(true)
	files := []string{name + ".json", name + ".jsonc"}
	all := config.at(slices.Concat(
		paths([]string{v.UserDir}, "config.json", files[0], files[1]), []string{v.Getenv(prefix + "_CONFIG")}, paths(roots, files...))...)
	all = append(all, skills.at(paths(v.roots(), ".agents/skills")...)...)
	slices.Reverse(roots)
	for _, dir := range slices.Concat([]string{v.UserDir}, paths(append(roots, v.Home), "."+name), []string{v.Getenv(prefix + "_CONFIG_DIR")}) {
		all = append(all, opencodeFolder(dir, name, config, agents, commands, skills)...)
	}
	return append(all, Source{Variable: prefix + "_CONFIG_CONTENT", Config: config})
}

func opencodeFolder(dir, name string, config *ConfigRules, agents, commands, skills *FolderRules) []Source {
	in := []string{dir}
	if !exists(dir) {
		return nil
	}
	return slices.Concat(config.at(paths(in, name+".json", name+".jsonc")...), agents.at(paths(in, "agent", "agents")...),
		commands.at(paths(in, "command", "commands")...), skills.at(paths(in, "skill", "skills")...))
}

func opencodeInstructions(v View, name string, fallbacks ...string) []string {
	files := firstOf(append([]string{v.UserDir}, v.upward(true)...), append([]string{"AGENTS.md"}, fallbacks...)...)
	for _, listed := range v.listed(paths(append(v.own(), v.upward(true)...), name+".json", name+".jsonc"), "instructions") {
		files = append(files, v.Resolve(listed))
	}
	return files
}

func listOpencode1(ctx context.Context, p Probe) (Loaded, error) {
	// Plugins define nothing that is on disk, and loading one can wait a minute for npm.
	config, err := p.output(ctx, "debug", "config", "--pure")
	if err != nil {
		return nil, err
	}
	skills, err := p.output(ctx, "debug", "skill", "--pure")
	return Loaded{
		Agents: texts(gjson.Get(config, "agent.@keys")), Commands: texts(gjson.Get(config, "command.@keys")),
		MCPServers: texts(gjson.Get(config, "mcp.@keys")), Skills: texts(gjson.Get(skills, "#.name")),
	}, err
}

var (
	failsPrompts    = &Effect{Loss, "fail on every prompt that names no agent"}
	opencodeServers = ServerRules{Environment: "environment", Headers: "headers", References: EnvBraces, Merges: true}

	opencode1Config = &ConfigRules{Unparsable: stops, Invalid: stops, MissingFile: stops, Unescaped: true,
		Shape: &Shape{Extends: opencodeKeys, Unknown: ignores, Keys: []Key{
			{"shell", textValue}, {"subagent_depth", numberValue}, {"references reference attachment", objectValue},
			{"tool_output", opencodeToolOutput}, {"skills", &Shape{Types: Object | List, Extends: opencodeSkillPaths}},
			{"model agents commands snapshots media", anyValue}, {"theme keybinds tui", movedToTUI},
			{"mcpServers", opencodeMisplacedServers}, {"permissions", onlyPermission},
			{"providers plugins", &Shape{Invalid: drops, Instead: "write it in the singular, in the shape of OpenCode 1, which both versions load"}},
			{"update timezone policies websearch worktree warming", &Shape{Invalid: ignores, Instead: "remove it, unless you use OpenCode 2"}},
		}},
		Sections: []Section{
			{Category: Agents, Key: []string{"agents"}, Shape: &Shape{Invalid: skips, Types: Object, Extends: opencodeNativeAgent,
				Keys: []Key{{"permissions", onlyPermission}}, Unknown: ignores}},
			{Category: Agents, Key: []string{"agent"}, Shape: &Shape{Types: Object, Extends: opencodeAgent, Unknown: tolerates,
				Keys: []Key{{"permissions", onlyPermission}}}},
			{Category: Commands, Key: []string{"commands"}, Shape: opencodeNativeCommand},
			{Category: Commands, Key: []string{"command"}, Shape: opencodeCommandEntry},
			{Category: MCPServers, Key: []string{"mcp", "servers"}, Shape: &Shape{Invalid: skips, Choose: opencodeServer}},
			{Category: MCPServers, Key: []string{"mcp"}, Except: "servers timeout", Shape: &Shape{Choose: opencode1Server}},
		},
	}
	opencode2Config = &ConfigRules{Unparsable: skipsFile, Invalid: drops, MissingFile: &Effect{Loss, "put nothing in its place"},
		Shape: &Shape{Extends: opencodeKeys, Unknown: ignores, Keys: []Key{
			{"shell timezone", textValue}, {"snapshots", flagValue}, {"policies plugins", listValue},
			{"references reference attachment agents commands providers media worktree", objectValue},
			{"tool_output", opencodeToolOutput}, {"skills", &Shape{Types: Object | List, Extends: opencodeSkillPaths}},
			{"websearch warming", anyValue}, {"update", &Shape{Types: Text, Values: "disable notify auto"}},
			{"model", opencodeNativeModel}, {"theme keybinds tui", movedToTUI},
			{"mcpServers", opencodeMisplacedServers}, {"permissions", opencodeNativeRules},
			{"logLevel server subagent_depth layout", &Shape{Invalid: ignores, Instead: "remove it, unless you use OpenCode 1"}},
		}},
		Sections: []Section{
			{Category: Agents, Key: []string{"agent"}, Shape: opencode2Agent},
			{Category: Agents, Key: []string{"agents"}, Shape: opencodeNativeAgent},
			{Category: Commands, Key: []string{"command"}, Shape: &Shape{Invalid: skips, Types: Object, Required: "template",
				Extends: opencodeCommandEntry, Unknown: ignores}},
			{Category: Commands, Key: []string{"commands"}, Shape: opencodeNativeCommand},
			{Category: MCPServers, Key: []string{"mcp"}, Except: "servers timeout", Shape: &Shape{Invalid: skips,
				Choose: func(entry gjson.Result) *Shape { return opencode2Server(entry, "disabled", true) }}},
			{Category: MCPServers, Key: []string{"mcp", "servers"}, Shape: &Shape{Invalid: skips,
				Choose: func(entry gjson.Result) *Shape { return opencode2Server(entry, "enabled", false) }}},
		},
	}

	opencode1Agents = &FolderRules{Category: Agents, Extension: ".md", Named: true, Repair: QuoteColons, OpenEnded: true, Unparsable: dropsFields, Invalid: stops,
		Twice: mergesFields, Shape: &Shape{Extends: opencodeAgent, Unknown: tolerates, Keys: []Key{
			{"permissions", &Shape{Invalid: drops, Instead: renamePermissions}}}}}
	opencode2Agents = &FolderRules{Category: Agents, Extension: ".md", Repair: QuoteColons, OpenEnded: true, Unparsable: skips, Invalid: skips,
		Twice: mergesFields, Shape: &Shape{Choose: func(fields gjson.Result) *Shape {
			if slices.ContainsFunc([]string{"permissions", "request", "system", "disabled"}, func(key string) bool { return fields.Get(key).Exists() }) {
				return opencodeNativeAgent
			}
			return opencode2Agent
		}}}
	opencode2Agent = &Shape{Invalid: skips, Types: Object, Extends: opencodeAgent, Unknown: tolerates, Keys: []Key{
		{"color", &Shape{Invalid: drops, Choose: func(gjson.Result) *Shape { return opencodeColor }}}}}
	opencode1Commands = &FolderRules{Category: Commands, Extension: ".md", Named: true, Repair: QuoteColons, OpenEnded: true,
		Unparsable: dropsFields, Invalid: stops, Twice: usesProjects, Shape: opencodeCommandFields}
	opencode2Commands = &FolderRules{Category: Commands, Extension: ".md", Repair: QuoteColons, OpenEnded: true,
		Unparsable: skips, Invalid: skips, Twice: usesProjects, Shape: opencodeCommandFields}
	opencode1Skills = &FolderRules{Category: Skills, Named: true, Repair: QuoteColons, OpenEnded: true, Unparsable: skips, Invalid: skips,
		Twice: &Effect{Nuisance, "pick either, anew at each start"}, Shape: &Shape{Required: "name", Keys: []Key{{"name description", textValue}}}}
	opencode2Skills = &FolderRules{Category: Skills, Repair: QuoteColons, OpenEnded: true, Unparsable: skips, Invalid: skips,
		Twice: usesProjects, Shape: &Shape{Keys: []Key{{"name description", textValue}}}}
	mergesFields = &Effect{Nuisance, "merge them, field by field"}
)

const renamePermissions = `write "permission", an object of tools and actions, which OpenCode 1 and 2 both load`

// What OpenCode 1, OpenCode 2 and the forks have in common.
var (
	opencodeKeys = &Shape{Keys: []Key{
		{"$schema small_model default_agent username", textValue}, {"snapshot autoshare", flagValue},
		{"disabled_providers enabled_providers instructions", textList}, {"tools", flagMap},
		{"command agent mode mcp", objectValue}, {"plugin", &Shape{Types: List, Each: &Shape{Types: Text | List}}},
		{"watcher", &Shape{Types: Object, Keys: []Key{{"ignore", textList}}}}, {"enterprise", &Shape{Types: Object, Keys: []Key{{"url", textValue}}}},
		{"compaction", &Shape{Types: Object, Keys: []Key{{"auto prune", flagValue}, {"tail_turns preserve_recent_tokens reserved", numberValue}}}},
		{"experimental", &Shape{Types: Object, Keys: []Key{{"disable_paste_summary batch_tool openTelemetry continue_loop_on_deny", flagValue},
			{"primary_tools", textList}, {"mcp_timeout", countValue}}}},
		{"formatter", &Shape{Types: Flag | Object, Each: opencodeHelper}}, {"lsp", &Shape{Types: Flag | Object, Each: &Shape{Choose: opencodeLanguageServer}}},
		{"logLevel", &Shape{Types: Text, Values: "DEBUG INFO WARN ERROR"}}, {"layout", &Shape{Types: Text, Values: "auto stretch"}},
		{"share", &Shape{Types: Text, Values: "manual auto disabled"}}, {"autoupdate", &Shape{Types: Flag | Text, Values: "notify"}},
		{"server", &Shape{Types: Object, Keys: []Key{{"port", countValue}, {"hostname mdnsDomain", textValue}, {"mdns", flagValue}, {"cors", textList}}}},
		{"provider", &Shape{Types: Object, Each: opencodeProvider}}, {"permission", opencodePermission},
	}}
	opencodeHelper     = &Shape{Types: Object, Keys: []Key{{"disabled", flagValue}, {"command extensions", textList}, {"env environment", textMap}}}
	opencodeSkillPaths = &Shape{Keys: []Key{{"paths urls", textList}}}
	opencodeToolOutput = &Shape{Types: Object, Keys: []Key{{"max_lines max_bytes", countValue}}}
	opencodeProvider   = &Shape{Types: Object, Unknown: tolerates, Keys: []Key{
		{"api name id npm", textValue}, {"env whitelist blacklist", textList},
		{"apiKey baseURL", &Shape{Invalid: drops, Instead: `move it into "options"`}},
		{"options", &Shape{Types: Object, Unknown: tolerates, Keys: []Key{{"apiKey baseURL enterpriseUrl", textValue},
			{"setCacheKey", flagValue}, {"timeout", &Shape{Types: Count | Flag}}}}},
		{"models", &Shape{Types: Object, Each: &Shape{Types: Object, Keys: []Key{
			{"id name family", textValue}, {"attachment reasoning temperature tool_call", flagValue}, {"options variants", objectValue},
			{"modalities", &Shape{Types: Object, Each: &Shape{Types: List, Each: &Shape{Types: Text, Values: "text audio image video pdf"}}}},
			{"limit", &Shape{Types: Object, Required: "context output", Each: numberValue}}, {"cost", &Shape{Types: Object, Required: "input output"}},
		}}}},
	}}
	opencodeAction     = &Shape{Types: Text, Values: "ask allow deny"}
	opencodeRule       = &Shape{Types: Text | Object, Values: "ask allow deny", Each: opencodeAction}
	opencodePermission = &Shape{Types: Text | Object, Values: "ask allow deny", Rules: true, Each: opencodeRule, Unknown: tolerates, Keys: []Key{
		{"read edit glob grep list bash shell task actor external_directory lsp skill todowrite question webfetch websearch doom_loop", opencodeRule},
	}}
	opencodeColor = &Shape{Types: Text, Values: "primary secondary accent success warning error info", Valid: isHexColor, Hint: `"#RRGGBB" in quotes`}
	opencodeMode  = &Shape{Types: Text, Values: "primary subagent all"}
	opencodeAgent = &Shape{Keys: []Key{
		{"model variant prompt description", textValue}, {"temperature top_p", numberValue}, {"steps maxSteps", countValue},
		{"disable hidden", flagValue}, {"options", objectValue}, {"name", anyValue}, {"mode", opencodeMode}, {"permission", opencodePermission},
		{"tools", &Shape{Types: Object, Each: flagValue, Hint: "an object such as {write: false}"}},
		{"color", opencodeColor},
	}}
	opencodeCommandFields = &Shape{Unknown: tolerates, Keys: []Key{{"description agent model variant", textValue}, {"subtask subagent", flagValue}}}
	opencodeCommandEntry  = &Shape{Types: Object, Required: "template", Extends: opencodeCommandFields, Unknown: ignores, Keys: []Key{
		{"template", textValue}, {"prompt", &Shape{Invalid: drops, Instead: `rename it to "template"`}},
	}}
	opencodeServerKeys = &Shape{Keys: []Key{
		{"type sampling", anyValue}, {"enabled disabled codemode", flagValue}, {"timeout", &Shape{Types: Count | Object}},
		{"env", &Shape{Invalid: drops, Instead: `rename it to "environment"`}},
		{"args", &Shape{Invalid: drops, Instead: `put the arguments in the "command" list`}},
	}}
	opencodeLocal = &Shape{Types: Object, Required: "command", Extends: opencodeServerKeys, Unknown: ignores, Keys: []Key{
		{"command", &Shape{Types: List, Each: textValue, Hint: "a list of the program and its arguments"}}, {"environment", textMap}, {"cwd", textValue},
	}}
	opencodeRemote = &Shape{Types: Object, Required: "url", Extends: opencodeServerKeys, Unknown: ignores, Keys: []Key{
		{"url", textValue}, {"headers", textMap}, {"oauth", &Shape{Types: Object | Flag}},
	}}
	opencodeUntyped = &Shape{Types: Object, Required: "type", Keys: []Key{{"type", &Shape{Types: Text, Values: "local remote"}}}}

	opencodeMisplacedServers = &Shape{Invalid: drops, Instead: `put the servers under "mcp", each with a "type" of "local" or "remote"`}
	movedToTUI               = &Shape{Invalid: ignores, Instead: "move it to tui.json"}
	onlyPermission           = &Shape{Invalid: stops, Instead: renamePermissions}
)

// The shapes that OpenCode 2 brought, which version 1 loads in part.
var (
	opencodeNativeModel = &Shape{Types: Text | Object, Valid: hasProvider, Hint: "an id of the form provider/model"}
	opencodeNativeRules = &Shape{Types: List, Each: &Shape{Types: Object, Required: "action resource effect", Keys: []Key{{"effect", opencodeAction}}}}
	opencodeNativeAgent = &Shape{Invalid: skips, Types: Object, Unknown: ignores, Keys: []Key{
		{"system description variant name", textValue}, {"hidden disabled", flagValue}, {"steps", countValue}, {"request", objectValue},
		{"model", opencodeNativeModel}, {"mode", opencodeMode}, {"permissions", opencodeNativeRules},
		{"color", &Shape{Types: Text, Valid: isHexColor, Hint: `"#RRGGBB" in quotes`}},
		{"permission tools prompt", &Shape{Invalid: drops, Instead: "keep the whole agent in the shape of OpenCode 1, which both versions load"}},
	}}
	opencodeNativeCommand = &Shape{Invalid: skips, Types: Object, Required: "template", Extends: opencodeCommandEntry, Unknown: ignores,
		Keys: []Key{{"model", opencodeNativeModel}}}
)

func isHexColor(text string) bool {
	return len(text) == len("#RRGGBB") && text[0] == '#' && strings.Trim(text[1:], "0123456789abcdefABCDEF") == ""
}

func hasProvider(model string) bool { return strings.Index(model, "/") > 0 }

func opencodeLanguageServer(entry gjson.Result) *Shape {
	if entry.Get("disabled").Bool() {
		return anyValue
	}
	return &Shape{Types: Object, Required: "command", Extends: opencodeHelper}
}

func opencodeServer(entry gjson.Result) *Shape {
	switch kind := entry.Get("type").Str; {
	case kind == "local":
		return opencodeLocal
	case kind == "remote":
		return opencodeRemote
	case entry.Get("enabled").IsBool() && len(entry.Map()) == 1: // It switches a server of a lower layer.
		return anyValue
	}
	return opencodeUntyped
}

// opencode1Server knows that an invalid entry with "enabled" passes for a bare switch.
func opencode1Server(entry gjson.Result) *Shape {
	if entry.Get("enabled").IsBool() {
		return &Shape{Invalid: skips, Choose: opencodeServer}
	}
	return opencodeServer(entry)
}

// opencode2Server knows that only one of "enabled" and "disabled" counts in each place. The other is key.
func opencode2Server(entry gjson.Result, key string, off bool) *Shape {
	shape := *opencodeServer(entry)
	if value := entry.Get(key); value.IsBool() && value.Bool() == off {
		shape.Keys = append(slices.Clip(shape.Keys), Key{Words(key), &Shape{
			Invalid: &Effect{Loss, "start the server anyway"},
			Instead: `write "enabled": false directly under "mcp", and "disabled": true under "mcp.servers"`,
		}})
	}
	return &shape
}
