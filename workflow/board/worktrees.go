package board

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"osf/harnesses"
	"osf/settings"
	"osf/workflow/git"
)

// workspace returns a card's own workspace, or that of one of its workers.
func (b *Board) workspace(c *card, name string) git.Workspace {
	return git.Workspace{Project: b.site.Root, Home: b.store.Dir(), Name: name, Base: c.Base, Target: c.TargetBranch, Lend: b.harnessFiles()}
}

// findHarnessFiles returns the paths in a project that osf or any harness reads its setup from.
func findHarnessFiles(site harnesses.Site) []string {
	paths := []string{settings.ProjectDir}
	for _, h := range harnesses.All() {
		layout := h.Layout(site)
		paths = append(paths, h.Traces...)
		for _, path := range slices.Concat([]string{layout.Dir}, layout.Owned, layout.Configs, layout.Notes, layout.Skills) {
			if relative, inside := harnesses.Within(site.Root, path); inside && relative != "." {
				// Only the top folder, since git lists nothing below one that is a link.
				top, _, _ := strings.Cut(relative, string(os.PathSeparator))
				paths = append(paths, top)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}

// clearAway removes the worktrees of an attempt that has been given up, and says on the card
// where its work is.
func (b *Board) clearAway(ctx context.Context, was *card) (*state, error) {
	if run, err := b.store.RunStatus(was.GraphRunID); err == nil && !run.Final() {
		if err := b.engine.Cancel(ctx, was.GraphRunID); err != nil {
			return nil, err
		}
	}
	var notices []string
	if was.Base != "" {
		for _, run := range was.TaskRuns {
			if run.Phase == Worker {
				w := b.workspace(was, run.ID)
				notices = append(notices, stays(w, w.Shelve()))
			}
		}
		notices = append(notices, closeWorkspace(b.workspace(was, was.Workspace)))
	}
	return b.change(func(s *state) error {
		if s.cards[was.ID] != nil {
			s.edit(was.ID).Notice = sentences(notices...)
		}
		return nil
	})
}

// closeWorkspace removes a worktree if nothing is lost by that, and returns what a person should know.
func closeWorkspace(w git.Workspace) string {
	kept, err := w.Close()
	notice := stays(w, err)
	if kept && err == nil {
		notice = fmt.Sprintf("Work that was not merged is on the branch %s.", w.Branch())
	}
	if _, err := os.Stat(w.EditsDir()); err == nil {
		notice = sentences(notice, fmt.Sprintf("Changes to harness config that you have not committed are never merged; they are in %s.", w.EditsDir()))
	}
	return notice
}

func stays(w git.Workspace, why error) string {
	if why == nil {
		return ""
	}
	return fmt.Sprintf("The worktree %s stays: %v.", w.Dir(), why)
}

func sentences(all ...string) string { return joinFilled(" ", all) }

func joinFilled(separator string, parts []string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return strings.TrimSpace(part) == "" }), separator)
}
