package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	acp "github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"

	"osf/harnesses"
)

// openTries is how often a harness that is still starting is asked for a session. It waits before it refuses.
const openTries = 3

// An acpClient speaks the Agent Client Protocol.
type acpClient struct {
	*link
	config Config
	drive  harnesses.Drive
	server *server
	conn   *acp.Connection
	// can is what the agent can do with sessions, beyond opening and loading them.
	can     gjson.Result
	session acpSession
	turn    atomic.Pointer[acpTurn]

	commands     atomic.Pointer[map[string]bool]
	commandsOnce sync.Once
	commandsSeen chan struct{}
}

// acpSession is the one session that a process has open.
type acpSession struct {
	id string
	// options are its settings and their possible values, as the agent last listed them.
	options               gjson.Result
	mode, model, thinking string
	readOnly              bool
}

func newACPClient(l *link, config Config, drive harnesses.Drive, server *server) *acpClient {
	c := &acpClient{link: l, config: config, drive: drive, server: server, commandsSeen: make(chan struct{})}
	r, w := io.Pipe()
	c.conn = acp.NewConnection(c.answer, l, r)
	c.conn.SetLogger(slog.New(slog.DiscardHandler))
	go func() {
		<-c.conn.Done()
		_ = r.Close()
	}()
	go c.relay(w)
	return c
}

// relay handles notifications itself and passes on the rest. The library would
// queue them, and drops the connection when a burst fills its queue; this way a
// slow observer only slows the agent.
func (c *acpClient) relay(library *io.PipeWriter) {
	defer library.Close()
	for line := range c.lines {
		turn := c.turn.Load()
		head := gjson.GetManyBytes(line, "method", "id", "params.update")
		if head[0].Exists() && !head[1].Exists() {
			c.notified(turn, head[2])
		} else {
			_, _ = library.Write(append(line, '\n'))
		}
		if turn != nil {
			turn.heard()
		}
	}
}

// call sends a request. Replies are read with gjson because harnesses use parts
// of the protocol that the library's types have dropped or not yet gained.
func (c *acpClient) call(method string, params any) (gjson.Result, error) {
	result, err := acp.SendRequest[json.RawMessage](c.conn, context.Background(), method, params)
	if err == nil {
		return gjson.ParseBytes(result), nil
	}
	select {
	case <-c.conn.Done():
		return gjson.Result{}, c.died()
	default:
	}
	if refusal, ok := errors.AsType[*acp.RequestError](err); ok {
		err = errors.New(explain(refusal.Message, gjson.ParseBytes(refusal.Data)))
	}
	return gjson.Result{}, fmt.Errorf("%s failed: %w", c.name, err)
}

func (c *acpClient) greet() error {
	result, err := c.call(acp.AgentMethodInitialize, acp.InitializeRequest{ProtocolVersion: acp.ProtocolVersionNumber})
	c.can = result.Get("agentCapabilities.sessionCapabilities")
	return err
}

// sessionParams serves every request about a session.
type sessionParams struct {
	SessionID  string          `json:"sessionId,omitempty"`
	Cwd        string          `json:"cwd,omitempty"`
	MCPServers json.RawMessage `json:"mcpServers,omitempty"`
	Meta       json.RawMessage `json:"_meta,omitempty"`
	ConfigID   string          `json:"configId,omitempty"`
	Value      string          `json:"value,omitempty"`
	ModeID     string          `json:"modeId,omitempty"`
	ModelID    string          `json:"modelId,omitempty"`
}

func (c *acpClient) open(x *exchange) (Session, error) {
	if x.Session.ID == "" || x.Session.ID != c.session.id || x.role.ReadOnly != c.session.readOnly {
		if err := c.switchSession(x); err != nil {
			return Session{}, err
		}
	}
	session := Session{ID: c.session.id}
	if err := c.choose("mode", c.modeFor(x), &c.session.mode); err != nil {
		return session, err
	}
	if err := c.choose("model", x.Model, &c.session.model); err != nil {
		return session, err
	}
	if x.Thinking != "" && !c.session.offers("thought_level", x.Thinking) {
		x.emit(Notice, c.name+" offers no thinking level "+x.Thinking+" for this model")
		return session, nil
	}
	return session, c.choose("thought_level", x.Thinking, &c.session.thinking)
}

func (c *acpClient) switchSession(x *exchange) error {
	// An open session costs the harness memory, and some a process.
	if c.session.id != "" && c.can.Get("close").Exists() {
		_, _ = c.call(acp.AgentMethodSessionClose, sessionParams{SessionID: c.session.id})
	}
	method := acp.AgentMethodSessionLoad
	if x.Session.ID == "" {
		method = acp.AgentMethodSessionNew
	} else if c.can.Get("resume").Exists() {
		method = acp.AgentMethodSessionResume // The same, without replaying the history.
	}
	params := sessionParams{SessionID: x.Session.ID, Cwd: c.config.Site.Root, MCPServers: json.RawMessage("[]")}
	if x.role.ReadOnly {
		params.Meta = json.RawMessage(c.drive.ReadOnly.SessionMeta)
	}
	opened, err := c.call(method, params)
	for try := 1; try < openTries && err != nil && c.drive.Starting != "" && strings.Contains(err.Error(), c.drive.Starting); try++ {
		opened, err = c.call(method, params)
	}
	if err != nil {
		return err
	}
	c.session = acpSession{id: cmp.Or(x.Session.ID, opened.Get("sessionId").Str), options: opened.Get("configOptions"), readOnly: x.role.ReadOnly}
	if c.session.id == "" {
		return fmt.Errorf("%s opened a session without an id", c.name)
	}
	c.session.mode = cmp.Or(c.session.option("mode").Get("currentValue").Str, opened.Get("modes.currentModeId").Str)
	return nil
}

func (s acpSession) option(category string) gjson.Result {
	return s.options.Get(`#(category=="` + category + `")`)
}

func (s acpSession) offers(category, value string) bool {
	return slices.ContainsFunc(s.option(category).Get("options.#.value").Array(), func(v gjson.Result) bool { return v.Str == value })
}

func (c *acpClient) modeFor(x *exchange) string {
	if x.role.ReadOnly {
		return c.drive.ReadOnly.Mode
	}
	if c.session.offers("mode", x.role.Name()) {
		return x.role.Name()
	}
	if c.drive.Mode != nil {
		return c.drive.Mode(c.session.mode, c.layouts())
	}
	return ""
}

// choose changes one of the session's settings, unless value is empty or current.
func (c *acpClient) choose(category, value string, current *string) error {
	if value == "" || value == *current {
		return nil
	}
	method, params := acp.AgentMethodSessionSetConfigOption, sessionParams{SessionID: c.session.id}
	switch option := c.session.option(category); {
	case option.Exists():
		params.ConfigID, params.Value = option.Get("id").Str, value
	case category == "mode":
		method, params.ModeID = acp.AgentMethodSessionSetMode, value
	default:
		method, params.ModelID = "session/set_model", value
	}
	result, err := c.call(method, params)
	if err != nil {
		return fmt.Errorf("cannot use the %s %s: %w", category, value, err)
	}
	if options := result.Get("configOptions"); options.IsArray() {
		c.session.options = options
	}
	*current = value
	return nil
}

func (c *acpClient) prompt(x *exchange) error {
	text, isCommand := c.compose(x)
	turn := &acpTurn{exchange: x, session: c.session.id, tools: map[string]*toolCall{}}
	x.allow(x.limits.idle)
	c.turn.Store(turn)
	defer c.turn.Store(nil)
	if c.server != nil && c.server.HoldsSubagentRequests {
		go c.server.relaySubagentRequests(x, turn.session)
	}
	result, err := c.call(acp.AgentMethodSessionPrompt, acp.PromptRequest{
		SessionId: acp.SessionId(turn.session),
		Prompt:    []acp.ContentBlock{acp.TextBlock(text)},
	})
	if err != nil {
		return err
	}
	if turn.failed.Load() {
		return fmt.Errorf("%s failed: %s", c.name, explain(x.lastMessage(), gjson.Result{}))
	}
	if c.server != nil && c.server.HoldsFailures {
		if err := c.server.lastFailure(x.ctx, turn.session); err != nil {
			return fmt.Errorf("%s failed: %w", c.name, err)
		}
	}
	if err := x.unfinished(isCommand); err != nil {
		return err
	}
	if reason := result.Get("stopReason").Str; reason != string(acp.StopReasonEndTurn) {
		return fmt.Errorf("%s stopped before it had finished (%s)", c.name, reason)
	}
	return nil
}

func (c *acpClient) interrupt() {
	if turn := c.turn.Load(); turn != nil {
		_ = c.conn.SendNotification(context.Background(), acp.AgentMethodSessionCancel, sessionParams{SessionID: turn.session})
	}
}

// explain finds the words for a person in an error, which may be a provider's JSON body.
func explain(message string, data gjson.Result) string {
	message = strings.TrimSpace(strings.TrimPrefix(message, "Internal error: "))
	if gjson.Valid(message) {
		message = cmp.Or(gjson.Get(message, "error.message").Str, message)
	}
	if detail := cmp.Or(data.Get("details").Str, data.Get("message").Str, data.Get("error").Str); !strings.Contains(message, detail) {
		message += ": " + detail
	}
	return message
}
