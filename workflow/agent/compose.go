package agent

import (
	"strings"
	"unicode"

	"osf/harnesses"
)

// splitCommand parts "/name arguments".
func splitCommand(text string) (name, args string, ok bool) {
	name, ok = strings.CutPrefix(strings.TrimSpace(text), "/")
	if end := strings.IndexFunc(name, unicode.IsSpace); end >= 0 {
		name, args = name[:end], strings.TrimSpace(name[end:])
	}
	return name, args, ok
}

// withRole puts the role's prompt ahead of a session's first text. Harnesses
// let few of their agents lead a session, and some none.
func (x *exchange) withRole(text string) string {
	if x.role.Prompt == "" || x.Session.ID != "" {
		return text
	}
	return "<role>\n" + strings.TrimSpace(x.role.Prompt) + "\n</role>\n\n" + text
}

// compose returns the text to send, and whether the harness will run it as one of its own commands.
func (c *acpClient) compose(x *exchange) (text string, isCommand bool) {
	text = x.Text
	if name, args, ok := splitCommand(text); ok {
		listed := c.listedCommands(x.ctx)
		if c.drive.Detaches == nil || !c.drive.Detaches(name) {
			if listed[name] {
				return text, true
			}
			if typed := c.config.Harness.Sigil + name; listed[typed] {
				return typed + " " + args, true
			}
		}
		if template, found := c.template(name); found {
			text = template.Fill(args)
		} else if !strings.Contains(name, "/") {
			x.emit(Notice, "/"+name+" is not a command that "+x.harness+" can run here, so the model gets it as text")
		}
		if name, _, ok := splitCommand(text); ok && (listed[name] || c.drive.DropsUnknownCommands) {
			text = "Request: " + text
		}
	}
	if x.role.Role != "" && c.session.mode == x.role.Name() {
		return text, false
	}
	return x.withRole(text), false
}

// template finds a command among the user's, and else in the pack, which need not be installed.
func (c *acpClient) template(name string) (harnesses.Template, bool) {
	if c.drive.Command != nil && !strings.Contains(name, "..") {
		if template, found := c.drive.Command(name, c.layouts()); found {
			return template, true
		}
	}
	command, found := packCommand(c.config.Pack, name)
	return harnesses.Template{Text: command.Body, Placeholder: harnesses.Arguments}, found
}

func (c *acpClient) layouts() []harnesses.Layout {
	h, site := c.config.Harness, c.config.Site
	return []harnesses.Layout{h.Layout(site), h.Layout(site.GlobalSite())}
}
