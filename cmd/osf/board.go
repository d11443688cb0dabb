package main

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"osf/workflow"
	"osf/workflow/board"
	"osf/workflow/web"
)

func (a *app) boardCommand() *cobra.Command {
	var host string
	var port int
	cmd := &cobra.Command{
		Use:   "board",
		Short: "Serve the task board: parallel agents, review and merging",
		Long: "Serve the task board's page and HTTP API, and print the link that signs a browser in.\n" +
			"Ctrl-C stops it. Running tasks then go back to the backlog with their work kept.",
		Example: "  osf board\n  osf board --port 4000\n  osf board --host 0.0.0.0",
		Args:    cobra.NoArgs,
	}
	cmd.RunE = a.withWorkflows(func(ctx context.Context, s workflow.Service, _ []string) error {
		if port < 0 || port > math.MaxUint16 {
			return usagef("--port must be from 0 to %d", math.MaxUint16)
		}
		// An empty host would mean every network, as when a script's variable is not set.
		if host == "" {
			return usagef("--host is empty; give an address, or 0.0.0.0 to serve other devices")
		}
		b := board.New(board.Config{Site: s.Site, Store: s.Engine.Store})
		defer b.Close()
		options, err := b.Options()
		if err != nil {
			return err
		}
		if !cmd.Flags().Changed("port") {
			port = options.Port
		}
		return a.serveBoard(ctx, &web.Server{Board: b, Workflows: s, Token: a.boardToken(s)}, host, port)
	})
	cmd.Flags().StringVar(&host, "host", "127.0.0.1", "listen on this `address`; 0.0.0.0 serves other devices too")
	cmd.Flags().IntVar(&port, "port", 0, "listen on this `port`, or with 0 on a free one (default: the board's option, at first 3789)")
	_ = cmd.RegisterFlagCompletionFunc("host", cobra.FixedCompletions([]string{"127.0.0.1", "0.0.0.0"}, cobra.ShellCompDirectiveNoFileComp))
	_ = cmd.RegisterFlagCompletionFunc("port", cobra.NoFileCompletions)
	cmd.AddCommand(a.boardTokenCommand())
	cmd.AddCommand(a.boardTaskCommands()...)
	return cmd
}

func (a *app) serveBoard(ctx context.Context, server *web.Server, host string, port int) error {
	token, err := server.Token.Token()
	if err != nil {
		return err
	}
	address, err := web.Listen(host, port)
	if err != nil {
		return fmt.Errorf("%w; if this project's board is running there, open it and sign in with what `osf board token` prints; "+
			"otherwise choose another --port or --host", err)
	}
	if address.Shared() {
		a.warnf("Other devices can reach this board, over plain HTTP. Whoever has or overhears the token can run commands\nas you, so use a network that you trust.\n")
	}
	return errors.Join(a.printLinks(address.URLs(), token), server.Serve(ctx, address))
}

func (a *app) printLinks(urls []string, token string) error {
	if a.json {
		return a.printJSON(map[string]string{"url": urls[0], "link": web.SignInLink(urls[0], token)})
	}
	a.warnf("The board is up. Open this link to sign in, and press Ctrl-C here to stop.\n")
	for _, url := range urls {
		a.printf("%s\n", web.SignInLink(url, token))
	}
	return nil
}

func (a *app) boardToken(s workflow.Service) web.TokenFile {
	return web.TokenOf(a.env.StateHome, s.Engine.Store.Root())
}

func (a *app) boardTokenCommand() *cobra.Command {
	var renew bool
	cmd := &cobra.Command{
		Use:     "token",
		Short:   "Print the token for the board's HTTP API",
		Long:    "Print the token for the board's HTTP API. Whoever has it can run commands as you.",
		Example: "  curl -H \"Authorization: Bearer $(osf board token)\" http://localhost:3789/api/tasks\n  osf board token --renew",
		Args:    cobra.NoArgs,
		RunE: a.withWorkflows(func(_ context.Context, s workflow.Service, _ []string) error {
			obtain := a.boardToken(s).Token
			if renew {
				obtain = a.boardToken(s).Renew
			}
			token, err := obtain()
			if err != nil {
				return err
			}
			if a.json {
				return a.printJSON(map[string]string{"token": token})
			}
			a.printf("%s\n", token)
			return nil
		}),
	}
	cmd.Flags().BoolVar(&renew, "renew", false, "replace the token, which signs every browser out")
	return cmd
}
