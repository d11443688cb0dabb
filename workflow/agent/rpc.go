package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// An rpcClient speaks omp's RPC mode. It reads only while it waits for
// something, so frames that arrive in between keep their place.
type rpcClient struct {
	*link
	lastID  int
	session Session
}

// A command is a line sent to the harness.
type command struct {
	ID          string `json:"id,omitempty"`
	Type        string `json:"type"`
	Message     string `json:"message,omitempty"`
	SessionPath string `json:"sessionPath,omitempty"`
	Value       string `json:"value,omitempty"`
	Confirmed   *bool  `json:"confirmed,omitempty"`
	Cancelled   bool   `json:"cancelled,omitempty"`
}

var errBusy = errors.New("the agent is already processing")

func (c *rpcClient) send(cmd command) { _ = json.NewEncoder(c.link).Encode(cmd) }

func (c *rpcClient) interrupt() { c.send(command{Type: "abort"}) }

func (c *rpcClient) next() (gjson.Result, error) {
	line, open := <-c.lines
	if !open {
		return gjson.Result{}, c.died()
	}
	if !gjson.ValidBytes(line) {
		return gjson.Result{}, fmt.Errorf("%s sent a line that is not JSON: %s", c.name, oneLine(string(line)))
	}
	return gjson.ParseBytes(line), nil
}

func (c *rpcClient) greet() error {
	frame, err := c.next()
	if err == nil && frame.Get("type").Str != "ready" {
		return fmt.Errorf("%s did not begin with a ready frame: %s", c.name, oneLine(frame.Raw))
	}
	return err
}

// call sends a command until the agent is free to take it, and returns the id it took and the response's data.
func (c *rpcClient) call(x *exchange, cmd command) (id string, data gjson.Result, err error) {
	giveUp := time.Now().Add(x.limits.idle.after)
	for pause := time.Second; ; pause = min(2*pause, 15*time.Second) {
		c.lastID++
		cmd.ID = strconv.Itoa(c.lastID)
		x.allow(x.limits.command)
		c.send(cmd)
		if data, err = c.response(x, cmd.ID); !errors.Is(err, errBusy) {
			return cmd.ID, data, err
		}
		if time.Now().Add(pause).After(giveUp) {
			busy := x.limits.idle
			busy.exceeded = "stayed busy with earlier work for %v"
			return "", data, busy.err(c.name)
		}
		x.allow(x.limits.idle)
		x.emit(Notice, fmt.Sprintf("%s is busy; trying again in %v", c.name, pause))
		select {
		case <-time.After(pause):
		case <-x.ctx.Done():
			return "", data, context.Cause(x.ctx)
		}
	}
}

func (c *rpcClient) response(x *exchange, id string) (gjson.Result, error) {
	for {
		frame, err := c.next()
		if err != nil {
			return frame, err
		}
		switch kind, problem := frame.Get("type").Str, frame.Get("error").Str; {
		case frame.Get("id").Str != id || kind == "extension_ui_request":
			c.follow(x, frame)
		case kind != "response":
			return frame, fmt.Errorf("%s ended a turn before accepting its prompt", c.name)
		case frame.Get("success").Bool():
			return frame.Get("data"), nil
		case strings.Contains(problem, "already processing"):
			return frame, errBusy
		default:
			return frame, fmt.Errorf("%s failed: %s", c.name, problem)
		}
	}
}

func (c *rpcClient) open(x *exchange) (Session, error) {
	previous, wanted := c.session, x.Session
	var err error
	switch {
	case wanted.ID == "" && previous.ID == "":
		// A process starts in a new session, unless the user has it resume the last one.
		if previous, err = c.state(x); err == nil {
			_, _, err = c.call(x, command{Type: "new_session"})
		}
	case wanted.ID == "":
		_, _, err = c.call(x, command{Type: "new_session"})
	case wanted.ID == previous.ID:
		return previous, nil
	case wanted.File == "":
		err = errors.New("it was not saved")
	default:
		// Switching to a file that is gone would start an empty session in it.
		if _, err = os.Stat(wanted.File); err == nil {
			_, _, err = c.call(x, command{Type: "switch_session", SessionPath: wanted.File})
		}
	}
	if err == nil {
		c.session, err = c.state(x)
	}
	switch {
	case err != nil:
		return Session{}, err
	case c.session.ID == previous.ID || wanted.ID != "" && c.session.ID != wanted.ID:
		return Session{}, fmt.Errorf("%s did not change to the session it was asked for", c.name)
	}
	return c.session, nil
}

func (c *rpcClient) state(x *exchange) (Session, error) {
	_, state, err := c.call(x, command{Type: "get_state"})
	return Session{ID: state.Get("sessionId").Str, File: state.Get("sessionFile").Str}, err
}

// prompt returns when the session has settled. The end of the agent's run is too
// early: a goal or a background task starts it again.
func (c *rpcClient) prompt(x *exchange) error {
	text := x.Text
	_, _, isCommand := splitCommand(text)
	if !isCommand {
		text = x.withRole(text)
	}
	id, ack, err := c.call(x, command{Type: "prompt", Message: text})
	if err != nil || ack.Get("agentInvoked").Type == gjson.False {
		return err
	}
	x.allow(x.limits.idle)
	failure := ""
	for answered, settled := false, false; !settled; {
		frame, err := c.next()
		if err != nil {
			return err
		}
		c.follow(x, frame)
		x.heard()
		switch kind := frame.Get("type").Str; {
		case kind == "message_end" && frame.Get("message.role").Str == "assistant":
			failure = frame.Get("message.errorMessage").Str // A retry that succeeds clears it.
		case kind == "prompt_result" && frame.Get("id").Str == id:
			if status := frame.Get("status").Str; status != "completed" {
				return fmt.Errorf("%s failed: %s", c.name, cmp.Or(frame.Get("error.message").Str, failure, status))
			}
			answered, settled, failure = true, frame.Get("sessionSettled").Bool(), ""
		case kind == "session_settled":
			settled = answered
		}
	}
	if failure != "" {
		return fmt.Errorf("%s failed: %s", c.name, failure)
	}
	return x.unfinished(isCommand)
}

// follow reports what the agent does, and answers what it asks.
func (c *rpcClient) follow(x *exchange, frame gjson.Result) {
	switch frame.Get("type").Str {
	case "message_update":
		switch event := frame.Get("assistantMessageEvent"); event.Get("type").Str {
		case "text_delta":
			x.say(frame.Get("messageId").Str, event.Get("delta").Str)
		case "thinking_delta":
			x.emit(Thought, event.Get("delta").Str)
		}
	case "tool_execution_start":
		x.emit(Tool, Permission{frame.Get("toolName").Str, subject(frame.Get("args"))}.line())
	case "command_output":
		x.say("", frame.Get("text").Str)
	case "auto_retry_start":
		x.emit(Notice, "Retrying: "+frame.Get("errorMessage").Str)
	case "extension_ui_request":
		c.answer(x, frame)
	}
}

func (c *rpcClient) answer(x *exchange, request gjson.Result) {
	reply := command{ID: request.Get("id").Str, Type: "extension_ui_response"}
	title, detail, _ := strings.Cut(request.Get("title").Str, "\n")
	switch method := request.Get("method").Str; {
	case method == "confirm":
		reply.Confirmed = new(x.permit(Permission{title, cmp.Or(request.Get("message").Str, detail)}))
	case method == "select" && request.Get("approval").Bool():
		// The first option approves once. Dismissing the dialog denies.
		if reply.Cancelled = !x.permit(Permission{title, detail}); !reply.Cancelled {
			reply.Value = request.Get("options.0").Str
		}
	case slices.Contains([]string{"select", "input", "editor", "ask", "form"}, method):
		reply.Cancelled = true
		x.emit(Notice, "Dismissed a question that needs the harness's own interface: "+title)
	default:
		return // It only shows something.
	}
	c.send(reply)
}
