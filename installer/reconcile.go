package installer

import (
	"slices"
	"strings"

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
	w := want{record: r, content: u.Content, side: b.request.Answers[Change{Path: r.Path, Key: r.Key}.Name()]}
	if u.Anchor != "" {
		w.anchor = b.site.Show(u.Anchor)
	}
	if b.request.Force {
		w.side = New
	}
	return w
}

// reconcile brings the site in line with units. What is no longer wanted goes
// first, because something wanted may need its place.
func (b *builder) reconcile(units []harnesses.Unit) error {
	var wants, supporting []want
	for _, u := range units {
		u, needed, err := b.place(u)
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

// place decides where a unit belongs, and whether it is needed at all.
func (b *builder) place(u harnesses.Unit) (harnesses.Unit, bool, error) {
	if u.Kind == harnesses.Link {
		target, needed, err := b.linkTarget(u)
		u.Content = target
		return u, needed, err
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
		if r, recorded := b.old.records[record{Kind: u.Kind, Path: b.site.Show(at.Path), Key: at.Key}.id()]; recorded {
			ours, forced = append(ours, at), forced || r.Replaced
		} else if doc.Get(at.Key).Exists() {
			theirs = append(theirs, at)
		}
	}
	switch {
	case len(theirs) > 0 && !forced && !u.OnlyInNewFile:
		u.Location = theirs[0]
	case len(ours) > 0:
		u.Location = ours[0]
	case u.OnlyInNewFile:
		return u, !b.Exists(u.Path), nil
	}
	return u, true, nil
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
		if s.Path = ""; done[spot{s.file, s.id()}] {
			continue
		}
		done[spot{s.file, s.id()}] = true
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
		b.report(w.record, Change{Action: Kept, Note: "a link or a folder of yours stands here"})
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
	// The run bit follows the pack only when the pack changes it.
	if w.Kind == harnesses.File && (action == Add || action == Repair || action == Replace || ours && action != Conflict && old.Executable != w.Executable) {
		s.file.after = s.file.after.withExecutable(w.Executable)
	}
	b.report(w.record, change)
	return nil
}

// recorded returns the old record of a wanted unit whose content on disk is mine.
func (b *builder) recorded(w want, mine []byte, found bool) (old record, ours bool) {
	old, ours = b.old.records[w.id()]
	switch {
	case !ours && found && b.request.RebuildLock && !b.isSetting(w.record):
		// With no hash, it is ours as far as it matches the pack, and a conflict otherwise.
		return record{Kind: w.Kind, Path: w.Path, Key: w.Key}, true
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

// waitingPath is where the pack's version of a unit waits while it is in conflict.
func (b *builder) waitingPath(path string, key []string) string {
	name := strings.TrimLeft(path, "~/")
	if len(key) > 0 {
		name += "/" + strings.Join(key, ".") + ".json"
	}
	return b.site.SettingsFile(conflictsFolder + "/" + strings.ReplaceAll(name, ":", "-"))
}

func (b *builder) isWaiting(r record) bool {
	return isWithin(b.site.SettingsFile(conflictsFolder), b.site.Resolve(r.Path))
}

// parkConflicts keeps a copy of the pack's side of each conflict where no harness loads it.
func (b *builder) parkConflicts() error {
	decisions := b.plan.Changes
	for i, c := range decisions {
		if c.Action != Conflict {
			continue
		}
		at := harnesses.Location{Path: b.waitingPath(c.Path, c.Key)}
		w := b.want(harnesses.Unit{Kind: harnesses.File, Location: at, Content: readable(c.kind, c.theirs)})
		b.wanted[w.id()], decisions[i].Waiting = true, w.Path
		if err := b.settle(w); err != nil {
			return err
		}
	}
	b.plan.Changes = decisions // the copies are not news
	err := b.releaseUnwanted(b.isWaiting)
	b.plan.Changes = slices.DeleteFunc(b.plan.Changes, func(c Change) bool { return c.Action == Remove && b.isWaiting(record{Path: c.Path}) })
	return err
}
