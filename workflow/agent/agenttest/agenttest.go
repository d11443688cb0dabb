// Package agenttest is a stand-in for a harness, for tests that need only Go.
// It shows how osf handles what a harness may send, and nothing about any real one.
package agenttest

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

type object = map[string]any

// Main speaks omp's RPC mode if the arguments ask for it, and otherwise ACP.
//
// It answers "ok" or what $HOME/agent.reply holds, or the session's earlier prompts
// if the prompt ends in a question mark. Lines of the prompt can make it do more:
//
//	!say TEXT     send TEXT as a message
//	!chunks N     send the numbers below N, one chunk each
//	!sh LINE      run a shell line as a tool, and say its output
//	!ask TITLE    ask for permission, and say "allowed" or end the turn
//	!fail TEXT    fail as a provider does, unless a file called "mended" exists
//	!crash TEXT   print TEXT on stderr and exit
//	!hang         stay silent until cancelled
//	!silent       end the turn without a word
//	!raw LINE     print LINE in place of a protocol message
//	!busy         in RPC mode, refuse the prompt the first time
//
// Over ACP, it refuses its first session with the text of $AGENT_STARTING, if that is set.
// It adds a line to $HOME/agent.log for each start, session, setting and prompt.
func Main() {
	if slices.Contains(os.Args, "--version") {
		fmt.Println("opencode v2.0.0")
		return
	}
	a := &agent{in: bufio.NewScanner(os.Stdin), rpc: slices.Contains(os.Args, "rpc"), saves: !slices.Contains(os.Args, "--no-session")}
	a.in.Buffer(nil, 64<<20)
	a.log("start " + strings.Join(os.Args[1:], " "))
	if a.rpc {
		a.newSession()
		a.send(object{"type": "ready"})
	}
	for {
		if message := a.receive(); a.rpc {
			a.serveRPC(message)
		} else {
			a.serveACP(message)
		}
	}
}

type agent struct {
	in         *bufio.Scanner
	rpc, saves bool
	refused    bool
	session    string
	history    []byte
}

func (a *agent) receive() gjson.Result {
	if !a.in.Scan() {
		os.Exit(0)
	}
	return gjson.Parse(a.in.Text())
}

func (a *agent) send(message object) { _ = json.NewEncoder(os.Stdout).Encode(message) }

func (a *agent) log(line string) {
	if f, err := os.OpenFile(filepath.Join(os.Getenv("HOME"), "agent.log"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600); err == nil {
		_, _ = fmt.Fprintln(f, strings.TrimSpace(strings.ReplaceAll(line, "\n", " ")))
		_ = f.Close()
	}
}

func (a *agent) file() string {
	if !a.saves {
		return ""
	}
	return filepath.Join(os.Getenv("HOME"), a.session+".session")
}

func (a *agent) newSession() { a.session, a.history = rand.Text(), nil }

func (a *agent) loadSession(id string) (err error) {
	a.log("load")
	a.session = id
	a.history, err = os.ReadFile(a.file())
	return err
}

func (a *agent) serveACP(request gjson.Result) {
	result, params := object{}, request.Get("params")
	var err error
	switch request.Get("method").Str {
	case "session/new":
		if refusal := os.Getenv("AGENT_STARTING"); refusal != "" && !a.refused {
			a.refused, err = true, errors.New(refusal)
			break
		}
		a.log("new")
		a.newSession()
		result["sessionId"] = a.session
		result["configOptions"] = json.RawMessage(`[{"id":"mode","category":"mode","options":[{"value":"osf-orchestrator"}]},` +
			`{"id":"effort","category":"thought_level","options":[{"value":"high"}]}]`)
		a.update(object{"sessionUpdate": "available_commands_update", "availableCommands": []object{{"name": "builtin"}}})
	case "session/load":
		err = a.loadSession(params.Get("sessionId").Str)
		a.say("replayed history")
		a.update(object{"sessionUpdate": "available_commands_update"})
	case "session/set_config_option", "session/set_model", "session/set_mode":
		a.log("set " + params.Get("[value,modelId,modeId].0").Str)
	case "session/prompt":
		err = a.turn(params.Get("prompt.0.text").Str)
		result["stopReason"] = "end_turn"
	case "session/cancel":
		return
	}
	if err != nil {
		a.send(object{"id": request.Get("id").Value(), "error": object{"code": -32603, "message": err.Error()}})
		return
	}
	a.send(object{"id": request.Get("id").Value(), "result": result})
}

func (a *agent) serveRPC(request gjson.Result) {
	id := request.Get("id").Str
	response := object{"id": id, "type": "response", "success": true}
	switch text := request.Get("message").Str; request.Get("type").Str {
	case "new_session":
		a.log("new")
		a.newSession()
	case "switch_session":
		_ = a.loadSession(strings.TrimSuffix(filepath.Base(request.Get("sessionPath").Str), ".session"))
	case "get_state":
		response["data"] = object{"sessionId": a.session, "sessionFile": a.file()}
	case "prompt":
		if strings.Contains(text, "!busy") && !a.refused {
			a.refused = true
			a.send(object{"id": id, "type": "response", "success": false, "error": "Agent is already processing."})
			a.send(response)
			a.send(object{"id": id, "type": "prompt_result", "status": "error"})
			return
		}
		a.send(response)
		result := object{"id": id, "type": "prompt_result", "status": "completed"}
		if err := a.turn(text); err != nil {
			result["status"], result["error"] = "error", object{"message": err.Error()}
		}
		a.send(result)
		response = object{"type": "session_settled"}
	}
	a.send(response)
}

func (a *agent) turn(text string) error {
	a.log("prompt " + text)
	usual, _ := os.ReadFile(filepath.Join(os.Getenv("HOME"), "agent.reply"))
	reply := cmp.Or(string(usual), "ok")
	if strings.HasSuffix(strings.TrimSpace(text), "?") {
		reply = "I recall: " + string(a.history)
	}
	a.history = append(a.history, text+"\n"...)
	if a.saves {
		_ = os.WriteFile(a.file(), a.history, 0o600)
	}
	for line := range strings.Lines(text) {
		verb, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch verb {
		case "!say":
			a.say(rest)
			reply = ""
		case "!chunks":
			count, _ := strconv.Atoi(rest)
			for i := range count {
				a.say(strconv.Itoa(i) + " ")
			}
			reply = ""
		case "!sh":
			a.tool(rest)
			output, _ := exec.Command("sh", "-c", rest).CombinedOutput()
			reply = "ran: " + strings.TrimSpace(string(output))
		case "!ask":
			if reply = "allowed"; !a.ask(rest) {
				return nil
			}
		case "!fail":
			if _, err := os.Stat("mended"); err != nil {
				return errors.New(rest)
			}
		case "!crash":
			fmt.Fprintln(os.Stderr, rest)
			os.Exit(3)
		case "!hang":
			a.log("got " + a.receive().Get("[method,type].0").Str)
			return errors.New("cancelled")
		case "!silent":
			reply = ""
		case "!raw":
			fmt.Println(rest)
		}
	}
	a.say(reply)
	return nil
}

func (a *agent) update(update object) {
	a.send(object{"method": "session/update", "params": object{"sessionId": a.session, "update": update}})
}

func (a *agent) say(text string) {
	if a.rpc {
		a.send(object{"type": "message_update", "assistantMessageEvent": object{"type": "text_delta", "delta": text}})
		return
	}
	a.update(object{"sessionUpdate": "agent_message_chunk", "content": object{"type": "text", "text": text}})
}

func (a *agent) tool(line string) {
	if a.rpc {
		a.send(object{"type": "tool_execution_start", "toolName": "bash", "args": object{"command": line}})
		return
	}
	a.update(object{"sessionUpdate": "tool_call", "toolCallId": rand.Text(), "title": "bash", "status": "in_progress", "rawInput": object{"command": line}})
}

func (a *agent) ask(title string) bool {
	if a.rpc {
		a.send(object{"type": "extension_ui_request", "id": "q", "method": "select", "approval": true, "title": title, "options": []string{"once", "always", "deny"}})
		return a.receive().Get("value").Str == "once"
	}
	a.send(object{"id": "q", "method": "session/request_permission", "params": object{
		"toolCall": object{"toolCallId": "asked", "title": title},
		"options":  []object{{"optionId": "always", "kind": "allow_always"}, {"optionId": "once", "kind": "allow_once"}, {"optionId": "deny", "kind": "reject_once"}},
	}})
	return a.receive().Get("result.outcome.optionId").Str == "once"
}
