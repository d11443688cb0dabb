// Package mcp serves the runtime's operations to a harness over the Model Context Protocol.
package mcp

import (
	"context"
	"encoding/json"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"osf/harnesses"
	"osf/workflow/engine"
	"osf/workflow/store"
)

// Server is `osf mcp`.
type Server struct {
	Version string
	Env     harnesses.Env
	// Project returns the project's folder. Only a call needs it: a global install starts the
	// server wherever the harness runs, and that must not show as a broken server.
	Project func() (string, error)
	// Ask has the server put a tool's question to the user itself, for a harness whose own
	// permission prompt would not show what is being approved.
	Ask bool

	mu      sync.Mutex
	project *project
}

// project is what tools work on.
type project struct {
	dir   string
	store *store.Store
	// client is the name that the caller gives itself.
	client string
}

// tool is one entry of tools/list, with its handler.
type tool struct {
	name, description string
	// schema is written by hand, since every byte of it is sent with every request to the model.
	schema   string
	readOnly bool
	// harmless marks a tool that changes only osf's records.
	harmless bool
	// question is set for a tool whose calls can be a person's decision. It words that, or returns "".
	question func(input json.RawMessage) string
	// fallback is the command by which the user decides the same in a terminal.
	fallback string
	// call returns a reply to be sent as JSON, and whether it is a refusal. Read input with [decode].
	call func(ctx context.Context, p *project, input json.RawMessage) (reply any, refused bool, err error)
}

func (s *Server) tools() []tool {
	return append(append(flowTools(), s.workflowTools()...), s.tasksTool())
}

// Serve answers requests until the client leaves or ctx ends.
func (s *Server) Serve(ctx context.Context, transport sdk.Transport) error {
	server := sdk.NewServer(&sdk.Implementation{Name: harnesses.RuntimeServer, Version: s.Version},
		&sdk.ServerOptions{Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}}})
	for _, t := range s.tools() {
		server.AddTool(s.definition(t), s.handler(t))
	}
	defer s.close()
	return server.Run(ctx, transport)
}

func (s *Server) definition(t tool) *sdk.Tool {
	definition := &sdk.Tool{Name: t.name, Description: t.description, InputSchema: json.RawMessage(t.schema)}
	switch {
	case t.readOnly:
		definition.Annotations = &sdk.ToolAnnotations{ReadOnlyHint: true}
	case s.Ask && (t.harmless || t.question != nil):
		// Only Codex goes by these, and it then leaves the asking to us.
		definition.Annotations = &sdk.ToolAnnotations{DestructiveHint: new(false), OpenWorldHint: new(false)}
	case t.question != nil:
		// Claude Code then asks whatever its rules say, and offers no "don't ask again".
		definition.Meta = sdk.Meta{"anthropic/requiresUserInteraction": true}
	}
	return definition
}

// handler reports every failure as a result, which unlike a protocol error reaches the model.
func (s *Server) handler(t tool) sdk.ToolHandler {
	return func(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		question, err := s.authorize(t, request)
		if question != nil {
			return question, nil
		}
		if err != nil {
			return failure(err)
		}
		p, err := s.open()
		if err != nil {
			return failure(err)
		}
		if client := request.ClientInfo(); client != nil {
			p.client = client.Name
		}
		reply, refused, err := t.call(ctx, &p, request.Params.Arguments)
		if err != nil {
			return failure(err)
		}
		return result(reply, refused)
	}
}

func failure(err error) (*sdk.CallToolResult, error) {
	return result(map[string]string{"status": "error", "summary": err.Error()}, true)
}

func result(reply any, refused bool) (*sdk.CallToolResult, error) {
	text, err := engine.Encode(reply) // The model has to copy commands such as `a && b`.
	if err != nil {
		return nil, err
	}
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: string(text)}}, IsError: refused}, nil
}

func (s *Server) open() (project, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.project == nil {
		dir, err := s.Project()
		if err != nil {
			return project{}, err
		}
		st, err := store.New(dir)
		if err != nil {
			return project{}, err
		}
		s.project = &project{dir: dir, store: st}
	}
	return *s.project, nil
}

func (s *Server) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.project != nil {
		_ = s.project.store.Close() // Every acknowledged call is already committed.
	}
}
