package installer

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// steps orders the writes so that a kill between any two loses nothing: the lock
// claims a unit before it is written, and lets go of it only after it is removed.
func (p *Plan) steps() []stage {
	holdsLock := func(dir string) bool { return p.lock != nil && isWithin(dir, p.lock.real) }
	var opening, removals, settings, folders, writes, closing []step
	for _, dir := range p.made {
		if holdsLock(dir) {
			opening = append(opening, p.makeFolder(dir))
		} else {
			folders = append(folders, p.makeFolder(dir))
		}
	}
	for _, path := range p.litter {
		removals = append(removals, step{do: func() error { _ = os.Remove(path); return nil }})
	}
	for _, f := range p.disk.order {
		switch {
		case !f.changed() || f == p.lock || f == p.bases:
		case f.after.shape == absent:
			removals = append(removals, p.change(f, f.before, f.after))
		case f.shared && filepath.Dir(f.path) == p.Site.SettingsDir():
			settings = append(settings, p.change(f, f.before, f.after))
		default:
			writes = append(writes, p.change(f, f.before, f.after))
		}
	}
	var last []step
	for _, dir := range slices.Backward(p.emptied) {
		if holdsLock(dir) {
			last = append(last, p.removeFolder(dir))
		} else {
			closing = append(closing, p.removeFolder(dir))
		}
	}
	if p.lock != nil {
		claim, release := p.ledgerSteps()
		opening, closing = append(opening, claim...), append(closing, release...)
	}
	return []stage{
		{steps: append(opening, settings...)},
		{steps: removals, parallel: true},
		{steps: folders},
		{steps: writes, parallel: true},
		{steps: append(closing, last...)},
	}
}

// ledgerSteps returns the writes to the lock and the bases that go before and after all others.
func (p *Plan) ledgerSteps() (before, after []step) {
	meanwhile := p.lock.before
	if p.interim != nil {
		meanwhile = meanwhile.withData(p.interim)
	}
	if !meanwhile.equal(p.lock.before) {
		before = append(before, p.change(p.lock, p.lock.before, meanwhile))
	}
	if !meanwhile.equal(p.lock.after) {
		after = append(after, p.change(p.lock, meanwhile, p.lock.after))
	}
	if p.bases.changed() {
		after = append(after, p.change(p.bases, p.bases.before, p.bases.after))
	}
	// The old bases are needed as long as the old hashes are, and a lock must outlast all it covers.
	if p.lock.after.shape == absent {
		slices.Reverse(after)
	}
	return before, after
}

func (p *Plan) change(f *file, from, to snapshot) step {
	// Whatever else is lost in a power cut, the pack can supply again.
	w := write{path: f.real, to: to, durable: f == p.lock || f.precious()}
	if f != p.lock && (f.shared || from.shape != absent) {
		w.check = func() error { return p.unchanged(f) }
	}
	s := step{
		do:   func() error { return p.describe(f.path, w.do()) },
		undo: write{path: f.real, to: from, durable: w.durable}.do,
	}
	if to.shape != absent {
		s.writes = f.real
	}
	return s
}

func (p *Plan) makeFolder(dir string) step {
	return step{
		do: func() error {
			if err := os.Mkdir(dir, 0o777); !errors.Is(err, fs.ErrExist) {
				return p.describe(dir, err)
			}
			return nil
		},
		undo: func() error { _ = os.Remove(dir); return nil },
	}
}

func (p *Plan) removeFolder(dir string) step {
	return step{
		// A folder that has gained a file since the plan was made stays.
		do:   func() error { _ = os.Remove(dir); return nil },
		undo: func() error { return os.MkdirAll(dir, 0o777) },
	}
}

func (p *Plan) describe(path string, err error) error {
	if err == nil || errors.Is(err, ErrStale) {
		return err
	}
	return p.Site.FileError(path, err)
}
