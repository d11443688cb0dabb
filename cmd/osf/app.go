package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"osf/harnesses"
	"osf/workflow/console"
)

// app is what every command shares: the environment, the streams and the common flags.
type app struct {
	env    harnesses.Env
	stdin  *os.File
	stdout *os.File
	stderr *os.File

	dir         string
	json        bool
	projectFlag bool
	globalFlag  bool
	// parsed is set once the command line is accepted, so earlier errors are usage errors.
	parsed bool
}

// project returns the project that the command works on.
func (a *app) project() (harnesses.Site, error) {
	if a.dir != "" {
		return harnesses.ProjectAt(a.env, a.dir)
	}
	return harnesses.FindProject(a.env, ".")
}

// addScopeFlags lets a command work on the global install instead of the project.
func (a *app) addScopeFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.projectFlag, "project", false, "work on this project (the default)")
	cmd.Flags().BoolVar(&a.globalFlag, "global", false, "work on the install that serves all your projects")
}

// site returns the install that the scope flags choose.
func (a *app) site() (harnesses.Site, error) {
	switch {
	case !a.globalFlag:
		return a.project()
	case a.projectFlag || a.dir != "":
		return harnesses.Site{}, usagef("--global cannot be combined with --project or --dir")
	default:
		return a.env.GlobalSite(), nil
	}
}

// interactive reports whether a person is there to answer questions.
func (a *app) interactive() bool { return !a.json && isTerminal(a.stdin) && isTerminal(a.stderr) }

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// printf writes a result.
func (a *app) printf(format string, args ...any) { writeText(a.stdout, fmt.Sprintf(format, args...)) }

// warnf writes progress or a warning.
func (a *app) warnf(format string, args ...any) { writeText(a.stderr, fmt.Sprintf(format, args...)) }

func (a *app) printJSON(result any) error {
	encoder := json.NewEncoder(a.stdout)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(result)
}

func writeText(w io.Writer, text string) { _, _ = io.WriteString(w, console.Printable(text)) }
