package hook

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"osf/assets"
	"osf/harnesses"
	"osf/settings"
	"osf/workflow/agent"
)

// goalsRole has the reviewer's model and none of its instructions.
const goalsRole = "review-goals"

// A reviewer is the agent that the settings choose, on the chat's own harness.
type reviewer struct {
	settings.Review
	model  string
	driver agent.Driver
}

// newReviewer checks all that a review will need. It starts no process.
func newReviewer(site harnesses.Site, harness string) (reviewer, error) {
	setup, problems, err := site.Load()
	if err == nil && problems.Err() == nil && !setup.Config.On(settings.ChatHooks) {
		setup, problems, err = site.GlobalSite().Load()
	}
	chosen := setup.Config.Review
	if err := cmp.Or(err, problems.Err(), chosen.Check(setup.Pack.Roles()).Err()); err != nil {
		return reviewer{}, err
	}
	config, err := agent.Load(site, harness)
	if err != nil {
		return reviewer{}, err
	}
	// Whatever the role may do elsewhere, here it only reads.
	role, _ := setup.Pack.Agent(chosen.Agent)
	role.ReadOnly = true
	config.Pack.Agents = []assets.Agent{role, {Role: goalsRole, ReadOnly: true}}
	driver, err := agent.New(config)
	return reviewer{chosen, config.Harness.Model(config.Models, role.Role), driver}, cmp.Or(config.Check(), err)
}

// A timedDriver gives up with a reason before the harness would kill the hook without one.
type timedDriver struct {
	agent.Driver
	deadline time.Time
}

func (d timedDriver) Prompt(ctx context.Context, turn agent.Turn) (string, error) {
	ctx, cancel := context.WithDeadlineCause(ctx, d.deadline, fmt.Errorf("the review took longer than %.0f minutes", harnesses.ReviewLimit.Minutes()))
	defer cancel()
	return d.Driver.Prompt(ctx, turn)
}
