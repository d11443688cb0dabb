package harnesses

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"osf/assets"
	"osf/settings"
	"osf/templates"
)

var claude = Harness{
	Name:           "claude",
	Title:          "Claude Code",
	Binaries:       []string{"claude"},
	InstallCommand: "npm install -g @anthropic-ai/claude-code",
	Traces:         []string{".claude", "CLAUDE.md"},
	Sigil:          "/",
	Dispatch:       "To dispatch an agent, use the `Agent` tool with its exact name as `subagent_type`, and put the whole brief in the prompt.",
	ModelAliases:   []string{"opus", "sonnet", "haiku"},
	Layout:         claudeLayout,
	Render:         renderClaude,
	Rules:          claudeRules,
	Drive:          claudeDrive,
	Hooks:          Hooks{Prompt: "UserPromptSubmit", Idle: "Stop", TimeUnit: time.Second, Status: true, Notices: "<task-notification>"},
}

// claudeLayout lists the settings file first, then the file that holds MCP servers.
func claudeLayout(site Site) Layout {
	dir, servers := site.Path(".claude"), site.Path(".mcp.json")
	if site.Global {
		dir, servers = site.Dir("CLAUDE_CONFIG_DIR", ".claude"), filepath.Join(site.Dir("CLAUDE_CONFIG_DIR"), ".claude.json")
	}
	return Layout{
		Dir:     dir,
		Owned:   below(dir, "agents", "commands", "skills", "rules"),
		Configs: []string{filepath.Join(dir, "settings.json"), servers},
		Skills:  below(dir, "skills"),
	}
}

func renderClaude(in *Install) {
	settingsFile, serversFile := in.Layout.Configs[0], in.Layout.Configs[1]
	guarded, ask := in.guarded("mcp__" + RuntimeServer + "__")
	// A new CLAUDE.md would hide the user's AGENTS.md. A rule hides nothing.
	rule := in.instructions()
	if in.Config.On(settings.Runtime) && !in.Site.Global {
		rule = append(rule, "\n@../../"+SessionNotes+"\n"...)
	}
	in.file("rules/osf.md", rule)
	in.linkSkills()
	for _, agent := range in.Pack.Agents {
		in.agentFile(agent, in.prompt(agent), claudeLimit(in, agent))
		if agent.Primary { // Any agent could be dispatched, and this one has every tool.
			in.element(settingsFile, []string{"permissions", "deny"}, templates.JSON("Agent("+agent.Name()+")"))
		}
	}
	// Claude Code runs, attaches or substitutes these in a command.
	literal := escaper("^!`", "^@", "```|!", "$|{CLAUDE_", "|$0", "|$1", "|$2", "|$3", "|$4", "|$5", "|$6", "|$7", "|$8", "|$9")
	for _, command := range in.Pack.Commands {
		in.markdown(commandPath(command)+".md", literal(in.commandPrompt(command)),
			textField("description", command.Description),
			textField("argument-hint", command.ArgumentHint),
			textField("model", in.model(command.Agent)),
			field{"disable-model-invocation", "true"})
	}
	in.addMCPServers(serversFile)
	for _, tool := range ask {
		in.element(settingsFile, []string{"permissions", "ask"}, templates.JSON(tool))
	}
	if guarded != nil {
		in.element(settingsFile, []string{"hooks", "PreToolUse"}, claudeSubagentHook(guarded))
	}
	in.addHooks(settingsFile)
	if agent, on := in.defaultAgent(); on {
		in.entry(settingsFile, []string{"agent"}, templates.JSON(agent.Name()))
	}
}

// claudeLimit narrows an agent's tools. Neither key grants a permission.
func claudeLimit(in *Install, agent assets.Agent) field {
	switch {
	case agent.ReadOnly:
		tools := []string{"Read", "Grep", "Glob", "WebFetch", "WebSearch", "Skill"}
		return listField("tools", append(tools, in.serversFor(agent, "mcp__", "")...))
	case agent.Primary:
		return field{}
	}
	// The whole server, because every request repeats this list for each agent.
	return listField("disallowedTools", []string{"Agent", "mcp__" + RuntimeServer})
}

// claudeSubagentHook refuses tools to every subagent, built-in ones and the user's too.
// Only their calls have an agent_id, which no argument can imitate: its quotes are escaped.
func claudeSubagentHook(tools []string) []byte {
	const script = `if grep -q '"agent_id":'; then echo 'Only the main agent may call this tool.' >&2; exit 2; fi`
	return fmt.Appendf(nil, `{"matcher":%s,"hooks":[{"type":"command","command":%s}]}`,
		templates.JSON(strings.Join(tools, "|")), templates.JSON(script))
}

var claudeDrive = Drive{
	Adapter: Adapter{"claude-agent-acp", "@agentclientprotocol/claude-agent-acp"},
	Reopen:  []string{"--resume"},
	ReadOnly: ReadOnly{
		SessionMeta: `{"claudeCode":{"options":{"tools":["Read","Grep","Glob","Skill"]}}}`,
	},
}

var claudeRules = Rules{{
	Sources: func(v View) []Source {
		state := &ConfigRules{Unparsable: stops, Invalid: skips, Refuses: Comments | TrailingCommas, Sections: []Section{
			{Category: MCPServers, Key: []string{"mcpServers"}, Shape: claudeServer},
			{Category: MCPServers, Key: []string{"projects", filepath.ToSlash(v.Root), "mcpServers"}, Shape: claudeServer},
		}}
		local := *claudeSettings
		local.Personal = true
		dirs := append([]string{v.UserDir}, paths(v.upward(true), ".claude")...)
		return slices.Concat(state.at(claudeState(v)), claudeServerFile.at(paths(v.upward(false), ".mcp.json")...),
			claudeSettings.at(paths(v.own(), "settings.json")...), local.at(filepath.Join(v.ProjectDir, "settings.local.json")),
			claudeAgents.at(paths(dirs, "agents")...), claudeCommands.at(paths(dirs, "commands")...), claudeSkills.at(paths(dirs, "skills")...))
	},
	Instructions: Instructions{
		Files: func(v View) []string {
			own := slices.DeleteFunc(paths(v.upward(true), "CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"), func(path string) bool { return !exists(path) })
			if len(own) == 0 {
				own = paths(v.upward(true), "AGENTS.md")
			}
			return slices.Concat(own, paths([]string{v.UserDir}, "CLAUDE.md"), paths(v.own(), "rules/*.md"))
		},
		Imports: true,
		Limit:   func(View) int { return 40_000 },
		Past:    &Effect{Nuisance, "warn at every start that it costs performance"},
	},
	Servers: ServerRules{Environment: "env", Headers: "headers", References: DollarBraces,
		Off: func(v View) []string { return claudeAnswers(v, "disabledMcpjsonServers", "disabledMcpServers") }},
	DefaultAgent: DefaultAgentRules{"agent", "claude general-purpose Explore Plan statusline-setup", false, &Effect{Loss, "start with its default agent"}},
	Steps:        claudeSteps,
	List:         listClaude,
}}

func claudeState(v View) string { return filepath.Join(v.Dir("CLAUDE_CONFIG_DIR"), ".claude.json") }

// claudeAnswers returns the values of keys in the settings, and in the harness's own record of the project.
func claudeAnswers(v View, keys ...string) (answers []string) {
	for _, key := range keys {
		answers = slices.Concat(answers, v.listed(paths(v.own(), "settings.json", "settings.local.json"), key),
			v.listed([]string{claudeState(v)}, "projects", filepath.ToSlash(v.Root), key))
	}
	return answers
}

func claudeSteps(v View, project []Definition) []Step {
	trusted := func(dir string) bool {
		return v.Value(claudeState(v), "projects", filepath.ToSlash(dir), "hasTrustDialogAccepted").Bool()
	}
	if !slices.ContainsFunc(v.upward(false), trusted) {
		return []Step{{Undone: "this folder is not trusted yet", Until: &Effect{Nuisance, "ask before it opens the project"},
			Do: "start claude here, then trust the folder and its MCP servers"}}
	}
	all := slices.Contains(claudeAnswers(v, "enableAllProjectMcpServers"), "true")
	answered := claudeAnswers(v, "enabledMcpjsonServers", "disabledMcpjsonServers")
	waits := func(d Definition) bool { return d.Category == MCPServers && !slices.Contains(answered, d.Name) }
	if all || !slices.ContainsFunc(project, waits) {
		return nil
	}
	return []Step{{Undone: "the project has MCP servers that you have not approved", Until: &Effect{Nuisance, "leave them off"},
		Do: "start claude here and answer its question about them"}}
}

func listClaude(ctx context.Context, p Probe) (Loaded, error) {
	out, err := p.output(ctx, "-p", "/context", "--output-format", "stream-json", "--verbose",
		"--no-session-persistence", "--settings", `{"disableAllHooks":true}`)
	if err != nil {
		return nil, err
	}
	start := gjson.Get(out, `..#(subtype=="init")`)
	if !start.Exists() {
		return nil, errors.New("its answer is not in the expected form")
	}
	// Skills that have no description are only among the commands.
	commands := slices.Concat(texts(start.Get("slash_commands")), texts(start.Get("skills")))
	return Loaded{Agents: texts(start.Get("agents")), Commands: commands, Skills: commands, MCPServers: texts(start.Get("mcp_servers.#.name"))}, nil
}

var (
	claudeSettings = &ConfigRules{Unparsable: skipsFile, Invalid: skipsFile, Refuses: Comments | TrailingCommas,
		Shape: &Shape{Unknown: ignores, Keys: []Key{
			{`$schema advisorModel agent apiKeyHelper attributionProject autoMemoryDirectory awsAuthRefresh awsCredentialExport claudeMd
			customHeadersHelper downloadsMirrorUrl gcpAuthRefresh language minimumVersion model otelHeadersHelper outputStyle plansDirectory
			pluginTrustMessage prUrlTemplate processWrapper proxyAuthHelper requiredMaximumVersion requiredMinimumVersion timeZone`, textValue},
			{`agentPushNotifEnabled allowAllClaudeAiMcps allowClaudeInChromeWithManagedMcp allowManagedHooksOnly allowManagedMcpServersOnly
			allowManagedPermissionRulesOnly allowNestedModelAccessUnderForceLogin alwaysThinkingEnabled autoCompactEnabled autoContinueAtUsageLimit
			autoDreamEnabled autoMemoryEnabled autoScrollEnabled autoUploadSessions bashEditDiffEnabled channelsEnabled disableAgentView
			disableAllHooks disableArtifact disableBundledSkills disableClaudeAiConnectors disableCommandPluginSources disableRemoteControl
			disableReplyCheck disableSideloadFlags disableSkillShellExecution disableWindowsBashCommandSplit disableWorkflows emojiCompletionEnabled
			enableAllProjectMcpServers enableArtifact enableWorkflows enforceAvailableModels fastMode fastModePerSessionOptIn fileCheckpointingEnabled
			forceRemoteSettingsRefresh idleCompaction includeCoAuthoredBy includeGitInstructions inputNeededNotifEnabled isolatePeerMachines
			precomputeCompactionEnabled prefersReducedMotion promptSuggestionEnabled remoteControlAtStartup respectGitignore respondToBashCommands
			showClearContextOnPlanAccept showMessageTimestamps showThinkingSummaries showTurnDuration skipAutoPermissionPrompt
			skipDangerousModePermissionPrompt skipWebFetchPreflight spinnerTipsEnabled switchModelsOnFlag syncClaudeAiPlugins syncClaudeAiSkills
			syntaxHighlightingDisabled terminalProgressBarEnabled terminalTitleFromRename todoFeatureEnabled useAutoModeDuringPlan verbose
			voiceEnabled wheelScrollAccelerationEnabled workflowKeywordTriggerEnabled wslInheritsWindowsSettings`, flagValue},
			{"cleanupPeriodDays desktopSessionCleanupPeriodDays feedbackSurveyRate skillListingBudgetFraction skillListingMaxDescChars", numberValue},
			{`allowedHttpHookUrls availableModels claudeMdExcludes companyAnnouncements disabledMcpjsonServers enabledMcpjsonServers fallbackModel
			httpHookAllowedEnvVars pluginSuggestionMarketplaces`, textList},
			{"enabledPlugins env sandbox", objectValue}, {"statusLine", &Shape{Types: Object, Required: "type command"}},
			{`additionalMarketplaces allowedChannelPlugins allowedMarketplaces allowedMcpServers allowedProviders appendPlugins askUserQuestionTimeout
			attribution attributionProjectPolicy autoCompactWindow autoMode autoUpdatesChannel availableModelsMatch bashOutputMaxChars
			blockedMarketplaces crossSessionInbound daemonColdStart defaultShell defaultView deniedMcpServers deniedModels desktopMcpServersListScope
			dialogExpiry disableAutoMode disableDeepLinkRegistration editorMode effortLevel extraKnownMarketplaces feedbackDrafts fileSuggestion
			footerLinksRegexes forceLoginGatewayUrl forceLoginMethod forceLoginOrgUUID gatewayInternalNetworks keybindingFlavor lockedEffortLevel
			managedMcpServers managedSourcesBehavior maxEffortLevel maxProseWidth modelOverrides modelPicker modelPricing modelSettings
			parentSettingsBehavior pluginConfigs policyHelper preferredNotifChannel prependPlugins promptCacheTtl remote skillOverrides spellcheck
			spinnerTipsOverride spinnerVerbs sshConfigs sshHostCommands strictKnownMarketplaces strictPluginOnlyCustomization subagentPromptCacheTtl
			subagentStatusLine taskOutputMaxChars teammateMode theme timeFormat tui ultracode viewMode vimInsertModeRemaps voice
			workflowSizeGuideline worktree`, anyValue},
			{"permissions", &Shape{Types: Object, Unknown: tolerates, Keys: []Key{
				{"allow deny ask", &Shape{Types: List, Each: &Shape{Types: Text, Invalid: drops}}}, {"additionalDirectories", textList},
				{"defaultMode", &Shape{Types: Text, Values: "default manual acceptEdits auto plan dontAsk bypassPermissions"}},
			}}},
			{"hooks", &Shape{Invalid: drops, Types: Object, Unknown: ignores, Keys: []Key{{`PreToolUse PostToolUse PostToolUseFailure PostToolBatch
			Notification UserPromptSubmit UserPromptExpansion SessionStart SessionEnd Stop StopFailure Interrupt SubagentStart SubagentStop PreCompact
			PostCompact PreModelSwitch PostModelSwitch PermissionRequest PermissionDenied Setup TeammateIdle TaskCreated TaskCompleted Elicitation
			ElicitationResult ConfigChange WorktreeCreate WorktreeRemove InstructionsLoaded CwdChanged FileChanged DirectoryAdded MessageDisplay
			PreSkillShellCommand`, hookGroups}}}},
			{"mcpServers", &Shape{Invalid: drops, Instead: "move the servers to .mcp.json, or add them with `claude mcp add`"}},
		}},
	}

	claudeServerFile = &ConfigRules{Unparsable: skipsFile, Invalid: skips, Refuses: Comments | TrailingCommas,
		Shape: &Shape{Invalid: skipsFile, Choose: func(root gjson.Result) *Shape {
			if root.Raw == "{}" { // There is nothing to lose.
				return anyValue
			}
			return &Shape{Required: "mcpServers", Keys: []Key{{"mcpServers", objectValue}, {"servers mcp", misplacedServers}}}
		}},
		Sections: []Section{{Category: MCPServers, Key: []string{"mcpServers"}, Shape: claudeServer}},
	}
	claudeServer = &Shape{Choose: func(entry gjson.Result) *Shape {
		shape := &Shape{Types: Object, Required: "command", Unknown: tolerates, Keys: []Key{
			{"type", &Shape{Types: Text, Values: "stdio http streamable-http sse ws"}},
			{"command url", filledText}, {"args", textList}, {"env headers", textMap}, {"environment", misplacedEnv},
		}}
		if kind := entry.Get("type"); kind.Exists() && kind.Str != "stdio" || entry.Get("url").Exists() && !entry.Get("command").Exists() {
			shape.Required = "type url"
		}
		return shape
	}}

	claudeAgents = &FolderRules{Category: Agents, Extension: ".md", Named: true, Repair: QuoteSymbols, Unparsable: skips, Invalid: skips,
		Twice: usesProjects, Shape: &Shape{Required: "name description", Unknown: tolerates, Keys: []Key{
			{"name", &Shape{Types: Text, Valid: func(name string) bool { return isFilled(name) && !strings.Contains(name, ":") }, Hint: "a name without a colon"}},
			{"description", filledText}, {"tools disallowedTools", &Shape{Types: Text | List, Invalid: liftsLimits, Hint: "a list of tool names"}},
			{"model mode permissionMode maxTurns skills hooks color", anyValue}, {"permission", misplacedRules},
		}}}
	claudePrompt   = &Shape{Unknown: tolerates, Keys: []Key{{"description allowed-tools argument-hint disable-model-invocation user-invocable", anyValue}}}
	claudeCommands = &FolderRules{Category: Commands, Extension: ".md", Separator: ":", Repair: QuoteSymbols,
		Unparsable: dropsFields, Twice: usesUsers, Shape: claudePrompt}
	claudeSkills = &FolderRules{Category: Skills, Flat: true, Repair: QuoteSymbols, Unparsable: dropsFields, Twice: usesUsers, Shape: claudePrompt}
	usesUsers    = &Effect{Nuisance, "use the global one, not the project's"}
)
