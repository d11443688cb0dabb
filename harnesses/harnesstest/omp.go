//go:build harness

package harnesstest

import (
	"fmt"
	"strings"
)

// Omp is oh-my-pi.
var Omp = &Harness{
	ID: "omp", Name: "omp", Program: "omp",
	Dispatch: func(agent, prompt string) Script {
		task := Args{"agent": agent, "task": prompt, "solutionSpace": "Any"}
		return Call("task", Args{"context": "Delegated work", "tasks": []Args{task}})
	},
	Collect:    Call("wait", nil),
	LoadSkill:  func(name string) Script { return Call("read", Args{"path": "skill://" + name}) },
	Read:       func(path string) Script { return Call("read", Args{"path": path}) },
	Write:      func(path, content string) Script { return Call("write", Args{"path": path, "content": content}) },
	Shell:      func(command string) Script { return Call("bash", Args{"command": command}) },
	MCP:        directOrShellCommand,
	Unattended: []string{"--yolo"},

	modelPrefix: "mock/",
	connect: func(s *Sandbox) {
		var models []object
		for _, id := range []string{DefaultModel, SecondModel, ThirdModel, choreModel} {
			// Unless told, omp sends requests of its own to learn whether a model reasons.
			models = append(models, object{"id": id, "reasoning": false})
		}
		provider := object{"baseUrl": s.Model.URL + "/v1", "api": "openai-completions", "apiKey": "dummy", "models": models}
		s.Write("~/.omp/agent/models.yml", "providers:\n  mock: "+encode(provider)+"\n")
		s.Write("~/.omp/agent/config.yml", fmt.Sprintf("modelRoles:\n  default: mock/%s\n  smol: mock/%s\n", DefaultModel, choreModel))
		s.Setenv("OMP_MCP_STARTUP_TIMEOUT_MS", "0") // Wait for MCP servers, however slow the machine is.
	},
	prompt: printFlag,
}

// directOrShellCommand calls an MCP tool in whichever of its three ways omp presents it.
func directOrShellCommand(server, tool string, args Args) Script {
	return func(r Request) Reply {
		name := "mcp__" + server + "_" + strings.TrimPrefix(tool, server+"_")
		if r.Offers(name) {
			return Call(name, args)(r)
		}
		if grouped := "mcp-" + server; strings.Contains(r.Text(), "`"+grouped) {
			name = grouped + " " + tool
		}
		if len(args) > 0 {
			name += " -j " + quote(encode(args))
		}
		return Call("bash", Args{"command": name})(r)
	}
}
