package installer

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/tidwall/gjson"
)

const masked = "***"

var (
	// wordPattern also matches an escape on its own, so that the word after a \n is seen whole.
	wordPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\.|[^\s"'\x60\\{}\[\](),:=]+`) })
	// labelledPattern matches a value that its label calls a secret, and the password of a URL.
	labelledPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)((?:key|token|secret|pass(?:word|wd)?|credentials?)["'\x60*]*\s*(?:[:=]|\bis\b)\s*["'\x60]?|\b(?:bearer|basic)\s+|://[^\s:/]+:)([^\s"'\x60\\@,]+)`)
	})
)

type words map[string]bool

func wordsOf(texts ...[]byte) words {
	found := words{}
	for _, text := range texts {
		found.add(string(text))
	}
	return found
}

func (w words) add(text string) {
	for _, word := range wordPattern().FindAllString(text, -1) {
		w[word] = true
	}
}

// harmlessWords returns the words of a config that cannot be secrets: its keys,
// and the values of the settings that only ever hold names and prose.
func harmlessWords(versions ...[]byte) words {
	found := wordsOf([]byte("true false null allow ask deny // /* */ # -"))
	harmless := []string{"$schema", "agent", "default_agent", "description", "harnesses", "instructions", "mcp", "mode", "model",
		"packs", "prompt", "query_budget", "reason", "small_model", "template", "theme", "type", "version", "without"}
	var walk func(key string, value gjson.Result)
	walk = func(key string, value gjson.Result) {
		switch {
		case value.IsObject():
			for k, v := range value.ForEach {
				found.add(k.Str)
				walk(k.Str, v)
			}
		case value.IsArray():
			for _, v := range value.ForEach {
				walk(key, v)
			}
		case slices.Contains(harmless, key):
			found.add(value.Raw)
		}
	}
	for _, config := range versions {
		walk("", gjson.ParseBytes(config))
	}
	return found
}

// masker hides secrets in the lines of a diff.
type masker struct {
	// ours are the words of the pack, which are no secret.
	ours words
	// allowed is set for a config file. A secret there can have any form and
	// sit under any key or in a comment, so only these words are shown.
	allowed words
}

func (m masker) line(line string) string {
	line = labelledPattern().ReplaceAllStringFunc(line, func(match string) string {
		parts := labelledPattern().FindStringSubmatch(match)
		if value := wordPattern().FindString(parts[2]); value == "" || m.ours[value] {
			return match
		}
		return parts[1] + masked
	})
	line = wordPattern().ReplaceAllStringFunc(line, func(word string) string {
		if word[0] == '\\' || m.ours[word] || !looksRandom(word) && (m.allowed == nil || m.allowed[word]) {
			return word
		}
		return masked
	})
	for m.allowed != nil && strings.Contains(line, masked+" "+masked) {
		line = strings.ReplaceAll(line, masked+" "+masked, masked)
	}
	return line
}

// looksRandom reports a word with a long unbroken run of letters and digits, as keys and tokens have.
func looksRandom(word string) bool {
	for run := range strings.FieldsFuncSeq(word, func(r rune) bool { return r == '/' || r == '.' }) {
		if len(run) >= 20 && strings.ContainsFunc(run, unicode.IsDigit) && strings.ContainsFunc(run, unicode.IsLetter) {
			return true
		}
	}
	return false
}
