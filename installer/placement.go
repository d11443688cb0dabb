package installer

import (
	"path/filepath"
	"slices"

	"osf/harnesses"
)

func (b *builder) entryID(at harnesses.Location) recordID {
	return record{Kind: harnesses.Entry, Path: b.site.Show(at.Path), Key: at.Key}.id()
}

// place decides where a unit belongs, and whether it is needed at all. An entry goes
// where the user has one of its name, so that it never shadows theirs, or else
// stays where it is. homes are the locations that the wanted entries ask for.
func (b *builder) place(u harnesses.Unit, homes map[recordID]bool) (harnesses.Unit, bool, error) {
	if u.Kind == harnesses.Link {
		target, needed, err := b.linkTarget(u)
		u.Content = target
		return u, needed, err
	}
	if u.Shadows.Path != "" && b.hidesTheirs(u, homes) {
		return u, false, nil
	}
	if len(u.Rivals) == 0 && !u.OnlyInNewFile {
		return u, true, nil
	}
	var ours, theirs []harnesses.Location
	forced := false
	for _, at := range append(slices.Clip(u.Rivals), u.Location) {
		doc, err := b.Config(at.Path)
		if err != nil {
			return u, false, err
		}
		id := b.entryID(at)
		r, recorded := b.old.records[id]
		switch {
		case homes[id] && !at.Equal(u.Location) && (recorded || b.request.Force):
			// It is another harness's entry of ours, or is about to be.
		case recorded:
			ours, forced = append(ours, at), forced || r.Replaced
		case doc.Get(at.Key).Exists():
			theirs = append(theirs, at)
		}
	}
	switch {
	case len(theirs) > 0 && !forced && !u.OnlyInNewFile:
		u.Location = theirs[0]
	case slices.ContainsFunc(ours, u.Equal):
	case len(ours) > 0:
		u.Location = ours[0]
	case u.OnlyInNewFile:
		return u, !b.Exists(u.Path), nil
	}
	return u, true, nil
}

// hidesTheirs reports whether u would shadow a different entry of the user's. It goes by what
// the plan will leave there, since the same run may update, replace or give back that entry.
func (b *builder) hidesTheirs(u harnesses.Unit, homes map[recordID]bool) bool {
	doc, err := b.Config(u.Shadows.Path)
	if err != nil { // the harness cannot read it either
		return false
	}
	entry := doc.Get(u.Shadows.Key)
	if !entry.Exists() {
		return false
	}
	id, hash := b.entryID(u.Shadows), hashAs(harnesses.Entry, []byte(entry.Raw))
	if r, recorded := b.old.records[id]; recorded && r.matches(hash) {
		return r.Replaced && !homes[id]
	}
	replaced := homes[id] && b.side(u.Shadows) == New
	return !replaced && hash != hashAs(harnesses.Entry, u.Content)
}

// linkTarget returns the relative target for a link unit. It reports false
// when the user's own links already make the two folders one.
func (d *disk) linkTarget(u harnesses.Unit) ([]byte, bool, error) {
	from, err := d.folder(filepath.Dir(u.Path))
	if err != nil {
		return nil, false, err
	}
	to, err := d.folder(filepath.Dir(string(u.Content)))
	if err != nil {
		return nil, false, err
	}
	target, err := filepath.Rel(from.real, filepath.Join(to.real, filepath.Base(string(u.Content))))
	return []byte(filepath.ToSlash(target)), from.real != to.real, err
}
