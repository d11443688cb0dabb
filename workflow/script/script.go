// Package script turns workflow files into graphs. The files are TypeScript or JavaScript, and
// run without Node and without access to files, the network or other programs.
package script

import (
	"context"
	_ "embed"
	"fmt"
	"strings"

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

// load compiles, runs and checks one file. The source is as much of it as could be read.
func load(ctx context.Context, entry string, read reader, roles func() []string) (Source, *engine.Graph, Problems) {
	program, problems := compile(entry, read)
	if problems != nil {
		return program.Source, nil, problems
	}
	graph, problems := evaluate(ctx, program, roles)
	return program.Source, graph, problems
}
