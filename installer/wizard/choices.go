package wizard

import (
	"slices"
	"strings"

	"osf/harnesses"
	"osf/installer"
	"osf/settings"
)

func (w *wizard) askHarnesses() (step, error) {
	before := w.plan.Config.Harnesses
	q := question{
		stage: stageHarnesses, multiple: true, required: true, answer: before,
		title: "Which harnesses should get the workflow?",
		hint:  "osf adds agents, skills and commands to each. Nothing is written until you confirm, and what is already yours stays.",
	}
	for _, h := range harnesses.All() {
		q.choices = append(q.choices, choice{h.Name, h.Title, w.evidence(h)})
	}
	if err := w.ask(&q); err != nil {
		return nil, err
	}
	w.request.Harnesses = q.answer
	w.request.DropHarnesses = without(slices.Concat(w.request.DropHarnesses, before), q.answer...)
	return w.askPlace, w.replan()
}

// evidence says why the user may want a harness.
func (w *wizard) evidence(h *harnesses.Harness) string {
	var reasons []string
	trace, used := h.Trace(w.site)
	switch {
	case slices.Contains(w.recorded.Config.Harnesses, h.Name):
		reasons = append(reasons, "chosen before")
	case slices.ContainsFunc(w.Request.Harnesses, named(h.Name)):
		reasons = append(reasons, "named by --harness")
	case used:
		reasons = append(reasons, "found "+trace)
	case slices.Contains(w.global.Config.Harnesses, h.Name):
		reasons = append(reasons, "in your global install")
	}
	if _, found := h.Program(); found {
		reasons = append(reasons, "on your PATH")
	}
	if len(reasons) == 0 && slices.Contains(w.plan.Config.Harnesses, h.Name) {
		return "the default, since no harness was found"
	}
	return strings.Join(reasons, ", ")
}

// askPlace is for a first install. After that, the first screen offers the other place.
func (w *wizard) askPlace() (step, error) {
	if len(w.Sites) == 1 || slices.ContainsFunc(w.Sites, installer.IsInstalled) {
		return w.askModels, nil
	}
	project, global := w.Sites[0], w.Sites[1]
	answer, err := w.pick(question{
		stage: stagePlace, answer: []string{w.site.Root},
		title: "Where should it go?",
		hint:  "A project install can be committed, so that your team shares it. A global one lives in your home folder and is yours alone.",
		choices: []choice{
			{project.Root, "This project", place(project)},
			{global.Root, "All my projects", "a global install"},
		},
	})
	if err != nil {
		return nil, err
	}
	if w.site = project; answer == global.Root {
		w.site = global
	}
	return w.askModels, nil
}

func place(site harnesses.Site) string {
	if site.Global {
		return "all your projects, from your home folder"
	}
	return site.GlobalSite().Show(site.Root)
}

func (w *wizard) askExtras() (step, error) {
	if err := w.replan(); err != nil {
		return nil, err
	}
	q := question{
		stage: stageExtras, multiple: true, answer: w.extras(),
		title: "Which extras do you want?",
		hint:  "All are optional, and you can change them later by running osf again.",
	}
	for _, name := range w.options() {
		q.choices = append(q.choices, choice{name, name, settings.Option(name).Purpose()})
	}
	for _, server := range harnesses.Presets() {
		q.choices = append(q.choices, choice{server.Name, server.Name, "MCP server: " + server.Purpose})
	}
	before := q.answer
	if err := w.ask(&q); err != nil {
		return nil, err
	}
	for _, c := range q.choices {
		if on := slices.Contains(q.answer, c.value); on != slices.Contains(before, c.value) {
			w.toggle(c.value, on)
		}
	}
	return w.askPrerequisites, nil
}

// options names those on offer. Engram is of no use where every harness has its own memory.
func (w *wizard) options() []string {
	if slices.ContainsFunc(w.chosen(), func(h *harnesses.Harness) bool { return h.Memory == "" }) {
		return settings.OptionNames()
	}
	return without(settings.OptionNames(), string(settings.Engram))
}

// extras names the options and MCP presets that are on.
func (w *wizard) extras() []string {
	on := slices.DeleteFunc(w.options(), func(name string) bool { return !w.plan.Config.On(settings.Option(name)) })
	return append(on, w.plan.Config.MCP...)
}

// toggle switches an option or an MCP preset, whatever was said of it before.
func (w *wizard) toggle(name string, on bool) {
	r := &w.request
	r.With, r.Without, r.MCP = without(r.With, name), without(r.Without, name), without(r.MCP, name)
	if on {
		r.With = append(r.With, name)
	} else {
		r.Without = append(r.Without, name)
	}
}

// without returns a copy of list that lacks names.
func without(list []string, names ...string) []string {
	return slices.DeleteFunc(slices.Clone(list), func(item string) bool { return slices.Contains(names, settings.Normalize(item)) })
}

func (w *wizard) askPrerequisites() (step, error) {
	if err := w.replan(); err != nil {
		return nil, err
	}
	for missing := w.plan.Missing(); len(missing) > 0; missing = w.plan.Missing() {
		q := question{
			stage:   stageExtras,
			title:   "Your choices need something that this machine lacks",
			hint:    "osf runs none of these commands. Run them now or after the install. An export goes into your shell's profile.",
			choices: []choice{{"continue", "Continue", "osf lists them again at the end"}},
		}
		if slices.ContainsFunc(missing, func(p harnesses.Prerequisite) bool { return !p.InShell }) {
			q.choices = append(q.choices, choice{"check", "Check again", ""})
		}
		for _, p := range missing {
			q.body = append(q.body, line{text: p.Describe(), tone: heading}, line{text: "  " + p.Fix})
		}
		if answer, err := w.pick(q); err != nil || answer == "continue" {
			return w.review, err
		}
		w.notice = "Still missing."
	}
	w.notice = ""
	return w.review, nil
}
