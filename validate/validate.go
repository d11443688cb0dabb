// Package validate finds what is wrong with the files that harnesses read,
// and compares them with what a harness really loaded.
package validate

import (
	"os"
	"slices"

	"osf/harnesses"
)

// Options narrow or extend a check.
type Options struct {
	// Harnesses are the ones to check. With none, they are those in use at the site.
	Harnesses []*harnesses.Harness
	// Setup is for a caller that has loaded the settings, and has dealt with their problems.
	Setup *harnesses.Setup
	// FormerRoles may stand in models.json although the pack no longer has them.
	FormerRoles []string
}

// Check examines the files as a harness started at the site would read them. It starts no process.
func Check(site harnesses.Site, opts Options) Report {
	c := newChecker(site, opts)
	for _, h := range c.harnesses {
		c.addEditions(h)
	}
	c.read()
	return c.report()
}

// checker holds what the readers of one site share.
type checker struct {
	site      harnesses.Site
	setup     harnesses.Setup
	harnesses []*harnesses.Harness
	live      bool

	*disk
	readers []*reader
	faults  []fault
	secrets secrets
	// needs are the programs and variables that the settings ask for, and whether each is there.
	needs map[string]bool
}

func newChecker(site harnesses.Site, opts Options) *checker {
	c := &checker{site: site, harnesses: opts.Harnesses, disk: newDisk(), needs: map[string]bool{}}
	if opts.Setup != nil {
		c.setup = *opts.Setup
	} else {
		c.loadSettings(opts.FormerRoles)
	}
	if len(c.harnesses) == 0 {
		c.harnesses = inUse(site, c.setup.Config.Harnesses)
	}
	c.checkPrerequisites()
	return c
}

// inUse returns the recorded harnesses and those that the site has files for, or else the user's.
func inUse(site harnesses.Site, recorded []string) []*harnesses.Harness {
	used := slices.DeleteFunc(harnesses.All(), func(h *harnesses.Harness) bool {
		_, traced := h.Trace(site)
		traced = traced || slices.ContainsFunc(h.Layout(site).Configs, isFile)
		return !traced && !slices.Contains(recorded, h.Name)
	})
	if len(used) == 0 {
		return harnesses.InUse(site)
	}
	return used
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

func (c *checker) addEditions(h *harnesses.Harness) {
	for i := range h.Rules {
		c.addReader(h, &h.Rules[i])
	}
}

// read loads every file once, side by side, and then has each reader judge them.
func (c *checker) read() {
	var all []harnesses.Source
	for _, r := range c.readers {
		all = append(all, r.sources...)
	}
	c.preload(all)
	for _, r := range c.readers {
		r.check()
	}
}

func (c *checker) report() Report {
	report := Report{Findings: []Finding{}, Context: []Context{}}
	report.Add(c.findings()...)
	for _, r := range c.readers {
		if !slices.ContainsFunc(report.Context, func(c Context) bool { return c.Harness == r.harness.Name }) {
			report.Context = append(report.Context, r.context)
		}
	}
	return report
}
