package harnesses

import (
	"path/filepath"
	"strings"
	"time"

	"osf/assets"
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
		in.file(commandPath(command)+".toml", render(in, "gemini-command.toml", command))
	}
	in.addMCPServers(config, in.Harness.Servers(in.Config))
	// Gemini reads no policy from a project, where tools.confirmationRequired would replace the user's own list.
	if _, ask := in.guarded(""); in.Site.Global && ask != nil {
		in.file("policies/osf.toml", render(in, "gemini-policy.toml", ask))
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
