package validate

import (
	"fmt"
	"slices"
	"strings"

	"osf/assets"
	"osf/harnesses"
	"osf/settings"
)

// modelSetter returns the highest of an agent's layers that gives it a model, or nil.
func modelSetter(layers []*definition) *definition {
	for _, d := range slices.Backward(layers) {
		if d.model() != "" {
			return d
		}
	}
	return nil
}

// checkModels compares the models that the agents end up with to models.json.
func (r *reader) checkModels() {
	if len(r.setup.Models) == 0 || !slices.Contains(r.setup.Config.Harnesses, r.harness.Name) {
		return
	}
	_, agents := r.loaded(harnesses.Agents)
	file := r.site.Show(r.site.SettingsFile(settings.ModelsFile))
	for _, role := range r.setup.Pack.Roles() {
		wanted, layers := r.harness.Model(r.setup.Models, role), agents[assets.Prefix+role]
		switch setter := modelSetter(layers); {
		case wanted == "", layers == nil:
		case setter == nil:
			r.object(r.slot(role), ModelOverridden, nuisance("leave it on the session's model"),
				fmt.Sprintf("the model for %s is not installed yet", role), "run osf again")
		case setter.model() != wanted:
			r.object(setter.place("model"), ModelOverridden, nuisance("use "+setter.model()),
				fmt.Sprintf("%s gives %s the model %s, but this overrides it", file, role, wanted),
				"remove this setting and run osf again, or put the same model in "+file)
		}
	}
}

// slot returns where models.json sets a role's model for the harness.
func (r *reader) slot(role string) place {
	f := r.config(r.site.SettingsFile(settings.ModelsFile))
	if f.doc == nil {
		return place{path: f.path}
	}
	slot := settings.Slot{Harness: r.harness.Name, Role: role}
	if _, own := r.setup.Models[slot]; !own {
		slot.Harness = ""
	}
	return f.place(settings.Spelled(f.doc, slot.Key()))
}

// modelSetters returns the definition that gives each enabled agent its model, if any does.
func (r *reader) modelSetters() (setters []*definition) {
	names, layers := r.loaded(harnesses.Agents)
	for _, name := range names {
		if setter := modelSetter(layers[name]); setter != nil && !isOff(layers[name]) {
			setters = append(setters, setter)
		}
	}
	return setters
}

// checkListed finds agents whose model the harness does not offer.
func (r *reader) checkListed(models []string) {
	list := r.harness.ListModels
	effect := &harnesses.Effect{Harm: harnesses.Loss, Will: "fail the agent, or run it on another model"}
	if list.Partial {
		effect = nuisance("try it all the same")
	}
	for _, setter := range r.modelSetters() {
		model := setter.model()
		// A variant or a level of effort may follow the id.
		listed := slices.ContainsFunc(models, func(id string) bool {
			rest, ok := strings.CutPrefix(model, id)
			return ok && (rest == "" || rest[0] == '#' || rest[0] == ':')
		})
		if alias := r.harness.SharedModels && !strings.Contains(model, "/") || strings.ContainsAny(model, "{,*"); alias || listed {
			continue
		}
		at := setter.place("model")
		if role := strings.TrimPrefix(setter.name, assets.Prefix); r.harness.Model(r.setup.Models, role) == model {
			at = r.slot(role)
		}
		fix := fmt.Sprintf("sign in to its provider, or choose one from `%s %s`", r.harness.Binaries[0], strings.Join(list.Args, " "))
		if near, ok := settings.Nearest(model, models); ok {
			fix = fmt.Sprintf("did you mean %q? If not, %s", near, fix)
		}
		r.object(at, ModelUnknown, effect, fmt.Sprintf("the model of %s, %s, is not among those offered", setter.name, model), fix)
	}
}
