package installer

import (
	"fmt"
	"os"
	"slices"

	"golang.org/x/mod/semver"

	"osf/harnesses"
	"osf/settings"
)

// Side is an answer to a conflict.
type Side uint8

// The answers. The zero Side leaves the conflict waiting.
const (
	Mine Side = iota + 1
	New
)

// Request is what the user asks of an install or an upgrade.
type Request struct {
	// Version is the running osf's.
	Version string
	Choices
	// Force takes the pack's version wherever the user has another, after a backup.
	Force bool
	// Answers settles single units, by Change.Name.
	Answers        map[string]Side
	AllowDowngrade bool
	// RebuildLock makes a new lock from what is left of the old one and what is on disk.
	RebuildLock bool

	// copies is set once links have turned out not to work.
	copies bool
}

// IsDowngrade reports whether the running osf is older than the one that made an install.
func IsDowngrade(installed, running string) bool {
	return semver.Compare("v"+installed, "v"+running) > 0
}

// IsInstalled reports whether the site has a lock.
func IsInstalled(site harnesses.Site) bool {
	_, err := os.Lstat(site.SettingsFile(lockFile))
	return err == nil
}

// Install plans an install, or an upgrade if the site has one.
func Install(site harnesses.Site, request Request) (*Plan, error) {
	b, err := newBuilder(site, request)
	if err != nil {
		return nil, err
	}
	if IsDowngrade(b.old.Osf, request.Version) && !request.AllowDowngrade {
		return nil, fmt.Errorf("osf %s made this install, and this is the older osf %s; upgrade osf, or run it with --allow-downgrade", b.old.Osf, request.Version)
	}
	b.new.Osf = request.Version
	b.plan.withCopies = func() (*Plan, error) {
		request.copies = true
		return Install(site, request)
	}
	if err := b.choose(); err != nil {
		return nil, err
	}
	units, err := b.render()
	if err != nil {
		return nil, err
	}
	if err := b.reconcile(units); err != nil {
		return nil, err
	}
	return b.finish()
}

// Status plans what a bare re-run would do. Where nothing is installed, the plan is empty.
func Status(site harnesses.Site, version string) (*Plan, error) {
	request := Request{Version: version, AllowDowngrade: true}
	if IsInstalled(site) {
		return Install(site, request)
	}
	b, err := newBuilder(site, request)
	if err != nil {
		return nil, err
	}
	return b.plan, nil
}

// choose reads the settings, makes the request's choices and stores the result.
func (b *builder) choose() error {
	recorded, err := b.readConfig()
	if err != nil {
		return err
	}
	p := b.plan
	if p.Config, p.Pack, err = b.request.configure(p.Site, recorded); err != nil {
		return err
	}
	roles := p.Pack.Roles()
	if err := p.Config.Review.Check(roles).Err(); err != nil {
		return err
	}
	p.Roles = append(slices.Clone(roles), b.droppedRoles(roles)...)
	path := p.Site.SettingsFile(settings.ModelsFile)
	doc, err := b.Config(path)
	if err != nil {
		return err
	}
	models, problems := settings.ReadModels(p.Site.Show(path), doc, harnesses.Known(p.Roles))
	if err := problems.Err(); err != nil {
		return err
	}
	if p.Models, err = b.request.assign(models, roles, harnesses.Named(p.Config.Harnesses...)); err != nil {
		return err
	}
	if err := b.store(settings.ConfigFile, recorded.Entries(), p.Config.Entries()); err != nil {
		return err
	}
	return b.store(settings.ModelsFile, models.Entries(roles), p.Models.Entries(roles))
}

// render returns every unit that the chosen setup wants.
func (b *builder) render() ([]harnesses.Unit, error) {
	p := b.plan
	units, err := schemaUnits(p.Site, p.Pack.Roles())
	if err != nil {
		return nil, err
	}
	units = append(units, harnesses.SkillUnits(p.Site.SkillsDir(), p.Pack.Skills...)...)
	for _, h := range harnesses.Named(p.Config.Harnesses...) {
		more, err := h.Units(p.Site, p.Setup, b)
		if err != nil {
			return nil, err
		}
		units = append(units, more...)
	}
	return units, nil
}

// CanLink answers from the lock where it can, so that teammates agree.
func (b *builder) CanLink() bool {
	b.new.Copies = b.request.copies || b.prefersCopies()
	return !b.new.Copies
}

// prefersCopies looks at the recorded links. Where links do not work, git checks one out as a small file.
func (b *builder) prefersCopies() bool {
	copies := b.old.Copies || !linksByDefault
	for _, r := range b.old.records {
		if r.Kind != harnesses.Link {
			continue
		}
		s, err := b.slot(r)
		if err != nil || s.file.before.shape == absent {
			continue
		}
		if s.file.before.shape == regular && r.matches(hashOf(s.file.before.data)) {
			return true
		}
		copies = false
	}
	return copies
}
