package harnesses

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"osf/assets"
	"osf/harnesses/configfile"
)

var opencodeDrive = Drive{
	ACP:    []string{"acp"},
	Reopen: []string{"--session"},
	Server: &SideServer{
		Protect: func(user, password string) []string {
			return []string{"OPENCODE_SERVER_USERNAME=" + user, "OPENCODE_SERVER_PASSWORD=" + password}
		},
		HoldsSubagentRequests: true,
	},
	ReadOnly:             opencodeReadOnly("OPENCODE_CONFIG_CONTENT", opencodeIndirectWrites),
	DropsUnknownCommands: true,
	ForVersion: func(d Drive, version string) Drive {
		// Version 1 prints a bare number, and version 2 starts with its name.
		if strings.HasPrefix(version, "opencode") {
			d.Server, d.DropsUnknownCommands, d.Starting = nil, false, "Internal service failure"
			d.Command, d.Detaches = opencodeCommand, func(string) bool { return true }
		}
		return d
	},
}

// opencodeReadOnly defines an agent in the config text that variable holds. It
// has only deny rules, because an agent's allow would override the user's denials.
func opencodeReadOnly(variable string, indirectWrites []string) ReadOnly {
	const name = "osf-read-only"
	return ReadOnly{Mode: name, Env: func(env Env) ([]string, error) {
		doc, err := configfile.Parse(configfile.JSONC, []byte(env.Getenv(variable)))
		if err == nil {
			denied := strings.Join(append([]string{"edit", "bash"}, indirectWrites...), `":"deny","`)
			err = doc.Set([]string{"agent", name}, []byte(`{"mode":"primary","permission":{"`+denied+`":"deny"}}`))
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", variable, err)
		}
		return []string{variable + "=" + string(doc.JSON())}, nil
	}}
}

func opencodeCommand(name string, layouts []Layout) (Template, bool) {
	for _, layout := range layouts {
		for _, dir := range []string{"commands", "command"} {
			if text, err := configfile.ReadFile(filepath.Join(layout.Dir, dir, name+".md")); err == nil {
				_, body, _ := assets.SplitFrontmatter(text)
				return Template{Text: string(body), Placeholder: Arguments, Numbered: true}, true
			}
		}
		for _, file := range slices.Backward(layout.Configs) {
			if text := cmp.Or(configText(file, "commands", name, "template"), configText(file, "command", name, "template")); text != "" {
				return Template{Text: text, Placeholder: Arguments, Numbered: true}, true
			}
		}
	}
	return Template{}, false
}
