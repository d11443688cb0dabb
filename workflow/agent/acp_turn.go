package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	acp "github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"
)

// An acpTurn follows what an agent sends while a prompt is open.
type acpTurn struct {
	*exchange
	session string
	failed  atomic.Bool

	toolsMu sync.Mutex
	tools   map[string]*toolCall
}

// A toolCall gathers a call's description, which arrives in instalments.
type toolCall struct {
	Permission
	shown bool
}

func (c *acpClient) notified(turn *acpTurn, update gjson.Result) {
	kind := update.Get("sessionUpdate").Str
	if kind == "available_commands_update" {
		names := map[string]bool{}
		for _, name := range update.Get("availableCommands.#.name").Array() {
			names[name.Str] = true
		}
		c.commands.Store(&names)
		c.commandsOnce.Do(func() { close(c.commandsSeen) })
	}
	if turn == nil {
		return // History being replayed, or the state of an idle session.
	}
	switch kind {
	case "agent_message_chunk":
		turn.say(update.Get("messageId").Str, update.Get("content.text").Str)
	case "agent_thought_chunk":
		turn.emit(Thought, update.Get("content.text").Str)
	case "tool_call", "tool_call_update":
		turn.describe(update)
	case "session_info_update":
		if marker := c.drive.Failed; marker.Path != "" && update.Get(marker.Path).Str == marker.Value {
			turn.failed.Store(true)
		}
		if retry := update.Get(`[_meta.*retry*.error.message,_meta.*.error.message].0`); retry.Str != "" {
			turn.emit(Notice, "Retrying: "+retry.Str)
		}
	}
}

// listedCommands returns the agent's commands, which it lists soon after it opens a session.
func (c *acpClient) listedCommands(ctx context.Context) map[string]bool {
	select {
	case <-c.commandsSeen:
		return *c.commands.Load()
	case <-ctx.Done():
	case <-time.After(20 * time.Second):
	}
	return nil
}

// describe adds an instalment to a tool call, reports the call once it is known, and returns what is known.
func (t *acpTurn) describe(update gjson.Result) Permission {
	t.toolsMu.Lock()
	defer t.toolsMu.Unlock()
	id, status := update.Get("toolCallId").Str, update.Get("status").Str
	call := t.tools[id]
	if call == nil {
		call = &toolCall{}
		t.tools[id] = call
	}
	call.Title = cmp.Or(update.Get("title").Str, call.Title)
	call.Detail = cmp.Or(subject(update.Get("rawInput")), update.Get("locations.0.path").Str, call.Detail)
	if !call.shown && status != "" && status != string(acp.ToolCallStatusPending) {
		call.shown = true
		t.emit(Tool, call.tidy().line())
	}
	return call.tidy()
}

// subject returns the part of a tool's input that says most about the call.
func subject(input gjson.Result) string {
	for _, key := range []string{"command", "cmd", "filePath", "file_path", "filepath", "path", "url", "pattern"} {
		if value := input.Get(key); value.Exists() {
			return value.String()
		}
	}
	if len(input.Map()) == 0 {
		return ""
	}
	return input.Raw
}

// tidy drops a detail that the title already gives.
func (p Permission) tidy() Permission {
	if strings.Contains(p.Title, p.Detail) {
		p.Detail = ""
	}
	return p
}

func (p Permission) line() string {
	if p.Detail == "" {
		return p.Title
	}
	return p.Title + ": " + p.Detail
}

// answer serves the agent's requests. osf offers it no files or terminals, so only permissions are asked for.
func (c *acpClient) answer(_ context.Context, method string, params json.RawMessage) (any, *acp.RequestError) {
	if method != acp.ClientMethodSessionRequestPermission {
		return nil, acp.NewMethodNotFound(method)
	}
	request := gjson.ParseBytes(params)
	outcome := acp.NewRequestPermissionOutcomeCancelled()
	if turn := c.turn.Load(); turn != nil {
		permission := turn.describe(request.Get("toolCall"))
		if c.server != nil && permission.Detail == "" {
			permission.Detail = c.server.subjectOf(turn.ctx, request.Get("toolCall.toolCallId").Str)
		}
		// Never the options that say "always": those would change the user's rules.
		kind := acp.PermissionOptionKindRejectOnce
		if turn.permit(permission.tidy()) {
			kind = acp.PermissionOptionKindAllowOnce
		}
		if option := request.Get(`options.#(kind=="` + string(kind) + `").optionId`); option.Exists() {
			outcome = acp.NewRequestPermissionOutcomeSelected(acp.PermissionOptionId(option.Str))
		}
	}
	return acp.RequestPermissionResponse{Outcome: outcome}, nil
}
