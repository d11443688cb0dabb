package configfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Equal reports whether two JSON values mean the same, whatever their spacing, escapes and key order.
func Equal(a, b []byte) bool {
	return bytes.Equal(a, b) || bytes.Equal(Canonical(a), Canonical(b))
}

// Canonical is one spelling for all Equal values, fit for hashing. What is not JSON is returned as it is.
func Canonical(value []byte) []byte {
	n, err := parseValue("", value)
	if err != nil {
		return value
	}
	return n.appendJSON(make([]byte, 0, len(value)), true)
}

var errNotJSON = errors.New("the value to write is not JSON, or is nested too deep")

// parseValue reads a caller's JSON value as a member with the given key.
func parseValue(key string, value []byte) (*node, error) {
	s := scanner{src: value}
	n := &node{key: key}
	if !s.space() || !s.value(n, 0, MaxDepth) || !s.space() || s.at < len(value) {
		return nil, errNotJSON
	}
	return n, nil
}

func (n *node) appendJSON(out []byte, canonical bool) []byte {
	if n.kind == scalar {
		if canonical {
			return append(out, canonicalScalar(n.json)...)
		}
		return append(out, n.json...)
	}
	n.unfold(MaxDepth)
	members := n.distinct()
	if canonical && n.kind == object {
		members = slices.SortedFunc(slices.Values(members), func(a, b *node) int { return strings.Compare(a.key, b.key) })
	}
	out = append(out, n.brackets()[0])
	for i, m := range members {
		if i > 0 {
			out = append(out, ',')
		}
		if n.kind == object {
			out = append(append(out, quote(m.key)...), ':')
		}
		out = m.appendJSON(out, canonical)
	}
	return append(out, n.brackets()[1])
}

func (n *node) brackets() string {
	if n.kind == array {
		return "[]"
	}
	return "{}"
}

func (n *node) isString() bool { return n.kind == scalar && n.json[0] == '"' }
func (n *node) isNull() bool   { return n.kind == scalar && n.json[0] == 'n' }

// literal spells a scalar in the way that JSON, TOML and YAML all read.
func (n *node) literal() string {
	if n.isString() {
		return string(canonicalString(n.json))
	}
	return string(n.json)
}

func canonicalScalar(raw []byte) []byte {
	switch {
	case raw[0] == '"':
		return canonicalString(raw)
	case bytes.ContainsAny(raw, ".eE"):
		// Integers are left alone, because a float64 would round the long ones.
		if f, err := strconv.ParseFloat(string(raw), 64); err == nil {
			return strconv.AppendFloat(nil, f, 'f', -1, 64)
		}
	}
	return raw
}

// canonicalString spells a JSON string as quote does. Most already are, and prompts are long.
func canonicalString(raw []byte) []byte {
	has := func(spelling string) bool { return bytes.Contains(raw, []byte(spelling)) }
	if utf8.Valid(raw) && !slices.ContainsFunc([]string{`\u`, `\/`, "\x7f", "\u2028", "\u2029"}, has) {
		return raw
	}
	return []byte(quote(unquote(raw)))
}

// quote writes a JSON string without HTML escapes.
func quote(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }) {
		return `"` + s + `"`
	}
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(s) // a string always encodes
	// TOML and YAML allow no raw DEL.
	return strings.ReplaceAll(strings.TrimSuffix(out.String(), "\n"), "\x7f", `\u007f`)
}

// unquote reads a valid JSON string.
func unquote(raw []byte) string {
	if bytes.IndexByte(raw, '\\') < 0 {
		return string(raw[1 : len(raw)-1])
	}
	var s string
	_ = json.Unmarshal(raw, &s) // the scanner has checked it
	return s
}
