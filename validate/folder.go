package validate

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"osf/assets"
	"osf/harnesses"
)

// A link can lead anywhere, so a listing gives up after this many names.
const maxNames = 100_000

var (
	errLoop    = errors.New("a link leads back to a folder that holds it")
	errTooMany = fmt.Errorf("it holds more than %d files and folders", maxNames)
)

// folderID is a folder and the files wanted from it. Skills have no extension.
type folderID struct{ path, extension string }

func idOf(source *harnesses.Source) folderID { return folderID{source.Path, source.Folder.Extension} }

// A folder is the list of the definitions in it, at any depth.
type folder struct {
	folderID
	entries []*entry
	// miscased are skill files whose name is in the wrong letter case.
	miscased []string
	// strays are Markdown files that lie directly in a folder which wants another kind.
	strays []*entry
	broken []*fs.PathError

	names   int
	visited map[string]bool
}

// An entry is a file as a folder leads to it.
type entry struct {
	// relative is the path below the folder, without the extension or the SKILL.md.
	relative string
	// real is the path with the links to folders resolved. isLink is whether the file itself is one.
	real   string
	isLink bool
	file   *file
}

func (f *folder) list() {
	info, err := os.Lstat(f.path)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
	case err != nil:
		f.fail(f.path, err)
	default:
		f.visited = map[string]bool{}
		f.enter("", f.path, info.Mode().Type())
	}
}

func (f *folder) fail(path string, err error) {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	f.broken = append(f.broken, &fs.PathError{Path: path, Err: err})
}

// enter lists path if it is a folder, or a link to one.
func (f *folder) enter(relative, path string, kind fs.FileMode) {
	if kind&(fs.ModeSymlink|fs.ModeIrregular) != 0 {
		if path = f.follow(path); path == "" {
			return
		}
	} else if !kind.IsDir() {
		return
	}
	if f.extension == "" && relative != "" {
		skill := filepath.Join(path, assets.SkillFile)
		if info, err := os.Lstat(skill); err == nil {
			f.entries = append(f.entries, &entry{relative: relative, real: skill, isLink: info.Mode()&fs.ModeSymlink != 0})
			return
		}
	}
	if !f.visited[path] {
		f.visited[path] = true
		f.readDir(relative, path)
	}
}

// follow returns the folder that a link leads to, if it is one.
func (f *folder) follow(link string) string {
	info, err := os.Stat(link)
	if err == nil && !info.IsDir() {
		return ""
	}
	var target string
	if err == nil {
		target, err = filepath.EvalSymlinks(link)
	}
	if _, inside := harnesses.Within(target, link); err == nil && inside && target != link {
		err = errLoop
	}
	if err != nil {
		f.fail(link, err)
		return ""
	}
	return target
}

func (f *folder) readDir(relative, dir string) {
	children, err := os.ReadDir(dir)
	if err != nil {
		f.fail(dir, err)
	}
	for _, child := range children {
		if f.names++; f.names > maxNames {
			if f.names == maxNames+1 {
				f.fail(f.path, errTooMany)
			}
			return
		}
		name := child.Name()
		below, path := strings.TrimPrefix(relative+"/"+name, "/"), filepath.Join(dir, name)
		switch stem, wanted := strings.CutSuffix(below, f.extension); {
		case strings.HasPrefix(name, "."), name == "node_modules":
		case f.extension != "" && wanted && !child.IsDir():
			f.entries = append(f.entries, &entry{relative: stem, real: path})
		case f.extension == "" && relative != "" && strings.EqualFold(name, assets.SkillFile):
			f.miscased = append(f.miscased, path)
		case relative == "" && filepath.Ext(name) == ".md" && child.Type().IsRegular():
			f.strays = append(f.strays, &entry{relative: strings.TrimSuffix(name, ".md"), real: path})
		default:
			f.enter(below, path, child.Type())
		}
	}
}
