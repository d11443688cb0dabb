//go:build harness

package main

import (
	"crypto/sha256"
	"encoding/hex"
	"path/filepath"
	"strings"

	"osf/harnesses/harnesstest"
	"osf/templates"
)

func init() {
	conformanceRows = append(conformanceRows, conformanceRow{
		Harness: harnesstest.Gemini,
		loaded:  geminiInventory,
		configure: func(box *harnesstest.Sandbox, global bool) {
			own := `"agents": {"overrides": {"osf-tester": {"modelConfig": {"model": "` + harnesstest.ThirdModel + `"}}}}`
			if global {
				const file = "~/.gemini/settings.json"
				box.Write(file, strings.Replace(box.Read(file), "{", "{\n// Mine.\n"+own+",", 1))
			} else {
				box.Write(".gemini/settings.json", "{\n// Mine.\n"+own+"}")
			}
			box.Write(".geminiignore", secretFile+"\n")
		},
		afterInstall: acknowledgeGeminiAgents,
		flags:        harnesstest.Gemini.Unattended,
		hasOwnModel:  true, deniesReads: true, enforcesReadOnly: true,
		clash: scopeClash{command: "neither"},
		options: &optionFacts{
			variable: "GEMINI_CLI_HOME", from: "~/.gemini", to: "~/moved/.gemini",
			serversFile: ".gemini/settings.json", asksOnlyGlobally: true,
		},
	})
}

// acknowledgeGeminiAgents records the yes that Gemini's interface asks for.
func acknowledgeGeminiAgents(box *harnesstest.Sandbox) {
	hashes := map[string]string{}
	files, _ := filepath.Glob(box.Path(".gemini/agents/*.md"))
	for _, file := range files {
		sum := sha256.Sum256([]byte(box.Read(file)))
		hashes[strings.TrimSuffix(filepath.Base(file), ".md")] = hex.EncodeToString(sum[:])
	}
	box.Write("~/.gemini/acknowledgments/agents.json", string(templates.JSON(map[string]map[string]string{box.Project: hashes})))
}

// geminiInventory reads the system prompt. Gemini lists no commands, but names each file that it cannot load.
func geminiInventory(box *harnesstest.Sandbox) inventory {
	complaints := box.SlashCommand(harnesstest.Gemini, "osf:grill", "WHAT-IS-LOADED", harnesstest.Gemini.Unattended...).OK().Stderr
	system := box.Model.Request("WHAT-IS-LOADED", 0).System
	loaded := inventory{agents: captures(system, `<subagent>\s*<name>(.*)</name>`), skills: captures(system, `<skill>\s*<name>(.*)</name>`)}
	for _, file := range append(filesIn(box, ".gemini/commands/*.toml"), filesIn(box, ".gemini/commands/osf/*.toml")...) {
		if _, name, _ := strings.Cut(file, "/commands/"); !strings.Contains(complaints, file) {
			loaded.commands = append(loaded.commands, strings.NewReplacer("/", ":", ".toml", "").Replace(name))
		}
	}
	return loaded
}
