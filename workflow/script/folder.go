package script

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"osf/assets"
	"osf/harnesses"
	"osf/workflow/engine"
)

// bundledDir is where the bundled workflows appear to be.
const bundledDir = "osf/workflows"

func isBundled(name string) bool { return strings.HasPrefix(name, bundledDir+"/") }

// A Folder holds workflow files.
type Folder struct {
	// Path is where it is on disk, and Shown how people write that, with forward slashes.
	Path, Shown string
	// Within, if set, is the folder that links may not lead out of.
	Within string
	// Roles, if set, returns those that its workflows may name, or nil for any.
	Roles func() []string
}

// Bundled returns the folder of the workflows that come with osf.
func Bundled() Folder { return Folder{Shown: bundledDir} }

// A Workflow is a file that was found. It has a Graph or Problems.
type Workflow struct {
	// Name is a guess if the file has problems.
	Name     string
	Source   Source
	Graph    *engine.Graph
	Problems Problems
}

// Load returns the workflows in the folder, which need not exist, in the order of their files.
func (f Folder) Load(ctx context.Context) ([]Workflow, error) { return f.load(ctx, "") }

// Find returns the workflow that has this name in any letter case, even if it has problems.
func (f Folder) Find(ctx context.Context, name string) (w Workflow, found bool, err error) {
	only := ""
	if f.Shown == bundledDir {
		only = name
	}
	workflows, err := f.load(ctx, only)
	for _, candidate := range workflows {
		if strings.EqualFold(candidate.Name, name) && (!found || candidate.Problems != nil) {
			w, found = candidate, true
		}
	}
	return w, found, err
}

// IsCalled reports whether a person could mean the file by name: its path, or its name with or
// without endings.
func IsCalled(file, name string) bool {
	return strings.HasPrefix(strings.ToLower(path.Base(file))+".", strings.ToLower(filepath.Base(name))+".")
}

// Overlooked returns a file of the user's that is called name, whose ending keeps it from being loaded.
func (f Folder) Overlooked(name string) (file string, found bool) {
	files, _ := os.ReadDir(f.Path)
	for _, file := range files {
		if _, loaded := stemOf(file.Name()); !loaded && !file.IsDir() && IsCalled(file.Name(), name) {
			return f.Shown + "/" + file.Name(), true
		}
	}
	return "", false
}

// load loads the files with this stem, or with "" all.
func (f Folder) load(ctx context.Context, only string) ([]Workflow, error) {
	files, err := fs.ReadDir(f.files(), ".")
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, withoutPath(err)
	}
	var workflows []Workflow
	for _, file := range files {
		stem, ok := stemOf(file.Name())
		if !ok || only != "" && !strings.EqualFold(stem, only) {
			continue
		}
		var w Workflow
		w.Source, w.Graph, w.Problems = load(ctx, f.Shown+"/"+file.Name(), f.read, f.Roles)
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		w.Name = w.nameOr(stem)
		twin := slices.IndexFunc(workflows, func(other Workflow) bool { return strings.EqualFold(other.Name, w.Name) })
		if entry := w.Source.Entry; twin >= 0 && w.Problems == nil {
			message := fmt.Sprintf("%s also has the name %q; rename one", workflows[twin].Source.Entry, w.Name)
			w.Graph, w.Problems = nil, Problems{{entry, lineOf(w.Source.Files[entry], 1, []string{"export default", "name"}), message}}
		}
		workflows = append(workflows, w)
	}
	return workflows, nil
}

// stemOf returns NAME for a file called NAME.workflow.ts. Editors keep hidden files beside it.
func stemOf(file string) (string, bool) {
	file = strings.ToLower(file)
	stem, ok := strings.CutSuffix(strings.TrimSuffix(file, path.Ext(file)), ".workflow")
	return stem, ok && file[0] != '.' && slices.Contains(codeExtensions(), path.Ext(file))
}

// nameOr guesses at a broken file's name, so that the workflow it overrides does not run in its place.
func (w Workflow) nameOr(stem string) string {
	if w.Graph != nil {
		return w.Graph.Name
	}
	declared := regexp.MustCompile("(?s)export\\s+default\\b.*?\\bname\\s*:\\s*[\"'`]([^\"'`\n]+)")
	if match := declared.FindStringSubmatch(w.Source.Files[w.Source.Entry]); match != nil {
		return match[1]
	}
	return stem
}

func (f Folder) files() fs.FS {
	if f.Shown == bundledDir {
		return assets.Workflows()
	}
	return os.DirFS(f.Path)
}

func (f Folder) read(name string) (string, error) {
	if isBundled(name) {
		f = Bundled()
	}
	name = strings.TrimPrefix(name, f.Shown+"/")
	if err := f.checkLinks(name); err != nil {
		return "", withoutPath(err)
	}
	// Opening a pipe would block.
	if info, err := fs.Stat(f.files(), name); err == nil && !info.Mode().IsRegular() {
		return "", errors.New("it is not a regular file")
	}
	file, err := f.files().Open(name)
	if err != nil {
		return "", withoutPath(err)
	}
	defer func() { _ = file.Close() }()
	text, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	return string(text), withoutPath(err)
}

// checkLinks keeps a cloned repository from importing the user's other files.
func (f Folder) checkLinks(name string) error {
	if f.Within == "" {
		return nil
	}
	root, err := filepath.EvalSymlinks(f.Within)
	if err != nil {
		return err
	}
	target, err := filepath.EvalSymlinks(filepath.Join(f.Path, name))
	if _, inside := harnesses.Within(root, target); err == nil && !inside {
		return errors.New("it is a link that leads out of the project; put a copy in its place")
	}
	return err
}

// withoutPath drops the path from an error, for a message that names the file already.
func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
