package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"osf/harnesses"
	"osf/settings"
	"osf/workflow/hook"
)

// maxEvent is the most bytes of one event, nearly all of which are its prompt.
const maxEvent = 4 << 20

// hookCommand is what the hook entries and plugins of the option chat-hooks run.
func (a *app) hookCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "hook",
		Short:   "Serve the hooks and plugins of the option chat-hooks",
		Example: "  osf hook event claude < event.json",
		Hidden:  true,
	}
	cmd.AddCommand(&cobra.Command{
		Use:       "event HARNESS [JSON]",
		Short:     "Answer one event of a harness's chat, given here or on standard input",
		Example:   `  osf hook event claude '{"hook_event_name": "Stop", "session_id": "4f1c"}'`,
		ValidArgs: harnesses.Names(),
		Args:      cobra.RangeArgs(1, 2),
		RunE:      a.answerEvent,
	}, a.hookWatchCommand())
	return cmd
}

func (a *app) answerEvent(cmd *cobra.Command, args []string) error {
	named := harnesses.Named(args[0])
	if len(named) == 0 {
		return usagef("there is no harness %q; %s", args[0], settings.Suggest(args[0], harnesses.Names()))
	}
	input := io.LimitReader(a.stdin, maxEvent)
	if len(args) > 1 {
		input = strings.NewReader(args[1])
	}
	var event hook.Event
	if err := json.NewDecoder(input).Decode(&event); err != nil {
		return fmt.Errorf("the event must be a JSON object of at most %d MiB: %w", maxEvent>>20, err)
	}
	handler := hook.Handler{Env: a.env, Harness: named[0], Project: a.workDir}
	if reply := handler.Handle(cmd.Context(), event); reply != (hook.Reply{}) {
		return a.printJSON(reply)
	}
	return nil
}

func (a *app) hookWatchCommand() *cobra.Command {
	var session string
	cmd := &cobra.Command{
		Use:     "watch",
		Short:   "Print a chat's chip and panel as a line of JSON whenever they change, until the input closes",
		Example: "  osf hook watch --session ses_4f1c",
		Args:    cobra.NoArgs,
		RunE: a.withReviews(func(ctx context.Context, s hook.Service, _ []string) error {
			ctx, stop := context.WithCancel(ctx)
			defer stop()
			go func() {
				_, _ = io.Copy(io.Discard, a.stdin)
				stop()
			}()
			return s.Watch(ctx, session, func(view hook.View) error { return json.NewEncoder(a.stdout).Encode(view) })
		}),
	}
	cmd.Flags().StringVar(&session, "session", "", "the `id` of the chat's session")
	return cmd
}
