package installer

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	cp "github.com/otiai10/copy"

	"osf/harnesses"
)

const (
	// keptBackups is how many a site has, besides those that hold the only copy of something.
	keptBackups   = 10
	backupVersion = 1
	manifestFile  = "manifest.json"
)

// backups is one site's backups: numbered folders in the user's state home, which only the user can read.
type backups struct{ dir string }

func backupsOf(site harnesses.Site) backups {
	name := "global"
	if !site.Global {
		name = filepath.Base(site.Root) + "-" + hashOf([]byte(site.Root))[:12]
	}
	return backups{filepath.Join(site.StateHome, "osf", "backups", name)}
}

// backup is what one run changed, and a copy of each file as it was.
type backup struct {
	Version int         `json:"version"`
	Files   []savedFile `json:"files"`
	// Made lists the folders that the run created.
	Made      []string       `json:"made,omitempty"`
	Displaced []displacement `json:"displaced,omitempty"`
	// Restore marks the backup of a restore, which is not itself a change to undo.
	Restore bool `json:"restore,omitempty"`

	dir string
}

type savedFile struct {
	Path string `json:"path"`
	// Copy names the file's copy in the backup, and Link is its target. With neither, it did not exist.
	Copy string      `json:"copy,omitempty"`
	Link string      `json:"link,omitempty"`
	Mode fs.FileMode `json:"mode,omitempty"`
	// After is the fingerprint that the run left.
	After string `json:"after,omitempty"`
	// Config is set for a config file, whose values a diff must hide.
	Config bool `json:"config,omitempty"`
}

// displacement is something of the user's that a run overwrote. Its backup may be the only copy.
type displacement struct {
	Unit recordID `json:"unit,omitempty"`
	Hash string   `json:"hash"`
	// Original is set if the unit had never been ours, so that uninstall brings it back.
	Original bool `json:"original,omitempty"`
	// File is an index into the backup's files.
	File int `json:"file"`

	file *file
}

// numbers lists the backups, newest first.
func (s backups) numbers() []int {
	entries, _ := os.ReadDir(s.dir) // no folder means no backups
	var numbers []int
	for _, entry := range entries {
		if n, err := strconv.Atoi(entry.Name()); err == nil {
			numbers = append(numbers, n)
		}
	}
	slices.Sort(numbers)
	slices.Reverse(numbers)
	return numbers
}

func (s backups) path(number int) string { return filepath.Join(s.dir, strconv.Itoa(number)) }

// all yields the backups that can be read, newest first.
func (s backups) all(yield func(*backup) bool) {
	for _, n := range s.numbers() {
		b := &backup{dir: s.path(n)}
		data, err := os.ReadFile(filepath.Join(b.dir, manifestFile))
		if err == nil && json.Unmarshal(data, b) == nil && b.Version == backupVersion && !yield(b) {
			return
		}
	}
}

// save backs up whatever the plan changes. The manifest comes last, so a backup that has one is whole.
func (s backups) save(p *Plan) (*backup, error) {
	b := &backup{Version: backupVersion, Made: p.made, Displaced: p.displaced, Restore: p.undoes != nil}
	b.dir = s.path(slices.Max(append(s.numbers(), 0)) + 1)
	if err := os.MkdirAll(b.dir, 0o700); err != nil {
		return nil, err
	}
	onlyCopy := len(p.displaced) > 0
	options := cp.Options{Sync: onlyCopy, PermissionControl: private}
	index := map[*file]int{}
	var copies []step
	for _, f := range p.disk.order {
		if !f.changed() {
			continue
		}
		saved := savedFile{Path: f.real, Mode: f.before.mode, After: f.after.fingerprint(), Config: f.config}
		switch f.before.shape {
		case symlink:
			saved.Link = string(f.before.data)
		case regular:
			saved.Copy = fmt.Sprintf("%d-%s", len(b.Files), filepath.Base(f.real))
			copies = append(copies, step{do: func() error { return cp.Copy(f.real, filepath.Join(b.dir, saved.Copy), options) }})
		}
		index[f], b.Files = len(b.Files), append(b.Files, saved)
	}
	for i, d := range b.Displaced {
		b.Displaced[i].File = index[d.file]
	}
	_, err := stage{steps: copies, parallel: true}.run()
	if err == nil {
		manifest, _ := json.Marshal(b) // plain structs always encode
		err = write{path: filepath.Join(b.dir, manifestFile), to: snapshot{shape: regular, data: manifest, mode: 0o600}, durable: onlyCopy}.do()
	}
	if err != nil {
		_ = os.RemoveAll(b.dir)
		return nil, err
	}
	return b, nil
}

// private gives a copy mode 0600, because configs hold secrets.
func private(_ fs.FileInfo, path string) (func(*error), error) {
	return func(err *error) {
		if *err == nil {
			*err = os.Chmod(path, 0o600)
		}
	}, nil
}

// before returns a file as it was before the backup's run.
func (b *backup) before(saved savedFile) (snapshot, error) {
	switch {
	case saved.Link != "":
		return snapshot{shape: symlink, data: []byte(saved.Link)}, nil
	case saved.Copy == "":
		return snapshot{}, nil
	}
	data, err := os.ReadFile(filepath.Join(b.dir, saved.Copy))
	return snapshot{shape: regular, data: data, mode: saved.Mode, executable: saved.Mode&0o100 != 0}, err
}

// original returns the file that held the user's own version of a unit, as it was when osf replaced that.
func (s backups) original(unit recordID) (snapshot, bool) {
	for b := range s.all {
		for _, d := range b.Displaced {
			if d.Unit == unit && d.Original && d.File < len(b.Files) {
				was, err := b.before(b.Files[d.File])
				return was, err == nil
			}
		}
	}
	return snapshot{}, false
}

// tidy runs after the backup called latest has served. It drops the one that was
// undone, if any, and the oldest ones, unless they hold the only copy of something.
func (s backups) tidy(undone, latest *backup) {
	if undone != nil {
		_ = os.RemoveAll(undone.dir)
		if len(latest.Displaced) == 0 {
			_ = os.RemoveAll(latest.dir)
		}
	}
	if len(s.numbers()) <= keptBackups {
		return
	}
	held := map[displacement]bool{}
	kept := 0
	for b := range s.all {
		needed := kept < keptBackups
		for _, d := range b.Displaced {
			d.File = 0
			needed, held[d] = needed || !held[d], true
		}
		if needed {
			kept++
		} else {
			_ = os.RemoveAll(b.dir)
		}
	}
}
