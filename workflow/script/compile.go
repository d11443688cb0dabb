package script

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"
	"github.com/evanw/esbuild/pkg/api"
	"github.com/go-sourcemap/sourcemap"
)

// The limits on one file.
const (
	maxFileSize = 256 << 10
	maxNesting  = 500
)

// A module's code is wrapped in a function, which is all the scope it has.
const (
	moduleHead = "(function (module, require) {"
	moduleFoot = "})"
)

// A lineMap gives the source line of a place in compiled code. It is parsed only for an error.
type lineMap func() (*sourcemap.Consumer, error)

// checkText refuses a file that would not be safe to parse.
func checkText(text string) error {
	switch {
	case len(text) > maxFileSize:
		return fmt.Errorf("it is larger than %d KiB; split it", maxFileSize>>10)
	case !utf8.ValidString(text) || strings.ContainsRune(text, 0):
		return errors.New("it is not UTF-8 text; save it as UTF-8")
	case nesting(text) > maxNesting:
		return fmt.Errorf("its brackets nest more than %d deep", maxNesting)
	}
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

// translate turns one file into a module that the interpreter can run. It does not use esbuild's
// bundler, which lists folders and opens files when the code names them, whatever its plugins say.
func translate(name, text string) (code string, lines lineMap, problem *Problem) {
	loader := api.LoaderJS
	if strings.HasSuffix(strings.ToLower(name), "ts") {
		loader = api.LoaderTS
	}
	result := api.Transform(text, api.TransformOptions{
		Loader:         loader,
		Format:         api.FormatCommonJS,
		Banner:         moduleHead,
		Footer:         moduleFoot,
		Target:         api.ES2022,
		Supported:      map[string]bool{"async-generator": false, "for-await": false, "dynamic-import": false},
		Sourcemap:      api.SourceMapExternal,
		SourcesContent: api.SourcesContentExclude,
		// The second of two nodes with one id would silently replace the first.
		LogOverride: map[string]api.LogLevel{"duplicate-object-key": api.LogLevelError},
	})
	if len(result.Errors) > 0 {
		problem = &Problem{File: name, Message: result.Errors[0].Text}
		if at := result.Errors[0].Location; at != nil {
			problem.Line = at.Line
		}
	}
	return string(result.Code), sync.OnceValues(func() (*sourcemap.Consumer, error) { return sourcemap.Parse("", result.Map) }), problem
}

func compile(name, code string) (*goja.Program, error) {
	tree, err := goja.Parse(name, code, parser.WithDisableSourceMaps)
	if err != nil {
		return nil, err
	}
	return goja.CompileAST(tree, true)
}
