package loop

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"osf/harnesses"
	"osf/harnesses/configfile"
	"osf/settings"
)

const (
	// DefaultFile is where a project keeps its loop.
	DefaultFile = ".agentflow.yml"

	maxPrompts = 1000
)

// A file is a checked loop file.
type file struct {
	source   string
	provider string
	bounds   Bounds
	step     int64
	itemID   template
	sessions bool
	logs     bool
	notify   []template
	prompts  []prompt
}

type prompt struct {
	id                     string
	text, message          template
	newSession, pauseAfter bool
}

// Check returns everything that is wrong with the loop file at path. name is what problems call it.
func Check(path, name string) settings.Problems {
	_, problems := readFile(path, name)
	return problems
}

func readFile(path, name string) (*file, settings.Problems) {
	data, err := configfile.ReadFile(path)
	if err != nil {
		return nil, settings.Problems{{File: name, Line: 1, Message: err.Error(), Fix: "make it a readable file"}}
	}
	r := &reader{name: name, lines: strings.Split(string(data), "\n")}
	// This applies the limits on nesting and aliases, and explains syntax errors.
	var document yaml.Node
	if _, err = configfile.Parse(configfile.YAML, data); err == nil {
		err = yaml.Unmarshal(data, &document)
	}
	if err != nil {
		problem := settings.Problem{File: name, Line: 1, Message: err.Error(), Fix: "correct that line"}
		if syntax, ok := errors.AsType[*configfile.SyntaxError](err); ok {
			problem.Line, problem.Message = max(syntax.Line, 1), syntax.Reason
		}
		if line := r.lines[min(problem.Line, len(r.lines))-1]; strings.Contains(line, "{{") {
			problem.Fix = "put text that holds {{ in quotes"
		}
		return nil, settings.Problems{problem}
	}
	root := field{line: 1}
	if len(document.Content) > 0 {
		root.Node = *document.Content[0]
	}
	f := r.file(root)
	f.source = string(data)
	slices.SortStableFunc(r.problems, func(a, b settings.Problem) int { return cmp.Compare(a.Line, b.Line) })
	return f, r.problems
}

func (r *reader) file(root field) *file {
	top := r.object(root, "provider", "loop", "sessions", "logs", "notify", "prompts")
	f := &file{
		provider: settings.Normalize(r.text(top["provider"])),
		sessions: r.flag(r.object(top["sessions"], "enabled")["enabled"]),
		logs:     r.flag(r.object(top["logs"], "enabled")["enabled"]),
	}
	if f.provider != "" && !slices.Contains(harnesses.Names(), f.provider) {
		r.report(top["provider"], fmt.Sprintf("is %q, which osf cannot drive", f.provider), settings.Suggest(f.provider, harnesses.Names()))
	}
	if r.required(top["loop"]) {
		r.loop(f, top["loop"])
	}
	if command := r.object(top["notify"], "command")["command"]; command.isSet() {
		for _, arg := range r.list(command, "write the program and each argument as an item of a list; no shell is involved") {
			f.notify = append(f.notify, r.template(arg, notifyVariables))
		}
	}
	if r.required(top["prompts"]) {
		r.prompts(f, top["prompts"])
	}
	return f
}

func (r *reader) loop(f *file, at field) {
	before := len(r.problems)
	loop := r.object(at, "start", "end", "count", "step", "item_id")
	r.required(loop["start"])
	r.required(loop["step"])
	f.bounds = Bounds{r.number(loop["start"]), r.number(loop["end"]), r.number(loop["count"])}
	if step := r.number(loop["step"]); step != nil {
		if f.step = *step; f.step <= 0 {
			r.report(loop["step"], "must be at least 1", "a loop only counts upwards")
		}
	}
	if len(r.problems) == before && f.bounds.Start != nil && f.step > 0 {
		if _, err := f.bounds.span(f.step); err != nil {
			r.report(at, "has no valid range: "+err.Error(), "give a start with either an end (inclusive) or a count")
		}
	}
	f.itemID = r.template(loop["item_id"], itemVariables)
}

func (r *reader) prompts(f *file, at field) {
	items := r.list(at, "write a list of prompts, each with an id and a text")
	if len(items) > maxPrompts {
		r.report(at, fmt.Sprintf("has more than %d entries", maxPrompts), "split the loop")
		return
	}
	for _, item := range items {
		if item.Kind != yaml.MappingNode {
			r.report(item, "must be a prompt", "give it an id and a text")
			continue
		}
		keys := r.object(item, "id", "text", "new_session", "pause_after", "message")
		p := prompt{
			id: r.text(keys["id"]), text: r.template(keys["text"], promptVariables),
			newSession: r.flag(keys["new_session"]), pauseAfter: r.flag(keys["pause_after"]),
		}
		if p.id != "" && f.index(p.id) >= 0 || slices.Contains(ownNodes, p.id) {
			r.report(keys["id"], fmt.Sprintf("is %q, which is taken", p.id), "give each prompt an id of its own")
		}
		if p.pauseAfter || keys["message"].isSet() && strings.TrimSpace(keys["message"].Value) != "" {
			p.message = r.template(keys["message"], promptVariables)
		}
		if p.pauseAfter && !f.sessions {
			r.report(keys["pause_after"], "needs saved sessions", "set sessions.enabled to true")
		}
		f.prompts = append(f.prompts, p)
	}
}

// index returns the position of the prompt with that id, or -1.
func (f *file) index(id string) int {
	return slices.IndexFunc(f.prompts, func(p prompt) bool { return p.id == id })
}
