package installer

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"osf/harnesses"
)

func TestLockRefusesWindowsPaths(t *testing.T) {
	d := newDisk(newSite(t, nil).Site)
	for path, want := range map[string]bool{
		".agents/skills/a/SKILL.md":        true,
		`.agents\skills\a\SKILL.md`:        false,
		`.agents/skills/..\..\src\main.go`: false,
		".agents/skills/a/SKILL.md:stream": false,
		"C:/Users/a/.agents/skills/a":      false,
		"C:.agents/skills/a":               false,
		"//server/share/.agents/skills/a":  false,
		".Agents/Skills/a/SKILL.md":        false,
	} {
		if got := d.allows(record{Kind: harnesses.File, Path: path}); got != want {
			t.Errorf("%s: allowed is %v", path, got)
		}
	}
}

func TestProjectCanBeCheckedOutOnEverySystem(t *testing.T) {
	s := newSite(t, tree{"pack/commands/ship.md": promptText("one")})
	s.install(Request{Harnesses: harnesses.Names(), With: []string{"chat-hooks"}, Packs: []string{s.Path("pack")}})
	// A conflict waits in a file named after its key, here "osf:ship".
	const config = ".opencode/opencode.json"
	s.write(config, strings.Replace(s.read(config), `"one"`, `"mine"`, 1))
	s.write("pack/commands/ship.md", promptText("new"))
	if conflicts := s.install(Request{}).With(Conflict); len(conflicts) != 1 {
		t.Fatalf("got conflicts %v", conflicts)
	}
	seen := map[string]bool{}
	for path := range s.tree() {
		folded := strings.ToLower(strings.TrimSuffix(path, "/"))
		if seen[folded] || strings.ContainsAny(path, `<>:"\|?*`) {
			t.Errorf("macOS or Windows cannot have %s", path)
		}
		seen[folded] = true
	}
}

func TestPackPathMayHaveBackslashes(t *testing.T) {
	const config = `{"harnesses": ["opencode"], "packs": ["tools\\pack"]}`
	s := newSite(t, tree{".osf/config.json": config, "tools/pack/agents/dba.md": promptText("Tune it.")})
	s.install(Request{})
	if s.read(".opencode/agents/osf-dba.md") == "" || !strings.Contains(s.read(".osf/config.json"), `"tools\\pack"`) {
		t.Fatalf("the pack is not installed, or its path was rewritten:\n%s", s.read(".osf/config.json"))
	}
}

// On macOS and Windows the backups lie inside the folder that a global uninstall empties.
func TestSettingsAndBackupsMayShareAFolder(t *testing.T) {
	s := newSite(t, nil)
	s.ConfigHome = filepath.Join(s.Home, "Library", "Application Support")
	s.StateHome = s.ConfigHome
	s.Site = s.GlobalSite()
	const own = ".config/opencode/agents/osf-coder.md"
	s.write(own, "mine")

	s.install(Request{Force: true, Harnesses: []string{"opencode"}})
	if !s.install(Request{}).Empty() {
		t.Error("a second run wrote something")
	}
	s.uninstall()
	left, err := os.ReadDir(s.SettingsDir())
	s.must(err)
	if len(left) != 1 || left[0].Name() != "backups" || s.read(own) != "mine" {
		t.Fatalf("uninstall left %v, and the user's agent reads %q", left, s.read(own))
	}
	s.run(func() (*Plan, error) { return Restore(s.Site) })
	if !IsInstalled(s.Site) || !s.install(Request{}).Empty() {
		t.Error("restore did not bring the install back")
	}
}
