package wizard

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"osf/harnesses"
	"osf/settings"
)

// family is the harnesses that take the same model ids.
type family []*harnesses.Harness

func (w *wizard) families() []family {
	var shared family
	var families []family
	for _, h := range w.chosen() {
		if h.SharedModels {
			shared = append(shared, h)
		} else {
			families = append(families, family{h})
		}
	}
	if len(shared) == 0 {
		return families
	}
	return slices.Insert(families, 0, shared)
}

func (f family) slot(role string) settings.Slot {
	if f[0].SharedModels {
		return settings.Slot{Role: role}
	}
	return settings.Slot{Harness: f[0].Name, Role: role}
}

// modelsOf returns the distinct models that the plan gives these roles in these harnesses.
func (w *wizard) modelsOf(chosen []*harnesses.Harness, roles ...string) []string {
	var ids []string
	for _, h := range chosen {
		for _, role := range roles {
			if id := cmp.Or(h.Model(w.plan.Models, role), settings.Inherit); !slices.Contains(ids, id) {
				ids = append(ids, id)
			}
		}
	}
	return ids
}

// assign gives a role its model in every harness of a family, also in one that overrides the shared id.
func (w *wizard) assign(f family, role, id string) {
	if slices.Equal(w.modelsOf(f, role), []string{id}) {
		return
	}
	w.models[f.slot(role)] = id
	for _, h := range f {
		if own := (settings.Slot{Harness: h.Name, Role: role}); w.plan.Models[own] != "" {
			w.models[own] = id
		}
	}
}

// modelChoices writes the answers as --model flags, after the real ones. It leaves out those
// that no chosen harness takes, where a shared id would be read as meant for another.
func (w *wizard) modelChoices() []string {
	choices := slices.Clone(w.Request.Models)
	chosen := harnesses.Named(w.request.Harnesses...)
	for slot, id := range w.models {
		switch {
		case slot.Harness == "" && slices.ContainsFunc(chosen, func(h *harnesses.Harness) bool { return h.SharedModels }):
			choices = append(choices, slot.Role+"="+id)
		case slices.Contains(w.request.Harnesses, slot.Harness):
			choices = append(choices, slot.Harness+":"+slot.Role+"="+id)
		}
	}
	return choices
}

func (w *wizard) askModels() (step, error) {
	if err := w.replan(); err != nil {
		return nil, err
	}
	q := question{
		stage: stageModels,
		title: "Which models should the agents use?",
		hint:  "The answer goes into " + w.site.Show(w.site.SettingsFile(settings.ModelsFile)) + ", which you can edit at any time.",
	}
	roles, families := w.plan.Pack.Roles(), w.families()
	if ids := without(w.modelsOf(w.chosen(), roles...), settings.Inherit); len(ids) > 0 {
		q.choices = append(q.choices, choice{"keep", "Keep these", strings.Join(ids, ", ")})
	}
	presets := map[string]settings.Preset{}
	for _, preset := range settings.Presets() {
		switch presets[preset.Name] = preset; {
		case preset.Name == settings.Inherit:
			q.choices = append(q.choices, choice{preset.Name, "Inherit", "whichever model the harness is using"})
		case families[0][0].SharedModels:
			q.choices = append(q.choices, choice{preset.Name, "Preset " + preset.Name, preset.Orchestrator + " leads, " + preset.Agents + " works"})
		}
	}
	q.choices = append(q.choices, choice{"roles", "Choose per role", "asks the harness which models it has"})
	answer, err := w.pick(q)
	switch {
	case err != nil || answer == "keep":
		return w.askExtras, err
	case answer == "roles":
		for _, f := range families {
			w.listings.of(w.ctx, w.site, f) // so that later lists arrive while the first is in use
		}
		return w.askRoles(families), nil
	case answer != settings.Inherit:
		families = families[:1]
	}
	for _, f := range families {
		for _, role := range roles {
			w.assign(f, role, presets[answer].Model(role))
		}
	}
	return w.askExtras, nil
}

// askRoles shows a table of roles for each family in turn.
func (w *wizard) askRoles(families []family) step {
	if len(families) == 0 {
		return w.askExtras
	}
	return func() (step, error) {
		const done, all = " done", " all" // no role has a space in its name
		f := families[0]
		lists := w.listings.of(w.ctx, w.site, f)
		for row := done; ; {
			if err := w.replan(); err != nil {
				return nil, err
			}
			roles := w.plan.Pack.Roles()
			q := question{
				stage: stageModels, answer: []string{row},
				title:   "Models for " + harnesses.Titles(f),
				hint:    "Choose a role to change its model.",
				choices: []choice{{done, "Continue", "with the models below"}, {all, "Every role", "set them all at once"}},
			}
			for _, role := range roles {
				q.choices = append(q.choices, choice{role, role, strings.Join(w.modelsOf(f, role), ", ")})
			}
			var err error
			if row, err = w.pick(q); err != nil || row == done {
				return w.askRoles(families[1:]), err
			}
			if row != all {
				roles = []string{row}
			}
			if err := w.askModel(f, lists, roles); err != nil && !errors.Is(err, errBack) {
				return nil, err
			}
		}
	}
}

func (w *wizard) askModel(f family, lists []*listing, roles []string) error {
	current := w.modelsOf(f, roles...)
	q := question{
		stage: stageModels, answer: current[:1],
		title: "Model for every role",
		search: &search{
			known: slices.Concat([]string{settings.Inherit}, current, w.modelsOf(f, w.plan.Pack.Roles()...), f[0].ModelAliases),
			lists: lists,
			check: func(id string) error { return settings.CheckModel(f.slot(roles[0]), id) },
		},
	}
	for _, agent := range w.plan.Pack.Agents {
		if slices.Equal(roles, []string{agent.Role}) {
			q.title, q.hint = "Model for "+agent.Role, agent.Description
		}
	}
	id, err := w.pick(q)
	if err != nil {
		return err
	}
	for _, role := range roles {
		w.assign(f, role, id)
	}
	return nil
}
