package wizard

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"osf/harnesses"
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
// started may fill its caches in the home folder, so none is until the user wants its list.
type listings map[*harnesses.Harness]*listing

// of returns the lists of a family, which may not have arrived yet. A harness that has failed is asked again.
func (ls listings) of(ctx context.Context, site harnesses.Site, f family) []*listing {
	var lists []*listing
	for _, h := range f {
		if last := ls[h]; last == nil || last.arrived() && last.err != nil {
			ctx, cancel := context.WithCancel(ctx)
			l := &listing{harness: h, cancel: cancel, done: make(chan struct{})}
			ls[h] = l
			go func() {
				defer close(l.done)
				defer cancel()
				l.ids, l.err = listModels(ctx, h, site)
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

// listModels never starts the harness in the project, where it would leave files before the user has confirmed anything.
func listModels(ctx context.Context, h *harnesses.Harness, site harnesses.Site) ([]string, error) {
	if !site.Global {
		if ids, err := listInCopy(ctx, h, site); err == nil {
			return ids, nil
		}
		// The project's config may be what stops the harness, until this install repairs it.
	}
	return h.Models(ctx, site.GlobalSite())
}

// listInCopy lists from a temporary folder that holds only the project's configs, which may add providers.
func listInCopy(ctx context.Context, h *harnesses.Harness, project harnesses.Site) ([]string, error) {
	dir, err := os.MkdirTemp("", "osf")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	stand := project.Project(dir)
	layout := h.Layout(project)
	for _, path := range layout.Configs {
		relative, _ := filepath.Rel(project.Root, path) // what has no such path is not local
		if _, err := os.Stat(path); err != nil || !filepath.IsLocal(relative) || path == layout.HooksOnly {
			continue
		}
		doc, err := project.ReadConfig(path)
		if err != nil {
			return nil, err
		}
		to := stand.Path(relative)
		if err := errors.Join(os.MkdirAll(filepath.Dir(to), 0o700), os.WriteFile(to, doc.Bytes(), 0o600)); err != nil {
			return nil, err
		}
	}
	return h.Models(ctx, stand)
}
