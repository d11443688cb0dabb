package script

import (
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/evanw/esbuild/pkg/api"
)

// The limits on what one workflow may be made of.
const (
	maxFileSize = 256 << 10
	maxFiles    = 100
	maxNesting  = 500
)

const (
	dslModule   = "osf/dsl"
	dslAlias    = "@phall1/opencode-workflows/dsl"
	exportsName = "$exports"
	// namespace keeps esbuild from taking our paths for files that it may read.
	namespace = "workflow-file"
)

//go:embed dsl.js
var dsl string

// A reader returns a file's text, or an error that is fs.ErrNotExist.
type reader func(name string) (string, error)

func (s Source) read(name string) (string, error) {
	if text, ok := s.Files[name]; ok {
		return text, nil
	}
	return "", fs.ErrNotExist
}

// A program is a source as one script.
type program struct {
	Source
	code      string
	sourceMap []byte
}

func codeExtensions() []string { return []string{".ts", ".js", ".mts", ".mjs"} }

func compile(entry string, read reader) (program, Problems) {
	files := &importer{read: read, Source: Source{Entry: entry, Files: map[string]string{}}}
	if err := files.add(entry); err != nil {
		return program{Source: files.Source}, Problems{{File: entry, Message: err.Error()}}
	}
	result := api.Build(api.BuildOptions{
		EntryPoints:    []string{entry},
		Outfile:        "workflow.js",
		Bundle:         true,
		Format:         api.FormatIIFE,
		GlobalName:     exportsName,
		Target:         api.ES2022,
		Supported:      map[string]bool{"async-generator": false, "for-await": false, "dynamic-import": false},
		Sourcemap:      api.SourceMapExternal,
		SourcesContent: api.SourcesContentExclude,
		TsconfigRaw:    "{}",
		// The second of two nodes with one id would silently replace the first.
		LogOverride: map[string]api.LogLevel{"duplicate-object-key": api.LogLevelError},
		Plugins: []api.Plugin{{Name: "osf", Setup: func(build api.PluginBuild) {
			build.OnResolve(api.OnResolveOptions{Filter: ".*"}, files.resolve)
			build.OnLoad(api.OnLoadOptions{Filter: ".*"}, files.load)
		}}},
	})
	p := program{Source: files.Source}
	var problems Problems
	for _, message := range result.Errors {
		problem := Problem{File: entry, Message: withoutNamespace(message.Text)}
		if at := message.Location; at != nil {
			problem.File, problem.Line = withoutNamespace(at.File), at.Line
		}
		problems = append(problems, problem)
	}
	for _, output := range result.OutputFiles {
		if strings.HasSuffix(output.Path, ".map") {
			p.sourceMap = output.Contents
		} else {
			p.code = string(output.Contents)
		}
	}
	return p, problems
}

func withoutNamespace(text string) string { return strings.ReplaceAll(text, namespace+":", "") }

// An importer answers all of esbuild's requests for modules, and collects the source.
type importer struct {
	read reader
	mu   sync.Mutex
	Source
}

func (im *importer) resolve(args api.OnResolveArgs) (api.OnResolveResult, error) {
	name := im.Entry
	var err error
	if args.Kind != api.ResolveEntryPoint {
		name, err = im.find(args.Importer, args.Path)
	}
	return api.OnResolveResult{Path: name, Namespace: namespace}, err
}

func (im *importer) find(from, module string) (string, error) {
	var name string
	switch {
	case module == dslModule || module == dslAlias:
		return dslModule, nil
	case path.Dir(module) == bundledDir:
		name = module + ".workflow"
	case strings.HasPrefix(module, "./") || strings.HasPrefix(module, "../"):
		name = path.Join(path.Dir(from), module)
		if dir := path.Dir(im.Entry); !strings.HasPrefix(name, dir+"/") && !(isBundled(from) && isBundled(name)) {
			return "", fmt.Errorf("cannot import %q: it is outside %s", module, dir)
		}
	default:
		return "", fmt.Errorf("cannot import %q: a workflow runs without Node, and can import only %q, \"%s/NAME\" and files in its own folder",
			module, dslModule, bundledDir)
	}
	for _, candidate := range candidates(name) {
		if err := im.add(candidate); err == nil {
			return candidate, nil
		} else if !errors.Is(err, fs.ErrNotExist) {
			return "", fmt.Errorf("cannot import %q: %w", module, err)
		}
	}
	return "", fmt.Errorf("cannot import %q: there is no such TypeScript or JavaScript file", module)
}

// candidates returns the files an import may mean. As in TypeScript, "a.js" can be a.ts.
func candidates(name string) []string {
	if extension := path.Ext(name); slices.Contains(codeExtensions(), strings.ToLower(extension)) {
		return []string{name, strings.TrimSuffix(name, extension) + strings.Replace(extension, "js", "ts", 1)}
	}
	var names []string
	for _, extension := range codeExtensions() {
		names = append(names, name+extension)
	}
	return names
}

func (im *importer) add(name string) error {
	im.mu.Lock()
	defer im.mu.Unlock()
	if _, ok := im.Files[name]; ok {
		return nil
	}
	text, err := im.read(name)
	switch {
	case err != nil:
		return err
	case len(im.Files) == maxFiles:
		return fmt.Errorf("a workflow can be made of at most %d files", maxFiles)
	case len(text) > maxFileSize:
		return fmt.Errorf("it is larger than %d KiB; split it", maxFileSize>>10)
	case !utf8.ValidString(text) || strings.ContainsRune(text, 0):
		return errors.New("it is not UTF-8 text; save it as UTF-8")
	case nesting(text) > maxNesting:
		return fmt.Errorf("its brackets nest more than %d deep", maxNesting)
	}
	im.Files[name] = text
	return nil
}

// nesting returns how deep brackets go, which is what the parsers spend their stack on.
func nesting(text string) (deepest int) {
	depth := 0
	for _, c := range []byte(text) {
		switch c {
		case '(', '[', '{':
			depth++
			deepest = max(deepest, depth)
		case ')', ']', '}':
			depth = max(depth-1, 0)
		}
	}
	return deepest
}

func (im *importer) load(args api.OnLoadArgs) (api.OnLoadResult, error) {
	if args.Path == dslModule {
		return api.OnLoadResult{Contents: &dsl}, nil
	}
	im.mu.Lock()
	defer im.mu.Unlock()
	// esbuild opens the file that the last such comment names, so ours must be the last.
	text := im.Files[args.Path] + "\n//# sourceMappingURL=data:,"
	loader := api.LoaderJS
	if strings.HasSuffix(strings.ToLower(args.Path), "ts") {
		loader = api.LoaderTS
	}
	return api.OnLoadResult{Contents: &text, Loader: loader}, nil
}
