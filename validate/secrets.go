package validate

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"
)

const hidden = "***"

var (
	secretEndings = [...]string{"token", "secret", "password", "passwd", "pass", "key", "authorization", "auth", "cookie", "credential", "credentials", "_pat"}
	tokenPrefixes = [...]string{"sk-", "sk_live_", "ghp_", "gho_", "ghs_", "github_pat_", "glpat-", "xoxb-", "xoxp-", "ctx7sk-", "AKIA", "AIza", "eyJ"}
	placeholders  = [...]string{"your", "xxx", "example", "changeme", "dummy", "placeholder", "needed", "...", "<", "*"}
)

func namesSecret(name string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc(secretEndings[:], func(ending string) bool { return strings.HasSuffix(name, ending) })
}

// isToken reports whether word is one of the keys that well-known services issue.
func isToken(word string) bool {
	return len(word) >= 20 && strings.ContainsFunc(word, unicode.IsDigit) &&
		slices.ContainsFunc(tokenPrefixes[:], func(prefix string) bool { return strings.HasPrefix(word, prefix) })
}

// eachSecret visits whatever in value stands where a secret would, or is spelled like one.
func eachSecret(key []string, value gjson.Result, visit func(key []string, secret string)) {
	var previous string
	value.ForEach(func(member, value gjson.Result) bool {
		label := member.Str
		if member.Type == gjson.Number {
			// In a command line, a flag names the word after it.
			if member.Str, label = strconv.Itoa(int(member.Num)), ""; strings.HasPrefix(previous, "-") {
				label = previous
			}
			previous = value.Str
		}
		switch at := child(key, member.Str); {
		case value.Type == gjson.JSON:
			eachSecret(at, value, visit)
		case value.Type != gjson.String:
		case namesSecret(label):
			visit(at, strings.TrimPrefix(strings.TrimPrefix(value.Str, "Bearer "), "Basic "))
		default:
			secretsInText(value.Str, func(secret string) { visit(at, secret) })
		}
		return true
	})
}

// secretsInText finds NAME=secret, "Bearer secret", the password in a URL, and well-known tokens.
func secretsInText(text string, visit func(string)) {
	var previous string
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r <= ' ' || r == '?' || r == '&' || r == ';' || r == '"' }) {
		name, assigned, isAssignment := strings.Cut(word, "=")
		_, address, _ := strings.Cut(word, "://")
		login, _, hasLogin := strings.Cut(address, "@")
		_, password, hasPassword := strings.Cut(login, ":")
		switch {
		case isToken(word), previous == "Bearer", strings.HasPrefix(previous, "--") && namesSecret(previous):
			visit(word)
		case isAssignment && (namesSecret(name) || isToken(assigned)):
			visit(assigned)
		case hasLogin && hasPassword && !strings.Contains(login, "/"):
			visit(password)
		}
		previous = word
	}
}

// looksReal reports whether a secret is neither a reference, a variable's name, a path nor a placeholder.
func looksReal(secret string) bool {
	lower := strings.ToLower(secret)
	switch {
	case len(secret) < 8, slices.ContainsFunc(placeholders[:], func(p string) bool { return strings.Contains(lower, p) }):
		return false
	case isToken(secret):
		return true
	}
	isVariable := !strings.ContainsFunc(secret, func(r rune) bool { return r != '_' && !unicode.IsUpper(r) && !unicode.IsDigit(r) })
	return !isVariable && !strings.ContainsAny(secret[:1], "/~.!$") && !strings.ContainsAny(secret, "{ \\") && strings.ContainsFunc(secret, unicode.IsDigit)
}

// secrets are the values that no message may show.
type secrets map[string]bool

func (s *secrets) add(values ...string) {
	const shortest = 4 // Hiding shorter ones would mangle every message.
	for _, value := range values {
		if value = strings.TrimSpace(value); len(value) >= shortest && referenceAt(value).text != value {
			if *s == nil {
				*s = secrets{}
			}
			(*s)[value] = true
		}
	}
}

// hide replaces the known secrets in text, and any word that is spelled like one.
func (s secrets) hide(text string) string {
	longestFirst := func(a, b string) int { return cmp.Or(cmp.Compare(len(b), len(a)), cmp.Compare(a, b)) }
	for _, secret := range slices.SortedFunc(maps.Keys(s), longestFirst) {
		text = strings.ReplaceAll(text, secret, hidden)
	}
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !isAlphanumeric(r) && r != '_' && r != '-' }) {
		random := len(word) >= 24 && !strings.ContainsAny(word, "-_") && strings.ContainsFunc(word, unicode.IsDigit) && strings.ContainsFunc(word, unicode.IsLetter)
		if random || isToken(word) {
			text = strings.ReplaceAll(text, word, hidden)
		}
	}
	return text
}
