package harnesses

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"osf/harnesses/configfile"
	"osf/harnesses/process"
)

// Loaded holds the names that a harness lists. A category it cannot list is absent.
type Loaded map[Category][]string

// A Probe asks questions of one installed program.
type Probe struct {
	Edition *Edition
	Program string
	// Expected is what to wait for, from a harness that loads in the background.
	Expected Loaded

	view View
	dir  string
}

// Probes finds the editions of the harness that are on PATH, oldest first.
func (h *Harness) Probes(ctx context.Context, site Site) ([]Probe, error) {
	view := h.View(site, func(path string, key ...string) gjson.Result {
		if doc, err := site.ReadConfig(path); err == nil {
			return doc.Get(key)
		}
		return gjson.Result{}
	})
	found := make([]Probe, len(h.Rules))
	for _, name := range slices.Backward(h.Binaries) {
		program, err := exec.LookPath(name)
		if err != nil {
			continue
		}
		p := Probe{Program: program, view: view, dir: site.Root}
		i, err := p.edition(ctx, h.Rules)
		if err != nil {
			return nil, err
		}
		p.Edition = &h.Rules[i]
		found[i] = p
	}
	return slices.DeleteFunc(found, func(p Probe) bool { return p.Edition == nil }), nil
}

// edition tells which of rules describes the program.
func (p Probe) edition(ctx context.Context, rules Rules) (int, error) {
	if len(rules) == 1 {
		return 0, nil
	}
	version, err := p.output(ctx, "--version")
	matches := func(e Edition) bool { return e.Banner != "" && strings.HasPrefix(version, e.Banner) }
	return max(0, slices.IndexFunc(rules, matches)), err
}

// Loaded asks the program what it loads at the site.
func (p Probe) Loaded(ctx context.Context) (loaded Loaded, err error) {
	err = p.guard(func(p Probe) error {
		loaded, err = p.Edition.List(ctx, p)
		return err
	})
	return loaded, err
}

// guard protects the user's config files from the program while ask runs it. Some
// harnesses move a file aside if they cannot parse it, and some add a $schema.
func (p Probe) guard(ask func(Probe) error) error {
	bare := map[string]*configfile.Document{}
	for _, source := range p.Edition.Sources(p.view) {
		if source.Config == nil || !exists(source.Path) {
			continue
		}
		doc, err := p.view.ReadConfig(source.Path)
		if err != nil && configfile.FormatOf(source.Path) == configfile.YAML {
			return err
		}
		if err == nil && source.Config.MissingFile != nil {
			bare[source.Path] = doc
		}
	}
	if p.view.Global { // In the home folder, a harness would take its own folders for a project's.
		dir, err := os.MkdirTemp("", "osf")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		p.dir = dir
	}
	err := ask(p)
	for path, before := range bare {
		after, unreadable := p.view.ReadConfig(path)
		if unreadable == nil && differsInSchema(before, after) {
			err = errors.Join(err, os.WriteFile(path, before.Bytes(), 0o600))
		}
	}
	return err
}

// differsInSchema reports whether two documents differ in their $schema, and in nothing else.
func differsInSchema(a, b *configfile.Document) bool {
	const key = "$schema"
	same := func(a, b gjson.Result) bool { return configfile.Equal([]byte(a.Raw), []byte(b.Raw)) }
	before, after := a.Get(nil).Map(), b.Get(nil).Map()
	differs := !same(before[key], after[key])
	delete(before, key)
	delete(after, key)
	return differs && maps.EqualFunc(before, after, same)
}

// A Refusal is a program's failure to answer. Said is the end of its output, which may hold secrets.
type Refusal struct {
	Command string
	Said    string
	Err     error
}

func (r *Refusal) Error() string { return r.Command + ": " + r.Err.Error() }
func (r *Refusal) Unwrap() error { return r.Err }

func (p Probe) command(args ...string) (*exec.Cmd, *process.Tail) {
	cmd := exec.Command(p.Program, args...)
	stderr := &process.Tail{Limit: 8 << 10}
	cmd.Dir, cmd.Stderr = p.dir, stderr
	cmd.Env = append(cmd.Environ(), "NO_COLOR=1")
	return cmd, stderr
}

func refusal(cmd *exec.Cmd, said string, err error) error {
	name := append([]string{filepath.Base(cmd.Path)}, cmd.Args[1:min(len(cmd.Args), 3)]...)
	return &Refusal{strings.Join(name, " "), said, err}
}

// output runs the program to its end, and returns what it printed.
func (p Probe) output(ctx context.Context, args ...string) (string, error) {
	const limit = 256 << 20
	// A file, because OpenCode cuts long output to a pipe.
	file, err := os.CreateTemp("", "osf")
	if err != nil {
		return "", err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	cmd, stderr := p.command(args...)
	cmd.Stdout = file
	if err := process.Run(ctx, cmd); err != nil {
		return "", refusal(cmd, stderr.String(), err)
	}
	var out bytes.Buffer
	_, err = out.ReadFrom(io.NewSectionReader(file, 0, limit))
	return out.String(), err
}

// texts returns the elements of a JSON list. It is never nil.
func texts(list gjson.Result) []string {
	all := []string{}
	for _, element := range list.Array() {
		all = append(all, element.String())
	}
	return all
}

// between returns the text between prefix and suffix, for each line of text that has both.
func between(text, prefix, suffix string) []string {
	found := []string{}
	for line := range strings.Lines(text) {
		rest, starts := strings.CutPrefix(line, prefix)
		if name, _, ends := strings.Cut(rest, suffix); starts && ends {
			found = append(found, name)
		}
	}
	return found
}

// converse sends JSON lines to the program, and returns its own as a list, up to the first that is last.
func (p Probe) converse(ctx context.Context, requests string, last func(line gjson.Result) bool, args ...string) (gjson.Result, error) {
	cmd, stderr := p.command(args...)
	// The input stays open, since its end would make the program leave without answering.
	in, err := cmd.StdinPipe()
	if err != nil {
		return gjson.Result{}, err
	}
	out, stop, err := listen(ctx, cmd)
	if err != nil {
		return gjson.Result{}, err
	}
	defer stop()
	_, _ = io.WriteString(in, requests) // A program that is gone shows in the reading.
	var lines []string
	for {
		line, err := out.ReadString('\n')
		if err != nil {
			return gjson.Result{}, refusal(cmd, stderr.String(), err)
		}
		if lines = append(lines, line); last(gjson.Parse(line)) {
			return gjson.Parse("[" + strings.Join(lines, ",") + "]"), nil
		}
	}
}

// listen starts cmd. Reading its output fails with the reason why it ended.
func listen(ctx context.Context, cmd *exec.Cmd) (out *bufio.Reader, stop func(), err error) {
	reader, writer := io.Pipe()
	cmd.Stdout = writer
	running, err := process.Start(ctx, cmd)
	if err != nil {
		return nil, nil, err
	}
	go func() { writer.CloseWithError(running.Wait()) }()
	return bufio.NewReader(reader), func() { reader.Close(); running.Stop() }, nil
}
