package harnesses

import (
	"context"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

var ompRules = Rules{{
	Sources: func(v View) []Source {
		project := v.upward(true)
		return slices.Concat(
			ompSharedSkills.borrowed(paths(project, ".claude/skills", ".codex/skills", ".opencode/skills")...),
			ompSharedSkills.at(paths(v.roots(), ".agents/skills")...), ompSkills.at(paths(v.own(), "skills")...),
			ompAgents.at(paths(v.own(), "agents")...), ompCommands.at(paths(v.own(), "commands")...),
			ompServerFile.at(paths(v.own(), ".mcp.json", "mcp.json")...),
			ompSettings.at(append(firstOf(v.own()[:1], "config.yml", "config.yaml"), paths(v.own()[1:], "config.yml")...)...))
	},
	Instructions: Instructions{Files: func(v View) []string {
		return slices.Concat(firstOf(v.upward(true), ".omp/AGENTS.md", "AGENTS.md", "CLAUDE.md"),
			paths(v.own()[:1], "AGENTS.md"), paths(v.own(), "APPEND_SYSTEM.md", "RULES.md", "rules/osf*.md"))
	}},
	Servers: ServerRules{Environment: "env", Headers: "headers", References: DollarBraces,
		Off: func(v View) []string { return v.listed(paths(v.own(), "mcp.json"), "disabledServers") }},
	List: listOmp,
}}

func listOmp(ctx context.Context, p Probe) (Loaded, error) {
	skills, err := p.output(ctx, "skill", "list", "--json")
	if err != nil {
		return nil, err
	}
	agents, err := p.output(ctx, "render-system", "--tool", "task")
	return Loaded{Skills: texts(gjson.Get(skills, "skills.#.name")), Agents: between(agents, "- `", "`")}, err
}

var (
	ompSettings = &ConfigRules{Unparsable: &Effect{Fatal, "move the file aside and not start"}, Invalid: drops,
		Shape: &Shape{Unknown: tolerates, Keys: []Key{
			{"task", &Shape{Types: Object, Invalid: stops, Unknown: tolerates, Keys: []Key{
				{"agentModelOverrides", &Shape{Types: Object, Invalid: drops}}, {"disabledAgents", anyValue}}}},
			{"modelRoles modelPresets modelTags", objectValue}, {"enabledModels disabledProviders extensions disabledExtensions", listValue},
			{"temperature topP topK", numberValue}, {"defaultThinkingLevel shellPath", textValue},
			{"compaction providers skills commands tools memory memories theme statusLine", anyValue},
			{"mcpServers", &Shape{Instead: "move the servers to mcp.json, beside this file"}},
		}},
		Sections: []Section{{Category: Agents, Key: []string{"task", "agentModelOverrides"}, Shape: anyValue, Model: "@this", Amends: true}},
	}
	ompServerFile = &ConfigRules{Unparsable: skipsFile, Invalid: skips, Refuses: Comments | TrailingCommas,
		Shape: &Shape{Invalid: drops, Unknown: ignores, Keys: []Key{
			{"$schema", textValue}, {"mcpServers", objectValue}, {"disabledServers enabledServers", textList}, {"servers mcp", misplacedServers}}},
		Sections: []Section{{Category: MCPServers, Key: []string{"mcpServers"}, Shape: &Shape{Choose: ompServer}}},
	}

	ompAgents = &FolderRules{Category: Agents, Extension: ".md", Flat: true, Named: true, Repair: SplitLines, Unparsable: skips, Invalid: skips,
		Refuses: ByteOrderMark, Twice: usesProjects, Shape: &Shape{Required: "name description", Keys: []Key{
			{"name", &Shape{Types: Text, Hint: `a name other than "main" and "sub"`,
				Valid: func(name string) bool { return isFilled(name) && !Words("main sub").Has(strings.ToLower(name)) }}},
			{"description", filledText}, {"permission", misplacedRules},
			{"tools", &Shape{Types: Text | List, Invalid: &Effect{Loss, "give the agent no tools"}, Hint: "a list of tool names"}},
		}}}
	ompCommands     = &FolderRules{Category: Commands, Extension: ".md", Flat: true, Repair: SplitLines, Unparsable: dropsFields, Twice: usesProjects, Shape: anyValue}
	ompSharedSkills = &FolderRules{Category: Skills, Flat: true, Named: true, Repair: SplitLines, Unparsable: dropsFields, Twice: listsBoth, Shape: anyValue}
	ompSkills       = &FolderRules{Category: Skills, Flat: true, Named: true, Repair: SplitLines, Unparsable: skips, Invalid: skips, Twice: listsBoth,
		Shape: &Shape{Required: "description"}}
)

func ompServer(entry gjson.Result) *Shape {
	shape := &Shape{Types: Object, Required: "command", Unknown: ignores, Keys: []Key{
		{"type", &Shape{Types: Text, Values: "stdio http sse"}}, {"url cwd", textValue},
		{"command", &Shape{Types: Text, Invalid: &Effect{Unread, "start no MCP server at all"}, Hint: `the program alone, with its arguments in "args"`}},
		{"args", listValue}, {"env headers", objectValue},
		{"enabled timeout requestIdFormat instructions platforms auth oauth", anyValue}, {"environment", misplacedEnv},
	}}
	if entry.Get("url").Exists() {
		shape.Required = "url"
	}
	return shape
}
