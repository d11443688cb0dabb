package engine

import (
	"encoding/json"
	"errors"
	"strings"
)

// ErrNoObject means that a reply holds no JSON object.
var ErrNoObject = errors.New("the reply holds no JSON object")

// Object returns the last JSON object in a reply, which may also hold prose and code fences.
// An object that is cut short or malformed is never mistaken for one nested in it.
func Object(reply string) (json.RawMessage, error) {
	var found json.RawMessage
	for {
		start := strings.IndexByte(reply, '{')
		if start < 0 {
			break
		}
		reply = reply[start:]
		var object json.RawMessage
		err := json.NewDecoder(strings.NewReader(reply)).Decode(&object)
		switch {
		case err == nil:
			found, reply = object, reply[len(object):]
		case strings.HasPrefix(strings.TrimLeft(reply[1:], " \t\r\n"), `"`):
			found, reply = nil, reply[objectEnd(reply):]
		default:
			reply = reply[1:]
		}
	}
	if found == nil {
		return nil, ErrNoObject
	}
	return found, nil
}

// objectEnd returns where the malformed object at the start of text ends: at its closing brace,
// else at a code fence or a blank line, else with the text.
func objectEnd(text string) int {
	depth, quoted := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\n' && (strings.HasPrefix(text[i:], "\n```") || strings.HasPrefix(text[i:], "\n\n")) && !quoted:
			return i
		case c == '\\' && quoted:
			i++
		case c == '"':
			quoted = !quoted
		case c == '{' && !quoted:
			depth++
		case c == '}' && !quoted:
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return len(text)
}
