package main

import (
	"context"
	"errors"

	"osf/harnesses"
	"osf/installer"
	"osf/installer/wizard"
)

// wantsWizard reports whether there is a person to ask, and no flag that says not to.
func (a *app) wantsWizard(o installOptions) bool {
	// A piped preview goes to a pager, which needs the keyboard itself.
	piped := o.dryRun && !isTerminal(a.stdout)
	return a.interactive() && !o.yes && !a.projectFlag && !a.globalFlag && !piped
}

func (a *app) runWizard(ctx context.Context, o installOptions) error {
	sites, err := a.wizardSites()
	if err != nil {
		return err
	}
	plan, err := wizard.Run(ctx, wizard.Options{Sites: sites, Request: o.Request, DryRun: o.dryRun, In: a.stdin, Out: a.stderr})
	if err != nil {
		return err
	}
	if o.dryRun {
		return a.preview(func() (*installer.Plan, error) { return plan, nil })
	}
	return a.reportInstall(plan)
}

// wizardSites returns the places that the wizard may offer.
func (a *app) wizardSites() ([]harnesses.Site, error) {
	switch project, err := a.project(); {
	case a.dir != "":
		return []harnesses.Site{project}, err
	case errors.Is(err, harnesses.ErrHomeIsNoProject):
		return []harnesses.Site{a.env.GlobalSite()}, nil
	default:
		return []harnesses.Site{project, a.env.GlobalSite()}, err
	}
}
