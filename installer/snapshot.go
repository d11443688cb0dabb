package installer

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"osf/assets"
)

// shape is what kind of thing is at a path.
type shape uint8

const (
	absent shape = iota
	regular
	symlink
	other // a folder, a pipe, a device
)

// snapshot is what is, or will be, at a path. A link's data is its target.
type snapshot struct {
	shape shape
	data  []byte
	// mode is zero for a new file, which gets the umask's default.
	mode       fs.FileMode
	executable bool
}

// look reads path without following a link there. A file over limit bytes is refused unread.
func look(path string, limit int64) (snapshot, error) {
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return snapshot{}, nil
	case err != nil:
		return snapshot{}, err
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(path)
		return snapshot{shape: symlink, data: []byte(filepath.ToSlash(target))}, err
	case !info.Mode().IsRegular():
		return snapshot{shape: other}, nil
	case info.Size() > limit:
		return snapshot{}, fmt.Errorf("larger than the limit of %d MB", limit>>20)
	}
	data, err := os.ReadFile(path)
	return snapshot{shape: regular, data: data, mode: info.Mode().Perm(), executable: info.Mode()&0o100 != 0}, err
}

func (s snapshot) equal(t snapshot) bool {
	return s.shape == t.shape && s.executable == t.executable && bytes.Equal(s.data, t.data)
}

func (s snapshot) text() []byte { return plain(s.data) }

// plain returns data without what editors and git change unasked: a BOM and CRLF.
func plain(data []byte) []byte { return assets.LF(bytes.TrimPrefix(data, []byte(assets.BOM))) }

// withData returns a regular file that holds data and keeps the mode of s.
func (s snapshot) withData(data []byte) snapshot {
	s.shape, s.data = regular, data
	return s
}

// withText is withData that also keeps the BOM and line endings of s.
func (s snapshot) withText(text []byte) snapshot {
	switch {
	case s.shape != regular || assets.IsBinary(s.data) || assets.IsBinary(text):
		return s.withData(text)
	case bytes.Equal(s.text(), plain(text)):
		return s
	}
	if line, _, _ := bytes.Cut(s.data, []byte("\n")); bytes.HasSuffix(line, []byte("\r")) {
		text = bytes.ReplaceAll(assets.LF(text), []byte("\n"), []byte("\r\n"))
	}
	if bytes.HasPrefix(s.data, []byte(assets.BOM)) && !bytes.HasPrefix(text, []byte(assets.BOM)) {
		text = append([]byte(assets.BOM), text...)
	}
	return s.withData(text)
}

// withExecutable returns s with the run bit on or off for whoever can read it.
func (s snapshot) withExecutable(on bool) snapshot {
	s.executable, s.mode = on, s.mode&^0o111
	if on {
		s.mode |= s.mode & 0o444 >> 2
	}
	return s
}

func hashOf(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:16])
}

// fingerprint tells snapshots apart without keeping them. It is empty for an absent one.
func (s snapshot) fingerprint() string {
	if s.shape == absent {
		return ""
	}
	return hashOf(s.data)
}
