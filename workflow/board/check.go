package board

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	maxNameLength = 200
	// MaxText is the most bytes that a prompt, a command or a person's feedback may have.
	MaxText     = 256 << 10
	mostReviews = 100
	mostSlots   = 32
)

// tidy fills in what an input leaves blank, and refuses what is wrong in itself.
func (in *Input) tidy() error {
	in.Name, in.Branch = strings.Join(strings.Fields(in.Name), " "), strings.TrimSpace(in.Branch)
	in.Status, in.ExecutionStrategy = cmp.Or(in.Status, Backlog), cmp.Or(in.ExecutionStrategy, Standard)
	in.Requirements = distinct(in.Requirements)
	switch {
	case in.Name == "":
		return invalid("name is blank; give the task a short title")
	case utf8.RuneCountInString(in.Name) > maxNameLength:
		return invalid("name is longer than %d characters; put the detail in the prompt", maxNameLength)
	case strings.ContainsFunc(in.Name, unicode.IsControl):
		return invalid("name holds a control character")
	case strings.TrimSpace(in.Prompt) == "":
		return invalid("prompt is blank; say what the agent should do")
	case in.ExecutionStrategy == BestOfN && in.BestOfNConfig == nil:
		return invalid("executionStrategy %s needs a bestOfNConfig", BestOfN)
	case in.ExecutionStrategy == BestOfN && in.PlanMode:
		return invalid("executionStrategy %s cannot be combined with planmode", BestOfN)
	}
	err := cmp.Or(
		oneOf("status", in.Status, Template, Backlog, Executing, Review, Done, Failed, Stuck),
		oneOf("executionStrategy", in.ExecutionStrategy, Standard, BestOfN),
		short("prompt", in.Prompt), checkBranch(in.Branch), tidyThinking(&in.ThinkingLevel),
		tidyModel("planModel", &in.PlanModel), tidyModel("executionModel", &in.ExecutionModel))
	if in.MaxReviewRunsOverride != nil {
		err = cmp.Or(err, between("maxReviewRunsOverride", *in.MaxReviewRunsOverride, 1, mostReviews))
	}
	if in.BestOfNConfig != nil {
		err = cmp.Or(err, in.BestOfNConfig.tidy())
	}
	return err
}

func (c *BestOfNConfig) tidy() error {
	const field = "bestOfNConfig."
	c.Reviewers, c.VerificationCommand = listOf(c.Reviewers), strings.TrimSpace(c.VerificationCommand)
	c.SelectionMode, c.MinSuccessfulWorkers = cmp.Or(c.SelectionMode, PickBest), cmp.Or(c.MinSuccessfulWorkers, 1)
	err := cmp.Or(
		tidySlots(field+"workers", c.Workers, 1, maxWorkers), tidySlots(field+"reviewers", c.Reviewers, 0, maxReviewers),
		tidyModel(field+"finalApplier.model", &c.FinalApplier.Model), short(field+"finalApplier.taskSuffix", c.FinalApplier.TaskSuffix),
		oneOf(field+"selectionMode", c.SelectionMode, PickBest, Synthesize, PickOrSynthesize),
		between(field+"minSuccessfulWorkers", c.MinSuccessfulWorkers, 1, total(c.Workers)),
		short(field+"verificationCommand", c.VerificationCommand))
	if err == nil && c.runs() > maxTaskRuns {
		return invalid("bestOfNConfig makes %d runs with the applier, and the limit is %d", c.runs(), maxTaskRuns)
	}
	return err
}

func tidySlots(field string, slots []Slot, least, most int) error {
	for i := range slots {
		slot, at := &slots[i], fmt.Sprintf("%s[%d].", field, i)
		if err := cmp.Or(between(at+"count", slot.Count, 1, most), tidyModel(at+"model", &slot.Model), short(at+"taskSuffix", slot.TaskSuffix)); err != nil {
			return err
		}
	}
	return between("the total count of "+field, total(slots), least, most)
}

// tidyModel checks only the form. Listing a harness's models takes seconds, and it refuses one it lacks.
func tidyModel(field string, model *string) error {
	*model = cmp.Or(strings.TrimSpace(*model), Default)
	if !isWord(*model) {
		return invalid("%s is no model id; write one as provider/model, or %q", field, Default)
	}
	return nil
}

func checkBranch(branch string) error {
	if !isWord(branch) {
		return invalid("branch is not the name of a branch")
	}
	return nil
}

func isWord(text string) bool {
	return len(text) <= maxNameLength && !strings.HasPrefix(text, "-") &&
		!strings.ContainsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
}

// ThinkingLevels returns the values of thinkingLevel.
func ThinkingLevels() []string { return []string{Default, "low", "medium", "high"} }

func tidyThinking(level *string) error {
	*level = cmp.Or(*level, Default)
	return oneOf("thinkingLevel", *level, ThinkingLevels()...)
}

func oneOf[T ~string](field string, value T, valid ...T) error {
	if !slices.Contains(valid, value) {
		return invalid("%s is %.40q; use one of %q", field, value, valid)
	}
	return nil
}

func between(field string, value, least, most int) error {
	if value < least || value > most {
		return invalid("%s is %d; it must be from %d to %d", field, value, least, most)
	}
	return nil
}

func short(field, text string) error {
	if len(text) > MaxText {
		return invalid("%s is longer than %d KiB; keep long material in a file of the project, and name that", field, MaxText>>10)
	}
	return nil
}

func distinct(ids []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(listOf(ids), func(id string) bool {
		again := seen[id]
		seen[id] = true
		return again
	})
}

// listOf returns a copy that is a list in JSON even when it is empty.
func listOf[T any](items []T) []T { return append([]T{}, items...) }

// checkRequirements refuses a card that could never run.
func (s *state) checkRequirements(c *card) error {
	for _, id := range c.Requirements {
		switch other := s.cards[id]; {
		case other == nil || other.IsArchived:
			return invalid("requirements: there is no task %.40q", id)
		case other.Status == Template && c.Status != Template:
			return invalid("requirements: %s is a template, which never runs", other.title())
		}
	}
	if cycle := s.pathTo(c.ID, c, map[string]bool{}); cycle != nil {
		return invalid("requirements would form a cycle: %s needs %s", c.title(), strings.Join(cycle, ", which needs "))
	}
	if c.Status == Template {
		for _, other := range s.dependents(c.ID) {
			if other.Status != Template {
				return invalid("%s needs this task, and a template never runs; remove that requirement first", other.title())
			}
		}
	}
	return nil
}

// pathTo returns the chain of requirements that leads from a card to the one with the id goal.
func (s *state) pathTo(goal string, from *card, seen map[string]bool) []string {
	for _, id := range from.Requirements {
		next := s.cards[id]
		if id == goal {
			return []string{next.title()}
		}
		if !seen[id] {
			seen[id] = true
			if rest := s.pathTo(goal, next, seen); rest != nil {
				return append([]string{next.title()}, rest...)
			}
		}
	}
	return nil
}

func (c *card) title() string { return fmt.Sprintf("%q (%s)", c.Name, c.ID) }
