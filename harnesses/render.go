package harnesses

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"osf/assets"
	"osf/settings"
	"osf/templates"
)

// field is one line of frontmatter. Value is YAML.
type field struct{ Key, Value string }

// textField returns a field that holds text, and is left out when the text is empty.
func textField(key, text string) field {
	if text == "" {
		return field{}
	}
	return field{key, string(templates.JSON(text))}
}

// listField returns a field that holds a list of plain words.
func listField(key string, items []string) field {
	return field{key, "[" + strings.Join(items, ", ") + "]"}
}

// markdown adds a Markdown file with frontmatter below the harness's folder.
func (in *Install) markdown(relative, body string, fields ...field) {
	in.file(relative, in.render("frontmatter.md", struct {
		Fields []field
		Body   string
	}{fields, body}))
}

// agentFile adds an agent in the Markdown form that most harnesses share.
func (in *Install) agentFile(agent assets.Agent, prompt string, more ...field) {
	fields := []field{{"name", agent.Name()}, textField("description", agent.Description), textField("model", in.model(agent.Role))}
	in.markdown("agents/"+agent.Name()+".md", prompt, append(fields, more...)...)
}

// subagents returns the agents that are dispatched, as opposed to talked to.
func (in *Install) subagents() []assets.Agent {
	return slices.DeleteFunc(slices.Clone(in.Pack.Agents), func(a assets.Agent) bool { return a.Primary })
}

// defaultAgent returns the orchestrator, if the user has made it the default.
func (in *Install) defaultAgent() (assets.Agent, bool) {
	agent, found := in.Pack.Agent(settings.Orchestrator)
	return agent, found && in.Config.On(settings.DefaultAgent)
}

// setMainModel gives a default orchestrator its model, where that can only be the model of the whole session.
func (in *Install) setMainModel(path string, key ...string) {
	if agent, on := in.defaultAgent(); on && in.model(agent.Role) != "" {
		in.entry(path, key, templates.JSON(in.model(agent.Role)))
	}
}

// commandPrompt returns a command's text for a harness whose commands cannot
// switch agents, so the text begins with the instructions of the command's agent.
func (in *Install) commandPrompt(command assets.Command) string {
	body := in.commandBody(command)
	if agent, found := in.Pack.Agent(command.Agent); found {
		return in.prompt(agent) + "\n\n## This request\n\n" + body
	}
	return body
}

// commandBody returns a command's own text. One that calls on a subagent from
// whichever agent is current must say how, as a primary agent's prompt does.
func (in *Install) commandBody(command assets.Command) string {
	body := in.typed(command.Body)
	named := func(agent assets.Agent) bool { return strings.Contains(body, "`"+agent.Name()+"`") }
	if command.Agent == "" && slices.ContainsFunc(in.subagents(), named) {
		return body + "\n\n" + in.Harness.Dispatch
	}
	return body
}

// commandPath returns a command's path without an extension, where a folder makes the "osf:" of its name.
func commandPath(command assets.Command) string {
	return "commands/" + strings.ReplaceAll(command.Typed(), ":", "/")
}

// below joins each name to dir.
func below(dir string, names ...string) []string {
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = filepath.Join(dir, name)
	}
	return paths
}

// linkSkills shows the shared skills to a harness that looks only in its own folder.
func (in *Install) linkSkills() {
	dir := filepath.Join(in.Layout.Dir, "skills")
	if !in.disk.CanLink() {
		in.add(SkillUnits(dir, in.Pack.Skills...)...)
		return
	}
	for _, skill := range in.Pack.Skills {
		target := filepath.Join(in.Site.SkillsDir(), skill.Name)
		in.add(Unit{Kind: Link, Path: filepath.Join(dir, skill.Name), Content: []byte(target)})
	}
}

// block adds osf's marked block to a Markdown file of the user's.
func (in *Install) block(path string, content []byte) {
	in.add(Unit{Kind: Block, Path: path, Content: content})
}

// element adds a JSON value to a list in a config file.
func (in *Install) element(path string, key []string, value []byte) {
	in.add(Unit{Kind: Element, Location: Location{path, key}, Content: value})
}

// addMCPServers registers the harness's servers in the "mcpServers" object of a JSON file.
func (in *Install) addMCPServers(path string) {
	for _, server := range in.Harness.Servers(in.Config) {
		in.entry(path, []string{"mcpServers", server.Name}, mcpServersEntry(server))
	}
}

func mcpServersEntry(server Server) []byte {
	entry := struct {
		Type    string            `json:"type,omitempty"`
		Command string            `json:"command,omitempty"`
		Args    []string          `json:"args,omitempty"`
		URL     string            `json:"url,omitempty"`
		Headers map[string]string `json:"headers,omitempty"`
	}{Type: "http", URL: server.URL}
	if server.URL == "" {
		entry.Type, entry.Command, entry.Args = "", server.Command[0], server.Command[1:]
	}
	if server.TokenVariable != "" {
		entry.Headers = map[string]string{"Authorization": "Bearer ${" + server.TokenVariable + "}"}
	}
	return templates.JSON(entry)
}

// serversFor returns the names of the servers that a subagent may use, each between prefix and suffix.
func (in *Install) serversFor(agent assets.Agent, prefix, suffix string) []string {
	var names []string
	for _, server := range in.Harness.Servers(in.Config) {
		if server.Name != RuntimeServer && (server.ReadOnly || !agent.ReadOnly) {
			names = append(names, prefix+server.Name+suffix)
		}
	}
	return names
}

// guarded returns the runtime's tools that subagents must not have, and those of
// them that need a person's yes. The harness puts prefix before a tool's name.
func (in *Install) guarded(prefix string) (all, ask []string) {
	if !in.Config.On(settings.Runtime) {
		return nil, nil
	}
	for _, tool := range Runtime() {
		if all = append(all, prefix+tool.Name); tool.Ask {
			ask = append(ask, prefix+tool.Name)
		}
	}
	return all, ask
}

// escaper returns a function that keeps text from being read as a harness's own
// syntax, by breaking each pattern with Markdown's backslash. The backslash goes
// at the pattern's "|". In its place, a leading "^" matches only at the start of a word.
func escaper(patterns ...string) func(string) string {
	var pairs []string
	for _, pattern := range patterns {
		if word, found := strings.CutPrefix(pattern, "^"); found {
			pairs = append(pairs, " "+word, ` \`+word, "\t"+word, "\t\\"+word, "\n"+word, "\n\\"+word)
		} else {
			before, after, _ := strings.Cut(pattern, "|")
			pairs = append(pairs, before+after, before+`\`+after)
		}
	}
	replacer := strings.NewReplacer(pairs...)
	return func(text string) string { return replacer.Replace("\n" + text)[1:] }
}

// tomlText writes text as a multi-line TOML string, so that upgrades merge with edits line by line.
func tomlText(text string) string {
	var out strings.Builder
	out.WriteString(`"""` + "\n")
	for _, r := range strings.NewReplacer(`\`, `\\`, `"""`, `""\"`).Replace(text) {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			fmt.Fprintf(&out, `\u%04X`, r)
		} else {
			out.WriteRune(r)
		}
	}
	out.WriteString("\n" + `"""`)
	return out.String()
}
