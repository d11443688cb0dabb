package script

import (
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/dop251/goja"
)

const (
	dslModule = "osf/dsl"
	dslAlias  = "@phall1/opencode-workflows/dsl"
	maxFiles  = 100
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

func codeExtensions() []string { return []string{".ts", ".js", ".mts", ".mjs"} }

// An importer runs a workflow's files as they import each other, and collects them as its source.
type importer struct {
	*sandbox
	// read is nil once the workflow has loaded.
	read    reader
	modules map[string]*goja.Object
}

// exports runs a file that has been added, unless it has run before.
func (im *importer) exports(name string) goja.Value {
	if module, ok := im.modules[name]; ok {
		return module.Get("exports")
	}
	code := moduleHead + dsl + moduleFoot
	if name != dslModule {
		var problem *Problem
		if code, im.lines[name], problem = translate(name, im.Files[name]); problem != nil {
			panic(*problem)
		}
	}
	program, err := compile(name, code)
	if err != nil {
		panic(Problem{File: name, Message: err.Error()})
	}
	module := im.vm.NewObject()
	_ = module.Set("exports", im.vm.NewObject())
	im.modules[name] = module
	body, _ := goja.AssertFunction(must(im.vm.RunProgram(program)))
	must(body(goja.Undefined(), module, im.vm.ToValue(func(call goja.FunctionCall) goja.Value {
		imported := call.Argument(0).String()
		file, err := im.find(name, imported)
		if err != nil {
			panic(im.vm.NewGoError(fmt.Errorf("cannot import %q: %w", imported, err)))
		}
		return im.exports(file)
	})))
	return module.Get("exports")
}

// find adds the file that an import in from means, and returns its name.
func (im *importer) find(from, imported string) (string, error) {
	var name string
	switch {
	case imported == dslModule || imported == dslAlias:
		return dslModule, nil
	case path.Dir(imported) == bundledDir:
		name = path.Clean(imported) + ".workflow"
	case strings.HasPrefix(imported, "./") || strings.HasPrefix(imported, "../"):
		name = path.Join(path.Dir(from), imported)
		if dir := path.Dir(im.Entry); !strings.HasPrefix(name, dir+"/") && (!isBundled(from) || !isBundled(name)) {
			return "", fmt.Errorf("it is outside %s", dir)
		}
	default:
		return "", fmt.Errorf(`a workflow runs without Node, and can import only %q, "%s/NAME" and files in its own folder`, dslModule, bundledDir)
	}
	if im.read == nil {
		return "", errors.New("the workflow is already running; import it at the top of the file")
	}
	for _, candidate := range candidates(name) {
		if err := im.add(candidate); !errors.Is(err, fs.ErrNotExist) {
			return candidate, err
		}
	}
	return "", errors.New("there is no such TypeScript or JavaScript file")
}

// candidates returns the files an import may mean. As in TypeScript, "a.js" can be a.ts.
func candidates(name string) (names []string) {
	if extension := path.Ext(name); slices.Contains(codeExtensions(), strings.ToLower(extension)) {
		return []string{name, strings.TrimSuffix(name, extension) + strings.Replace(extension, "js", "ts", 1)}
	}
	for _, extension := range codeExtensions() {
		names = append(names, name+extension)
	}
	return names
}

func (im *importer) add(name string) error {
	if _, ok := im.Files[name]; ok {
		return nil
	}
	if len(im.Files) == maxFiles {
		return fmt.Errorf("a workflow can be made of at most %d files", maxFiles)
	}
	text, err := im.read(name)
	if err == nil {
		err = checkText(text)
	}
	if err == nil {
		im.Files[name] = text
	}
	return err
}
