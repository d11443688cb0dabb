//go:build unix

package installer

import (
	"io/fs"
	"os"
	"syscall"

	"github.com/gofrs/flock"
	"golang.org/x/sys/unix"

	"osf/harnesses"
)

const linksByDefault = true

// siteMutex locks the site's folder itself, so it binds every user and leaves no file behind.
func siteMutex(site harnesses.Site) (*flock.Flock, error) {
	return flock.New(site.Root, flock.SetFlag(os.O_RDONLY)), nil
}

func checkWritable(path string) error { return unix.Access(path, unix.W_OK) }

// keepOwner gives f the owner of the file it replaces, where we may: root must not take over a user's file.
func keepOwner(f *os.File, replaced string) {
	var stat unix.Stat_t
	if unix.Lstat(replaced, &stat) == nil {
		_ = f.Chown(int(stat.Uid), int(stat.Gid))
	}
}

// rename skips the look at the target with which os.Rename starts.
func rename(from, to string) error {
	if err := syscall.Rename(from, to); err != nil {
		return &fs.PathError{Op: "rename", Path: to, Err: err}
	}
	return nil
}
