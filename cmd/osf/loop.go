package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"osf/harnesses"
	"osf/workflow/engine"
	"osf/workflow/loop"
	"osf/workflow/store"
)

const loopHelp = `A loop sends the same prompts to an agent for each value of a counter, and can
pause for you on the way. It is described by .agentflow.yml in the current folder:

  provider: opencode
  loop: {start: 1, count: 3, step: 1, item_id: "M{{counter}}"}
  prompts:
    - id: build
      text: Implement milestone {{item_id}} of PLAN.md.`

// loopFlags serve every loop command.
type loopFlags struct {
	*app
	config, root, state, program string
}

func (a *app) loopCommand() *cobra.Command {
	f := &loopFlags{app: a}
	cmd := &cobra.Command{
		Use:     "loop",
		Short:   "Run the prompts of .agentflow.yml for each item of a range",
		Long:    loopHelp,
		Example: "  osf loop run --start 14 --count 1\n  osf loop resume \"Use PostgreSQL.\"",
		Args:    cobra.NoArgs,
		RunE:    f.inLoop(f.status),
	}
	flags := cmd.PersistentFlags()
	flags.StringVar(&f.config, "config", loop.DefaultFile, "the loop `file`, from the repository root")
	flags.StringVar(&f.root, "repo-root", "", "the `folder` that the agent works in (default: --dir, else the current one)")
	flags.StringVar(&f.state, "state", loop.DefaultState, "the `file` that the state is exported to, from the repository root")
	flags.StringVar(&f.program, "omp", "", "the harness `program` to run (default: the provider's, on PATH)")
	cmd.AddCommand(f.runCommand(), f.resumeCommand(), &cobra.Command{
		Use:     "status",
		Short:   "Show where the latest run stands",
		Example: "  osf loop status --json",
		Args:    cobra.NoArgs,
		RunE:    f.inLoop(f.status),
	}, &cobra.Command{
		Use:     "open",
		Short:   "Continue the paused session in the harness's own interface",
		Example: "  osf loop open",
		Args:    cobra.NoArgs,
		RunE:    f.inLoop(f.open),
	},
		f.controlCommand(loop.Notify, "For the agent: pause the run when this turn ends"),
		f.controlCommand(loop.Halt, "For the agent: end the run when this turn ends"),
		f.smokeCommand())
	return cmd
}

func (f *loopFlags) inLoop(run func(context.Context, loop.Loop, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		root, err := harnesses.ProjectAt(f.env, cmp.Or(f.root, f.dir, "."))
		if err != nil {
			return err
		}
		// A loop in a subfolder shares its project's settings and store.
		project, err := harnesses.FindProject(f.env, cmp.Or(f.dir, root.Root))
		if err != nil {
			return err
		}
		st, err := store.New(project.Root)
		if err != nil {
			return err
		}
		return errors.Join(run(cmd.Context(), loop.Loop{
			Engine: engine.Engine{Store: st}, Project: project, Root: root.Root, Program: f.program,
			File: filepath.Clean(root.Resolve(f.config)), StateFile: filepath.Clean(root.Resolve(f.state)),
		}, args), st.Close())
	}
}

func (f *loopFlags) runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "run",
		Aliases: []string{"start"},
		Short:   "Start the loop",
		Example: "  osf loop run\n  osf loop run --start 14 --end 16",
		Args:    cobra.NoArgs,
	}
	var bounds loop.Bounds
	bound := func(target **int64, name, usage string) {
		// Always decimal, so that a padded counter can be typed as it is shown.
		cmd.Flags().Func(name, usage, func(text string) error {
			n, err := strconv.ParseInt(text, 10, 64)
			if err != nil {
				return errors.New("it must be a whole number")
			}
			*target = &n
			return nil
		})
	}
	bound(&bounds.Start, "start", "the first `counter`, in place of the file's")
	bound(&bounds.End, "end", "the last `counter`, in place of the file's end or count")
	bound(&bounds.Count, "count", "the `number` of items, in place of the file's end or count")
	allowAll := allowAllFlag(cmd)
	cmd.RunE = f.inLoop(func(ctx context.Context, l loop.Loop, _ []string) error {
		if bounds.End != nil && bounds.Count != nil {
			return usagef("--end cannot be combined with --count")
		}
		before, beforeErr := l.State()
		pass, err := l.Start(bounds)
		if err != nil {
			return err
		}
		if beforeErr == nil && before.Status == loop.Failed && bounds.Start == nil && before.Current.Iteration > 1 {
			f.warnf("The last run failed at %s, and this one starts over. To skip what was done, press Ctrl-C and add --start %d.\n",
				before.Current.ItemID, before.Current.Counter)
		}
		return f.execute(ctx, pass, *allowAll)
	})
	return cmd
}

func (f *loopFlags) resumeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "resume [MESSAGE]",
		Short:   "Continue a paused run or retry a failed one, after sending a message if you give one",
		Example: "  osf loop resume\n  osf loop resume \"Use PostgreSQL, and update the plan.\"",
	}
	allowAll := allowAllFlag(cmd)
	cmd.RunE = f.inLoop(func(ctx context.Context, l loop.Loop, args []string) error {
		pass, err := l.Resume(strings.Join(args, " "))
		if err != nil {
			return err
		}
		return f.execute(ctx, pass, *allowAll)
	})
	return cmd
}

func allowAllFlag(cmd *cobra.Command) *bool {
	return cmd.Flags().Bool("allow-all", false, "grant every permission request until the run next stops")
}

func (f *loopFlags) execute(ctx context.Context, pass *loop.Pass, allowAll bool) error {
	state, err := pass.Execute(ctx, f.follower(pass.Engine), allowAll)
	if err == nil {
		err = f.printState(state)
	}
	if err == nil && state.Status == loop.Failed {
		return cmp.Or(ctx.Err(), errReported)
	}
	return err
}

func (f *loopFlags) status(_ context.Context, l loop.Loop, _ []string) error {
	state, err := l.State()
	switch {
	case err == nil:
		return f.printState(state)
	case !errors.Is(err, loop.ErrNoRun):
		return err
	case f.json:
		return f.printJSON(nil)
	}
	f.printf("No loop has been run here. Start one with 'osf loop run'.\n")
	return nil
}

func (f *loopFlags) printState(s loop.State) error {
	if f.json {
		return f.printJSON(s)
	}
	row := func(label string, text *string) {
		if text != nil && *text != "" {
			f.printf("%-9s%s\n", label+":", strings.ReplaceAll(strings.TrimSpace(*text), "\n", "\n         "))
		}
	}
	at := s.Current
	row("Status", new(fmt.Sprintf("%s (run %s)", s.Status, s.RunID)))
	row("Item", new(fmt.Sprintf("%s (%d of %d)", at.ItemID, at.Iteration, s.Items)))
	row("Prompt", &at.PromptID)
	row("Session", cmp.Or(at.SessionFile, at.SessionID))
	if s.PendingControl != nil {
		row("Message", &s.PendingControl.Message)
	}
	row("Error", s.LastError)
	row("Asking", &s.Asking)
	switch {
	case s.Asking != "":
		row("Next", new("osf workflow answer "+s.RunID+" allow (or deny)"))
	case s.Status == loop.Paused:
		row("Next", new("'osf loop open' to talk to the agent, 'osf loop resume [MESSAGE]' to go on"))
	case s.Status == loop.Failed:
		row("Next", new("'osf loop resume' to try again from here"))
	}
	return nil
}

func (f *loopFlags) open(_ context.Context, l loop.Loop, _ []string) error {
	cmd, err := l.Reopen()
	if err != nil {
		return err
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = f.stdin, f.stdout, f.stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w", cmd.Path, err)
	}
	f.warnf("The loop is still paused. Go on with 'osf loop resume'.\n")
	return nil
}

func (f *loopFlags) controlCommand(kind loop.ControlKind, short string) *cobra.Command {
	control := loop.Control{Kind: kind}
	cmd := &cobra.Command{
		Use:     string(kind) + " --message TEXT",
		Short:   short,
		Example: "  osf loop " + string(kind) + ` --message "M14 needs a decision on the schema."`,
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if strings.TrimSpace(control.Message) == "" {
				return usagef("say why, with --message")
			}
			if err := loop.Send(f.env.Getenv, control); err != nil {
				return err
			}
			if f.json {
				return f.printJSON(control)
			}
			f.printf("%s\n", control.Message)
			f.warnf("The run will stop when this turn ends, so end it now.\n")
			return nil
		},
	}
	cmd.Flags().StringVar(&control.Message, "message", "", "the `text` that the user is shown")
	return cmd
}

func (f *loopFlags) smokeCommand() *cobra.Command {
	var harness string
	cmd := &cobra.Command{
		Use:     "smoke-test",
		Short:   "Check with three short turns that the harness and its model work",
		Example: "  osf loop smoke-test --harness claude",
		Args:    cobra.NoArgs,
		RunE: f.inLoop(func(ctx context.Context, l loop.Loop, _ []string) error {
			if err := l.SmokeTest(ctx, harness, func(what string) { f.warnf("✓ %s\n", what) }); err != nil {
				return err
			}
			if f.json {
				return f.printJSON(map[string]bool{"passed": true})
			}
			f.printf("The smoke test passed.\n")
			return nil
		}),
	}
	cmd.Flags().StringVar(&harness, "harness", "", "the `name` of the harness to test (default: the file's provider)")
	completeHarness(cmd)
	return cmd
}
