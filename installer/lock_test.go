package installer

import (
	"bytes"
	"path/filepath"
	"strings"
	"testing"
)

func FuzzLock(f *testing.F) {
	s := newSite(f, nil)
	s.install(Request{Harnesses: []string{"opencode"}, Without: withoutBuiltinSkills(s)})
	f.Add(s.read(".osf/lock.json"))
	for _, path := range []string{"../x", "/etc/passwd", "~/.bashrc", ".agents/skills/../../src/a", ".git/config", "."} {
		f.Add(`{"version":1,"records":[` + "\n" + `{"kind":"file","path":"` + path + `"}` + "\n]}")
	}
	d := newDisk(s.Site)
	f.Fuzz(func(t *testing.T, text string) {
		stored := func(data []byte) *file { return &file{before: snapshot{shape: regular, data: data}} }
		l, err := d.readLock(stored([]byte(text)))
		if err != nil {
			l = d.salvageLock(stored([]byte(text)))
			l.Version = lockVersion
		}
		for _, r := range l.records {
			rel, err := filepath.Rel(s.Root, s.Resolve(r.Path))
			top, _, _ := strings.Cut(filepath.ToSlash(rel), "/")
			if err != nil || top == ".." || top == "." || top == ".git" || top == "src" {
				t.Fatalf("accepted %q", r.Path)
			}
		}
		again, err := d.readLock(stored(l.encode()))
		if err != nil || !bytes.Equal(again.encode(), l.encode()) {
			t.Fatalf("the lock does not survive being written: %v", err)
		}
	})
}
