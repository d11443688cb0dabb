package installer

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"osf/harnesses"
	"osf/harnesses/configfile"
)

const (
	lockFile    = "lock.json"
	lockVersion = 1
	// maxLedger bounds the lock and the merge bases, which grow with the packs.
	maxLedger = 1 << 30
)

// Besides units, the lock records what osf had to make to hold them.
const (
	folderKind harnesses.Kind = "folder" // a folder that osf created
	hostKind   harnesses.Kind = "host"   // a shared file that osf created or made room in
)

// record is one thing that osf owns. It never holds content, which could be secret.
type record struct {
	Kind harnesses.Kind `json:"kind"`
	Path string         `json:"path"`
	Key  []string       `json:"key,omitempty"`
	// Hash is of the pack's version, which is also the base for merging the user's edits.
	Hash string `json:"hash,omitempty"`
	// Next is the hash that a run in progress is replacing Hash with. Either may be on disk.
	Next       string `json:"next,omitempty"`
	Executable bool   `json:"executable,omitempty"`
	// Replaced marks a unit that took the place of the user's own, which is in a backup.
	Replaced  bool                  `json:"replaced,omitempty"`
	Created   bool                  `json:"created,omitempty"`
	Scaffolds []configfile.Scaffold `json:"scaffolds,omitempty"`
}

// recordID identifies a record. The elements of one list differ only in their hash.
type recordID string

func (r record) id() recordID {
	id := r.Path + "\x00" + string(r.Kind) + "\x00" + strings.Join(r.Key, "\x00")
	if r.Kind == harnesses.Element {
		id += "\x00" + r.Hash
	}
	return recordID(id)
}

func (r record) isUnit() bool { return r.Kind != folderKind && r.Kind != hostKind }

func (r record) matches(hash string) bool { return hash == r.Hash || hash == r.Next }

// lockHeader is all of the lock but its records.
type lockHeader struct {
	Version int `json:"version"`
	// Osf is the version of the program that wrote it.
	Osf string `json:"osf"`
	// Copies is set where links do not work, so that folders are copied instead.
	Copies bool `json:"copies,omitempty"`
}

// lock is what osf has installed at a site.
type lock struct {
	lockHeader
	records map[recordID]record
}

func (l lock) put(r record) { l.records[r.id()] = r }

func (l lock) sorted() []record {
	records := make([]record, 0, len(l.records))
	for _, id := range slices.Sorted(maps.Keys(l.records)) {
		records = append(records, l.records[id])
	}
	return records
}

// encode writes one record a line, so that git can merge locks and salvage can read half of one.
func (l lock) encode() []byte {
	header, _ := json.Marshal(l.lockHeader) // plain structs always encode
	const usualLine = 128
	out := slices.Grow(header[:len(header)-1], usualLine*len(l.records))
	out = append(out, `,"records":[`...)
	for i, r := range l.sorted() {
		if i > 0 {
			out = append(out, ',')
		}
		line, _ := json.Marshal(r)
		out = append(append(out, '\n'), line...)
	}
	return append(out, "\n]}\n"...)
}

// until returns the lock to keep while l turns into next. It owns what either
// does, so a run that is killed leaves nothing unaccounted for.
func (l lock) until(next lock) lock {
	both := lock{next.lockHeader, maps.Clone(next.records)}
	for id, r := range l.records {
		if coming, stays := next.records[id]; stays {
			if coming.Hash != r.Hash {
				r.Next = coming.Hash
			}
			r.Replaced, r.Created = r.Replaced || coming.Replaced, r.Created || coming.Created
			r.Scaffolds = joinScaffolds(r.Scaffolds, coming.Scaffolds)
		}
		both.records[id] = r
	}
	return both
}

func joinScaffolds(older, newer []configfile.Scaffold) []configfile.Scaffold {
	all := slices.Clip(older)
	for _, s := range newer {
		if !slices.ContainsFunc(older, func(o configfile.Scaffold) bool { return slices.Equal(o.Path, s.Path) }) {
			all = append(all, s)
		}
	}
	return all
}

// ledger returns the lock or the merge bases. In a project a link there could lead anywhere.
func (d *disk) ledger(name string) (*file, error) {
	path := d.site.SettingsFile(name)
	f, err := d.open(path, d.site.Global, maxLedger)
	if err == nil && f.before.shape != absent && f.before.shape != regular {
		return nil, d.site.FileError(path, errors.New("this must be a plain file, not a link or a folder; remove it"))
	}
	return f, err
}

// errDamaged marks a lock that --rebuild-lock can replace.
var errDamaged = errors.New("bring it back from git, or run `osf --rebuild-lock`, which keeps your edits")

// readLock returns an empty lock if f is absent.
func (d *disk) readLock(f *file) (lock, error) {
	l := lock{records: map[recordID]record{}}
	if f.before.shape == absent {
		return l, nil
	}
	damaged := func(cause string) error {
		return d.site.FileError(f.path, fmt.Errorf("%s; %w", cause, errDamaged))
	}
	var stored struct {
		lockHeader
		Records []record `json:"records"`
	}
	err := json.Unmarshal(f.before.text(), &stored)
	switch {
	case stored.Version > lockVersion:
		return l, d.site.FileError(f.path, fmt.Errorf("a newer osf (%s) wrote this lock in a format that this one cannot read; upgrade osf", stored.Osf))
	case err != nil && bytes.Contains(f.before.data, []byte("<<<<<<< ")):
		return l, damaged("the lock has git conflict markers")
	case err != nil || stored.Version != lockVersion:
		return l, damaged("the lock is damaged")
	}
	l.lockHeader = stored.lockHeader
	for _, r := range stored.Records {
		if !d.allows(r) {
			return l, damaged(fmt.Sprintf("the lock names %q, where this osf installs nothing", r.Path))
		}
		l.put(r)
	}
	return l, nil
}

// allows reports whether r may be acted on. A global lock is the user's own,
// and may name the places that a harness had under another environment.
func (d *disk) allows(r record) bool {
	if isJSON(r.Kind) && len(r.Key) == 0 {
		return false
	}
	if d.site.Global {
		kinds := []harnesses.Kind{harnesses.File, harnesses.Link, harnesses.Entry, harnesses.Element, harnesses.Block, folderKind, hostKind}
		return r.Path != "" && slices.Contains(kinds, r.Kind)
	}
	path := d.site.Resolve(r.Path)
	// To Windows these are a separator and a drive or stream, and a lock must mean the same everywhere.
	portable := !strings.ContainsAny(r.Path, `\:`)
	return portable && filepath.IsLocal(r.Path) && r.Path != "." && d.site.Show(path) == r.Path && d.places.allow(r.Kind, path)
}
