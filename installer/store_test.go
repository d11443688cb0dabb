package installer

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"osf/settings"
)

func TestSettingsFollowTheirSchemas(t *testing.T) {
	s := newSite(t, tree{"pack/agents/dba.md": promptText("Tune it.")})
	s.install(Request{
		Harnesses: []string{"opencode", "claude"}, MCP: []string{"github"}, Without: []string{"seo"},
		Packs: []string{s.Path("pack")}, Models: []string{"dba=p/m", "claude:orchestrator=opus", "claude:coder=sonnet"},
	})
	typos := map[string][2]string{settings.ConfigFile: {`"github"`, `"gitlab"`}, settings.ModelsFile: {`"dba"`, `"dbb"`}}
	for name, typo := range typos {
		var schema jsonschema.Schema
		s.must(json.Unmarshal([]byte(s.read(".osf/"+settings.SchemaFile(name))), &schema))
		resolved, err := schema.Resolve(nil)
		s.must(err)
		check := func(text string) error {
			var value map[string]any
			s.must(json.Unmarshal([]byte(text), &value))
			return resolved.Validate(value)
		}
		s.must(check(s.read(".osf/" + name)))
		if check(strings.Replace(s.read(".osf/"+name), typo[0], typo[1], 1)) == nil {
			t.Errorf("the schema of %s accepts %s", name, typo[1])
		}
	}
}
