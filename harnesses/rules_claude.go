package harnesses

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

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
	// Claude Code and Gemini CLI share this shape.
	hookGroups = &Shape{Types: List, Each: &Shape{Types: Object, Required: "hooks", Keys: []Key{{"hooks", &Shape{Types: List, Each: objectValue}}}}}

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
