package loop

import (
	"cmp"
	"strconv"
	"strings"
)

// A value is text or a number. Truth is the number 1 or 0, written "true" or "false".
type value struct {
	text     string
	number   int64
	isNumber bool
}

type variables map[string]value

func textValue(text string) value { return value{text: text} }
func numberValue(n int64) value   { return value{strconv.FormatInt(n, 10), n, true} }

func truth(holds bool) value {
	if holds {
		return value{"true", 1, true}
	}
	return value{"false", 0, true}
}

func (v value) holds() bool { return v.number != 0 || !v.isNumber && v.text != "" }

// An expression is a variable, a literal, or a helper in parentheses such as (eq counter 14).
type expression struct {
	variable string
	literal  value
	helper   string
	args     []expression
}

func arity(helper string) int {
	switch helper {
	case "not":
		return 1
	case "eq", "ne", "lt", "lte", "gt", "gte", "and", "or":
		return 2
	}
	return 0
}

func parseExpression(text string, depth int) (e expression, rest string, ok bool) {
	switch {
	case text == "" || depth > maxNesting:
		return e, "", false
	case text[0] == '"' || text[0] == '\'':
		e.literal.text, rest, ok = strings.Cut(text[1:], text[:1])
	case text[0] == '(':
		e.helper, rest = firstWord(text[1:])
		e.args = make([]expression, arity(e.helper))
		for i := range e.args {
			if e.args[i], rest, ok = parseExpression(rest, depth+1); !ok {
				return e, "", false
			}
		}
		rest, ok = strings.CutPrefix(rest, ")")
		ok = ok && len(e.args) > 0
	default:
		e.variable, rest = firstWord(text)
		ok = e.variable != ""
		if n, err := strconv.ParseInt(e.variable, 10, 64); err == nil {
			e = expression{literal: numberValue(n)}
		}
	}
	return e, strings.TrimSpace(rest), ok
}

// variables lists the names that e uses.
func (e expression) variables() (names []string) {
	if e.variable != "" {
		return []string{e.variable}
	}
	for _, arg := range e.args {
		names = append(names, arg.variables()...)
	}
	return names
}

func (e expression) evaluate(v variables) value {
	if e.variable != "" {
		return v[e.variable]
	}
	if e.helper == "" {
		return e.literal
	}
	a := e.args[0].evaluate(v)
	if e.helper == "not" {
		return truth(!a.holds())
	}
	b := e.args[1].evaluate(v)
	order := cmp.Compare(a.text, b.text)
	if a.isNumber && b.isNumber {
		order = cmp.Compare(a.number, b.number)
	}
	return truth(map[string]bool{
		"eq": order == 0, "ne": order != 0, "lt": order < 0, "lte": order <= 0, "gt": order > 0, "gte": order >= 0,
		"and": a.holds() && b.holds(), "or": a.holds() || b.holds(),
	}[e.helper])
}
