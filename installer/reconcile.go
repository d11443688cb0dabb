package installer

import (
	"slices"

	"osf/harnesses"
)

// want is a wanted unit, as it will be recorded.
type want struct {
	record
	content []byte
	anchor  string
	// side is the user's answer, should they have another version.
	side Side
}

func (b *builder) want(u harnesses.Unit) want {
	r := record{Kind: u.Kind, Path: b.site.Show(u.Path), Key: u.Key, Hash: hashAs(u.Kind, u.Content), Executable: u.Executable}
	w := want{record: r, content: u.Content, side: b.side(u.Location)}
	if u.Anchor != "" {
		w.anchor = b.site.Show(u.Anchor)
	}
	return w
}

// side returns the user's answer for the unit at a location.
func (b *builder) side(at harnesses.Location) Side {
	if b.request.Force {
		return New
	}
	return b.request.Answers[Change{Path: b.site.Show(at.Path), Key: at.Key}.Name()]
}

// reconcile brings the site in line with units. What is no longer wanted goes
// first, because something wanted may need its place.
func (b *builder) reconcile(units []harnesses.Unit) error {
	var wants, supporting []want
	homes := map[recordID]bool{}
	for _, u := range units {
		if u.Kind == harnesses.Entry {
			homes[b.entryID(u.Location)] = true
		}
	}
	for _, u := range units {
		u, needed, err := b.place(u, homes)
		if err != nil {
			return err
		}
		w := b.want(u)
		switch id := w.id(); {
		case !needed || b.wanted[id]:
		case w.anchor != "":
			b.wanted[id], supporting = true, append(supporting, w)
		default:
			b.wanted[id], wants = true, append(wants, w)
		}
	}
	b.keepElsewhere()
	if err := b.releaseUnwanted(func(r record) bool { return !b.isWaiting(r) }); err != nil {
		return err
	}
	if err := b.dismantleHosts(); err != nil {
		return err
	}
	if err := b.settleAll(wants); err != nil {
		return err
	}
	theirs := map[string]bool{}
	for _, c := range b.plan.With(Kept) {
		theirs[c.Path] = true
	}
	supporting = slices.DeleteFunc(supporting, func(w want) bool {
		if theirs[w.anchor] {
			b.carry(w.id())
		}
		return theirs[w.anchor]
	})
	if err := b.settleAll(supporting); err != nil {
		return err
	}
	return b.parkConflicts()
}

// settleAll settles each unit once, however many of the user's links lead to it.
func (b *builder) settleAll(wants []want) error {
	type spot struct {
		file *file
		id   recordID
	}
	done := map[spot]bool{}
	for _, w := range wants {
		s, err := b.slot(w.record)
		if err != nil {
			return err
		}
		at := spot{s.file, record{Kind: w.Kind, Key: w.Key, Hash: w.Hash}.id()}
		if done[at] {
			continue
		}
		done[at] = true
		if err := b.settle(w); err != nil {
			return err
		}
	}
	return nil
}

// settle decides what becomes of one wanted unit, and carries that out on the plan's view of the disk.
func (b *builder) settle(w want) error {
	s, err := b.slot(w.record)
	if err != nil {
		return err
	}
	if s.blocked() {
		b.carry(w.id())
		b.report(w.record, Change{Action: Kept, Note: blockedNote})
		return nil
	}
	mine, found, err := s.read()
	if err != nil {
		return b.site.FileError(s.file.path, err)
	}
	old, ours := b.recorded(w, mine, found)
	w.Replaced, b.bases[w.Hash] = old.Replaced, w.content
	action, content := b.decide(s, w, old, ours, mine, found)
	change := Change{Action: action}
	switch action {
	case Kept, Conflict, Edited:
		change.mine, change.theirs = mine, w.content
	case Merge:
		s.file.holdsUserText = true
	case Replace:
		w.Replaced = w.Replaced || !ours
		b.plan.displaced = append(b.plan.displaced, displacement{Unit: w.id(), Hash: hashAs(w.Kind, mine), Original: !ours, file: s.file})
	}
	if action == Conflict {
		b.new.put(old)
	} else if ours || action.Writes() {
		b.new.put(w.record)
	}
	if action.Writes() {
		if err := s.write(content); err != nil {
			return b.site.FileError(s.file.path, err)
		}
	}
	// The user may have set the run bit, so it follows the pack only when the pack changes it.
	fresh := action == Add || action == Repair || action == Replace
	flipped := ours && action != Conflict && old.Executable != w.Executable
	if w.Kind == harnesses.File && (fresh || flipped) {
		s.file.after = s.file.after.withExecutable(w.Executable)
	}
	b.report(w.record, change)
	return nil
}

// recorded returns the old record of a wanted unit whose content on disk is mine.
func (b *builder) recorded(w want, mine []byte, found bool) (old record, ours bool) {
	old, ours = b.old.records[w.id()]
	switch {
	case !ours && found && b.rebuilding && !b.isSetting(w.record):
		return b.adopt(w.record), true
	case old.Next != "":
		if found && hashAs(w.Kind, mine) == old.Next {
			old.Hash = old.Next
		}
		old.Next = ""
		b.old.put(old)
	}
	return old, ours
}

// decide is the ownership table. For an action that writes, it also returns the content.
func (b *builder) decide(s slot, w want, old record, ours bool, mine []byte, found bool) (Action, []byte) {
	if !found {
		if ours {
			return Repair, w.content
		}
		return Add, w.content
	}
	switch onDisk := hashAs(w.Kind, mine); {
	case onDisk == w.Hash:
		return Current, nil
	case ours && onDisk == old.Hash:
		return Update, w.content
	case w.side == New:
		return Replace, w.content
	case !ours:
		return Kept, nil
	case w.Hash == old.Hash:
		return Edited, nil
	}
	if base, known := b.base(old); known {
		if merged, clean := s.merge(base, mine, w.content); clean {
			return Merge, merged
		}
	}
	if w.side == Mine {
		return Edited, nil
	}
	return Conflict, nil
}
