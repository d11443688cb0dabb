package assets_test

import (
	"encoding/json"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"osf/assets"
)

// Budgets, in bytes, for text that users pay for in context.
const (
	// With the standing instructions, this keeps every request's share under 5,400.
	skillListBudget   = 4400
	descriptionBudget = 130
	bodyBudget        = 4000
	// Commands are stored inline in the user's config file.
	commandBudget = 1500
)

func builtinPack(t *testing.T) assets.Pack {
	t.Helper()
	pack, err := assets.Builtin()
	if err != nil {
		t.Fatal(err)
	}
	return pack
}

// promptTexts returns the text of each agent and command, by file.
func promptTexts(pack assets.Pack) map[string]string {
	texts := map[string]string{}
	for _, a := range pack.Agents {
		texts["agents/"+a.Role+".md"] = a.Description + "\n" + a.Prompt
	}
	for _, c := range pack.Commands {
		texts["commands/"+c.Name+".md"] = c.Description + "\n" + c.Body
	}
	return texts
}

// packTexts returns everything that a model may read, by file.
func packTexts(pack assets.Pack) map[string]string {
	texts := promptTexts(pack)
	for _, s := range pack.Skills {
		for _, f := range s.Files {
			texts[path.Join("skills", s.Name, f.Path)] = string(f.Content)
		}
	}
	return texts
}

// captures returns the first group of each match of pattern.
func captures(pattern, text string) []string {
	var found []string
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

// installedNames returns what the agents, skills and commands are called in a harness.
func installedNames(pack assets.Pack) (agents, skills, commands []string) {
	for _, a := range pack.Agents {
		agents = append(agents, a.Name())
	}
	for _, s := range pack.Skills {
		skills = append(skills, s.Name)
	}
	for _, c := range pack.Commands {
		commands = append(commands, "/"+c.Typed())
	}
	return agents, skills, commands
}

func TestBuiltinPackPassesTheChecksOfATeamPack(t *testing.T) {
	pack, err := assets.Load(".", "assets")
	if err != nil {
		t.Fatal(err)
	}
	if err := pack.Check(); err != nil {
		t.Error(err)
	}
}

func TestBuiltinRolesHaveTheirLimits(t *testing.T) {
	var primary, readOnly []string
	for _, a := range builtinPack(t).Agents {
		if a.Primary {
			primary = append(primary, a.Role)
		}
		if a.ReadOnly {
			readOnly = append(readOnly, a.Role)
		}
	}
	if want := []string{"orchestrator"}; !slices.Equal(primary, want) {
		t.Errorf("primary agents are %v, want %v", primary, want)
	}
	if want := []string{"context-builder", "researcher", "reviewer"}; !slices.Equal(readOnly, want) {
		t.Errorf("read-only agents are %v, want %v", readOnly, want)
	}
}

func TestEverythingThePackMentionsExists(t *testing.T) {
	pack := builtinPack(t)
	agents, skills, commands := installedNames(pack)
	// The guide to team packs adds these two as its example.
	examples := map[string][]string{"skills/osf-forge/references/team-packs.md": {"osf-security", "/osf:audit"}}
	mentions := []struct {
		kind, pattern string
		known         []string
	}{
		{"agent or skill", `\b(osf-[a-z-]*[a-z])`, slices.Concat(agents, skills)},
		{"agent", "(?i)dispatch `(osf-[a-z-]+)`", agents},
		{"skill", "(?i)load (?:the )?`(osf-[a-z-]+)`", skills},
		{"command", `(/osf:[a-z-]+)`, commands},
	}
	for file, text := range packTexts(pack) {
		for _, m := range mentions {
			for _, name := range captures(m.pattern, text) {
				if !slices.Contains(m.known, name) && !slices.Contains(examples[file], name) {
					t.Errorf("%s: there is no %s %s", file, m.kind, name)
				}
			}
		}
	}
}

func TestOrchestratorRoutesToEverySubagent(t *testing.T) {
	pack := builtinPack(t)
	orchestrator, _ := pack.Agent("orchestrator")
	for _, a := range pack.Agents {
		if !a.Primary && !strings.Contains(orchestrator.Prompt, "`"+a.Name()+"`") {
			t.Errorf("the orchestrator never mentions %s", a.Name())
		}
	}
}

func TestSkillsLinkToExactlyTheirOwnFiles(t *testing.T) {
	for _, s := range builtinPack(t).Skills {
		var files, linked []string
		for _, f := range s.Files {
			if f.Path != assets.SkillFile {
				files = append(files, f.Path)
			}
			for _, target := range captures(`\]\(([^):]+)\)`, string(f.Content)) {
				linked = append(linked, path.Join(path.Dir(f.Path), target))
			}
		}
		slices.Sort(files)
		slices.Sort(linked)
		if linked = slices.Compact(linked); !slices.Equal(files, linked) {
			t.Errorf("%s has %v but links to %v", s.Name, files, linked)
		}
	}
}

func TestPackStaysWithinItsContextBudget(t *testing.T) {
	within := func(what, text string, budget int) {
		t.Helper()
		if len(text) >= budget {
			t.Errorf("%s is %d bytes, and must stay under %d", what, len(text), budget)
		}
	}
	pack := builtinPack(t)
	for _, a := range pack.Agents {
		within("the description of agent "+a.Role, a.Description, descriptionBudget)
		within("agent "+a.Role, a.Prompt, bodyBudget)
	}
	for _, c := range pack.Commands {
		within("command "+c.Name, c.Body, commandBudget)
	}
	texts := packTexts(pack)
	var list strings.Builder
	for _, s := range pack.Skills {
		file := path.Join("skills", s.Name, assets.SkillFile)
		meta, body, err := assets.ReadSkill(file, []byte(texts[file]))
		if err != nil {
			t.Fatal(err)
		}
		within(file, body, bodyBudget)
		list.WriteString(meta.Name + meta.Description)
	}
	within("the list of skills", list.String(), skillListBudget)
}

func TestCommandsTakeArgumentsOnOneLabelledLine(t *testing.T) {
	for _, c := range builtinPack(t).Commands {
		labels := captures(`(?m)^(.+): \$ARGUMENTS$`, c.Body)
		if len(labels) != 1 || strings.Count(c.Body, "$ARGUMENTS") != 1 {
			t.Errorf("command %s must have $ARGUMENTS once, on a line like \"Goal: $ARGUMENTS\"", c.Name)
		}
	}
}

func TestPromptsHoldNothingThatAHarnessExpands(t *testing.T) {
	const live = "(\\$[0-9&{@$'`]|\\{\\{|\\{env:|\\{file:|@\\S|![`{])"
	pack := builtinPack(t)
	for file, text := range promptTexts(pack) {
		for _, found := range captures(live, text) {
			t.Errorf("%s: a harness would expand %q", file, found)
		}
	}
	// Some harnesses offer a skill as a command, and then expand it as one.
	for file, text := range packTexts(pack) {
		if path.Base(file) == assets.SkillFile {
			for _, found := range captures("(\\$[0-9]|\\$ARGUMENTS|!`)", text) {
				t.Errorf("%s: a harness would expand %q", file, found)
			}
		}
	}
}

func TestPackNamesNoHarnessOrItsTools(t *testing.T) {
	patterns := []string{
		`\b(OpenCode|MiMo|Claude|Codex|Gemini|omp)\b`,
		`\b(Bash|WebFetch|TodoWrite|subagent_type|spawn_agent|invoke_agent|apply_patch|read_file|run_shell_command|mcp__\w+|osf_flow_\w+)\b`,
		"(?i)(`(?:task|actor|agent|subagent|skill|bash|read|edit|write|grep|glob)` tool|`(?:task|actor|bash)`)",
		`(?i)\b((?:task|actor|agent|skill|read|edit|write) tool)\b`,
	}
	for file, text := range packTexts(builtinPack(t)) {
		for _, pattern := range patterns {
			for _, found := range captures(pattern, text) {
				t.Errorf("%s: %q is particular to a harness; name the action instead", file, found)
			}
		}
	}
}

func TestJSONExamplesParse(t *testing.T) {
	for file, text := range packTexts(builtinPack(t)) {
		for _, example := range captures("(?s)```json\n(.*?)```", text) {
			if !json.Valid([]byte(example)) {
				t.Errorf("%s: invalid JSON:\n%s", file, example)
			}
		}
	}
}

func TestManualListsTheWholePack(t *testing.T) {
	manual, err := os.ReadFile("../docs/pack.md")
	if err != nil {
		t.Fatal(err)
	}
	agents, skills, commands := installedNames(builtinPack(t))
	for _, name := range slices.Concat(agents, skills, commands) {
		if !strings.Contains(string(manual), "`"+name+"`") {
			t.Errorf("docs/pack.md does not list %s", name)
		}
	}
}
