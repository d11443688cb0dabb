package installer

import (
	"os"
	"path/filepath"
	"slices"

	"osf/harnesses"
	"osf/settings"
)

// Uninstall plans the removal of osf from the named harnesses, or from the whole site if
// none is named or none would remain. It needs only the lock, so it upgrades nothing.
func Uninstall(site harnesses.Site, names []string) (*Plan, error) {
	b, err := newBuilder(site, Request{})
	if err != nil {
		return nil, err
	}
	if len(names) > 0 && b.plan.Installed != "" {
		if err := b.keepOthers(names); err != nil {
			return nil, err
		}
	}
	if err := b.releaseUnwanted(func(record) bool { return true }); err != nil {
		return nil, err
	}
	if err := b.dismantleHosts(); err != nil {
		return nil, err
	}
	if len(b.wanted) == 0 && !site.Global {
		if err := b.releaseState(); err != nil {
			return nil, err
		}
	}
	return b.finish()
}

// keepOthers marks as wanted, exactly as it is, everything that does not belong to the named harnesses alone.
func (b *builder) keepOthers(names []string) error {
	recorded, err := b.readConfig()
	if err != nil {
		return err
	}
	config := recorded
	if err := toggleAll(&config.Harnesses, "harness", names, harnesses.Names(), false); err != nil {
		return err
	}
	for _, name := range normalized(names) {
		if !slices.Contains(recorded.Harnesses, name) {
			return badChoice("osf is not installed for %s; `osf status` shows where it is", harnesses.Titles(harnesses.Named(name)))
		}
	}
	if b.plan.Config.Harnesses = config.Harnesses; len(config.Harnesses) == 0 {
		return nil
	}
	leaving, staying := placesOf(b.site, harnesses.Named(normalized(names)...)), placesOf(b.site, harnesses.Named(config.Harnesses...))
	staying.owned = append(staying.owned, b.site.SkillsDir())
	for id, r := range b.old.records {
		if r.Kind == folderKind {
			continue
		}
		if path := b.site.Resolve(r.Path); leaving.allow(r.Kind, path) && !staying.allow(r.Kind, path) {
			alias, linked := sameFile(path, slices.Concat(staying.configs, staying.notes))
			if !linked {
				continue
			}
			// It stays, under the name by which the next run will look for it.
			if !r.Replaced { // a backup knows it by the old one
				r.Path = b.site.Show(alias)
			}
		}
		b.wanted[id] = true
		b.new.put(r)
	}
	b.dropWaiting()
	return b.store(settings.ConfigFile, recorded.Entries(), config.Entries())
}

// sameFile returns the one of others that the user has linked with path, as with GEMINI.md -> AGENTS.md.
func sameFile(path string, others []string) (string, bool) {
	info, err := os.Stat(path)
	if err != nil {
		return "", false
	}
	for _, other := range others {
		if otherInfo, err := os.Stat(other); err == nil && os.SameFile(info, otherInfo) {
			return other, true
		}
	}
	return "", false
}

// releaseState removes the state folder if all it holds is what `osf registry` can write again.
func (b *builder) releaseState() error {
	path := b.site.Path(settings.StatePath)
	if info, err := os.Lstat(path); err != nil || !info.IsDir() {
		return nil // there is nothing of ours to remove
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return b.site.FileError(path, err)
	}
	if slices.ContainsFunc(entries, func(e os.DirEntry) bool {
		return !e.Type().IsRegular() || e.Name() != ".gitignore" && e.Name() != registryFile
	}) {
		b.report(record{Kind: folderKind, Path: settings.StatePath}, Change{Action: Left, Note: "your runs, sessions and tasks; delete it if you no longer need them"})
		_, err := b.owned(path) // once the plan knows it, it is not reported again as a stranger in its parent
		return err
	}
	for _, entry := range entries {
		f, err := b.owned(filepath.Join(path, entry.Name()))
		if err != nil {
			return err
		}
		f.after = snapshot{}
	}
	b.old.put(record{Kind: folderKind, Path: settings.StatePath})
	return nil
}
