package installer

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"osf/harnesses"
)

// ErrStale reports that a file changed between the making of a plan and its use. Nothing was written.
var ErrStale = errors.New("it changed while osf was working")

// Run makes a plan and applies it, while no other run can change the site. If a
// harness rewrites its config at that very moment, Run plans again.
func Run(ctx context.Context, site harnesses.Site, makePlan func() (*Plan, error)) (*Plan, error) {
	unlock, err := lockSite(ctx, site)
	if err != nil {
		return nil, err
	}
	defer unlock()
	const attempts = 5
	for attempt := 1; ; attempt++ {
		plan, err := makePlan()
		if err != nil {
			return nil, err
		}
		if err = plan.commit(); !errors.Is(err, ErrStale) || attempt == attempts {
			return plan, err
		}
	}
}

// Apply carries out a plan that was made earlier, unless something it read has changed since.
func (p *Plan) Apply(ctx context.Context) error {
	unlock, err := lockSite(ctx, p.Site)
	if err != nil {
		return err
	}
	defer unlock()
	if err := p.Fresh(); err != nil {
		return err
	}
	return p.commit()
}

// Fresh returns ErrStale if something that the plan read has changed since.
func (p *Plan) Fresh() error {
	for _, f := range p.disk.order {
		if f.before.shape != other {
			if err := p.unchanged(f); err != nil {
				return err
			}
		}
	}
	return nil
}

func lockSite(ctx context.Context, site harnesses.Site) (unlock func(), err error) {
	mutex, err := siteMutex(site)
	if err == nil {
		_, err = mutex.TryLockContext(ctx, 10*time.Millisecond)
	}
	if err != nil {
		return nil, fmt.Errorf("waiting for other runs of osf in %s: %w", site.Root, err)
	}
	return func() { _ = mutex.Close() }, nil
}

func (p *Plan) unchanged(f *file) error {
	now, err := look(f.real, maxLedger)
	if err != nil && f.before.shape != absent || !now.equal(f.before) {
		return p.Site.FileError(f.path, ErrStale)
	}
	return nil
}

func (p *Plan) commit() error {
	if p.Empty() {
		// The user has undone the change by hand, and its backup must not block the older ones.
		if p.undoes != nil {
			return os.RemoveAll(p.undoes.dir)
		}
		return nil
	}
	if err := p.checkAccess(); err != nil {
		return err
	}
	store := backupsOf(p.Site)
	saved, err := store.save(p)
	if err != nil {
		return fmt.Errorf("nothing was changed, because no backup could be made: %w; XDG_STATE_HOME can name another folder for backups", err)
	}
	if err := runSteps(p.steps()); err != nil {
		if !errors.Is(err, errHalfDone) {
			_ = os.RemoveAll(saved.dir)
		}
		if !errors.Is(err, errNoLinks) || p.withCopies == nil {
			return err
		}
		again, err := p.withCopies()
		if err != nil {
			return err
		}
		*p = *again
		return p.commit()
	}
	if len(p.displaced) > 0 {
		p.Backup = saved.dir
	}
	store.tidy(p.undoes, saved)
	return nil
}

// checkAccess finds what cannot be written, before anything is.
func (p *Plan) checkAccess() error {
	var paths []string
	for _, f := range p.disk.order {
		if !f.changed() {
			continue
		}
		paths = append(paths, filepath.Dir(f.real))
		// Renaming over a read-only file would work, but the user has said not to touch it.
		if f.shared && f.before.shape == regular {
			paths = append(paths, f.real)
		}
	}
	for _, dir := range slices.Concat(p.made, p.emptied) {
		paths = append(paths, filepath.Dir(dir))
	}
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		if _, isNew := slices.BinarySearch(p.made, path); isNew {
			continue
		}
		if err := checkWritable(path); err != nil {
			return p.Site.FileError(path, fmt.Errorf("cannot write here (%w), so nothing was changed; make it writable and run osf again", err))
		}
	}
	return nil
}
