package loop

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"osf/settings"
)

const maxNesting = 50

// A template is the part of Handlebars that makes sense for a handful of plain
// variables: substitution, comments and conditions. Nothing is HTML-escaped.
type template []piece

// A piece is text, a value to print, or a choice between two templates.
type piece struct {
	text            string
	value           *expression
	isCondition     bool
	then, otherwise template
}

// A templateError is a fault in the tag with that text.
type templateError struct{ tag, message, fix string }

func (e *templateError) Error() string { return e.message + "; " + e.fix }

// A tag is what stands between braces, with the text before it.
type tag struct {
	before, source, content string
	trimBefore, trimAfter   bool
}

// parseTemplate reads text, in which only the variables in known may appear.
func parseTemplate(text string, known []string) (template, *templateError) {
	tags, err := scanTags(text)
	if err != nil {
		return nil, err
	}
	trimAround(tags)
	p := templateParser{tags: tags, known: known}
	t, end, err := p.until(0)
	if err == nil && end.source != "" {
		err = &templateError{end.source, end.source + " belongs to no {{#if}} or {{#unless}}", "remove it, or open the block"}
	}
	return t, err
}

// scanTags splits text into tags. The last has no source and holds the remaining text.
func scanTags(text string) (tags []tag, _ *templateError) {
	var before strings.Builder
	for {
		plain, rest, found := strings.Cut(text, "{{")
		if !found {
			return append(tags, tag{before: before.String() + text}), nil
		}
		unescaped, backslash := strings.CutSuffix(plain, `\`)
		before.WriteString(unescaped)
		if backslash && !strings.HasSuffix(unescaped, `\`) {
			before.WriteString("{{")
			text = rest
			continue
		}
		t, ok := scanTag(rest)
		if !ok {
			line, _, _ := strings.Cut("{{"+rest, "\n")
			return nil, &templateError{line, "a {{ is never closed", `close it, or write \{{ for the braces themselves`}
		}
		t.before, text = before.String(), rest[len(t.source)-len("{{"):]
		before.Reset()
		tags = append(tags, t)
	}
}

// scanTag reads the tag whose opening braces came just before text.
func scanTag(text string) (t tag, ok bool) {
	inner, trimBefore := strings.CutPrefix(text, "~")
	var opener, closer string
	if strings.HasPrefix(inner, "!--") {
		closer = "--"
	} else if strings.HasPrefix(inner, "{") {
		opener, closer = "{", "}"
	}
	for end := len(opener); end < len(inner); end++ {
		rest, closed := strings.CutPrefix(inner[end:], closer)
		rest, trimAfter := strings.CutPrefix(rest, "~")
		if closed && strings.HasPrefix(rest, "}}") {
			source := "{{" + text[:len(text)-len(rest)+len("}}")]
			return tag{source: source, content: strings.TrimSpace(inner[len(opener):end]), trimBefore: trimBefore, trimAfter: trimAfter}, true
		}
	}
	return t, false
}

func (t tag) prints() bool {
	return t.content != "else" && !strings.HasPrefix(t.content, "else ") && strings.IndexAny(t.content, "!#/") != 0
}

// trimAround removes the space beside a ~, and the line of a tag that prints nothing and stands alone.
func trimAround(tags []tag) {
	const blank = " \t\r"
	alone := make([]bool, len(tags))
	for i, t := range tags[:len(tags)-1] {
		before, after := strings.TrimRight(t.before, blank), strings.TrimLeft(tags[i+1].before, blank)
		alone[i] = !t.prints() && (strings.HasSuffix(before, "\n") || before == "" && i == 0) &&
			(strings.HasPrefix(after, "\n") || after == "" && i+2 == len(tags))
	}
	for i := range len(tags) - 1 {
		before, after := &tags[i].before, &tags[i+1].before
		if alone[i] {
			*before, *after = strings.TrimRight(*before, blank), strings.TrimPrefix(strings.TrimLeft(*after, blank), "\n")
		}
		if tags[i].trimBefore {
			*before = strings.TrimRightFunc(*before, unicode.IsSpace)
		}
		if tags[i].trimAfter {
			*after = strings.TrimLeftFunc(*after, unicode.IsSpace)
		}
	}
}

type templateParser struct {
	tags  []tag
	known []string
}

// until reads pieces up to the tag that ends them: an else, a closing tag or the last.
func (p *templateParser) until(depth int) (t template, end tag, err *templateError) {
	for {
		end, p.tags = p.tags[0], p.tags[1:]
		next := piece{}
		switch {
		case end.source == "":
			return append(t, piece{text: end.before}), end, nil
		case end.prints():
			next.value, err = p.expression(end, end.content)
		case end.content[0] == '#':
			helper, _ := firstWord(end.content[1:])
			next, err = p.condition(end, end.content[1:], helper, depth+1)
		case end.content[0] != '!':
			return append(t, piece{text: end.before}), end, nil
		}
		if err != nil {
			return nil, end, err
		}
		t = append(t, piece{text: end.before}, next)
	}
}

// condition reads a block that opens with "if x" or "unless x", and ends with the closing tag of outer.
func (p *templateParser) condition(open tag, words, outer string, depth int) (c piece, err *templateError) {
	helper, test := firstWord(words)
	if helper != "if" && helper != "unless" {
		return c, &templateError{open.source, open.source + " is not supported", "use {{#if}} or {{#unless}}"}
	}
	if depth > maxNesting {
		return c, &templateError{open.source, fmt.Sprintf("conditions are nested more than %d deep", maxNesting), "flatten them"}
	}
	if c.value, err = p.expression(open, test); err != nil {
		return c, err
	}
	var end tag
	c.then, end, err = p.until(depth)
	if word, chained := firstWord(end.content); err == nil && word == "else" {
		if chained == "" {
			c.otherwise, end, err = p.until(depth)
		} else {
			c.otherwise = template{{}}
			c.otherwise[0], err = p.condition(end, chained, outer, depth+1)
			end.content = "/" + outer
		}
	}
	if err == nil && strings.ReplaceAll(end.content, " ", "") != "/"+outer {
		err = &templateError{open.source, open.source + " is never closed", "end it with {{/" + outer + "}}"}
	}
	if c.isCondition = true; helper == "unless" {
		c.then, c.otherwise = c.otherwise, c.then
	}
	return c, err
}

func firstWord(text string) (word, rest string) {
	text = strings.TrimSpace(text)
	if end := strings.IndexFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == '(' || r == ')' }); end >= 0 {
		return text[:end], strings.TrimSpace(text[end:])
	}
	return text, ""
}

func (p *templateParser) expression(in tag, text string) (*expression, *templateError) {
	e, rest, ok := parseExpression(text, 0)
	if !ok || rest != "" {
		return nil, &templateError{in.source, "cannot read " + in.source, `name one variable, or write \{{ for the braces themselves`}
	}
	for _, name := range e.variables() {
		if slices.Contains(p.known, name) {
			continue
		}
		message := fmt.Sprintf("unknown variable %q", name)
		if slices.Contains(notifyVariables, name) {
			message = fmt.Sprintf("the variable %q is not available here", name)
		}
		return nil, &templateError{in.source, message, settings.Suggest(name, p.known)}
	}
	return &e, nil
}

func (t template) render(v variables) string {
	var out strings.Builder
	t.write(&out, v)
	return out.String()
}

func (t template) write(out *strings.Builder, v variables) {
	for _, p := range t {
		switch {
		case p.value == nil:
			out.WriteString(p.text)
		case !p.isCondition:
			out.WriteString(p.value.evaluate(v).text)
		case p.value.evaluate(v).holds():
			p.then.write(out, v)
		default:
			p.otherwise.write(out, v)
		}
	}
}
