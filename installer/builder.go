package installer

import (
	"errors"
	"fmt"
	"sync"

	"osf/harnesses"
	"osf/settings"
)

// builder works out a plan: it turns the old lock into the new one, editing its view of the disk as it goes.
type builder struct {
	*disk
	request  Request
	plan     *Plan
	old, new lock
	// wanted holds the units that are to stay. Every other one in the old lock is let go.
	wanted map[recordID]bool
	// bases are the contents of the wanted units, and oldBases those of the recorded ones.
	bases         bases
	oldBases      func() bases
	settingsFiles [2]string
	// rebuilding is set when the old lock was lost or damaged, and the user has asked for a new one.
	rebuilding bool
}

func newBuilder(site harnesses.Site, request Request) (*builder, error) {
	d := newDisk(site)
	p := &Plan{Site: site, disk: d}
	b := &builder{
		disk: d, request: request, plan: p, wanted: map[recordID]bool{}, bases: bases{},
		oldBases:      sync.OnceValue(func() bases { return readBases(p.bases) }),
		settingsFiles: [2]string{site.Show(site.SettingsFile(settings.ConfigFile)), site.Show(site.SettingsFile(settings.ModelsFile))},
	}
	var err error
	if p.lock, err = d.ledger(lockFile); err != nil {
		return nil, err
	}
	if p.bases, err = d.ledger(basesFile); err != nil {
		return nil, err
	}
	b.old, err = d.readLock(p.lock)
	if p.lock.before.shape == absent && p.bases.before.shape != absent {
		err = site.FileError(p.lock.path, fmt.Errorf("the lock is missing; %w", errDamaged))
	}
	if b.rebuilding = request.RebuildLock && (errors.Is(err, errDamaged) || p.lock.before.shape == absent); b.rebuilding {
		b.old, err = d.salvageLock(p.lock), nil
	}
	p.Installed = b.old.Osf
	b.new = lock{b.old.lockHeader, map[recordID]record{}}
	b.new.Version = lockVersion
	return b, err
}

// carry keeps the old record, if there is one, in the new lock.
func (b *builder) carry(id recordID) {
	if r, recorded := b.old.records[id]; recorded {
		b.new.records[id] = r
	}
}

// base returns the content that a recorded hash was made from.
func (b *builder) base(r record) ([]byte, bool) {
	content, found := b.oldBases()[r.Hash]
	return content, found && hashAs(r.Kind, content) == r.Hash
}

// report adds a decision to the plan. The settings hold the user's choices, and are not reported on.
func (b *builder) report(r record, change Change) {
	if !b.isSetting(r) || !r.isUnit() {
		change.Path, change.Key, change.kind = r.Path, r.Key, r.Kind
		b.plan.Changes = append(b.plan.Changes, change)
	}
}

// finish completes the plan with the lock, the merge bases and the folders.
func (b *builder) finish() (*Plan, error) {
	p := b.plan
	b.closeHosts()
	installed := len(b.new.records) > 0
	p.lock.after, p.bases.after = snapshot{}, snapshot{}
	if installed {
		// The lock's text has to wait for the folders, which need to know that it will exist.
		p.lock.after, p.bases.after = p.lock.before.withData(nil), p.bases.before.withText(b.keptBases().encode())
	} else {
		p.litter = append(p.litter, tempPath(p.lock.real), tempPath(p.bases.real))
	}
	if err := b.planFolders(); err != nil {
		return nil, err
	}
	if installed {
		p.lock.after = p.lock.before.withText(b.new.encode())
		p.interim = p.lock.after.data
		if p.lock.before.shape != absent && p.lock.changed() {
			p.interim = p.lock.before.withText(b.old.until(b.new).encode()).data
		}
	}
	for _, f := range b.order {
		if f.changed() && f.link != "" {
			if err := checkLink(b.site, f.link, f.real, madeHere, unknown); err != nil {
				return nil, err
			}
		}
	}
	return p, nil
}

// keptBases returns the base of each unit in the new lock that could ever be merged.
func (b *builder) keptBases() bases {
	kept := bases{}
	for _, r := range b.new.records {
		if !r.isUnit() || r.Kind == harnesses.Link || r.Kind == harnesses.Element || b.isSetting(r) {
			continue
		}
		content, found := b.bases[r.Hash]
		if !found {
			content, found = b.base(r)
		}
		if found {
			kept[r.Hash] = content
			b.plan.ourWords = append(b.plan.ourWords, content)
		}
	}
	return kept
}
