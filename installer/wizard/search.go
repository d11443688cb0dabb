package wizard

import (
	"fmt"
	"slices"
	"strings"

	"osf/harnesses"
	"osf/settings"
)

// search finds a model id, in the lists or as typed.
type search struct {
	// known are on offer whatever the lists say.
	known []string
	lists []*listing
	check func(id string) error
}

// find returns up to limit ids that hold every word typed, then the typed text
// itself, and a line on how complete that is. It never waits for a list.
func (s *search) find(typed string, limit int) (found []choice, status string) {
	ids, listedBy, remarks := s.gather()
	typed = settings.CleanModel(typed)
	words := strings.Fields(strings.ToLower(typed))
	for _, id := range ids {
		lower := strings.ToLower(id)
		if slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(lower, word) }) {
			continue
		}
		c := choice{value: id, label: id}
		if by := listedBy[id]; len(by) > 0 && len(by) < len(s.lists) {
			c.note = "listed by " + harnesses.Titles(by)
		}
		if id == typed {
			found = slices.Insert(found, 0, c)
		} else {
			found = append(found, c)
		}
	}
	if len(found) > limit {
		remarks = append(remarks, fmt.Sprintf("Showing %d of %d; type to narrow.", limit, len(found)))
		found = found[:limit]
	}
	if len(found) == 0 || found[0].value != typed && len(words) == 1 {
		found = append(found, choice{typed, `Use "` + typed + `" as typed`, ""})
	}
	return found, strings.Join(remarks, " ")
}

// gather merges the lists that have arrived, and remarks on the others.
func (s *search) gather() (ids []string, listedBy map[string]family, remarks []string) {
	listedBy = map[string]family{}
	add := func(id string, by ...*harnesses.Harness) {
		if _, seen := listedBy[id]; !seen {
			ids = append(ids, id)
		}
		listedBy[id] = append(listedBy[id], by...)
	}
	for _, id := range s.known {
		add(id)
	}
	for _, l := range s.lists {
		if !l.arrived() {
			remarks = append(remarks, "Asking "+l.harness.Title+" for its models...")
			continue
		}
		for _, id := range l.ids {
			add(id, l.harness)
		}
		if l.err != nil {
			remarks = append(remarks, l.harness.Title+" gave no list: "+l.err.Error()+".")
		} else if len(l.ids) == 0 {
			remarks = append(remarks, l.harness.Title+" lists no models; you can type any id.")
		}
	}
	return ids, listedBy, remarks
}
