package validate

import (
	"cmp"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"osf/harnesses"
	"osf/harnesses/configfile"
)

// A server is an enabled MCP server, with its references resolved.
type server struct {
	*definition
	// written is the command as the config has it.
	written []string
	launch
}

// launch is all that decides how a handshake goes.
type launch struct {
	Command      []string
	Dir          string
	Env, Headers map[string]string
	// Inherits are the only variables that it gets from osf. None means all.
	Inherits []string
	URL      string
	SSE      bool
}

func (r *reader) checkServers() {
	rules := r.edition.Servers
	names, layers := r.loaded(harnesses.MCPServers)
	var off []string
	if rules.Off != nil && len(names) > 0 {
		off = rules.Off(r.view)
	}
	for _, name := range names {
		d := layers[name][len(layers[name])-1]
		if rules.Merges {
			d = merged(layers[name])
		}
		if rules.Whole != nil && r.fit(d.file, d.category, d.key, d.fields, rules.Whole, nil) >= harnesses.Skipped {
			continue
		}
		if isOff([]*definition{d}) || slices.Contains(off, name) {
			continue
		}
		if s := r.resolve(d); len(s.Command) > 0 || s.URL != "" {
			r.checkCommand(s)
			r.servers = append(r.servers, s)
		}
	}
}

// merged returns the highest of layers, with the keys that only lower ones have.
func merged(layers []*definition) *definition {
	top := *layers[len(layers)-1]
	for _, lower := range slices.Backward(layers[:len(layers)-1]) {
		top.fields = overlay(lower.fields, top.fields)
	}
	return &top
}

func overlay(low, high gjson.Result) gjson.Result {
	if !low.IsObject() || !high.IsObject() {
		return high
	}
	members := low.Map()
	for key, value := range high.Map() {
		members[key] = overlay(members[key], value)
	}
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(members)) {
		pairs = append(pairs, string(gjson.AppendJSONString(nil, key))+":"+members[key].Raw)
	}
	return gjson.Parse("{" + strings.Join(pairs, ",") + "}")
}

// resolve reads an entry of any harness: their keys differ, but none has two meanings.
func (r *reader) resolve(d *definition) *server {
	rules, get := r.edition.Servers, d.fields.Get
	s := &server{
		definition: d,
		Dir:        r.site.Root, Env: map[string]string{}, Headers: map[string]string{}, Inherits: rules.Inherits.List(), SSE: get("type").Str == "sse",
	}
	for _, key := range []string{"command", "args"} {
		if key == "args" && get("command").IsArray() {
			break
		}
		for _, word := range get(key).Array() {
			s.written, s.Command = append(s.written, word.String()), append(s.Command, r.expand(d, word.String(), key))
		}
	}
	if key := cmp.Or(keyIn(d.fields, "httpUrl"), keyIn(d.fields, "url")); key != "" {
		s.Command, s.URL = nil, r.expand(d, get(key).Str, key)
		if written := get(key).Str; !strings.Contains(written, "://") && !strings.ContainsAny(written, "${") {
			r.advise(d.place(key), InvalidValue, fmt.Sprintf("the MCP server %q has no whole URL, so it cannot be reached", d.name), "start it with https:// or http://")
		}
	}
	if dir := r.expand(d, get("cwd").Str, "cwd"); dir != "" {
		s.Dir = r.site.Resolve(dir)
	}
	fill := func(into map[string]string, key string, value func(text string, key ...string) string) {
		get(key).ForEach(func(member, text gjson.Result) bool {
			into[member.Str] = value(text.String(), key, member.Str)
			return true
		})
	}
	expand := func(text string, key ...string) string {
		r.checkSpelling(d, text, key)
		return r.expand(d, text, key...)
	}
	variable := func(name string, key ...string) string { return r.variable(d, name, key) }
	fill(s.Env, rules.Environment, expand)
	fill(s.Headers, rules.Headers, expand)
	fill(s.Headers, "env_http_headers", variable)
	for _, passed := range get("env_vars").Array() {
		name := cmp.Or(passed.Str, passed.Get("name").Str)
		s.Env[name] = variable(name, "env_vars")
	}
	if name := get("bearer_token_env_var").Str; name != "" {
		s.Headers["Authorization"] = "Bearer " + variable(name, "bearer_token_env_var")
	}
	return s
}

func keyIn(object gjson.Result, key string) string {
	if object.Get(key).Exists() {
		return key
	}
	return ""
}

// expand resolves the references in the value at key.
func (r *reader) expand(d *definition, text string, key ...string) string {
	text = replaceReferences(text, r.edition.Servers.References, func(ref reference) string {
		if ref.hasFallback && r.site.Getenv(ref.variable) == "" {
			return ref.fallback
		}
		return r.variable(d, ref.variable, key)
	})
	if !r.live || d.source.Config.MissingFile == nil {
		return text
	}
	return replaceFiles(text, func(target string) string {
		content, _ := configfile.ReadFile(r.referenced(d.file, target))
		r.secrets.add(string(content))
		return strings.TrimSpace(string(content))
	})
}

// variable returns the value of a variable that a server needs.
func (r *reader) variable(d *definition, name string, key []string) string {
	value := r.site.Getenv(name)
	switch _, reported := r.needs[name]; {
	case value != "", reported:
	case strings.ToUpper(name) != name && looksReal(name):
		r.secrets.add(name)
		r.advise(d.place(key...), LiteralSecret, fmt.Sprintf("the MCP server %q has what looks like a secret where a variable's name belongs", d.name),
			"export the secret, and write the variable's name here; if it was ever committed, replace it")
	default:
		r.advise(d.place(key...), VariableUnset, fmt.Sprintf("%s is not set, so the MCP server %q goes without it", name, d.name),
			"export it in the shell that starts the harness")
	}
	if r.live && !filepath.IsAbs(value) {
		r.secrets.add(value)
	}
	return value
}

// checkSpelling finds references that are written as another harness spells them.
func (r *reader) checkSpelling(d *definition, text string, key []string) {
	known := r.edition.Servers.References
	replaceReferences(text, ^known, func(ref reference) string {
		if ref.style == harnesses.Dollar && (strings.TrimPrefix(text, "Bearer ") != ref.text || strings.ToUpper(ref.variable) != ref.variable) {
			return "" // A password may well hold a dollar sign.
		}
		fix := `name the variable in "env_vars", "env_http_headers" or "bearer_token_env_var"`
		if known&harnesses.EnvBraces != 0 {
			fix = "write {env:" + ref.variable + "}"
		} else if known&harnesses.DollarBraces != 0 {
			fix = "write ${" + ref.variable + "}"
		}
		r.object(d.place(key...), VariableSyntax, nuisance("pass on those characters, not the value"),
			fmt.Sprintf("%s refers to %s in the wrong way", name(slices.Concat(d.key, key)), ref.variable), fix)
		return ""
	})
}

func (r *reader) checkCommand(s *server) {
	// A live check tries the command, and a PATH of the server's own is not ours to search.
	if len(s.Command) == 0 || r.live || s.Env["PATH"] != "" || strings.Contains(s.Command[0], "{file:") {
		return
	}
	program := s.Command[0]
	if _, reported := r.needs[program]; reported {
		return
	}
	if filepath.Base(program) != program && !filepath.IsAbs(program) {
		program = filepath.Join(s.Dir, program)
	}
	if _, err := exec.LookPath(program); err == nil {
		r.needs[program] = true
		return
	}
	shown, _, spaced := strings.Cut(s.written[0], " ")
	shown, _, _ = strings.Cut(shown, "=")
	cause, fix := fmt.Sprintf("%s is not a program on this machine", shown), "install it, or give its full path"
	if shown == "" {
		cause, fix = "the command is empty or starts with a space", "give the program's name alone"
	} else if spaced && !strings.ContainsAny(shown, `/\`) {
		cause, fix = fmt.Sprintf("%q is a whole command line, not a program", shown+" ..."), "give the program and each argument as separate items"
	}
	r.advise(s.place("command"), CommandMissing, fmt.Sprintf("%s, so the MCP server %q cannot start", cause, s.name), fix)
}
