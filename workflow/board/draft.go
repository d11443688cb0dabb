package board

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

const mostDrafts = 200

// A Draft is all that an agent may say about a card. What it leaves out stays as it is.
type Draft struct {
	// ID names a card to update. Without it the card is new.
	ID     string `json:"id"`
	Name   string `json:"name"`
	Prompt string `json:"prompt"`
	// Requirements are ids, or names of cards in the same call or on the board.
	Requirements []string `json:"requirements"`
	Status       Status   `json:"status"`
	// PlanMode can only be switched on, since it adds a person's approval.
	PlanMode bool `json:"planmode"`
}

// ChangesNothing reports whether the draft only names a card.
func (d Draft) ChangesNothing() bool {
	return d.ID != "" && d.Name == "" && d.Prompt == "" && d.Requirements == nil && d.Status == "" && !d.PlanMode
}

// SaveDrafts adds and updates cards for an agent, all or none, and returns their ids. It starts
// nothing, and leaves alone every card through which an agent's words would gain a power.
func (b *Board) SaveDrafts(drafts []Draft) ([]string, error) {
	if len(drafts) > mostDrafts {
		return nil, invalid("send at most %d tasks at once", mostDrafts)
	}
	cards := make([]*card, len(drafts))
	_, err := b.change(func(s *state) error {
		each := func(fn func(i int, d Draft) error) error {
			for i, d := range drafts {
				if err := fn(i, d); err != nil {
					return fmt.Errorf("tasks[%d]: %w; nothing was saved", i, err)
				}
			}
			return nil
		}
		// Every card must be there before any is linked, and linked before any is checked.
		for _, stage := range []func(int, Draft) error{
			func(i int, d Draft) (err error) { cards[i], err = s.draft(d); return err },
			func(i int, d Draft) error { return s.link(cards[i], d.Requirements, cards) },
			func(i int, _ Draft) error { return s.checkRequirements(cards[i]) },
		} {
			if err := each(stage); err != nil {
				return err
			}
		}
		if len(distinct(ids(cards))) < len(cards) {
			return invalid("a task is listed twice; nothing was saved")
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return ids(cards), nil
}

func (s *state) draft(d Draft) (c *card, err error) {
	if d.ID == "" {
		c = s.add()
	} else if c, err = s.find(d.ID); err != nil || d.ChangesNothing() {
		return c, err
	} else if err := s.closedToAgents(c); err != nil {
		return nil, conflict("only the user can change %s, because %v", c.title(), err)
	} else {
		c = s.edit(d.ID)
	}
	c.Name, c.Prompt, c.Status, c.PlanMode = cmp.Or(d.Name, c.Name), cmp.Or(d.Prompt, c.Prompt), cmp.Or(d.Status, c.Status), d.PlanMode || c.PlanMode
	return c, cmp.Or(oneOf("status", c.Status, Backlog, Template), c.tidy())
}

func (s *state) closedToAgents(c *card) error {
	switch {
	case c.Status != Backlog && c.Status != Template || c.Workspace != "" || c.Plan != "" || s.queue()[c.ID] != nil:
		return errors.New("it has been started")
	case c.SkipPermissionAsking:
		return errors.New("they have granted it permissions")
	case c.BestOfNConfig != nil && c.BestOfNConfig.VerificationCommand != "":
		return errors.New("it runs a command of theirs")
	}
	return nil
}

// link gives a card the requirements that references name, unless there are none to give.
func (s *state) link(c *card, references []string, drafted []*card) error {
	if references == nil {
		return nil
	}
	required := []string{}
	for _, reference := range references {
		named := func(c *card) bool { return c.ID == reference || c.Name == strings.Join(strings.Fields(reference), " ") }
		found := slices.DeleteFunc(slices.Clone(drafted), func(c *card) bool { return !named(c) })
		if len(found) == 0 {
			found = s.where(named)
		}
		if len(found) != 1 {
			return invalid("requirements: %d tasks are called %.80q; give the id or the name of exactly one", len(found), reference)
		}
		required = append(required, found[0].ID)
	}
	c.Requirements = distinct(required)
	return nil
}
