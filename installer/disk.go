package installer

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"osf/harnesses"
	"osf/harnesses/configfile"
)

// file is one path that a plan has read, and what the plan makes of it.
type file struct {
	// path is the name osf knows it by, and real is that with links resolved.
	path, real    string
	before, after snapshot
	// shared is whether it holds the user's text beside ours.
	shared bool
	// holdsUserText marks a whole file that the pack could not supply again.
	holdsUserText bool
	// link is the link at path itself, if the file was reached through one.
	link string
	// config is whether it is a config file, and doc is that file parsed, if the plan edits it by key.
	config bool
	doc    *configfile.Document
}

func (f *file) changed() bool { return !f.before.equal(f.after) }

// precious reports whether losing the file in a power cut would lose something of the user's.
func (f *file) precious() bool {
	return f.holdsUserText || f.shared && f.before.shape != absent
}

// folder is a directory on the way to a file.
type folder struct {
	real   string
	exists bool
	// foreign marks what lies behind a link or a file that the user put below one of our folders.
	foreign bool
}

// disk is a plan's view of the file system. It reads each path once and writes nothing.
type disk struct {
	site    harnesses.Site
	places  places
	folders map[string]folder
	files   map[string]*file // by path and by real path
	order   []*file
}

func newDisk(site harnesses.Site) *disk {
	return &disk{site: site, places: allPlaces(site), folders: map[string]folder{}, files: map[string]*file{}}
}

func (d *disk) folder(path string) (folder, error) {
	if known, ok := d.folders[path]; ok {
		return known, nil
	}
	found, err := d.findFolder(path)
	if err == nil {
		d.folders[path] = found
	}
	return found, err
}

func (d *disk) findFolder(path string) (folder, error) {
	if path == filepath.Dir(path) || path == d.site.Root && !d.site.Global {
		return folder{real: path, exists: true}, nil
	}
	parent, err := d.folder(filepath.Dir(path))
	here := folder{real: filepath.Join(parent.real, filepath.Base(path)), foreign: parent.foreign}
	if going := d.files[here.real]; err != nil || !parent.exists || going != nil && going.after.shape == absent {
		return here, err
	}
	info, err := os.Lstat(here.real)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return here, nil
	case err != nil:
		return here, d.site.FileError(path, err)
	case info.IsDir():
		here.exists = true
		return here, nil
	case d.places.below(path):
		here.foreign = true
		return here, nil
	case info.Mode().IsRegular():
		return here, d.site.FileError(path, errors.New("this is a file, and osf needs a folder here; move it away"))
	}
	target, err := follow(d.site, here.real)
	if err != nil {
		return here, err
	}
	return folder{real: target, exists: true}, checkLink(d.site, here.real, target, madeHere)
}

// owned returns a path at which osf writes a whole file. A link there is not followed.
func (d *disk) owned(path string) (*file, error) { return d.open(path, false, configfile.MaxSize) }

// shared returns a file that the user edits too. A link to it is followed, and stays.
func (d *disk) shared(path string) (*file, error) { return d.open(path, true, configfile.MaxSize) }

func (d *disk) open(path string, shared bool, limit int64) (*file, error) {
	if f := d.files[path]; f != nil {
		return f, nil
	}
	dir, err := d.folder(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	f := &file{path: path, real: filepath.Join(dir.real, filepath.Base(path)), shared: shared}
	if dir.foreign {
		f.before.shape = other
	} else if dir.exists {
		if err := d.read(f, limit); err != nil {
			return nil, err
		}
	}
	f.after = f.before
	if same := d.files[f.real]; same != nil {
		f = same
	} else {
		d.order = append(d.order, f)
	}
	d.files[path], d.files[f.real] = f, f
	return f, nil
}

func (d *disk) read(f *file, limit int64) (err error) {
	if f.before, err = look(f.real, limit); err == nil && f.shared && f.before.shape == symlink {
		f.link = f.real
		if f.real, err = follow(d.site, f.link); err != nil {
			return err
		}
		f.before, err = look(f.real, limit)
	}
	if err == nil && f.shared && f.before.shape == other {
		err = errors.New("not a regular file; move it away")
	}
	if err != nil {
		return d.site.FileError(f.path, err)
	}
	return nil
}

// Exists reports whether a shared file is there. One that cannot be read counts: Config says why.
func (d *disk) Exists(path string) bool {
	f, err := d.shared(path)
	return err != nil || f.before.shape != absent
}

// Config returns a config file, parsed.
func (d *disk) Config(path string) (*configfile.Document, error) {
	f, err := d.shared(path)
	if err != nil {
		return nil, err
	}
	if f.doc == nil {
		f.config = true
		if f.doc, err = configfile.Parse(configfile.FormatOf(path), f.before.data); err != nil {
			return nil, d.site.FileError(path, err)
		}
	}
	return f.doc, nil
}

// missingFolders returns the folders that must be made before path can be written, innermost first.
func (d *disk) missingFolders(path string) []string {
	var missing []string
	for dir := filepath.Dir(path); !d.folders[dir].exists && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		missing = append(missing, dir)
	}
	return missing
}
