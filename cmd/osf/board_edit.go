package main

import (
	"context"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"osf/workflow/board"
)

func (a *app) boardAddCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "add NAME [PROMPT]",
		Short: "Add a task to the backlog, and print its id",
		Long:  "Add a task to the backlog, and print its id. The prompt is the name unless you give one,\nand - reads it from standard input.",
		Example: "  osf board add \"Add a --quiet flag\"\n  osf board add \"Rate limits\" - --plan < docs/limits.md\n" +
			"  osf board add \"Document the limits\" --after k3v7xq2m --input '{\"thinkingLevel\": \"low\"}'",
		Args:              cobra.RangeArgs(1, 2),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	flags := a.addTaskFlags(cmd)
	cmd.RunE = a.withBoard(func(_ context.Context, b *board.Board, args []string) error {
		edit, err := flags.edit(b, a.stdin, args[len(args)-1:])
		if err != nil {
			return err
		}
		task, err := b.Create(func(in *board.Input) error { in.Name = args[0]; return edit(in) })
		if err != nil {
			return err
		}
		if a.json {
			return a.printJSON(task)
		}
		a.printf("%s\n", task.ID)
		return nil
	})
	return cmd
}

func (a *app) boardEditCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "edit ID [PROMPT]",
		Short: "Change a task that is not running",
		Long: "Change a task that is not running, and show it. What you leave out stays as it is, and a prompt\n" +
			"of - is read from standard input. Switch a flag off with =false.",
		Example: "  osf board edit k3v7xq2m --name \"Add a --quiet flag\"\n  osf board edit k3v7xq2m - < docs/limits.md\n" +
			"  osf board edit k3v7xq2m --plan=false --after \"\"",
		Args:              cobra.RangeArgs(1, 2),
		ValidArgsFunction: a.completeTask,
	}
	flags := a.addTaskFlags(cmd)
	cmd.Flags().StringVar(&flags.name, "name", "", "give the task this `name`")
	cmd.RunE = a.withBoard(func(ctx context.Context, b *board.Board, args []string) error {
		id, err := b.FullID(args[0])
		if err != nil {
			return err
		}
		edit, err := flags.edit(b, a.stdin, args[1:])
		if err != nil {
			return err
		}
		if _, err := b.Update(ctx, id, edit); err != nil {
			return err
		}
		return a.showTask(b, id)
	})
	return cmd
}

func (a *app) boardRemoveCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "remove ID...",
		Aliases: []string{"rm"},
		Short:   "Take tasks off the board, and keep their work",
		Long: "Take tasks that are not running off the board, and out of the requirements of others.\n" +
			"Work that was not merged is kept, and the command says where.",
		Example:           "  osf board remove k3v7xq2m",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: a.completeTask,
		RunE:              a.withTasks(a.removeTasks),
	}
}

func (a *app) removeTasks(ctx context.Context, b *board.Board, ids []string) error {
	for _, id := range ids {
		archived, err := b.Delete(ctx, id)
		var left board.Task
		if err == nil && archived {
			left, err = b.Task(id)
		}
		if err != nil {
			return err
		}
		a.warnf("%s\n", strings.TrimSpace("Removed "+id+". "+left.Notice))
	}
	if a.json {
		return a.printJSON(map[string][]string{"removed": ids})
	}
	return nil
}

// taskFlags are the flags that set a task's fields.
type taskFlags struct {
	given                                        func(flag string) bool
	after                                        []string
	name, branch, model, input                   string
	plan, noReview, noCommit, allowAll, template bool
}

func (a *app) addTaskFlags(cmd *cobra.Command) *taskFlags {
	flags := cmd.Flags()
	f := &taskFlags{given: flags.Changed}
	flags.StringSliceVar(&f.after, "after", nil, "run after the tasks with these `ids` are done")
	flags.StringVar(&f.branch, "branch", "", "start from and merge into this `branch` (default: the one checked out at the start)")
	flags.StringVar(&f.model, "model", "", "do the work with this `model`, as provider/model")
	flags.BoolVar(&f.plan, "plan", false, "write a plan first, and wait for your approval")
	flags.BoolVar(&f.noReview, "no-review", false, "merge without a review")
	flags.BoolVar(&f.noCommit, "no-commit", false, "leave the work in its worktree, not committed or merged")
	flags.BoolVar(&f.allowAll, "allow-all", false, "grant every permission that this task's agents ask for")
	flags.BoolVar(&f.template, "template", false, "keep it as a template, which never runs")
	flags.StringVar(&f.input, "input", "{}", "any other fields of the task, as a `JSON` object")
	_ = cmd.RegisterFlagCompletionFunc("after", a.completeTask)
	_ = cmd.RegisterFlagCompletionFunc("branch", a.completeBranch)
	return f
}

// edit returns the edit that sets what the flags name, and the prompt if there is one.
func (f *taskFlags) edit(b *board.Board, stdin io.Reader, prompt []string) (board.Edit[board.Input], error) {
	patch, patched := board.Patch([]byte(f.input)), board.Input{}
	if err := patch(&patched); err != nil {
		return nil, usagef("--input: %w", err)
	}
	if patched.Status == board.Done {
		// That may start the tasks behind it, which need a command that stays to run them.
		return nil, usagef("--input: mark a task as done with: osf board answer ID mark_done")
	}
	after, err := fullIDs(b, f.after)
	if err != nil {
		return nil, err
	}
	text, err := readTaskPrompt(stdin, optional(prompt))
	return func(in *board.Input) error {
		setIf(len(prompt) > 0, &in.Prompt, text)
		setIf(f.given("name"), &in.Name, f.name)
		setIf(f.given("after"), &in.Requirements, after)
		setIf(f.given("branch"), &in.Branch, f.branch)
		setIf(f.given("model"), &in.ExecutionModel, f.model)
		setIf(f.given("plan"), &in.PlanMode, f.plan)
		setIf(f.given("no-review"), &in.Review, !f.noReview)
		setIf(f.given("no-commit"), &in.AutoCommit, !f.noCommit)
		setIf(f.given("allow-all"), &in.SkipPermissionAsking, f.allowAll)
		setIf(f.given("template") && in.Status == board.Template, &in.Status, board.Backlog)
		setIf(f.template, &in.Status, board.Template)
		return patch(in)
	}, err
}

func setIf[T any](wanted bool, field *T, value T) {
	if wanted {
		*field = value
	}
}

func readTaskPrompt(stdin io.Reader, arg string) (string, error) {
	if arg != "-" {
		return arg, nil
	}
	text, err := io.ReadAll(io.LimitReader(stdin, 2*board.MaxText))
	return strings.TrimPrefix(string(text), "\uFEFF"), err
}

func (a *app) completeBranch(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	var found board.Branches
	_ = a.withBoard(func(ctx context.Context, b *board.Board, _ []string) (err error) {
		found, err = b.Branches(ctx)
		return err
	})(cmd, args)
	return found.Branches, cobra.ShellCompDirectiveNoFileComp
}
