package installer

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// errNoLinks reports a file system that has no symbolic links.
var errNoLinks = errors.New("symbolic links do not work here")

// tempPath is where a file is prepared. The name is fixed, so a later run finds what a killed one left.
func tempPath(path string) string {
	dir, name := filepath.Split(path)
	return dir + "." + name + ".osf-tmp"
}

// write is one atomic change to one path.
type write struct {
	path string
	to   snapshot
	// durable waits for the disk, which costs more than everything else in a write.
	durable bool
	// check runs at the last moment before the change takes effect.
	check func() error
}

func (w write) do() error {
	if w.to.shape == absent {
		if err := w.verify(); err != nil {
			return err
		}
		return removeIfThere(w.path)
	}
	temp := tempPath(w.path)
	err := w.prepare(temp)
	if errors.Is(err, fs.ErrExist) && os.Remove(temp) == nil {
		err = w.prepare(temp)
	}
	if err == nil {
		err = w.verify()
	}
	if err == nil {
		err = rename(temp, w.path)
	}
	if err != nil {
		_ = os.Remove(temp)
	}
	return err
}

func (w write) verify() error {
	if w.check == nil {
		return nil
	}
	return w.check()
}

func (w write) prepare(temp string) error {
	if w.to.shape == symlink {
		err := os.Symlink(filepath.FromSlash(string(w.to.data)), temp)
		if errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.EPERM) {
			return errNoLinks
		}
		return err
	}
	mode := w.to.mode
	if mode == 0 {
		if mode = 0o666; w.to.executable {
			mode = 0o777
		}
	}
	f, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if w.to.mode != 0 {
		keepOwner(f, w.path)
		err = f.Chmod(mode) // the umask has no say over an existing file's mode
	}
	if err == nil {
		_, err = f.Write(w.to.data)
	}
	if err == nil && w.durable {
		err = f.Sync()
	}
	return errors.Join(err, f.Close())
}

func removeIfThere(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
