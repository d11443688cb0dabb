package harnesses

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"osf/assets"
	"osf/harnesses/configfile"
)

var gemini = Harness{
	Name:           "gemini",
	Title:          "Gemini CLI",
	Binaries:       []string{"gemini"},
	InstallCommand: "npm install -g @google/gemini-cli",
	Traces:         []string{".gemini", "GEMINI.md"},
	Sigil:          "/",
	Dispatch: "To dispatch an agent, use the `invoke_agent` tool with its exact name and put the whole brief in the prompt. " +
		"`read_file` refuses whatever git ignores, `.osf/state/` included, so read that with the shell, and paste the diff into a reviewer's brief.",
	Layout: geminiLayout,
	Render: renderGemini,
	Rules:  geminiRules,
	Drive:  geminiDrive,
	Hooks:  Hooks{Prompt: "BeforeAgent", Idle: "AfterAgent", TimeUnit: time.Millisecond, Attachments: "\n--- Content from referenced files ---"},
}

func geminiLayout(site Site) Layout {
	root, notes := site.Root, "GEMINI.md"
	if site.Global {
		root, notes = site.Dir("GEMINI_CLI_HOME"), ".gemini/GEMINI.md"
	}
	dir := filepath.Join(root, ".gemini")
	return Layout{
		Dir:     dir,
		Owned:   below(dir, "agents", "commands", "skills", "policies/osf.toml"),
		Configs: below(dir, "settings.json"),
		Notes:   below(root, notes),
		Skills:  below(root, ".gemini/skills", ".agents/skills"),
	}
}

func renderGemini(in *Install) {
	config := in.Layout.Configs[0]
	notes := in.instructions()
	if agent, on := in.defaultAgent(); on {
		const preface = "\nThe rest of this section is for the main agent. A subagent ignores it.\n\n"
		notes = append(notes, preface+escaper("^@")(in.prompt(agent))+"\n"...)
	}
	in.block(in.Layout.Notes[0], notes)
	if filepath.Dir(in.Layout.Dir) != in.Site.Root { // GEMINI_CLI_HOME has moved ~/.agents too
		in.linkSkills()
	}
	literal := escaper("$|{") // An agent fails on a ${name} that Gemini does not know.
	for _, agent := range in.subagents() {
		// The default limits, 30 turns and 10 minutes, would cut an ordinary coding task short.
		in.agentFile(agent, literal(in.prompt(agent)),
			listField("tools", geminiTools(in, agent)), field{"max_turns", "200"}, field{"timeout_mins", "60"})
	}
	literal = escaper("!|{", "@|{", "{|{args}}")
	for _, command := range in.Pack.Commands {
		command.Body = tomlText(strings.ReplaceAll(literal(in.commandPrompt(command)), "$ARGUMENTS", "{{args}}"))
		in.file(commandPath(command)+".toml", in.render("gemini-command.toml", command))
	}
	in.addMCPServers(config)
	// Gemini reads no policy from a project, where tools.confirmationRequired would replace the user's own list.
	if _, ask := in.guarded(""); in.Site.Global && ask != nil {
		in.file("policies/osf.toml", in.render("gemini-policy.toml", ask))
	}
	in.addHooks(config)
	in.setMainModel(config, "model", "name")
}

// geminiTools names every tool that an agent may have: there is no way to name those it may not.
func geminiTools(in *Install, agent assets.Agent) []string {
	tools := []string{"read_file", "grep_search", "glob", "list_directory", "web_fetch", "google_web_search", "activate_skill"}
	if !agent.ReadOnly {
		tools = append(tools, "write_file", "replace", "run_shell_command")
	}
	return append(tools, in.serversFor(agent, "mcp_", "_*")...)
}

var geminiDrive = Drive{
	ACP:      []string{"--acp"},
	Reopen:   []string{"--resume"},
	ReadOnly: ReadOnly{Mode: "default"}, // It asks before any change, and osf refuses.
	Command:  geminiCommand,
}

func geminiCommand(name string, layouts []Layout) (Template, bool) {
	for _, layout := range layouts {
		if text := configText(filepath.Join(layout.Dir, "commands", strings.ReplaceAll(name, ":", "/")+".toml"), "prompt"); text != "" {
			return Template{Text: text, Placeholder: "{{args}}"}, true
		}
	}
	return Template{}, false
}

var geminiRules = Rules{{
	Sources: func(v View) []Source {
		return slices.Concat(geminiAgents.at(paths(v.own(), "agents")...), geminiCommands.at(paths(v.own(), "commands")...),
			geminiSkills.at(paths(v.own(), "skills", "../.agents/skills")...), geminiSettings.at(paths(v.own(), "settings.json")...))
	},
	Instructions: Instructions{Imports: true, Files: func(v View) []string {
		names := append(v.listed(paths(v.own(), "settings.json"), "context", "fileName"), "GEMINI.md")
		return paths(append([]string{v.UserDir}, v.upward(true)...), names...)
	}},
	Servers: ServerRules{Environment: "env", Headers: "headers", References: DollarBraces | Dollar, Off: func(v View) []string {
		off := v.listed(paths(v.own(), "settings.json"), "mcp", "excluded")
		for name, state := range v.Value(filepath.Join(v.UserDir, "mcp-server-enablement.json")).Map() {
			if state.Get("enabled").Type == gjson.False {
				off = append(off, name)
			}
		}
		return off
	}},
	Steps: geminiSteps,
	List: func(ctx context.Context, p Probe) (Loaded, error) {
		skills, err := p.output(ctx, "skills", "list")
		names := between(skills, "", " [")
		for _, name := range p.Expected[Skills] { // It replaces the characters that a file name cannot have.
			if slices.Contains(names, strings.ReplaceAll(name, ":", "-")) {
				names = append(names, name)
			}
		}
		return Loaded{Skills: names}, err
	},
}}

func geminiSteps(v View, project []Definition) []Step {
	if !geminiTrusts(v) {
		return []Step{{Undone: "this folder is not trusted yet", Until: &Effect{Nuisance, "load none of the project's skills, agents and settings"},
			Do: "start gemini here, trust the folder and acknowledge its agents", Hides: true}}
	}
	unknown := func(d Definition) bool {
		if d.Category != Agents {
			return false
		}
		text, _ := configfile.ReadFile(d.Path)
		return v.Value(filepath.Join(v.UserDir, "acknowledgments", "agents.json"), v.Root, d.Name).Str != fmt.Sprintf("%x", sha256.Sum256(text))
	}
	if !slices.ContainsFunc(project, unknown) {
		return nil
	}
	return []Step{{Undone: "the project has new or changed agents", Until: &Effect{Nuisance, "leave them out until you acknowledge them"},
		Do: "start gemini here and acknowledge them"}}
}

// geminiTrusts applies the rule for the folder that is nearest to the project.
func geminiTrusts(v View) bool {
	enabled := v.Value(filepath.Join(v.UserDir, "settings.json"), "security", "folderTrust", "enabled")
	if enabled.Type == gjson.False || v.Getenv("GEMINI_CLI_TRUST_WORKSPACE") == "true" {
		return true
	}
	trusted, nearest := false, ""
	for dir, rule := range v.Value(filepath.Join(v.UserDir, "trustedFolders.json")).Map() {
		covered := dir
		if rule.Str == "TRUST_PARENT" {
			covered = filepath.Dir(dir)
		}
		if _, covers := Within(covered, v.Root); covers && len(dir) > len(nearest) {
			trusted, nearest = rule.Str != "DO_NOT_TRUST", dir
		}
	}
	return trusted
}

var (
	complains      = &Effect{Nuisance, "report an invalid configuration at every start"}
	geminiSettings = &ConfigRules{Unparsable: stops, Invalid: complains, Refuses: TrailingCommas | ByteOrderMark | Emptiness,
		Shape: &Shape{Unknown: ignores, Keys: []Key{
			{"$schema telemetry useWriteTodos policyPaths adminPolicyPaths", anyValue},
			{"mcpServers output ui ide privacy billing modelConfigs agents mcp advanced experimental extensions skills hooksConfig contextManagement admin", objectValue},
			{"model", &Shape{Types: Object, Invalid: drops, Hint: `an object such as {"name": "..."}`}},
			{"general", &Shape{Types: Object, Keys: []Key{{"defaultApprovalMode", &Shape{Types: Text, Values: "default auto_edit plan"}}}}},
			{"context", &Shape{Types: Object, Unknown: tolerates, Keys: []Key{{"fileName", &Shape{Types: Text | List}}, {"includeDirectories", textList}}}},
			{"tools", &Shape{Types: Object, Unknown: tolerates, Keys: []Key{{"core allowed exclude confirmationRequired", textList}}}},
			{"security", &Shape{Types: Object, Unknown: tolerates, Keys: []Key{{"folderTrust auth", objectValue}}}},
			{"hooks", &Shape{Types: Object, Unknown: ignores, Keys: []Key{{`BeforeTool AfterTool BeforeAgent AfterAgent Notification SessionStart
			SessionEnd PreCompress BeforeModel AfterModel BeforeToolSelection`, hookGroups}}}},
			{"contextFileName", &Shape{Invalid: drops, Instead: `write "context": {"fileName": ...}`}}, {"servers mcp_servers", misplacedServers},
		}},
		Sections: []Section{
			{Category: Agents, Key: []string{"agents", "overrides"}, Shape: objectValue, Model: "modelConfig.model", Amends: true},
			{Category: MCPServers, Key: []string{"mcpServers"}, Shape: &Shape{Choose: geminiServer}},
		},
	}
	geminiServerKeys = &Shape{Keys: []Key{
		{"command url httpUrl cwd", &Shape{Types: Text, Invalid: skips}}, {"args", &Shape{Types: List, Invalid: skips}}, {"env headers", textMap},
		{"type", &Shape{Types: Text, Values: "stdio sse http"}}, {"includeTools excludeTools", textList}, {"environment", misplacedEnv},
		{"tcp timeout trust description extension oauth authProviderType targetAudience targetServiceAccount", anyValue},
	}}

	geminiAgents = &FolderRules{Category: Agents, Extension: ".md", Flat: true, Ignored: "_", Named: true, Unparsable: skips, Invalid: skips,
		Twice: &Effect{Nuisance, "use the project's, and warn at every start"}, Shape: &Shape{Choose: func(fields gjson.Result) *Shape {
			if fields.Get("kind").Str == "remote" || fields.Get("agent_card_url").Exists() || fields.Get("agent_card_json").Exists() {
				return anyValue
			}
			return geminiAgent
		}}}
	geminiAgent = &Shape{Required: "name description", Unknown: skips, Keys: []Key{
		{"name", &Shape{Types: Text, Valid: isSlug, Hint: "made of a-z, 0-9, - and _"}}, {"description", filledText},
		{"kind display_name model", textValue}, {"temperature", numberValue}, {"max_turns timeout_mins", countValue}, {"mcp_servers", objectValue},
		{"mode", misplacedMode},
		{"tools", &Shape{Types: List, Each: &Shape{Types: Text, Valid: isGeminiPattern, Hint: "mcp_SERVER_TOOL",
			Values: `read_file write_file replace run_shell_command glob grep_search search_file_content list_directory read_many_files web_fetch
			google_web_search write_todos activate_skill ask_user get_internal_docs enter_plan_mode exit_plan_mode update_topic complete_task
			invoke_agent read_mcp_resource list_mcp_resources tracker_create_task tracker_update_task tracker_get_task tracker_list_tasks
			tracker_add_dependency tracker_visualize`}}},
	}}
	geminiCommands = &FolderRules{Category: Commands, Extension: ".toml", Separator: ":", Unparsable: skips, Invalid: skips,
		NoCopies: true, Twice: &Effect{Nuisance, "offer them only as /workspace.NAME and /user.NAME"},
		Shape: &Shape{Required: "prompt", Unknown: tolerates, Keys: []Key{{"prompt description", textValue}}}}
	geminiSkills = &FolderRules{Category: Skills, Flat: true, Named: true, Repair: SplitLines, Unparsable: skips, Invalid: skips,
		Twice: usesProjects, Shape: &Shape{Required: "name description"}}
)

func geminiServer(entry gjson.Result) *Shape {
	if slices.ContainsFunc([]string{"command", "url", "httpUrl", "tcp"}, func(key string) bool { return entry.Get(key).Exists() }) {
		return &Shape{Extends: geminiServerKeys, Unknown: complains}
	}
	return &Shape{Types: Object, Required: "command", Invalid: skips}
}

func isSlug(name string) bool {
	return name != "" && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-_") == ""
}

func isGeminiPattern(tool string) bool {
	rest, isMCP := strings.CutPrefix(tool, "mcp_")
	return tool == "*" || strings.HasPrefix(tool, "discovered_tool_") || isMCP && (rest == "*" || strings.Index(rest, "_") > 0)
}
