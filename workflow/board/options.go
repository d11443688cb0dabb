package board

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"osf/harnesses"
	"osf/settings"
	"osf/workflow/agent"
	"osf/workflow/git"
)

// Options apply to every task of the board.
type Options struct {
	ParallelTasks int `json:"parallelTasks"`
	// MaxReviews is how many reviews may find gaps before a task is stuck.
	MaxReviews int `json:"maxReviews"`
	Port       int `json:"port"`
	// Branch is the target of tasks that name none. Empty means the one checked out at the start.
	Branch string `json:"branch"`
	// Command runs in each new worktree before the agent does.
	Command string `json:"command"`
	// ExtraPrompt is added to every task's prompt.
	ExtraPrompt string `json:"extraPrompt"`
	// Harness runs the agents. Empty leaves it to the project's settings.
	Harness            string `json:"harness"`
	PlanModel          string `json:"planModel"`
	ExecutionModel     string `json:"executionModel"`
	ReviewModel        string `json:"reviewModel"`
	ThinkingLevel      string `json:"thinkingLevel"`
	ShowExecutionGraph bool   `json:"showExecutionGraph"`
}

func defaultOptions() Options {
	return Options{
		ParallelTasks: 1, MaxReviews: 2, Port: 3789, ShowExecutionGraph: true,
		PlanModel: Default, ExecutionModel: Default, ReviewModel: Default, ThinkingLevel: Default,
	}
}

func (o *Options) tidy() error {
	o.Branch, o.Command, o.Harness = strings.TrimSpace(o.Branch), strings.TrimSpace(o.Command), settings.Normalize(o.Harness)
	if o.Harness != "" && !slices.Contains(harnesses.Names(), o.Harness) {
		return invalid("there is no harness %.40q; %s", o.Harness, settings.Suggest(o.Harness, harnesses.Names()))
	}
	return cmp.Or(
		between("parallelTasks", o.ParallelTasks, 1, mostSlots), between("maxReviews", o.MaxReviews, 1, mostReviews), between("port", o.Port, 1, 65535),
		checkBranch(o.Branch), short("command", o.Command), short("extraPrompt", o.ExtraPrompt), tidyThinking(&o.ThinkingLevel),
		tidyModel("planModel", &o.PlanModel), tidyModel("executionModel", &o.ExecutionModel), tidyModel("reviewModel", &o.ReviewModel))
}

// Options returns the board's options.
func (b *Board) Options() (Options, error) {
	s, err := b.read()
	if err != nil {
		return Options{}, err
	}
	return s.options, nil
}

// SetOptions changes the options. Tasks under way keep those they began with.
func (b *Board) SetOptions(edit Edit[Options]) (Options, error) {
	s, err := b.change(func(s *state) error {
		if err := edit(&s.options); err != nil {
			return err
		}
		return s.options.tidy()
	})
	if err != nil {
		return Options{}, err
	}
	return s.options, nil
}

// Branches are the local branches that a task can be merged into.
type Branches struct {
	Branches []string `json:"branches"`
	// Current is the target of tasks that name none, unless the options do.
	Current string `json:"current"`
}

// Branches lists the project's branches, without the board's own.
func (b *Board) Branches(ctx context.Context) (Branches, error) {
	if _, ok := git.Root(b.site.Root); !ok {
		return Branches{}, invalid("%s is not in a git repository, which tasks need; run `git init` and make a first commit", b.site.Root)
	}
	names, current, err := git.Branches(ctx, b.site.Root)
	return Branches{listOf(names), current}, err
}

// Models are those that the harness offers.
type Models struct {
	Providers []Provider `json:"providers"`
	// Defaults holds the model that models.json gives planModel, executionModel and reviewModel, if any.
	Defaults map[string]string `json:"defaults"`
}

// A Provider is the part of model ids before the slash.
type Provider struct {
	ID string `json:"id"`
	// Models are whole ids, as a task takes them.
	Models []string `json:"models"`
}

// Models asks the harness for its models, which takes seconds the first time.
func (b *Board) Models(ctx context.Context) (Models, error) {
	options, err := b.Options()
	if err != nil {
		return Models{}, err
	}
	config, err := agent.Load(b.site, options.Harness)
	if err != nil {
		return Models{}, err
	}
	ids, err := b.modelIDs(ctx, config.Harness)
	models := Models{Providers: []Provider{}, Defaults: map[string]string{}}
	for field, role := range map[string]string{"planModel": plannerRole, "executionModel": coderRole, "reviewModel": reviewerRole} {
		if model := config.Harness.Model(config.Models, role); model != "" {
			models.Defaults[field] = model
		}
	}
	for _, id := range ids {
		name, _, found := strings.Cut(id, "/")
		if !found {
			name = config.Harness.Name
		}
		i := slices.IndexFunc(models.Providers, func(p Provider) bool { return p.ID == name })
		if i < 0 {
			i, models.Providers = len(models.Providers), append(models.Providers, Provider{ID: name})
		}
		models.Providers[i].Models = append(models.Providers[i].Models, id)
	}
	return models, err
}

func (b *Board) modelIDs(ctx context.Context, h *harnesses.Harness) (ids []string, err error) {
	b.listing.Lock()
	defer b.listing.Unlock()
	if b.models[h.Name] == nil {
		b.models[h.Name], err = h.Models(ctx, b.site)
	}
	return b.models[h.Name], err
}
