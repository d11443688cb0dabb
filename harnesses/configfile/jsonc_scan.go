package configfile

import (
	"encoding/json"
	"strconv"
)

// scanner checks JSONC in one pass, and builds nodes only for the levels asked for:
// most of a large file is never looked at. Its methods return false once reason is set.
type scanner struct {
	src    text
	at     int
	base   int // added to the offsets of nodes
	reason string

	comments      []span // kept only if keepComments
	keepComments  bool
	trailingComma int // offset of the first, or 0
}

func (s *scanner) fail(reason string) bool {
	s.reason = reason
	if s.at >= len(s.src) {
		s.reason = "the file ends too early: " + reason
	}
	return false
}

func (s *scanner) peek() byte {
	if s.at < len(s.src) {
		return s.src[s.at]
	}
	return 0
}

// space skips whitespace and comments.
func (s *scanner) space() bool {
	for {
		src, at := s.src, s.at
		for at < len(src) && (src[at] == ' ' || src[at] == '\n' || src[at] == '\t' || src[at] == '\r') {
			at++
		}
		if s.at = at; s.peek() != '/' {
			return true
		}
		end := src.commentEnd(at)
		switch {
		case end < 0:
			return s.fail("a /* comment is never closed")
		case end == at:
			return s.fail("a comment must start with // or /*")
		case s.keepComments:
			s.comments = append(s.comments, span{at, end})
		}
		s.at = end
	}
}

// value reads one value into n, with that many levels of members. A nil n only checks.
func (s *scanner) value(n *node, depth, levels int) bool {
	start, k := s.at, scalar
	var ok bool
	switch s.peek() {
	case '{':
		k, ok = object, s.members(n, object, '}', depth+1, levels)
	case '[':
		k, ok = array, s.members(n, array, ']', depth+1, levels)
	case '"':
		ok = s.string()
	default:
		ok = s.word()
	}
	if ok && n != nil {
		n.kind, n.bracketed, n.folded = k, k != scalar, k != scalar && levels == 0
		n.value, n.end, n.json = s.base+start, s.base+s.at, s.src[start:s.at]
	}
	return ok
}

func (s *scanner) members(n *node, k kind, closer byte, depth, levels int) bool {
	if depth > MaxDepth {
		return s.fail(reasonTooDeep)
	}
	if levels > 0 {
		n.kind = k
	}
	comma := 0
	for s.at++; s.space(); s.at++ {
		if s.peek() == closer {
			if s.trailingComma == 0 {
				s.trailingComma = comma
			}
			s.at++
			return true
		}
		var m *node
		if levels > 0 {
			m = &node{start: s.base + s.at}
		}
		if k == object && !s.key(m) || !s.value(m, depth, max(levels-1, 0)) || !s.space() {
			return false
		}
		if m != nil {
			n.add(m)
		}
		if s.peek() == closer {
			s.at++
			return true
		}
		if comma = s.at; s.peek() != ',' {
			return s.fail("expected a comma or " + string(closer))
		}
	}
	return false
}

func (s *scanner) key(m *node) bool {
	start := s.at
	if s.peek() != '"' {
		return s.fail("expected a key in double quotes, or }")
	}
	if !s.string() {
		return false
	}
	if m != nil {
		m.key = unquote(s.src[start:s.at])
	}
	if !s.space() {
		return false
	}
	if s.peek() != ':' {
		return s.fail("expected a colon after the key")
	}
	s.at++
	return s.space()
}

func (s *scanner) string() bool {
	src := s.src
	for at := s.at + 1; ; {
		for at < len(src) && src[at] >= ' ' && src[at] != '"' && src[at] != '\\' {
			at++
		}
		switch s.at = at; {
		case at == len(src) || src[at] == '\n' || src[at] == '\r':
			return s.fail("a string is not closed on its line")
		case src[at] == '"':
			s.at++
			return true
		case src[at] != '\\':
			return s.fail(`a string holds a raw tab or control character; write it as an escape such as \t`)
		}
		size := escapeSize(src[at+1:])
		if size == 0 {
			return s.fail(`a string holds an unknown escape; write a backslash as \\`)
		}
		at += 1 + size
	}
}

// escapeSize is the length of the escape that follows a backslash, or 0 if there is none.
func escapeSize(rest []byte) int {
	if len(rest) == 0 {
		return 0
	}
	switch rest[0] {
	case '"', '\\', '/', 'b', 'f', 'n', 'r', 't':
		return 1
	case 'u':
		if len(rest) >= 5 {
			if _, err := strconv.ParseUint(string(rest[1:5]), 16, 16); err == nil {
				return 5
			}
		}
	}
	return 0
}

// word reads a number, true, false or null.
func (s *scanner) word() bool {
	end := s.at
	for end < len(s.src) && (isBare(rune(s.src[end])) || s.src[end] == '.' || s.src[end] == '+') {
		end++
	}
	if !json.Valid(s.src[s.at:end]) {
		return s.fail("expected a value: text in double quotes, a number, true, false, null, an object or an array")
	}
	s.at = end
	return true
}

// isBare reports whether a character may stand in a key without quotes, in TOML and YAML.
func isBare(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '_' || r == '-'
}

// unfold reads the members of a folded container, to that many levels.
func (n *node) unfold(levels int) {
	if n.folded {
		n.folded = false
		s := scanner{src: n.json, base: n.value}
		s.value(n, 0, levels)
	}
}
