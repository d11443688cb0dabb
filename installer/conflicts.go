package installer

import (
	"slices"
	"strings"

	"osf/harnesses"
)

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

// dropWaiting stops wanting the pack's version of each unit that is itself no longer wanted.
func (b *builder) dropWaiting() {
	for id, r := range b.old.records {
		if r.isUnit() && !b.wanted[id] {
			waiting := record{Kind: harnesses.File, Path: b.site.Show(b.waitingPath(r.Path, r.Key))}.id()
			delete(b.wanted, waiting)
			delete(b.new.records, waiting)
		}
	}
}
