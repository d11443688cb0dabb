package validate

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"strings"

	"osf/assets"
	"osf/harnesses"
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
	for _, e := range listing.strays {
		r.adviseOnStray(e, rules)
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

// adviseOnStray tells a definition in the wrong form from notes by its description.
func (c *checker) adviseOnStray(e *entry, rules *harnesses.FolderRules) {
	switch at := (place{path: e.real}); {
	case !e.file.as(rules).fields.Get("description").Exists():
	case rules.Category == harnesses.Skills:
		c.advise(at, MisplacedFile, "this looks like a skill, but a skill is a folder, so harnesses may skip it", "move it to "+path.Join(e.relative, assets.SkillFile))
	default:
		c.advise(at, MisplacedFile, fmt.Sprintf("only %s files define %ss in this folder", rules.Extension, rules.Category), "rewrite it as "+e.relative+rules.Extension)
	}
}

func (r *reader) readDefinition(source *harnesses.Source, e *entry) {
	rules, f := source.Folder, e.file.as(source.Folder)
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
