package installer

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// planFolders lists the folders that the plan must make, and those of ours that it empties.
func (b *builder) planFolders() error {
	p := b.plan
	var made []string
	made, p.made = b.newFolders()
	for _, dir := range made {
		b.new.put(record{Kind: folderKind, Path: b.site.Show(dir)})
	}
	needed := map[string]bool{}
	for _, r := range b.new.records {
		for dir := filepath.Dir(b.site.Resolve(r.Path)); !needed[dir]; dir = filepath.Dir(dir) {
			needed[dir] = true
		}
	}
	going := map[string]bool{}
	for _, path := range p.litter {
		going[path] = true
	}
	// The settings folder has to exist before the lock can say who made it, so it is always ours.
	b.old.put(record{Kind: folderKind, Path: b.site.Show(b.site.SettingsDir())})
	ours := slices.DeleteFunc(b.old.sorted(), func(r record) bool { return r.Kind != folderKind })
	for _, r := range slices.Backward(ours) {
		if needed[b.site.Resolve(r.Path)] {
			b.new.put(r)
		} else if err := b.releaseFolder(r, going); err != nil {
			return err
		}
	}
	slices.Sort(p.emptied)
	return nil
}

// newFolders finds the folders that the files to be written lack, by name and, sorted, by real path.
func (d *disk) newFolders() (paths, reals []string) {
	missing := map[string]bool{}
	for _, f := range d.order {
		if f.before.shape == absent && f.after.shape != absent {
			for _, dir := range d.missingFolders(f.path) {
				missing[dir] = true
			}
		}
	}
	paths = slices.Collect(maps.Keys(missing))
	for _, dir := range paths {
		reals = append(reals, d.folders[dir].real)
	}
	slices.Sort(reals)
	return paths, slices.Compact(reals)
}

// releaseFolder removes a folder of ours if nothing but what is going is left in it. Its subfolders come first.
func (b *builder) releaseFolder(r record, going map[string]bool) error {
	path := b.site.Resolve(r.Path)
	dir, err := b.folder(path)
	if err != nil || !dir.exists {
		return err
	}
	if info, err := os.Lstat(path); err != nil || !info.IsDir() {
		return nil // the user has put a link in its place
	}
	entries, err := os.ReadDir(dir.real)
	if err != nil {
		return b.site.FileError(path, err)
	}
	var unknown []string
	empty := true
	for _, entry := range entries {
		inner := filepath.Join(dir.real, entry.Name())
		f := b.files[inner]
		if going[inner] || f != nil && f.after.shape == absent {
			continue
		}
		empty = false
		_, ours := b.old.records[record{Kind: folderKind, Path: r.Path + "/" + entry.Name()}.id()]
		if f == nil && !ours {
			unknown = append(unknown, entry.Name())
		}
	}
	switch {
	case empty:
		going[dir.real] = true
		b.plan.emptied = append(b.plan.emptied, dir.real)
	case b.plan.lock.after.shape != absent:
		b.new.put(r)
	case len(unknown) > 0:
		b.report(r, Change{Action: Left, Note: "it holds " + few(unknown)})
	}
	return nil
}

func few(names []string) string {
	const shown = 4
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}
