//go:build harness

package main

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"osf/harnesses/harnesstest"
)

func init() {
	conformanceRows = append(conformanceRows, conformanceRow{
		Harness: harnesstest.Codex,
		loaded:  codexInventory,
		configure: func(box *harnesstest.Sandbox, global bool) {
			file := scoped(global, ".codex/config.toml")
			own := "# Mine.\n[[skills.config]]\nname = 'other'\nenabled = false"
			if global {
				own = box.Read(file) + own
			}
			box.Write(file, own)
		},
		flags: harnesstest.Codex.Unattended,
		clash: scopeClash{command: "neither", skill: "both"},
		options: &optionFacts{
			variable: "CODEX_HOME", from: "~/.codex", to: "~/moved",
			serversFile: ".codex/config.toml",
		},
	})
}

// Codex merges the servers of both scopes key by key, and rejects one that then has a command and a url.
func TestRealCodexStartsBesideTheUsersServer(t *testing.T) {
	box := harnesstest.New(t, harnesstest.Codex)
	const global, project = "~/.codex/config.toml", ".codex/config.toml"
	box.Write(global, box.Read(global)+"[mcp_servers.context7]\ncommand = 'true'\n")
	box.Run("osf", "--project", "--harness", "codex", "--mcp", "context7").OK()
	box.Run("codex", "features", "list").OK()

	box.Write(project, strings.ReplaceAll(box.Read(project), "osf-context7", "context7"))
	if box.Run("codex", "features", "list").Code == 0 {
		t.Error("Codex now takes the usual name, so osf could use it")
	}
}

// codexInventory types every command that is on disk at once, and reads what reaches the model.
func codexInventory(box *harnesstest.Sandbox) inventory {
	typed := []string{"WHAT-IS-LOADED"}
	for _, name := range filesIn(box, ".codex/skills/osf/*") {
		typed = append(typed, "$osf:"+filepath.Base(name), "$"+filepath.Base(name))
	}
	box.Prompt(harnesstest.Codex, strings.Join(typed, " ")).OK()
	request := box.Model.Request("WHAT-IS-LOADED", 0)
	return inventory{
		agents:   captures(string(request.Body), `\\n(osf-[a-z-]+): \{`),
		skills:   captures(request.Text(), `(?m)^- (osf-[a-z-]+): \w`), // with a description
		commands: captures(request.Input(), `<skill>\n<name>(.*)</name>`),
	}
}

// filesIn returns the paths that match pattern in the project and in the home folder.
func filesIn(box *harnesstest.Sandbox, pattern string) []string {
	project, _ := filepath.Glob(box.Path(pattern))
	home, _ := filepath.Glob(box.Path("~/" + pattern))
	return append(project, home...)
}

// captures returns the first group of each match of pattern in text.
func captures(text, pattern string) []string {
	var found []string
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, strings.TrimSpace(match[1]))
	}
	return found
}
