package harnesses

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"osf/assets"
	"osf/harnesses/configfile"
	"osf/settings"
	"osf/templates"
)

// addPermissions has the harness ask before the calls that need a person's yes,
// and denies its built-in subagents what our own are denied.
func (o opencodeInstall) addPermissions() {
	guarded, asks := o.guarded(RuntimeServer + "_")
	// An agent's own rules outlast a blanket allow at the top level of another file.
	for _, agent := range []string{"", "build", assets.Prefix + settings.Orchestrator} {
		open := slices.DeleteFunc(slices.Clone(asks), func(tool string) bool { return o.userDecided(agent, tool) })
		o.addRules(agent, "ask", open)
	}
	o.addRules("general", "deny", guarded)
	o.addRules("explore", "deny", guarded)
}

// addRules gives tools an action for one agent, or for all if agent is empty.
func (o opencodeInstall) addRules(agent, action string, tools []string) {
	// A single word in place of the rules leaves no room for ours.
	lone := o.config(o.target).Get(agentKey(agent, "permission")).Type == gjson.String
	if lone || o.disabled(agent) || o.hasVersion2Entry(agent) {
		return
	}
	for _, tool := range tools {
		o.set(templates.JSON(action), agentKey(agent, "permission", tool))
	}
}

// agentKey returns a key in an agent's entry, or at the top level if agent is empty.
func agentKey(agent string, key ...string) []string {
	if agent == "" {
		return key
	}
	return append([]string{"agent", agent}, key...)
}

// userDecided reports whether an ask would override a decision of the user's.
// The last matching rule wins, so it would lift a denial.
func (o opencodeInstall) userDecided(agent, tool string) bool {
	return slices.ContainsFunc(o.Layout.Configs, func(path string) bool {
		return rulesDecide(o.config(path), "", tool) || rulesDecide(o.config(path), agent, tool)
	})
}

// rulesDecide reports whether one file's rules for agent deny a tool, or allow it by
// its own name. They come in three forms, of which the later outrank the earlier.
func rulesDecide(config *configfile.Document, agent, tool string) bool {
	decided := false
	apply := func(pattern, action string) bool {
		// An ask for this very tool is ours, from an earlier run: what counts is what holds without it.
		if matches, _ := filepath.Match(pattern, tool); matches && (pattern != tool || action != "ask") {
			decided = action == "deny" || pattern == tool
		}
		return true
	}
	config.Get(agentKey(agent, "tools")).ForEach(func(pattern, enabled gjson.Result) bool {
		if enabled.Bool() {
			return apply(pattern.Str, "allow")
		}
		return apply(pattern.Str, "deny")
	})
	config.Get(agentKey(agent, "permission")).ForEach(func(pattern, action gjson.Result) bool {
		return apply(cmp.Or(pattern.Str, "*"), cmp.Or(action.Str, action.Get(`\*`).Str))
	})
	config.Get(agentKey(agent, "permissions")).ForEach(func(_, rule gjson.Result) bool {
		return apply(rule.Get("action").Str, rule.Get("effect").Str)
	})
	return decided
}
