package installer

// releaseUnwanted lets go of each recorded unit that is not wanted and that match selects.
func (b *builder) releaseUnwanted(match func(record) bool) error {
	for _, r := range b.old.sorted() {
		if r.isUnit() && !b.wanted[r.id()] && match(r) {
			if err := b.release(r); err != nil {
				return err
			}
		}
	}
	return nil
}

// keepElsewhere leaves alone what a global install put where a variable then pointed. People
// keep a folder for each account, and a run for one of them must not empty the others.
func (b *builder) keepElsewhere() {
	for id, r := range b.old.records {
		if b.site.Global && r.Kind != folderKind && !b.places.allow(r.Kind, b.site.Resolve(r.Path)) {
			b.wanted[id] = true
			b.new.put(r)
		}
	}
}

// release removes a unit if it is still as osf wrote it. Otherwise it becomes the user's.
func (b *builder) release(r record) error {
	s, err := b.slot(r)
	if err != nil {
		return err
	}
	if s.blocked() {
		b.report(r, Change{Action: Left, Note: blockedNote})
		return nil
	}
	b.plan.litter = append(b.plan.litter, tempPath(s.file.real))
	mine, found, err := s.read()
	change := Change{Action: Remove}
	switch {
	case err != nil:
	case !found:
		return nil
	case !r.matches(hashAs(r.Kind, mine)):
		change = Change{Action: Left, Note: "you edited it"}
		if b.isSetting(r) && len(b.wanted) > 0 {
			b.new.put(r) // see droppedRoles
		}
	case r.Replaced:
		if original, saved := backupsOf(b.site).original(r.id()); saved {
			change, err = Change{Action: PutBack}, s.putBack(original)
			break
		}
		change.Note = "what it replaced is in no backup on this machine"
		fallthrough
	default:
		err = s.remove(mine)
	}
	if err != nil {
		return b.site.FileError(s.file.path, err)
	}
	b.report(r, change)
	return nil
}
