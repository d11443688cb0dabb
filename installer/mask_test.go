package installer

import (
	"strings"
	"testing"
)

func TestDiffsHideSecrets(t *testing.T) {
	files := map[string]tree{
		"JSON on one line": {".opencode/opencode.json": `{"model":"shown/model","mcp":{"github":{"url":"https://u:s3cr3tA@h/x?k=s3cr3tB","x":"s3cr3tC","pin":5317531}}}`},
		"JSON comments":    {".opencode/opencode.json": "{\n  \"model\": \"shown/model\",\n  /* was\n  s3cr3t */\n  \"a\": [\"--flag\", \"s3cr3t\"] // s3cr3t\n}\n"},
		"TOML":             {".codex/config.toml": "model = \"shown/model\"\n[mcp_servers.x]\nenv = { A = 's3cr3t' }\n"},
		"Markdown":         {".codex/a": "", "AGENTS.md": "shown/model takes API_KEY=s3cr3t\nor ghp_s3cr3t0123456789abcdefgh, as Bearer s3cr3t\nat postgres://me:s3cr3t@db\n"},
	}
	for name, project := range files {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, project)
			plan, err := s.planInstall(Request{Force: true, MCP: []string{"github"}})
			s.must(err)
			diff := plan.Diff()
			for line := range strings.Lines(diff) {
				if strings.Contains(line, "s3cr3t") || strings.Contains(line, "5317531") {
					t.Errorf("leaked: %.300s", line)
				}
			}
			for _, shown := range []string{"shown/model", masked, "GITHUB_PERSONAL_ACCESS_TOKEN", "+name: osf-tdd"} {
				if !strings.Contains(diff, shown) {
					t.Errorf("the diff lacks %q", shown)
				}
			}
		})
	}
}
