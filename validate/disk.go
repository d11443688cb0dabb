package validate

import (
	"errors"
	"hash/maphash"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/tidwall/gjson"

	"osf/assets"
	"osf/harnesses"
	"osf/harnesses/configfile"
)

// A file is read and parsed once, however many harnesses use it.
type file struct {
	path string
	// err is why it cannot be read, and syntax why it cannot be parsed.
	err    error
	syntax *configfile.SyntaxError
	// text is the whole of a config file, or only the frontmatter of a Markdown file.
	text []byte
	doc  *configfile.Document

	// The rest is known only of files that hold one definition.
	fields    gjson.Result
	markdown  bool
	bom       bool
	bare      bool // it has no frontmatter
	unclosed  bool // its frontmatter has no end
	digest    uint64
	deadLinks []link

	// advised is whether the checks that concern no single harness have been made.
	advised bool
}

func (f *file) missing() bool {
	return errors.Is(f.err, fs.ErrNotExist) || errors.Is(f.err, syscall.ENOTDIR)
}

func (f *file) parse(format configfile.Format, text []byte) {
	doc, err := configfile.Parse(format, text)
	f.doc, f.syntax = doc, nil
	errors.As(err, &f.syntax)
}

func (f *file) place(key []string) place {
	at := place{path: f.path, line: 1, key: key}
	if f.doc != nil && len(key) > 0 {
		if at.line = f.doc.Line(key); f.markdown {
			at.line++ // Frontmatter starts on the second line.
		}
	}
	return at
}

// disk remembers files and folders. Only preload may use it from several goroutines.
type disk struct {
	configFiles map[string]*file
	folders     map[folderID]*folder
	seed        maphash.Seed
}

func newDisk() *disk {
	return &disk{configFiles: map[string]*file{}, folders: map[folderID]*folder{}, seed: maphash.MakeSeed()}
}

// config returns a config file, which may be missing.
func (d *disk) config(path string) *file {
	f := d.configFiles[path]
	if f == nil {
		f = &file{path: path}
		f.loadConfig()
		d.configFiles[path] = f
	}
	return f
}

func (f *file) loadConfig() {
	if f.text, f.err = configfile.ReadFile(f.path); f.err == nil {
		f.parse(configfile.FormatOf(f.path), f.text)
	}
}

func (d *disk) value(path string, key ...string) gjson.Result {
	if doc := d.config(path).doc; doc != nil {
		return doc.Get(key)
	}
	return gjson.Result{}
}

// preload lists the folders among sources, and then reads their files and the config files.
func (d *disk) preload(sources []harnesses.Source) {
	var jobs []func()
	for _, source := range sources {
		switch {
		case source.Folder != nil && d.folders[idOf(&source)] == nil:
			listing := &folder{folderID: idOf(&source)}
			d.folders[listing.folderID] = listing
			jobs = append(jobs, listing.list)
		case source.Config != nil && source.Variable == "" && d.configFiles[source.Path] == nil:
			f := &file{path: source.Path}
			d.configFiles[f.path] = f
			jobs = append(jobs, f.loadConfig)
		}
	}
	sideBySide(jobs)

	jobs = nil
	files := map[string]*file{}
	for _, listing := range d.folders {
		for _, e := range slices.Concat(listing.entries, listing.strays) {
			if files[e.real] == nil {
				files[e.real] = &file{path: e.real}
				f := files[e.real]
				jobs = append(jobs, func() { f.loadDefinition(d.seed) })
			}
			e.file = files[e.real]
		}
	}
	sideBySide(jobs)
}

func (f *file) loadDefinition(seed maphash.Seed) {
	text, err := configfile.ReadFile(f.path)
	if f.err = err; err != nil {
		return
	}
	f.digest = maphash.Bytes(seed, trimBOM(assets.LF(text)))
	if format := configfile.FormatOf(f.path); format == configfile.TOML {
		f.parse(format, text)
	} else if body := f.parseFrontmatter(text); filepath.Base(f.path) == assets.SkillFile {
		f.deadLinks = deadLinks(filepath.Dir(f.path), text, body)
	}
	if f.doc != nil {
		f.fields = f.doc.Get(nil)
	}
}

// sideBySide runs jobs on every processor.
func sideBySide(jobs []func()) {
	var next atomic.Int64
	work := func() {
		for i := next.Add(1); i <= int64(len(jobs)); i = next.Add(1) {
			jobs[i-1]()
		}
	}
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(jobs)) - 1 {
		workers.Go(work)
	}
	work()
	workers.Wait()
}
