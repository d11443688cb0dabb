// Package validate finds what is wrong with the files that harnesses read,
// and compares them with what a harness really loaded.
package validate

import (
	"errors"

	"osf/harnesses"
)

// Options narrow or extend a check.
type Options struct {
	// Harnesses are the ones to check. With none, they are those in use at the site.
	Harnesses []*harnesses.Harness
	// Setup spares loading the settings and the pack again, for a caller that has them.
	Setup *harnesses.Setup
	// FormerRoles may stand in models.json although the pack no longer has them.
	FormerRoles []string
}

// Check examines the site's files. It starts no process.
func Check(site harnesses.Site, opts Options) Report {
	report := Report{Findings: []Finding{}}
	if opts.Harnesses == nil {
		opts.Harnesses = harnesses.Detect(site)
	}
	for _, h := range opts.Harnesses {
		for _, path := range h.Layout(site).Configs {
			_, err := site.ReadConfig(path)
			if bad, ok := errors.AsType[*harnesses.FileError](err); ok {
				report.Findings = append(report.Findings, Finding{
					Severity: Error, Code: "config-syntax", Path: bad.File, Line: bad.Line, File: path, Fatal: true,
					Message: bad.Reason + ": " + h.Title + " will not start", Fix: "correct that line",
				})
			}
		}
	}
	return report
}
