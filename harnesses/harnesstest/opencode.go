//go:build harness

package harnesstest

import (
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/tidwall/gjson"
)

const openCodeSchema = "https://opencode.ai/config.json"

// OpenCode1 is opencode-ai. It cannot share a sandbox with [OpenCode2].
var OpenCode1 = &Harness{
	ID: "opencode1", Name: "opencode", Program: "opencode",
	Dispatch: func(agent, prompt string) Script {
		return Call("task", Args{"subagent_type": agent, "description": "Delegated work", "prompt": prompt})
	},
	Collect:    Say("ok"),
	LoadSkill:  skillByName,
	Read:       func(path string) Script { return Call("read", Args{"filePath": path}) },
	Write:      func(path, content string) Script { return Call("write", Args{"filePath": path, "content": content}) },
	Shell:      describedBash,
	MCP:        prefixedTool,
	Unattended: []string{"--auto"},

	modelPrefix: "mock/",
	connect:     func(s *Sandbox) { s.connectOpenCode("OPENCODE", openCodeSchema) },
	prompt:      subcommand("run"),
	command:     runCommandFlag("opencode"),
}

// OpenCode2 is @opencode/cli. Its first command starts a background service, which
// keeps the environment of that moment until [Sandbox.EndProcesses]. A slash
// command takes no flags.
var OpenCode2 = &Harness{
	ID: "opencode2", Name: "opencode", Program: "opencode",
	Dispatch: func(agent, prompt string) Script {
		return Call("subagent", Args{"agent": agent, "description": "Delegated work", "prompt": prompt})
	},
	Collect:    Say("ok"),
	LoadSkill:  func(name string) Script { return Call("skill", Args{"id": name}) },
	Read:       func(path string) Script { return Call("read", Args{"path": path}) },
	Write:      func(path, content string) Script { return Call("write", Args{"path": path, "content": content}) },
	Shell:      func(command string) Script { return Call("shell", Args{"command": command}) },
	MCP:        directOrCodeMode,
	Unattended: []string{"--auto"},

	modelPrefix: "mock/",
	connect: func(s *Sandbox) {
		s.connectOpenCode("OPENCODE", openCodeSchema)
		// Every service would take the same port. These lie below the ephemeral ones.
		s.Write("~/.config/opencode/service.json", encode(object{"port": 20000 + openCodeServices.Add(1)}))
	},
	prompt:  subcommand("run"),
	command: commandThroughAPI,
	awaitMCP: func(s *Sandbox, server string) {
		s.Until("the MCP server "+server+" to connect", func() bool {
			servers := s.Run("opencode", "api", "get", "/api/mcp?location[directory]="+s.Project).OK()
			status := gjson.Get(servers.Stdout, fmt.Sprintf("data.#(name==%q).status.status", server)).Str
			if status == "failed" {
				s.t.Fatalf("an MCP server failed: %s", servers.Stdout)
			}
			return status == "connected"
		})
	},
}

var openCodeServices atomic.Int32

// MiMo is MiMo Code, a fork of OpenCode 1.
var MiMo = &Harness{
	ID: "mimo", Name: "mimo", Program: "mimo",
	Dispatch: func(agent, prompt string) Script {
		operation := Args{"action": "run", "subagent_type": agent, "description": "Delegated work", "prompt": prompt}
		return Call("actor", Args{"operation": operation})
	},
	Collect:    Say("ok"),
	LoadSkill:  skillByName,
	Read:       func(path string) Script { return Call("read", Args{"file_path": path}) },
	Write:      func(path, content string) Script { return Call("write", Args{"file_path": path, "content": content}) },
	Shell:      describedBash,
	MCP:        prefixedTool,
	Unattended: []string{"--dangerously-skip-permissions"},

	modelPrefix: "mock/",
	connect:     func(s *Sandbox) { s.connectOpenCode("MIMOCODE", "https://mimo.xiaomi.com/mimocode/config.json") },
	prompt:      subcommand("run"),
	command:     runCommandFlag("mimo"),
}

// connectOpenCode names the model in a config layer of its own, which leaves the
// global and project files to the test.
func (s *Sandbox) connectOpenCode(prefix, schema string) {
	file := s.Path("~/" + strings.ToLower(prefix) + "-model.json")
	s.Write(file, encode(object{
		"$schema": schema,
		"model":   "mock/" + DefaultModel,
		"agent":   object{"title": object{"disable": true}},
		"provider": object{"mock": object{
			"npm":     "@ai-sdk/openai-compatible",
			"options": object{"baseURL": s.Model.URL + "/v1", "apiKey": "dummy"},
			"models":  object{DefaultModel: object{}, SecondModel: object{}, ThirdModel: object{}},
		}},
	}))
	s.Setenv(prefix+"_CONFIG", file)
	s.Setenv(prefix+"_DISABLE_AUTOUPDATE", "1")
	s.Setenv(prefix+"_DISABLE_MODELS_FETCH", "1")
}

func skillByName(name string) Script { return Call("skill", Args{"name": name}) }

func describedBash(command string) Script {
	return Call("bash", Args{"command": command, "description": "Run a command"})
}

func prefixedTool(server, tool string, args Args) Script { return Call(server+"_"+tool, args) }

// directOrCodeMode calls an MCP tool directly if it is offered, else from JavaScript.
func directOrCodeMode(server, tool string, args Args) Script {
	return func(r Request) Reply {
		if r.Offers(server + "_" + tool) {
			return prefixedTool(server, tool, args)(r)
		}
		code := fmt.Sprintf("return await tools[%q][%q](%s ?? {})", server, tool, encode(args))
		return Call("execute", Args{"code": code})(r)
	}
}

func runCommandFlag(program string) func(*Sandbox, string, string, []string) Result {
	return func(s *Sandbox, name, arguments string, flags []string) Result {
		return s.Run(program, subcommand("run")(arguments, append([]string{"--command", name}, flags...))...)
	}
}

// commandThroughAPI does what OpenCode 2's terminal does: its "run" expands no command.
func commandThroughAPI(s *Sandbox, name, arguments string, _ []string) Result {
	s.t.Helper()
	post := func(path string, body object) Result {
		return s.Run("opencode", "api", "post", "/api/"+path, "--data", encode(body)).OK()
	}
	created := post("session", object{"location": object{"directory": s.Project}})
	session := "session/" + gjson.Get(created.Stdout, "data.id").Str
	post(session+"/command", object{"name": name, "text": arguments})
	return post("experimental/"+session+"/wait", object{})
}
