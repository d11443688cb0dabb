package validate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"osf/harnesses"
	"osf/settings"
)

// A reader goes through a site as one edition of a harness would.
type reader struct {
	*checker
	harness *harnesses.Harness
	edition *harnesses.Edition
	view    harnesses.View
	sources []harnesses.Source

	// What it has found, from lowest rank to highest.
	configs     []*file
	definitions []*definition

	servers []*server
	context Context
	// distrusts is whether the harness leaves out the project until the user allows it.
	distrusts bool
}

// A definition is an agent, command, skill or server, in a file of its own or in a config file.
type definition struct {
	category harnesses.Category
	name     string
	fields   gjson.Result
	file     *file
	source   *harnesses.Source
	// key and section are those of a config entry.
	key     []string
	section *harnesses.Section
	// lost is whether the harness skips it.
	lost bool
}

func (d *definition) place(key ...string) place { return d.file.place(slices.Concat(d.key, key)) }

// model returns the model that an agent's definition sets.
func (d *definition) model() string {
	if d.section != nil && d.section.Model != "" {
		return d.fields.Get(d.section.Model).Str
	}
	return d.fields.Get("model").Str
}

func (c *checker) addReader(h *harnesses.Harness, edition *harnesses.Edition) *reader {
	r := &reader{checker: c, harness: h, edition: edition, view: h.View(c.site, c.value), context: Context{Harness: h.Name, Title: h.Title}}
	for _, source := range edition.Sources(r.view) {
		// A folder can be named twice, as when the repository is the home folder.
		if !slices.ContainsFunc(r.sources, func(s harnesses.Source) bool { return s.Path == source.Path && s.Variable == source.Variable }) {
			r.sources = append(r.sources, source)
		}
	}
	c.readers = append(c.readers, r)
	return r
}

func (r *reader) title() string { return strings.TrimSpace(r.harness.Title + " " + r.edition.Version) }

func (r *reader) check() {
	for i := range r.sources {
		source, from := &r.sources[i], len(r.faults)
		if source.Config != nil {
			r.readConfig(source)
		} else {
			r.readFolder(source)
		}
		for i := range r.faults[from:] {
			// Another harness's file need not suit this one, but it must not stop it.
			if harm := &r.faults[from+i].effect.Harm; source.Foreign && *harm != harnesses.Fatal {
				*harm = min(*harm, harnesses.Nuisance)
			}
		}
	}
	r.checkDuplicates()
	r.checkReplaced()
	r.checkDefaultAgent()
	r.checkModels()
	r.checkServers()
	r.checkInstructions()
	r.checkSteps()
}

// loaded returns the definitions of a category that the harness takes, by name.
func (r *reader) loaded(category harnesses.Category) (names []string, layers map[string][]*definition) {
	layers = map[string][]*definition{}
	for _, d := range r.definitions {
		if d.category != category || d.lost {
			continue
		}
		if layers[d.name] == nil {
			names = append(names, d.name)
		}
		layers[d.name] = append(layers[d.name], d)
	}
	return names, layers
}

// isOff reports whether the highest layer that says so switches a definition off.
func isOff(layers []*definition) bool {
	for _, d := range slices.Backward(layers) {
		if enabled := d.fields.Get("enabled"); enabled.IsBool() {
			return !enabled.Bool()
		}
		for _, key := range []string{"disabled", "disable"} {
			if disabled := d.fields.Get(key); disabled.IsBool() {
				return disabled.Bool()
			}
		}
	}
	return false
}

// inProject reports whether path belongs to the project, rather than to the user.
func (c *checker) inProject(path string) bool {
	_, within := harnesses.Within(c.site.Root, path)
	return within && !c.site.Global
}

func (r *reader) checkDefaultAgent() {
	rules := r.edition.DefaultAgent
	set := r.setting(rules.Key)
	if len(set) == 0 {
		return
	}
	top := set[len(set)-1]
	name, at := top.doc.Get([]string{rules.Key}).Str, top.place([]string{rules.Key})
	names, agents := r.loaded(harnesses.Agents)
	var mode string
	for _, d := range agents[name] {
		if set := d.fields.Get("mode"); set.Exists() && rules.HasModes {
			mode = set.Str
		}
	}
	switch names = append(names, rules.BuiltIn.List()...); {
	case isOff(agents[name]):
		r.object(at, DefaultAgent, rules.Unusable, fmt.Sprintf("%s names %q, which is disabled", rules.Key, name), "enable it, or name another agent")
	case mode == "subagent":
		r.object(at, DefaultAgent, rules.Unusable, fmt.Sprintf("%s names %q, which is a subagent", rules.Key, name), `give that agent "mode: primary", or name another`)
	case slices.Contains(names, name), strings.ContainsAny(name, "{:"): // a variable, or a plugin's agent
	default:
		effect := *rules.Unusable
		if len(r.setting("plugin"))+len(r.setting("plugins")) > 0 { // A plugin may define it.
			effect = harnesses.Effect{Harm: harnesses.Nuisance, Will: effect.Will + ", unless a plugin defines it"}
		}
		r.object(at, DefaultAgent, &effect, fmt.Sprintf("%s names %q, but no such agent loads", rules.Key, name), settings.Suggest(name, names))
	}
}

// setting returns the config files that set a top-level key.
func (r *reader) setting(key string) []*file {
	return slices.DeleteFunc(slices.Clone(r.configs), func(f *file) bool { return key == "" || !f.doc.Get([]string{key}).Exists() })
}

func (r *reader) checkReplaced() {
	key := r.edition.Replaces
	if set := r.setting(key); len(set) > 1 {
		r.object(set[len(set)-1].place([]string{key}), Duplicate, nuisance("use only this one"),
			key+" is also set in "+r.site.Show(set[0].path), "move the other text to an AGENTS.md, where it adds to this one")
	}
}

func (r *reader) checkSteps() {
	if r.edition.Steps == nil {
		return
	}
	var project []harnesses.Definition
	for _, d := range r.definitions {
		if !d.lost && r.inProject(d.source.Path) && (d.section == nil || !d.section.Amends) {
			project = append(project, harnesses.Definition{Category: d.category, Name: d.name, Path: d.file.path})
		}
	}
	for _, step := range r.edition.Steps(r.view, project) {
		if r.site.Global && !step.AnyScope {
			continue
		}
		r.distrusts = r.distrusts || step.Hides
		r.object(place{path: r.harness.Layout(r.site).Dir}, StepRemaining, step.Until, step.Undone, step.Do)
	}
}
