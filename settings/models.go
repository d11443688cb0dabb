package settings

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"
)

const (
	// ModelsFile is the name of the file that gives each role its model.
	ModelsFile = "models.json"
	// Inherit leaves a role on whatever model the harness is using.
	Inherit = "inherit"
	// Orchestrator is the role that has a top-level key of its own.
	Orchestrator = "orchestrator"
)

// Slot is a place for a model in models.json. An empty Harness is the top level.
type Slot struct {
	Harness string
	Role    string
}

// Key returns the path of the slot's model id.
func (s Slot) Key() []string {
	var key []string
	if s.Harness != "" {
		key = append(key, "harnesses", s.Harness)
	}
	if s.Role != Orchestrator {
		key = append(key, "agents")
	}
	return append(key, s.Role, "model")
}

// Models is the content of models.json: a model id, or Inherit, for each slot.
type Models map[Slot]string

// CheckModel says why id cannot go into slot. Ids end up in files that
// harnesses expand, so the characters that would start an expansion are refused.
func CheckModel(slot Slot, id string) error {
	odd := func(r rune) bool {
		return unicode.IsSpace(r) || !unicode.IsGraphic(r) || strings.ContainsRune("{}$\"'`\\", r)
	}
	provider, model, _ := strings.Cut(id, "/")
	switch {
	case id == "" || strings.ContainsFunc(id, odd):
		return errors.New("a model id cannot be empty or hold spaces, quotes, braces or $")
	case slot.Harness == "" && id != Inherit && (provider == "" || model == ""):
		return errors.New("a model id needs its provider, as in provider/model")
	}
	return nil
}

// CleanModel returns a model id as osf stores it. Only Inherit ignores letter case.
func CleanModel(id string) string {
	if Normalize(id) == Inherit {
		return Inherit
	}
	return strings.TrimSpace(id)
}

// ReadModels reads models.json. file names it in problems.
func ReadModels(file string, doc Document, known Known) (Models, Problems) {
	r := modelReader{&reader{file: file, doc: doc}, known, Models{}}
	r.root([]string{Orchestrator, "agents", "harnesses"}, func(name string, n node) {
		if name != "harnesses" {
			r.roles("", name, n)
			return
		}
		r.members(n, func(harness string, n node) {
			if r.isKnown(n, "harness", harness, known.Harnesses) {
				r.fields(n, []string{Orchestrator, "agents"}, func(name string, n node) { r.roles(harness, name, n) })
			}
		})
	})
	return r.models, r.problems
}

type modelReader struct {
	*reader
	known  Known
	models Models
}

// roles reads the member called name, which is "orchestrator" or "agents".
func (r modelReader) roles(harness, name string, n node) {
	if name == Orchestrator {
		r.model(Slot{harness, name}, n)
		return
	}
	r.members(n, func(role string, n node) {
		if role == Orchestrator {
			r.report(n, "the orchestrator is not one of the agents", `move it up, beside "agents"`)
		} else if r.isKnown(n, "role", role, r.known.Roles) {
			r.model(Slot{harness, role}, n)
		}
	})
}

func (r modelReader) model(slot Slot, n node) {
	const fix = `write "` + Inherit + `" or a model that the harness lists`
	r.fields(n, []string{"model", "reason"}, func(name string, n node) {
		if name != "model" {
			return
		}
		id := CleanModel(n.Str)
		if n.Type != gjson.String {
			r.report(n, n.name()+" must be text", fix)
		} else if err := CheckModel(slot, id); err != nil {
			r.report(n, n.name()+": "+err.Error(), fix)
		} else {
			r.models[slot] = id
		}
	})
}

// Entries returns the values that store m, with a top-level entry for each of roles.
func (m Models) Entries(roles []string) []Entry {
	entries := header(ModelsFile)
	add := func(slot Slot, id string) {
		entries = append(entries, Entry{slot.Key(), gjson.AppendJSONString(nil, id)})
	}
	named := map[string]bool{"": true}
	for slot := range m {
		named[slot.Harness] = true
	}
	for _, harness := range slices.Sorted(maps.Keys(named)) {
		for _, role := range roles {
			slot := Slot{harness, role}
			if id, set := m[slot]; set {
				add(slot, id)
			} else if harness == "" {
				add(slot, Inherit)
			}
		}
	}
	return entries
}

// Preset is a pairing of models that --models writes.
type Preset struct {
	Name         string
	Orchestrator string
	Agents       string
}

// Presets lists the pairings. In "mimo" the orchestrator's model reads images.
func Presets() []Preset {
	return []Preset{
		{Inherit, Inherit, Inherit},
		{"mimo", "xiaomi/mimo-v2.6-flash", "xiaomi/mimo-v2.6-pro"},
	}
}

// Model returns the preset's model for role.
func (p Preset) Model(role string) string {
	if role == Orchestrator {
		return p.Orchestrator
	}
	return p.Agents
}

// PresetNames returns the name of every preset.
func PresetNames() []string {
	var names []string
	for _, preset := range Presets() {
		names = append(names, preset.Name)
	}
	return names
}
