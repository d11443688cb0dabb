package store

import (
	"bytes"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
)

func storeAt(t testing.TB, project string) *Store {
	t.Helper()
	s, err := New(project)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func execute(s *Store, statement string) error {
	return s.write(func(tx *sql.Tx) error {
		_, err := tx.Exec(statement)
		return err
	})
}

const addRow = "INSERT INTO sessions (id, workspace, archived, document) VALUES (hex(randomblob(8)), '.', 1, '{}')"

func countRows(s *Store) (n int, err error) {
	err = s.read(func(tx *sql.Tx) error { return tx.QueryRow("SELECT count(*) FROM sessions").Scan(&n) })
	return n, err
}

func wantRows(t *testing.T, s *Store, want int) {
	t.Helper()
	if got, err := countRows(s); err != nil || got != want {
		t.Fatalf("got %d rows, %v; want %d", got, err, want)
	}
}

func noError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestReadingCreatesNothingAndSeesALaterStore(t *testing.T) {
	project := filepath.Join(t.TempDir(), "50% of #1 é")
	noError(t, os.Mkdir(project, 0o755))
	reader := storeAt(t, project)
	wantRows(t, reader, 0)
	if entries, _ := os.ReadDir(project); len(entries) > 0 {
		t.Fatalf("reading created %v", entries)
	}
	noError(t, execute(storeAt(t, project), addRow))
	wantRows(t, reader, 1)
}

func TestConcurrentFirstWritesAllLand(t *testing.T) {
	project := t.TempDir()
	var writers errgroup.Group
	for range 8 {
		s := storeAt(t, project)
		writers.Go(func() error { return execute(s, addRow) })
	}
	noError(t, writers.Wait())
	wantRows(t, storeAt(t, project), 8)
}

func TestOpenStoreFollowsAReplacedFile(t *testing.T) {
	project := t.TempDir()
	server := storeAt(t, project)
	noError(t, execute(server, addRow))
	noError(t, os.Remove(server.path()))
	command := storeAt(t, project)
	noError(t, execute(command, addRow))
	noError(t, execute(server, addRow))
	wantRows(t, command, 2)
}

func TestUnusableStoreIsRefusedAndKept(t *testing.T) {
	for name, c := range map[string]struct {
		spoil func(sound []byte) []byte
		want  error
	}{
		"newer":         {func(b []byte) []byte { b[63] = version + 1; return b }, ErrNewer},
		"foreign":       {func(b []byte) []byte { b[63] = 0; return b }, ErrDamaged},
		"empty":         {func([]byte) []byte { return nil }, ErrDamaged},
		"text":          {func([]byte) []byte { return bytes.Repeat([]byte("notes\n"), 900) }, ErrDamaged},
		"cut short":     {func(b []byte) []byte { return b[:len(b)/2] }, ErrDamaged},
		"pages blanked": {func(b []byte) []byte { clear(b[4096:]); return b }, ErrDamaged},
	} {
		t.Run(name, func(t *testing.T) {
			s := storeAt(t, t.TempDir())
			noError(t, execute(s, addRow))
			noError(t, s.Close())
			sound, err := os.ReadFile(s.path())
			noError(t, err)
			spoiled := c.spoil(sound)
			noError(t, os.WriteFile(s.path(), spoiled, 0o600))

			_, readErr := countRows(s)
			for _, err := range []error{readErr, execute(s, addRow)} {
				if !errors.Is(err, c.want) || !strings.Contains(err.Error(), s.path()) {
					t.Errorf("got %v; want %v, naming the file", err, c.want)
				}
			}
			noError(t, s.Close())
			if after, _ := os.ReadFile(s.path()); !bytes.Equal(after, spoiled) {
				t.Error("the file was changed")
			}
		})
	}
}

func TestOpenStoreNoticesANewerSchema(t *testing.T) {
	s := storeAt(t, t.TempDir())
	noError(t, execute(s, "PRAGMA user_version = 1000"))
	if err := execute(s, addRow); !errors.Is(err, ErrNewer) {
		t.Fatalf("got %v", err)
	}
}

func TestHomeAndRootAreNotProjects(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	for _, dir := range []string{home, string(filepath.Separator)} {
		if _, err := New(dir); err == nil {
			t.Errorf("%s was accepted", dir)
		}
	}
}
