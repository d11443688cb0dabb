package validate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Each rule is compared with all later ones, so only this many are.
const maxRules = 2000

// A rule gives an action to the calls of a tool whose argument matches a pattern.
type rule struct {
	tool, pattern, action string
	key                   []string
}

// checkRuleOrder finds permissions that can never apply, because a later rule matches all that they do.
func (r *reader) checkRuleOrder(f *file, key []string, permissions gjson.Result) {
	var rules []rule
	permissions.ForEach(func(tool, value gjson.Result) bool {
		if !value.IsObject() {
			rules = append(rules, rule{tool.Str, "*", value.Str, []string{tool.Str}})
			return len(rules) < maxRules
		}
		value.ForEach(func(pattern, action gjson.Result) bool {
			rules = append(rules, rule{tool.Str, pattern.Str, action.Str, []string{tool.Str, pattern.Str}})
			return len(rules) < maxRules
		})
		return len(rules) < maxRules
	})
	cancelled := make([][]string, len(rules))
	for i, earlier := range rules {
		for j := len(rules) - 1; j > i; j-- {
			if later := rules[j]; covers(later.tool, earlier.tool) && covers(later.pattern, earlier.pattern) {
				if later.action != earlier.action {
					cancelled[j] = append(cancelled[j], fmt.Sprintf("%q", strings.Join(earlier.key, ": ")))
				}
				break
			}
		}
	}
	for j, victims := range cancelled {
		if victims != nil {
			r.object(f.place(slices.Concat(key, rules[j].key)), RuleCancelled,
				nuisance("follow only the last rule that matches"),
				fmt.Sprintf("the rule %q cancels %s above it", strings.Join(rules[j].key, ": "), some(victims)),
				"put general rules first, and their exceptions after them")
		}
	}
}

// covers reports whether pattern, in which * is any text, matches all that narrower does.
func covers(pattern, narrower string) bool {
	if bare, ok := strings.CutSuffix(pattern, " *"); ok && bare == narrower { // "git *" matches "git" too.
		return true
	}
	prefix, pattern, wild := strings.Cut(pattern, "*")
	rest, ok := strings.CutPrefix(narrower, prefix)
	if !wild {
		return ok && rest == ""
	}
	for ok {
		var part string
		if part, pattern, wild = strings.Cut(pattern, "*"); !wild {
			return strings.HasSuffix(rest, part)
		}
		_, rest, ok = strings.Cut(rest, part)
	}
	return false
}

// some lists the first few of many words.
func some(words []string) string {
	const shown = 40
	if len(words) > shown {
		words = append(words[:shown:shown], fmt.Sprintf("%d more", len(words)-shown))
	}
	return series(words, "and")
}
