package installer

import (
	"bytes"
	"encoding/json"
	"path"

	"osf/harnesses"
	"osf/harnesses/configfile"
)

// salvageLock keeps each line of a damaged lock that is still a record.
// Where git left two versions of one, either hash is accepted.
func (d *disk) salvageLock(f *file) lock {
	l := lock{records: map[recordID]record{}}
	for line := range bytes.Lines(f.before.text()) {
		var r record
		if json.Unmarshal(bytes.TrimRight(line, ", \n"), &r) != nil || !d.allows(r) {
			continue
		}
		if first, twice := l.records[r.id()]; twice {
			r.Next = first.Hash
		}
		l.put(r)
	}
	return l
}

// adopt claims a unit that the lock has lost. Its record has no hash, so it is ours
// if it matches the pack and a conflict if not. The folders, file and brackets
// around it are claimed too, which only means that they go once they are empty.
func (b *builder) adopt(unit record) record {
	for dir := path.Dir(unit.Path); dir != "." && dir != "~" && dir != path.Dir(dir); dir = path.Dir(dir) {
		b.old.put(record{Kind: folderKind, Path: dir})
	}
	if host := (record{Kind: hostKind, Path: unit.Path, Created: true}); b.places.allow(hostKind, b.site.Resolve(unit.Path)) {
		var around []configfile.Scaffold
		for depth := range len(unit.Key) + 1 {
			if depth < len(unit.Key) || unit.Kind == harnesses.Element {
				around = append(around, configfile.Scaffold{Path: unit.Key[:depth]})
			}
		}
		host.Scaffolds = joinScaffolds(b.new.records[host.id()].Scaffolds, around)
		b.new.put(host)
	}
	if unit.Kind != harnesses.Element {
		unit.Hash = ""
	}
	return unit
}
