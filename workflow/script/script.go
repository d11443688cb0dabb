// Package script turns workflow files into graphs. The files are TypeScript or JavaScript, and
// run without Node and without access to files, the network or other programs.
package script

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dop251/goja"

	"osf/workflow/engine"
)

// Types declares the modules that a workflow file can import.
//
//go:embed dsl.d.ts
var Types string

// A Source is the text of a workflow file and of everything it imports. It is all that is needed
// to build the same graph again.
type Source struct {
	Entry string `json:"entry"`
	// Files are keyed by their paths as people write them, with forward slashes.
	Files map[string]string `json:"files"`
}

// Bundled reports whether the workflow comes with osf.
func (s Source) Bundled() bool { return isBundled(s.Entry) }

// A Problem is a fault in a workflow file. Line is 0 where no line is at fault.
type Problem struct {
	File    string `json:"file"`
	Line    int    `json:"line,omitempty"`
	Message string `json:"message"`
}

func (p Problem) Error() string {
	if p.Line == 0 {
		return fmt.Sprintf("%s: %s", p.File, p.Message)
	}
	return fmt.Sprintf("%s:%d: %s", p.File, p.Line, p.Message)
}

// Problems is everything that keeps a file from loading.
type Problems []Problem

func (ps Problems) Error() string {
	lines := make([]string, len(ps))
	for i, p := range ps {
		lines[i] = p.Error()
	}
	return strings.Join(lines, "\n")
}

// Graph builds the graph of a source that was loaded before.
func (s Source) Graph(ctx context.Context) (*engine.Graph, error) {
	_, graph, problems := load(ctx, s.Entry, s.read, nil)
	if problems != nil {
		return nil, problems
	}
	return graph, nil
}

// load runs and checks one file. If that has problems, the source holds at most the file itself.
func load(ctx context.Context, entry string, read reader, roles func() []string) (Source, *engine.Graph, Problems) {
	box := newSandbox(Source{Entry: entry, Files: map[string]string{}})
	files := &importer{sandbox: box, read: read, modules: map[string]*goja.Object{}}
	err := files.add(entry)
	alone := Source{Entry: entry, Files: maps.Clone(box.Files)}
	if err != nil {
		return alone, nil, Problems{{File: entry, Message: err.Error()}}
	}
	b := &builder{sandbox: box, roles: roles}
	var graph *engine.Graph
	err = box.enter(ctx, nil, nil, func() {
		exports := files.exports(entry)
		files.read = nil
		graph = b.defaultExport(exports)
	})
	if problem, failed := errors.AsType[Problem](err); failed {
		return alone, nil, Problems{problem}
	}
	if b.problems != nil {
		slices.SortFunc(b.problems, func(a, b Problem) int {
			return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Message, b.Message))
		})
		return alone, nil, slices.Compact(b.problems)
	}
	return box.Source, graph, nil
}
