package main

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"osf/harnesses"
	"osf/validate"
	"osf/workflow/console"
)

func (a *app) printReport(report validate.Report) {
	a.printFindings(a.stdout, report.Findings)
	var names []string
	width := 0
	for _, c := range report.Context {
		names, width = append(names, c.Harness), max(width, len(c.Title))
	}
	titles := harnesses.Titles(harnesses.Named(names...))
	if len(report.Findings) == 0 {
		a.printf("No problems found for %s.\n", titles)
	} else {
		a.printf("\n%s and %s for %s.\n", count(report.Count(validate.Error), "error"), count(report.Count(validate.Warning), "warning"), titles)
	}
	fatal := 0
	for fatal < len(report.Findings) && report.Findings[fatal].Fatal {
		fatal++
	}
	if fatal > 0 {
		a.printf("A harness will not start until you fix the %s at the top.\n", count(fatal, "error"))
	}
	a.printf("Context added to every request:\n")
	for _, c := range report.Context {
		a.printf("  %-*s %7d bytes (skills %d, instructions %d)\n", width, c.Title, c.Skills+c.Instructions, c.Skills, c.Instructions)
	}
}

// printFindings writes two lines for each finding, the first as a compiler would.
// In a terminal the message has its own lines, and there is colour.
func (a *app) printFindings(out *os.File, findings []validate.Finding) {
	width, _, err := term.GetSize(int(out.Fd()))
	inTerminal := err == nil
	paint := func(style ansi.Style, text string) string {
		if !inTerminal || a.env.Getenv("NO_COLOR") != "" {
			return text
		}
		return style.Styled(text)
	}
	var text strings.Builder
	for i, f := range findings {
		where, colour := printable(f.Path), ansi.Yellow
		if f.Line > 0 {
			where = fmt.Sprintf("%s:%d", where, f.Line)
		}
		if f.Severity == validate.Error {
			colour = ansi.Red
		}
		bold := ansi.Style{}.Bold()
		head := paint(bold, where) + ": " + paint(bold.ForegroundColor(colour), string(f.Severity))
		code, message := paint(ansi.Style{}.Faint(), "["+string(f.Code)+"]"), printable(f.Message)
		fix := "  " + paint(ansi.Style{}.ForegroundColor(ansi.Green), "fix") + ": " + printable(f.Fix)
		if !inTerminal {
			fmt.Fprintf(&text, "%s: %s %s\n%s\n", head, message, code, fix)
			continue
		}
		if i > 0 {
			text.WriteString("\n")
		}
		fmt.Fprintf(&text, "%s %s\n%s\n%s\n", head, code, hanging("  "+message, "  ", width), hanging(fix, "       ", width))
	}
	_, _ = io.WriteString(out, text.String())
}

// printable returns text as one line that cannot drive the terminal.
func printable(text string) string { return console.Printable(strings.ReplaceAll(text, "\n", " ")) }

// hanging wraps a line at its spaces only, so that names can be copied, and indents all but its start.
func hanging(line, indent string, width int) string {
	words := strings.Split(line, " ")
	var text strings.Builder
	text.WriteString(words[0])
	column := ansi.StringWidth(words[0])
	for _, word := range words[1:] {
		if column += 1 + ansi.StringWidth(word); column > width && width > 0 {
			text.WriteString("\n" + indent + word)
			column = len(indent) + ansi.StringWidth(word)
		} else {
			text.WriteString(" " + word)
		}
	}
	return text.String()
}
