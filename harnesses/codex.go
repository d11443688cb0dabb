package harnesses

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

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
		Dir:     dir,
		Owned:   below(dir, "agents", "skills"),
		Configs: below(dir, "config.toml", "hooks.json"),
		Notes:   below(notes, "AGENTS.md", "AGENTS.override.md"),
		Skills:  []string{filepath.Join(dir, "skills"), site.SkillsDir()},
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
		in.file("agents/"+agent.Name()+".toml", render(in, "codex-agent.toml", struct {
			assets.Agent
			Model, Instructions string
		}{agent, in.model(agent.Role), tomlText(prompt)}))
	}
	for _, command := range in.Pack.Commands {
		addCodexCommand(in, command)
	}
	in.addHooks(in.Layout.Configs[1])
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
