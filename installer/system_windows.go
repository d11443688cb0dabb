package installer

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"osf/harnesses"
)

// Making a link takes a privilege that most Windows accounts lack.
const linksByDefault = false

// siteMutex locks a file beside the backups, because Windows cannot lock a folder.
func siteMutex(site harnesses.Site) (*flock.Flock, error) {
	path := backupsOf(site).dir + ".lock"
	return flock.New(path), os.MkdirAll(filepath.Dir(path), 0o700)
}

// checkWritable sees only a file's read-only flag. Other refusals are rolled back when they come.
func checkWritable(path string) error {
	if info, err := os.Stat(path); err == nil && !info.IsDir() && info.Mode()&0o200 == 0 {
		return fs.ErrPermission
	}
	return nil
}

func keepOwner(*os.File, string) {}

func rename(from, to string) error { return os.Rename(from, to) }
