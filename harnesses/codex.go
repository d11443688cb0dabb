package harnesses

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"osf/assets"
	"osf/templates"
)

var codex = Harness{
	Name:           "codex",
	Title:          "Codex",
	Binaries:       []string{"codex"},
	InstallCommand: "npm install -g @openai/codex",
	Traces:         []string{".codex"},
	Sigil:          "$",
	Dispatch: "You are asked to use subagents as described here. To dispatch one, call `spawn_agent` with its exact name as " +
		"`agent_type` and the whole brief as the message, then wait for its report.",
	ListModels: ModelList{Args: []string{"debug", "models"}, Field: "models.#.slug", Partial: true},
	Layout:     codexLayout,
	Render:     renderCodex,
	Rules:      codexRules,
	Drive:      codexDrive,
	Hooks:      Hooks{Prompt: "UserPromptSubmit", Idle: "Stop", TimeUnit: time.Second, Status: true},
}

// codexLayout lists the instruction files from lowest rank to highest: Codex reads only one.
func codexLayout(site Site) Layout {
	dir, notes := site.Path(".codex"), site.Root
	if site.Global {
		dir = site.Dir("CODEX_HOME", ".codex")
		notes = dir
	}
	return Layout{
		Dir:       dir,
		Owned:     below(dir, "agents", "skills"),
		Configs:   below(dir, "config.toml", "hooks.json"),
		HooksOnly: filepath.Join(dir, "hooks.json"),
		Notes:     below(notes, "AGENTS.md", "AGENTS.override.md"),
		Skills:    []string{filepath.Join(dir, "skills"), site.SkillsDir()},
	}
}

func renderCodex(in *Install) {
	config := in.Layout.Configs[0]
	var main, everyAgent []string
	if notes, ok := codexNotes(in); ok {
		in.block(notes, in.instructions())
	} else {
		everyAgent = []string{strings.TrimSpace(string(in.instructions()))}
	}
	if agent, on := in.defaultAgent(); on {
		main = []string{in.prompt(agent)}
	}
	if main = append(main, everyAgent...); main != nil {
		in.entry(config, []string{"developer_instructions"}, templates.JSON(strings.Join(main, "\n\n")))
	}
	in.setMainModel(config, "model")
	// Otherwise the model sees only the names of skills, and cannot tell which one fits.
	in.entry(config, []string{"features", "omit_skill_descriptions"}, templates.JSON(false))
	for _, server := range in.Harness.Servers(in.Config) {
		addCodexServer(in, server)
	}
	for _, agent := range in.subagents() {
		prompt := strings.Join(append([]string{in.prompt(agent)}, everyAgent...), "\n\n")
		in.file("agents/"+agent.Name()+".toml", in.render("codex-agent.toml", struct {
			assets.Agent
			Model, Instructions string
		}{agent, in.model(agent.Role), tomlText(prompt)}))
	}
	for _, command := range in.Pack.Commands {
		addCodexCommand(in, command)
	}
	in.addHooks(in.Layout.HooksOnly)
}

// codexNotes returns the instruction file that Codex reads, unless creating it would hide another.
func codexNotes(in *Install) (string, bool) {
	if notes := in.inUse(in.Layout.Notes, ""); notes != "" {
		return notes, true
	}
	fallbacks := []string{"CLAUDE.md"} // other harnesses read it only while there is no AGENTS.md
	for _, name := range in.config(in.Layout.Configs[0]).Get([]string{"project_doc_fallback_filenames"}).Array() {
		fallbacks = append(fallbacks, name.Str)
	}
	return in.Layout.Notes[0], in.Site.Global || !slices.ContainsFunc(below(in.Site.Root, fallbacks...), in.disk.Exists)
}

// addCodexCommand writes a skill that only the user can start, since Codex has no
// custom commands. It lies one folder down, where other harnesses do not look.
func addCodexCommand(in *Install, command assets.Command) {
	dir := "skills/osf/" + command.Name + "/"
	arguments := "the text after `$" + command.Typed() + "` in the user's message"
	prompt := strings.ReplaceAll(in.commandPrompt(command), "$ARGUMENTS", arguments)
	in.markdown(dir+assets.SkillFile, prompt, textField("name", command.Typed()), textField("description", command.Description))
	in.file(dir+"agents/openai.yaml", []byte("policy:\n  allow_implicit_invocation: false\n"))
}

func addCodexServer(in *Install, server Server) {
	entry := struct {
		Command       string   `json:"command,omitempty"`
		Args          []string `json:"args,omitempty"`
		URL           string   `json:"url,omitempty"`
		TokenVariable string   `json:"bearer_token_env_var,omitempty"`
	}{URL: server.URL, TokenVariable: server.TokenVariable}
	usual := Location{in.Layout.Configs[0], []string{"mcp_servers", server.Name}}
	unit := Unit{Kind: Entry, Location: usual}
	if server.URL == "" {
		entry.Command, entry.Args = server.Command[0], server.Command[1:]
	} else {
		// Codex merges the two scopes key by key, and will not start when
		// our url meets the command of the user's server of the same name.
		unit.Key, unit.Rivals = []string{"mcp_servers", assets.Prefix + server.Name}, []Location{usual}
	}
	if server.Name == RuntimeServer {
		// Codex's prompt cuts a call's arguments short, so the server asks for approvals itself.
		entry.Args = append(entry.Args, "--ask")
	}
	unit.Content = templates.JSON(entry)
	in.add(unit)
}

// CalledBySubagent reports whether an MCP call's _meta says that a subagent made
// it. Codex says so, and is the one harness that cannot hide a tool from an agent.
func CalledBySubagent(meta []byte) bool {
	return gjson.GetBytes(meta, "x-codex-turn-metadata.thread_source").Str == "subagent"
}

var codexDrive = Drive{
	Adapter:       Adapter{"codex-acp", "@agentclientprotocol/codex-acp"},
	Reopen:        []string{"resume"},
	Failed:        Marker{"_meta.codex.threadStatus.type", "systemError"},
	Mode:          codexMode,
	ModelVariable: "CODEX_CONFIG",
	Detaches:      func(command string) bool { return command == "goal" },
	ReadOnly:      ReadOnly{Mode: "read-only"},
}

// codexMode undoes the adapter's default, which ignores sandbox_mode and has a
// model answer the requests that are meant for the user.
func codexMode(current string, layouts []Layout) string {
	if current != "agent" {
		return current
	}
	for _, layout := range layouts {
		if configText(filepath.Join(layout.Dir, "config.toml"), "sandbox_mode") == "read-only" ||
			configText(filepath.Join(layout.Dir, "config.toml"), "default_permissions") == ":read-only" {
			return "read-only"
		}
	}
	return "workspace-write"
}

var codexRules = Rules{{
	Sources: func(v View) []Source {
		project := paths(v.upward(true), ".codex")
		dirs := append([]string{v.UserDir}, project...)
		return slices.Concat(codexConfig.at(codexUserConfig(v)), codexProjectConfig.at(paths(project, "config.toml")...),
			codexAgents.at(paths(dirs, "agents")...), codexSkills.at(append(paths(v.roots(), ".agents/skills"), paths(dirs, "skills")...)...))
	},
	Instructions: Instructions{
		Files: func(v View) []string {
			names := append([]string{"AGENTS.override.md", "AGENTS.md"}, texts(codexSetting(v, "project_doc_fallback_filenames"))...)
			return firstOf(append([]string{v.UserDir}, v.upward(true)...), names...)
		},
		Limit: func(v View) int { return cmp.Or(int(codexSetting(v, "project_doc_max_bytes").Int()), 32<<10) },
		Past:  &Effect{Loss, "cut off the rest, unless you raise project_doc_max_bytes"},
	},
	Servers: ServerRules{Environment: "env", Headers: "http_headers", Merges: true, Whole: &Shape{Invalid: stops, Choose: codexTransport},
		Inherits: "HOME LOGNAME PATH SHELL USER LANG LC_ALL TERM TMPDIR TZ PATHEXT SYSTEMROOT USERPROFILE APPDATA LOCALAPPDATA TEMP"},
	Steps: func(v View, _ []Definition) []Step {
		trusted := func(dir string) bool {
			return v.Value(codexUserConfig(v), "projects", dir, "trust_level").Str == "trusted"
		}
		if !exists(v.ProjectDir) || slices.ContainsFunc(v.upward(true), trusted) {
			return codexHookSteps(v)
		}
		return append([]Step{{Undone: "this folder is not trusted yet", Until: &Effect{Nuisance, "ignore the project's config and agents"},
			Do: "start codex here and trust the folder", Hides: true}}, codexHookSteps(v)...)
	},
	Replaces: "developer_instructions",
	List:     listCodex,
}}

// codexHookSteps looks for the record of the user's review of each of osf's hooks, which is kept by position.
func codexHookSteps(v View) []Step {
	file := filepath.Join(cmp.Or(v.ProjectDir, v.UserDir), "hooks.json")
	for event, recorded := range map[string]string{"UserPromptSubmit": "user_prompt_submit", "Stop": "stop"} {
		for i, group := range v.Value(file, "hooks", event).Array() {
			record := v.Value(codexUserConfig(v), "hooks", "state", fmt.Sprintf("%s:%s:%d:0", file, recorded, i), "trusted_hash")
			if strings.HasPrefix(group.Get("hooks.0.command").Str, hookCommand) && !record.Exists() {
				return []Step{{Undone: "osf's two hooks are not trusted yet", Until: &Effect{Nuisance, "skip them, and #workflow does nothing"},
					Do: "start codex and trust them when it asks, or under /hooks", AnyScope: true}}
			}
		}
	}
	return nil
}

func codexUserConfig(v View) string { return filepath.Join(v.UserDir, "config.toml") }

func codexSetting(v View, key string) (value gjson.Result) {
	for _, file := range paths(v.own(), "config.toml") {
		if set := v.Value(file, key); set.Exists() {
			value = set
		}
	}
	return value
}

func listCodex(ctx context.Context, p Probe) (Loaded, error) {
	servers, err := p.output(ctx, "mcp", "list", "--json")
	if err != nil {
		return nil, err
	}
	replies, err := p.converse(ctx, `{"id":1,"method":"initialize","params":{"clientInfo":{"name":"osf","version":"1"}}}
{"id":2,"method":"skills/list","params":{}}
`, func(line gjson.Result) bool { return line.Get("id").Int() == 2 }, "app-server")
	// It lists no agents, but names each file that it rejects.
	warnings := texts(replies.Get(`#(method=="configWarning")#.params.summary`))
	rejected := strings.Join(slices.DeleteFunc(warnings, func(warning string) bool { return !strings.Contains(warning, "agent role") }), "\n")
	agents := slices.DeleteFunc(slices.Clone(p.Expected[Agents]), func(name string) bool {
		return strings.Contains(rejected, "`"+name+"`") || strings.Contains(rejected, string(filepath.Separator)+name+".toml")
	})
	return Loaded{Agents: agents, MCPServers: texts(gjson.Get(servers, "#.name")), Skills: texts(replies.Get("#(id==2).result.data.0.skills.#.name"))}, err
}

var (
	codexConfig        = &ConfigRules{Unparsable: stops, Invalid: stops, Shape: codexKeys, Sections: codexSections}
	codexProjectConfig = &ConfigRules{Unparsable: stops, Invalid: stops, Sections: codexSections,
		Shape: &Shape{Extends: codexKeys, Unknown: ignores, Keys: []Key{{
			"openai_base_url chatgpt_base_url model_provider model_providers notify profile profiles otel",
			&Shape{Invalid: drops, Instead: "move it to the global config.toml"},
		}}}}
	codexSections = []Section{{Category: MCPServers, Key: []string{"mcp_servers"}, Shape: &Shape{Types: Object, Unknown: ignores, Keys: []Key{
		{"command url cwd bearer_token_env_var", textValue}, {"args enabled_tools disabled_tools scopes", textList}, {"env_vars", listValue},
		{"env http_headers env_http_headers", textMap}, {"enabled required", flagValue}, {"startup_timeout_sec startup_timeout_ms tool_timeout_sec", numberValue},
		{`auth default_tools_approval_mode environment_id http_headers_helper http_headers_helper_env_vars name oauth oauth_resource omit_tools_from
		startup_readiness supports_parallel_tool_calls tool_input_schema_max_bytes tools`, anyValue},
		{"environment", misplacedEnv}, {"headers", &Shape{Invalid: drops, Instead: `rename it to "http_headers"`}},
		{"bearer_token", &Shape{Instead: `name the token's variable in "bearer_token_env_var"`}},
	}}}}
	codexKeys = &Shape{Unknown: ignores, Keys: []Key{
		{`apps_mcp_product_sku approvals_reviewer chatgpt_base_url cli_auth_credentials_store compact_prompt default_permissions developer_instructions
		experimental_compact_prompt_file experimental_realtime_start_instructions experimental_realtime_webrtc_call_base_url
		experimental_realtime_ws_backend_prompt experimental_realtime_ws_base_url experimental_realtime_ws_model experimental_realtime_ws_startup_context
		experimental_thread_store_endpoint instructions js_repl_node_path log_dir mcp_oauth_callback_url mcp_oauth_credentials_store model
		model_auto_compact_token_limit_scope model_catalog_json model_instructions_file model_provider model_reasoning_effort openai_base_url
		oss_provider plan_mode_reasoning_effort profile review_model service_tier sqlite_home`, textValue},
		{`allow_login_shell allow_symlinked_codex_home check_for_update_on_startup daybreak disable_paste_burst experimental_use_unified_exec_tool
		hide_agent_reasoning include_apps_instructions include_collaboration_mode_instructions include_environment_context
		include_environment_context_time include_permissions_instructions show_raw_agent_reasoning suppress_unstable_features_warning`, flagValue},
		{`background_terminal_max_timeout mcp_oauth_callback_port mcp_optional_startup_grace_ms model_auto_compact_token_limit model_context_window
		model_post_turn_compact_threshold_percent project_doc_max_bytes thread_unload_delay_secs tool_output_token_limit`, numberValue},
		{`agents analytics apps audio auto_review browser_use cloud code_mode computer_use desktop experimental_thread_store feedback ghost_snapshot
		goals history hooks marketplaces mcp_enterprise_managed_auth mcp_servers memories model_providers notice orchestrator otel permissions plugins
		profiles projects realtime responses responses_api_metadata rollout_trace sandbox_workspace_write shell_environment_policy skills tool_suggest
		tools tui windows`, objectValue},
		{"js_repl_node_module_dirs notify project_doc_fallback_filenames project_root_markers", textList},
		{"forced_chatgpt_workspace_id", anyValue}, {"features", &Shape{Types: Object, Each: &Shape{Types: Flag | Object}}},
		{"approval_policy", &Shape{Types: Text | Object, Values: "on-request on-failure never"}},
		{"sandbox_mode", &Shape{Types: Text, Values: "read-only workspace-write danger-full-access"}},
		{"web_search", &Shape{Types: Text, Values: "disabled cached indexed live"}},
		{"personality", &Shape{Types: Text, Values: "none friendly pragmatic"}},
		{"model_verbosity", &Shape{Types: Text, Values: "low medium high"}},
		{"model_reasoning_summary", &Shape{Types: Text, Values: "auto concise detailed none"}},
		{"forced_login_method", &Shape{Types: Text, Values: "chatgpt api"}},
		{"file_opener", &Shape{Types: Text, Values: "vscode vscode-insiders windsurf cursor none"}},
		{"mcpServers mcp", &Shape{Invalid: drops, Instead: "write each server as [mcp_servers.NAME]"}},
	}}

	codexAgents = &FolderRules{Category: Agents, Extension: ".toml", Named: true, Unparsable: skips, Invalid: skips, Twice: usesProjects,
		Shape: &Shape{Required: "name description developer_instructions", Extends: codexKeys, Unknown: skips,
			Keys: []Key{{"name description developer_instructions", filledText}, {"nickname_candidates", textList}, {"mode", misplacedMode}}}}
	codexSkills = &FolderRules{Category: Skills, Named: true, Namespaces: true, Repair: QuoteColons, Refuses: ByteOrderMark, NoLinks: true,
		Unparsable: skips, Invalid: skips, NoCopies: true, Twice: &Effect{Nuisance, "list both, and load neither for $name"},
		Shape: &Shape{Required: "description", Keys: []Key{
			{"name", &Shape{Valid: func(name string) bool { return utf8.RuneCountInString(name) <= assets.MaxName }, Hint: "at most 64 characters long"}},
			{"description", &Shape{Types: Text | Number | Flag, Valid: isFilled, Hint: "text that is not empty"}},
		}}}
)

// codexTransport keeps a local server's keys and a remote one's apart, whichever layers they come from.
func codexTransport(entry gjson.Result) *Shape {
	const fix = "give a server either a command or a url, in all layers together"
	if entry.Get("url").Exists() && !entry.Get("command").Exists() {
		return &Shape{Keys: []Key{{"args env env_vars cwd", &Shape{Instead: fix}}}}
	}
	return &Shape{Required: "command", Keys: []Key{{"url http_headers env_http_headers bearer_token_env_var", &Shape{Instead: fix}}}}
}
