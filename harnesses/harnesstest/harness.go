//go:build harness

package harnesstest

import (
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// A Harness is one pinned, real program, and how a test drives it. Its scripts
// make the model do the same thing in any harness, by that harness's own tools.
type Harness struct {
	ID      string // Unique, and a good name for a subtest.
	Name    string // As osf calls it.
	Program string

	// Dispatch has a subagent work on prompt. Collect is the step to follow it: it
	// waits where subagents run in the background, and elsewhere ends the turn.
	Dispatch  func(agent, prompt string) Script
	Collect   Script
	LoadSkill func(name string) Script
	Read      func(absolutePath string) Script
	Write     func(absolutePath, content string) Script
	Shell     func(command string) Script
	MCP       func(server, tool string, args Args) Script

	// Unattended are the flags with which a run grants what it would ask a person about.
	Unattended []string

	modelPrefix string
	connect     func(s *Sandbox)
	trust       func(s *Sandbox, dir string)    // Nil if the harness never asks.
	awaitMCP    func(s *Sandbox, server string) // Nil if the harness waits by itself.
	prompt      func(text string, flags []string) []string
	command     func(s *Sandbox, name, arguments string, flags []string) Result
}

// All returns every pinned harness.
func All() []*Harness {
	return []*Harness{OpenCode1, OpenCode2, MiMo, Claude, Codex, Gemini, Omp}
}

// ModelID returns the id under which the harness knows one of the scripted models.
func (h *Harness) ModelID(model string) string { return h.modelPrefix + model }

// Trust answers the harness's question about a folder with yes. The project is
// trusted from the start.
func (s *Sandbox) Trust(h *Harness, dir string) {
	if h.trust != nil {
		h.trust(s, s.Path(dir))
	}
}

// AwaitMCP makes sure that the next prompt has an MCP server's tools. Not every
// harness waits for its servers before it calls the model.
func (s *Sandbox) AwaitMCP(h *Harness, server string) {
	s.t.Helper()
	if h.awaitMCP != nil {
		h.awaitMCP(s, server)
	}
}

// Prompt sends one message to a new headless session and waits for the harness to exit.
func (s *Sandbox) Prompt(h *Harness, text string, flags ...string) Result {
	s.t.Helper()
	return s.Run(h.Program, h.prompt(text, flags)...)
}

// SlashCommand is like [Sandbox.Prompt] for a command such as "osf:plan".
func (s *Sandbox) SlashCommand(h *Harness, name, arguments string, flags ...string) Result {
	s.t.Helper()
	if h.command != nil {
		return h.command(s, name, arguments, flags)
	}
	return s.Prompt(h, "/"+name+" "+arguments, flags...)
}

// Finish ends a subagent's work with this answer. Some harnesses take it only through a tool.
func Finish(answer string) Script {
	return func(r Request) Reply {
		switch {
		case r.Offers("complete_task"):
			return Call("complete_task", Args{"result": answer})(r)
		case r.Offers("yield"):
			return Call("yield", Args{"data": answer})(r)
		}
		return Say(answer)(r)
	}
}

// subcommand builds the arguments of a harness that takes its prompt last.
func subcommand(name string) func(string, []string) []string {
	return func(text string, flags []string) []string {
		return append(append([]string{name}, flags...), text)
	}
}

// printFlag builds the arguments of a harness that takes its prompt after -p.
func printFlag(text string, flags []string) []string {
	return append([]string{"-p", text}, flags...)
}

// setJSON sets one value in a JSON file that may not exist yet.
func (s *Sandbox) setJSON(name string, value any, keys ...string) {
	s.t.Helper()
	document := "{}"
	if s.Exists(name) {
		document = s.Read(name)
	}
	for i, key := range keys {
		keys[i] = gjson.Escape(key)
	}
	document, err := sjson.Set(document, strings.Join(keys, "."), value)
	s.check(err)
	s.Write(name, document+"\n")
}
