package wizard

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"osf/harnesses"
	"osf/settings"
)

// listing is one harness's list of models. ids and err are set when done is closed.
type listing struct {
	harness *harnesses.Harness
	cancel  context.CancelFunc
	done    chan struct{}
	ids     []string
	err     error
}

func (l *listing) arrived() bool {
	select {
	case <-l.done:
		return true
	default:
		return false
	}
}

// listings asks harnesses for their models in the background. A harness that is
// started may write files of its own, so none is until the user wants its list.
type listings map[*harnesses.Harness]*listing

// of returns the lists of a family, which may not have arrived yet.
func (ls listings) of(ctx context.Context, site harnesses.Site, f family) []*listing {
	var lists []*listing
	for _, h := range f {
		if ls[h] == nil {
			ctx, cancel := context.WithCancel(ctx)
			l := &listing{harness: h, cancel: cancel, done: make(chan struct{})}
			ls[h] = l
			go func() {
				defer close(l.done)
				defer cancel()
				// A project's config may be what stops the harness, until this install repairs it.
				if l.ids, l.err = h.Models(ctx, site); l.err != nil && !site.Global {
					l.ids, l.err = h.Models(ctx, site.GlobalSite())
				}
			}()
		}
		lists = append(lists, ls[h])
	}
	return lists
}

// stop ends the harnesses that have not answered, and returns when they can touch no more files.
func (ls listings) stop() {
	for h, l := range ls {
		if !l.arrived() {
			l.cancel()
			<-l.done
			delete(ls, h)
		}
	}
}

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
			remarks = append(remarks, "No list, so type an id: "+l.err.Error())
		} else if len(l.ids) == 0 {
			remarks = append(remarks, l.harness.Title+" lists no models; you can type any id.")
		}
	}
	return ids, listedBy, remarks
}
