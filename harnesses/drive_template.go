package harnesses

import (
	"regexp"
	"strconv"
	"strings"
)

// Arguments stands for a command's arguments in the pack's commands.
const Arguments = "$ARGUMENTS"

// Template is the prompt behind a slash command.
type Template struct {
	Text string
	// Placeholder stands for all the arguments, as typed.
	Placeholder string
	// Numbered is whether $1, $2 and so on stand for single arguments, the highest taking the rest.
	Numbered bool
}

// Fill returns the prompt for args, which are appended if the text has no place for them.
// Nothing in args is expanded or run.
func (t Template) Fill(args string) string {
	pattern := regexp.QuoteMeta(t.Placeholder)
	if t.Numbered {
		pattern += `|\$[1-9]`
	}
	places := regexp.MustCompile(pattern)
	highest, found := "", places.FindAllString(t.Text, -1)
	if found == nil {
		return strings.TrimSpace(t.Text + "\n\n" + args)
	}
	for _, place := range found {
		if place != t.Placeholder {
			highest = max(highest, place)
		}
	}
	var words []string
	for _, m := range regexp.MustCompile(`"([^"]*)"|'([^']*)'|(\S+)`).FindAllStringSubmatch(args, -1) {
		words = append(words, m[1]+m[2]+m[3])
	}
	return strings.TrimSpace(places.ReplaceAllStringFunc(t.Text, func(place string) string {
		n, _ := strconv.Atoi(place[1:])
		switch {
		case place == t.Placeholder:
			return args
		case n > len(words):
			return ""
		case place == highest:
			return strings.Join(words[n-1:], " ")
		}
		return words[n-1]
	}))
}
