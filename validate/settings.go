package validate

import (
	"fmt"
	"slices"
	"strconv"

	"osf/harnesses"
	"osf/settings"
)

// loadSettings reads osf's own two files, as far as they can be read.
func (c *checker) loadSettings(formerRoles []string) {
	config, models := c.settingsFile(settings.ConfigFile), c.settingsFile(settings.ModelsFile)
	if config.doc == nil && models.doc == nil {
		return
	}
	if config.doc != nil {
		var problems settings.Problems
		c.setup.Config, problems = settings.ReadConfig(config.path, config.doc, harnesses.Known(nil))
		c.addProblems(problems)
	}
	known := harnesses.Known(nil)
	if pack, err := c.site.WholePack(c.setup.Config.Packs); err != nil {
		c.refuse(config.place([]string{"packs"}), Settings, err.Error(), "correct the pack, and run osf again")
	} else {
		c.setup.Pack, known.Roles = pack, append(pack.Roles(), formerRoles...)
		c.checkWithout(config)
		c.addProblems(c.setup.Config.Review.Check(pack.Roles()))
	}
	if models.doc != nil {
		var problems settings.Problems
		c.setup.Models, problems = settings.ReadModels(models.path, models.doc, known)
		c.addProblems(problems)
	}
}

func (c *checker) settingsFile(name string) *file {
	f := c.config(c.site.SettingsFile(name))
	switch {
	case f.syntax != nil:
		cause, fix := explain(f.syntax)
		c.refuse(place{path: f.path, line: f.syntax.Line}, ConfigSyntax, cause+"; osf will not install", fix)
	case f.err != nil && !f.missing():
		c.refuse(place{path: f.path}, Unreadable, "the file cannot be read: "+c.site.FileError(f.path, f.err).Reason, remedy(f.err))
	}
	return f
}

func (c *checker) addProblems(problems settings.Problems) {
	for _, p := range problems {
		if at := (place{path: p.File, line: p.Line}); p.Harmless {
			c.advise(at, Settings, p.Message+"; osf will ignore it", p.Fix)
		} else {
			c.refuse(at, Settings, p.Message+"; osf will not install", p.Fix)
		}
	}
}

// checkWithout finds misspelt skills. A name that resembles none may be of a skill that the pack once had.
func (c *checker) checkWithout(config *file) {
	var skills []string
	for _, skill := range c.setup.Pack.Skills {
		skills = append(skills, skill.Name)
	}
	for i, name := range c.setup.Config.Without {
		if meant, ok := settings.Nearest(name, skills); ok && meant != name {
			c.advise(config.place([]string{"without", strconv.Itoa(i)}), Settings,
				fmt.Sprintf("unknown skill %q; osf will leave nothing out", name), fmt.Sprintf("did you mean %q?", meant))
		}
	}
}

func (c *checker) checkPrerequisites() {
	config := c.setup.Config
	config.Harnesses = slices.DeleteFunc(slices.Clone(config.Harnesses), func(name string) bool {
		return !slices.ContainsFunc(c.harnesses, func(h *harnesses.Harness) bool { return h.Name == name })
	})
	if len(config.Harnesses) == 0 {
		return
	}
	for _, need := range harnesses.Prerequisites(c.site.Env, config) {
		if c.needs[need.Name] = need.Met; !need.Met {
			c.advise(place{path: c.site.SettingsFile(settings.ConfigFile)}, Prerequisite,
				fmt.Sprintf("%s was not found, so %s will not work", need.Name, need.For), need.Fix)
		}
	}
}
