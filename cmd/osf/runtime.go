package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"osf/harnesses"
	"osf/workflow"
	"osf/workflow/console"
	"osf/workflow/engine"
	"osf/workflow/git"
	"osf/workflow/store"
)

type (
	// An action is the work of a command that needs the store open.
	action[T any] = func(ctx context.Context, on T, args []string) error
	runFunc       = func(*cobra.Command, []string) error
)

// workDir returns the folder whose files the runtime works on. That is the project, except in a
// linked worktree nested inside it, which has files and a session of its own.
func (a *app) workDir() (string, error) {
	site, err := a.project()
	if err != nil || a.dir != "" {
		return site.Root, err
	}
	current, err := os.Getwd()
	if err != nil {
		return "", err
	}
	if current, err = filepath.EvalSymlinks(current); err != nil {
		return "", err
	}
	if root, ok := git.Root(current); ok && git.InMainWorktree(root) != root {
		if _, nested := harnesses.Within(site.Root, root); nested {
			return root, nil
		}
	}
	return site.Root, nil
}

func (a *app) withWorkflows(run action[workflow.Service]) runFunc {
	return func(cmd *cobra.Command, args []string) error {
		dir, err := a.workDir()
		if err != nil {
			return err
		}
		st, err := store.New(dir)
		if err != nil {
			return err
		}
		err = run(cmd.Context(), workflow.Service{Site: a.env.Project(dir), Engine: engine.Engine{Store: st}}, args)
		return errors.Join(err, st.Close())
	}
}

// completeFirst completes a command's first argument. A completion has no way to report an error.
func completeFirst[T any](open func(action[T]) runFunc, list func(context.Context, T) []string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, _ string) (choices []string, _ cobra.ShellCompDirective) {
		if len(args) == 0 {
			_ = open(func(ctx context.Context, on T, _ []string) error {
				choices = list(ctx, on)
				return nil
			})(cmd, args)
		}
		return choices, cobra.ShellCompDirectiveNoFileComp
	}
}

func (a *app) follower(e engine.Engine) console.Follower {
	follower := console.Follower{Engine: e, Printf: a.warnf}
	if a.interactive() {
		follower.Keyboard = a.stdin
	}
	return follower
}
