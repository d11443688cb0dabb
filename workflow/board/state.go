package board

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"osf/workflow/store"
)

// The kinds of stored document. There is one order and one set of options.
const (
	cardDocument    = "card"
	orderDocument   = "order"
	optionsDocument = "options"
	runDocument     = "run"
)

// A state is the whole board at one revision. Once shared it never changes, and neither does
// anything it points to: a change works on a copy, and replaces the cards and runs it touches.
type state struct {
	revision store.Revision
	cards    map[string]*card
	// order holds the ids of the cards that are not archived.
	order   []string
	options Options
	runs    map[string]*Run
}

func emptyState() *state {
	return &state{cards: map[string]*card{}, options: defaultOptions(), runs: map[string]*Run{}}
}

func (s *state) clone() *state {
	return &state{s.revision, maps.Clone(s.cards), slices.Clone(s.order), s.options, maps.Clone(s.runs)}
}

// advance returns the state that a delta leads to.
func (s *state) advance(delta store.Delta) (*state, error) {
	if delta.Revision == s.revision {
		return s, nil
	}
	next := emptyState()
	if !delta.Whole {
		next = s.clone()
	}
	next.revision = delta.Revision
	for _, d := range delta.Documents {
		var err error
		switch d.Kind {
		case cardDocument:
			err = load(next.cards, d)
		case runDocument:
			err = load(next.runs, d)
		case orderDocument:
			err = json.Unmarshal(d.Body, &next.order)
		case optionsDocument:
			err = json.Unmarshal(d.Body, &next.options)
		}
		if err != nil {
			return nil, fmt.Errorf("%s %s: %w", d.Kind, d.ID, err)
		}
	}
	return next, nil
}

func load[T any](into map[string]*T, d store.Document) error {
	if d.Body == nil {
		delete(into, d.ID)
		return nil
	}
	into[d.ID] = new(T)
	return json.Unmarshal(d.Body, into[d.ID])
}

// since returns the documents in which s differs from an earlier state.
func (s *state) since(before *state) []store.Document {
	documents := append(replaced(cardDocument, before.cards, s.cards), replaced(runDocument, before.runs, s.runs)...)
	if !slices.Equal(s.order, before.order) {
		documents = append(documents, store.Document{Kind: orderDocument, Body: encode(s.order)})
	}
	if s.options != before.options {
		documents = append(documents, store.Document{Kind: optionsDocument, Body: encode(s.options)})
	}
	return documents
}

func replaced[T any](kind string, before, after map[string]*T) (documents []store.Document) {
	for id, value := range after {
		if value != before[id] {
			documents = append(documents, store.Document{Kind: kind, ID: id, Body: encode(value)})
		}
	}
	for id := range before {
		if after[id] == nil {
			documents = append(documents, store.Document{Kind: kind, ID: id})
		}
	}
	return documents
}

// encode is for the board's own types, all of which have a JSON form.
func encode[T any](value T) []byte {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("%v has no JSON form: %v", reflect.TypeFor[T](), err))
	}
	return encoded
}

func deepCopy[T any](value *T) *T {
	clone := new(T)
	_ = json.Unmarshal(encode(value), clone)
	return clone
}

// find returns a card that is on the board.
func (s *state) find(id string) (*card, error) {
	if c := s.cards[id]; c != nil && !c.IsArchived {
		return c, nil
	}
	return nil, noTask(id)
}

func noTask(id string) error { return notFound("there is no task %.40q", id) }

// edit puts a copy in the place of a card, and returns it to be changed.
func (s *state) edit(id string) *card {
	c := deepCopy(s.cards[id])
	c.UpdatedAt, s.cards[id] = time.Now().Unix(), c
	return c
}

// editIdle is edit for a person, who cannot change a card while it is worked on.
func (s *state) editIdle(id string) (*card, error) {
	c, err := s.find(id)
	if err != nil {
		return nil, err
	}
	if c.Active {
		return nil, conflict("%s is running; stop it first", c.title())
	}
	return s.edit(id), nil
}

// where returns the cards on the board that match, in order.
func (s *state) where(match func(*card) bool) (cards []*card) {
	for _, id := range s.order {
		if c := s.cards[id]; match(c) {
			cards = append(cards, c)
		}
	}
	return cards
}

func (s *state) active() []*card { return s.where(func(c *card) bool { return c.Active }) }

func (s *state) dependents(id string) []*card {
	return s.where(func(c *card) bool { return slices.Contains(c.Requirements, id) })
}

func ids(cards []*card) []string {
	all := make([]string, len(cards))
	for i, c := range cards {
		all[i] = c.ID
	}
	return all
}

func without(ids []string, id string) []string {
	return slices.DeleteFunc(listOf(ids), func(other string) bool { return other == id })
}
