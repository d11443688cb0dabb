package wizard

import (
	"os"
	"slices"

	"osf/harnesses"
	"osf/installer"
	"osf/settings"
)

func (w *wizard) start() (step, error) {
	return w.open(w.Sites[max(0, slices.IndexFunc(w.Sites, installer.IsInstalled))]), nil
}

// open returns the first step for a site.
func (w *wizard) open(site harnesses.Site) step {
	return func() (step, error) {
		w.site, w.request, w.models, w.global = site, w.Request, settings.Models{}, harnesses.Setup{}
		w.recorded = settingsOf(site)
		installed := installer.IsInstalled(site)
		if !installed && len(w.recorded.Config.Harnesses) == 0 {
			w.suggest()
		}
		if err := w.replan(); err != nil {
			return nil, err
		}
		if installed {
			return w.askRerun()
		}
		w.suggestModels()
		return w.askHarnesses, nil
	}
}

// settingsOf returns what can be read of a site's settings. Reporting their faults is the plan's job.
func settingsOf(site harnesses.Site) harnesses.Setup {
	if _, err := os.Stat(site.SettingsDir()); err != nil { // spares loading the pack
		return harnesses.Setup{}
	}
	setup, _, _ := site.Load()
	return setup
}

// askRerun shows what the recorded choices come to, so that one key upgrades.
func (w *wizard) askRerun() (step, error) {
	q := question{stage: stageInstalled, title: "osf " + w.Request.Version + " is up to date", body: w.summary()}
	undecided := len(w.plan.With(installer.Conflict)) > 0 || w.leftovers().found
	switch {
	case !w.plan.Empty():
		title, confirm := w.proposal()
		if undecided {
			confirm.note = "after a look at where your versions differ"
		}
		q.title, q.choices = title, []choice{confirm, showChanges()}
	case undecided:
		q.choices = []choice{{"confirm", "Review the differences", "between your versions and osf's"}}
	default:
		q.choices = []choice{{"confirm", "Leave it as it is", ""}}
	}
	q.choices = append(q.choices, choice{"change", "Change my choices", "harnesses, models and extras"})
	other := slices.IndexFunc(w.Sites, func(site harnesses.Site) bool { return site.Global != w.site.Global })
	if other >= 0 {
		q.choices = append(q.choices, elsewhere(w.Sites[other]))
	}
	if !w.plan.Empty() || undecided {
		q.choices = append(q.choices, cancellation())
	}
	switch answer, err := w.decide(q); {
	case err != nil:
		return nil, err
	case answer == "change":
		return w.askHarnesses, nil
	case answer == "elsewhere":
		return w.open(w.Sites[other]), nil
	case undecided:
		return w.review, nil
	}
	return w.apply, nil
}

func elsewhere(site harnesses.Site) choice {
	if site.Global {
		return choice{"elsewhere", "Set up all my projects", "the global install"}
	}
	return choice{"elsewhere", "Set up this project", place(site)}
}

// suggest gives a site with no recorded choices its first answers. Flags outrank them.
func (w *wizard) suggest() {
	if !w.site.Global {
		w.global = settingsOf(w.site.GlobalSite())
	}
	if len(w.Request.Harnesses) == 0 {
		w.request.Harnesses = w.likelyHarnesses()
	}
	flagged := func(name string) bool {
		return slices.ContainsFunc(slices.Concat(w.Request.With, w.Request.Without), named(name))
	}
	for option, on := range w.global.Config.Options {
		if _, chosen := w.recorded.Config.Options[option]; !chosen && !flagged(string(option)) {
			w.toggle(string(option), on)
		}
	}
	for _, preset := range w.global.Config.MCP {
		if !flagged(preset) {
			w.toggle(preset, true)
		}
	}
}

// suggestModels offers the global models for those of the plan's roles that have none yet.
func (w *wizard) suggestModels() {
	for slot, id := range w.global.Models {
		_, chosen := w.recorded.Models[slot]
		_, given := w.plan.Models[slot]
		if !chosen && !given && id != settings.Inherit && slices.Contains(w.plan.Pack.Roles(), slot.Role) {
			w.models[slot] = id
		}
	}
}

// likelyHarnesses returns those in use at the site, else those of the global install, else those on PATH.
func (w *wizard) likelyHarnesses() []string {
	var used, runnable []string
	for _, h := range harnesses.All() {
		if _, found := h.Trace(w.site); found {
			used = append(used, h.Name)
		}
		if _, found := h.Program(); found {
			runnable = append(runnable, h.Name)
		}
	}
	for _, names := range [][]string{used, w.global.Config.Harnesses, runnable} {
		if len(names) > 0 {
			return names
		}
	}
	return nil
}

// named matches a name as a flag may spell it.
func named(name string) func(string) bool {
	return func(flag string) bool { return settings.Normalize(flag) == name }
}
