package validate

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"osf/assets"
	"osf/harnesses"
	"osf/harnesses/configfile"
)

func (r *reader) readFolder(source *harnesses.Source) {
	rules, listing := source.Folder, r.folders[idOf(source)]
	skips := about(rules.Category, &harnesses.Effect{Harm: harnesses.Skipped})
	for _, broken := range listing.broken {
		if at := (place{path: broken.Path}); errors.Is(broken, errLoop) || errors.Is(broken, errTooMany) {
			r.advise(at, Unreadable, "the folder was not checked to its end: "+broken.Err.Error(), "remove the link, or what does not belong there")
		} else {
			r.object(at, Unreadable, skips, "the folder cannot be read: "+broken.Err.Error(), remedy(broken))
		}
	}
	for _, file := range listing.miscased {
		r.object(place{path: file}, MisplacedFile, skips, "a skill's file must be called "+assets.SkillFile+", in capitals", "rename it")
	}
	for _, e := range listing.entries {
		base, at := path.Base(e.relative), place{path: e.real}
		switch nested := rules.Flat && base != e.relative; {
		case rules.Ignored != "" && strings.HasPrefix(base, rules.Ignored), e.file.bare && strings.EqualFold(base, "README"), nested && source.Foreign:
		case nested:
			r.object(at, MisplacedFile, skips, "it lies in a subfolder", "move it directly into "+r.site.Show(source.Path))
		case rules.NoLinks && e.isLink:
			r.object(at, MisplacedFile, skips, assets.SkillFile+" is a symbolic link", "link the skill's folder instead")
		case r.readable(e.file, skips):
			r.readDefinition(source, e)
		}
	}
}

func (r *reader) readDefinition(source *harnesses.Source, e *entry) {
	rules, f := source.Folder, e.file.as(source.Folder.Repair)
	d := &definition{category: rules.Category, name: path.Base(e.relative), fields: f.fields, file: f, source: source}
	if d.category != harnesses.Skills {
		d.name = strings.ReplaceAll(e.relative, "/", cmp.Or(rules.Separator, "/"))
	}
	if own := f.fields.Get("name").Str; rules.Named && own != "" {
		d.name = own
	}
	r.definitions = append(r.definitions, d)

	unparsable := about(d.category, rules.Unparsable)
	switch {
	case f.bom && rules.Refuses&harnesses.ByteOrderMark != 0:
		r.object(place{path: f.path, line: 1}, FrontmatterSyntax, unparsable, causeBOM, fixBOM)
		d.lost = true
	case f.syntax != nil:
		at, code := place{path: f.path, line: f.syntax.Line}, ConfigSyntax
		if f.markdown {
			at.line, code = at.line+1, FrontmatterSyntax
		}
		cause, fix := explain(f.syntax)
		r.object(at, code, unparsable, cause, fix)
		d.lost = unparsable.Harm >= harnesses.Skipped
	default:
		d.lost = r.fit(f, d.category, nil, f.fields, rules.Shape, rules.Invalid) >= harnesses.Skipped
		if d.category == harnesses.Skills && !d.lost && !e.file.advised {
			e.file.advised = true
			r.adviseOnSkill(e, f, rules.Namespaces)
		}
	}
}

// checkDuplicates reports names that are defined twice, in one finding for each pair of places.
func (r *reader) checkDuplicates() {
	for _, category := range []harnesses.Category{harnesses.Agents, harnesses.Commands, harnesses.Skills} {
		var pairs [][2]string
		clashes := map[[2]string][][2]*definition{}
		names, layers := r.loaded(category)
		for _, name := range names {
			// An agent's config entry is there to amend its file.
			whole := slices.DeleteFunc(layers[name], func(d *definition) bool { return category == harnesses.Agents && d.section != nil })
			for i := 1; i < len(whole); i++ {
				if low, high := whole[i-1], whole[i]; clash(low, high) {
					pair := [2]string{low.source.Path, high.source.Path}
					if clashes[pair] == nil {
						pairs = append(pairs, pair)
					}
					clashes[pair] = append(clashes[pair], [2]*definition{low, high})
				}
			}
		}
		for _, pair := range pairs {
			r.reportClashes(clashes[pair])
		}
	}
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

func (r *reader) reportClashes(clashes [][2]*definition) {
	low, high := clashes[0][0], clashes[0][1]
	effect, copies := nuisance("use only this one"), false
	if rules := high.source.Folder; rules != nil {
		effect, copies = rules.Twice, rules.NoCopies
	}
	var names []string
	ours := r.inProject(low.source.Path) != r.inProject(high.source.Path)
	for _, pair := range clashes {
		names = append(names, pair[1].name)
		ours = ours && strings.HasPrefix(pair[1].name, "osf")
	}
	subject, other := fmt.Sprintf("the %s %s is", high.category, names[0]), low.file.path
	if len(names) > 1 {
		subject, other = fmt.Sprintf("the %ss %s are", high.category, some(names)), low.source.Path
	}
	cause, fix := subject+" also defined, differently, in "+r.site.Show(other), "remove or rename one of the two, or make them the same"
	if copies {
		cause, fix = subject+" also defined in "+r.site.Show(other), "remove or rename one of the two"
	}
	if ours {
		fix = "remove the global install with `osf uninstall --global --harness " + r.harness.Name + "`"
		if !copies {
			fix += ", or bring both to one version with `osf --global` and `osf --project`"
		}
	}
	r.object(high.place(), Duplicate, effect, cause, fix)
}
