package installer

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"osf/harnesses"
)

// Restore plans to undo the site's last change. A file that has changed since gets
// the action Replace: applying the plan overwrites it, after a backup of its own.
func Restore(site harnesses.Site) (*Plan, error) {
	for b := range backupsOf(site).all {
		if !b.Restore {
			return b.undo(site)
		}
	}
	return nil, errors.New("there is no backup to restore")
}

func (b *backup) undo(site harnesses.Site) (*Plan, error) {
	// A backup is the user's own and names real paths, so no link is suspect.
	p := &Plan{Site: site, disk: &disk{site: site.GlobalSite(), folders: map[string]folder{}, files: map[string]*file{}}, undoes: b}
	for _, saved := range b.Files {
		f, err := p.disk.open(saved.Path, false, maxLedger)
		if err != nil {
			return nil, err
		}
		if f.after, err = b.before(saved); err != nil {
			return nil, fmt.Errorf("the backup in %s is incomplete: %w", b.dir, err)
		}
		if f.before.shape == other {
			return nil, site.FileError(f.path, errors.New("a folder stands where this file was; move it away"))
		}
		if !f.changed() {
			continue
		}
		change := Change{Action: PutBack, Path: site.Show(f.path)}
		if f.after.shape == absent {
			change.Action = Remove
		}
		isLedger := slices.Contains([]string{lockFile, basesFile}, filepath.Base(f.path)) && filepath.Base(filepath.Dir(f.path)) == filepath.Base(site.SettingsDir())
		if now := f.before.fingerprint(); now != "" && now != saved.After && !isLedger {
			change.Action = Replace
			p.displaced = append(p.displaced, displacement{Hash: now, file: f})
		}
		f.holdsUserText, f.config = true, saved.Config
		p.Changes = append(p.Changes, change)
	}
	_, p.made = p.disk.newFolders()
	for _, dir := range b.Made {
		if info, err := os.Lstat(dir); err == nil && info.IsDir() {
			p.emptied = append(p.emptied, dir)
		}
	}
	return p, nil
}
