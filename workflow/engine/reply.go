package engine

import (
	"encoding/json"
	"errors"
	"regexp"
	"strings"
	"sync"
)

// ErrNoObject means that a reply holds no JSON object.
var ErrNoObject = errors.New("the reply holds no JSON object")

// objectStart matches the start of an object or a list of them, even a sloppy one.
var objectStart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(\[\s*)?\{\s*(["']|\w+\s*:\s*(true|false|null|["'\d{\[]))`)
})

// Object returns the last JSON object in a reply, which may also hold prose and code. Neither an
// earlier object nor a part is taken in the place of a last one that is malformed.
func Object(reply string) (json.RawMessage, error) {
	var found json.RawMessage
	// An empty object is as likely to be code, so it counts only at the end.
	if strings.HasSuffix(strings.TrimRight(reply, " \t\r\n`"), "{}") {
		found = json.RawMessage("{}")
	}
	for at := objectStart().FindStringIndex(reply); at != nil; at = objectStart().FindStringIndex(reply) {
		reply = reply[at[0]:]
		if err := json.NewDecoder(strings.NewReader(reply)).Decode(&found); err != nil {
			found, reply = nil, reply[valueEnd(reply):]
		} else {
			reply = reply[len(found):]
		}
	}
	if found == nil || found[0] != '{' {
		return nil, ErrNoObject
	}
	return found, nil
}

// valueEnd returns where the malformed value at the start of text ends: at its closing bracket,
// else at a code fence or a blank line, else with the text.
func valueEnd(text string) int {
	depth, quoted := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && quoted:
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case strings.HasPrefix(text[i:], "\n```") || strings.HasPrefix(text[i:], "\n\n"):
			return i
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return len(text)
}
