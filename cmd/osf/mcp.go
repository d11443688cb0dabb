package main

import (
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"osf/workflow/mcp"
)

func (a *app) mcpCommand() *cobra.Command {
	var ask bool
	cmd := &cobra.Command{
		Use:     "mcp",
		Short:   "Serve the runtime's tools to a harness over MCP",
		Long:    "Serve the runtime's tools over MCP on standard input and output.\nThe installer registers this command, and the harness starts it.",
		Example: "  osf mcp --dir ~/src/app",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			server := mcp.Server{Version: version, Env: a.env, Project: a.workDir, Ask: ask}
			return server.Serve(cmd.Context(), &sdk.IOTransport{Reader: a.stdin, Writer: a.stdout})
		},
	}
	cmd.Flags().BoolVar(&ask, "ask", false, "ask for approvals through MCP elicitation, in place of the harness's permission prompt")
	return cmd
}
