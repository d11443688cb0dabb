package validate

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"osf/assets"
	"osf/harnesses"
	"osf/harnesses/configfile"
)

// An overlap is two places that define the same names. installs is whether osf wrote both.
type overlap struct {
	low, high string
	installs  bool
}

// checkDuplicates reports names that are defined twice, in one finding for each overlap.
func (r *reader) checkDuplicates() {
	for _, category := range []harnesses.Category{harnesses.Agents, harnesses.Commands, harnesses.Skills} {
		var overlaps []overlap
		clashes := map[overlap][][2]*definition{}
		names, layers := r.loaded(category)
		for _, name := range names {
			// An agent's config entry is there to amend its file.
			whole := slices.DeleteFunc(layers[name], func(d *definition) bool { return category == harnesses.Agents && d.section != nil })
			for i := 1; i < len(whole); i++ {
				low, high := whole[i-1], whole[i]
				// osf renders a command differently for each harness, and each prefers its own.
				if foreign := low.source.Foreign || high.source.Foreign; !clash(low, high) || foreign && category == harnesses.Commands && r.isFromPack(name) {
					continue
				}
				o := overlap{low: low.source.Path, high: high.source.Path}
				o.installs = r.inProject(o.low) != r.inProject(o.high) && r.isFromPack(name)
				if clashes[o] == nil {
					overlaps = append(overlaps, o)
				}
				clashes[o] = append(clashes[o], [2]*definition{low, high})
			}
		}
		for _, o := range overlaps {
			r.reportClashes(o, clashes[o])
		}
	}
}

func (c *checker) isFromPack(name string) bool {
	return strings.HasPrefix(name, assets.Prefix) ||
		slices.ContainsFunc(c.setup.Pack.Commands, func(command assets.Command) bool { return command.Typed() == name }) ||
		slices.ContainsFunc(c.setup.Pack.Skills, func(skill assets.Skill) bool { return skill.Name == name })
}

func clash(low, high *definition) bool {
	switch {
	case low.section != nil && high.section != nil:
		return !configfile.Equal([]byte(low.fields.Raw), []byte(high.fields.Raw))
	case low.section != nil || high.section != nil:
		return true
	case low.file.digest != high.file.digest:
		return true
	case !high.source.Folder.NoCopies:
		return false
	}
	a, errA := os.Stat(low.file.path)
	b, errB := os.Stat(high.file.path)
	return errA == nil && errB == nil && !os.SameFile(a, b)
}

func (r *reader) reportClashes(o overlap, clashes [][2]*definition) {
	low, high := clashes[0][0], clashes[0][1]
	effect, copies := nuisance("use only this one"), false
	if rules := high.source.Folder; rules != nil {
		effect, copies = rules.Twice, rules.NoCopies
	}
	var names []string
	for _, pair := range clashes {
		names = append(names, pair[1].name)
	}
	subject, other := fmt.Sprintf("the %s %s is", high.category, names[0]), low.file.path
	if len(names) > 1 {
		subject, other = fmt.Sprintf("the %ss %s are", high.category, some(names)), o.low
	}
	cause, fix := subject+" also defined, differently, in "+r.site.Show(other), "remove or rename one of the two, or make them the same"
	if copies {
		cause, fix = subject+" also defined in "+r.site.Show(other), "remove or rename one of the two"
	}
	if o.installs {
		only := " --harness " + r.harness.Name
		if shared := r.site.GlobalSite().SkillsDir(); o.low == shared || o.high == shared { // They stay while any harness has a global install.
			only = ""
		}
		fix = "remove the global install with `osf uninstall --global" + only + "`"
		if !copies {
			fix = "bring both installs to the same version and settings with `osf --global` and `osf --project`, or " + fix
		}
	}
	r.object(high.place(), Duplicate, effect, cause, fix)
}
