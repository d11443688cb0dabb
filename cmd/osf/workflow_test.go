package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"
)

func init() {
	programs["chat-workflow"] = chatWorkflowProgram
	scriptCommands["await-run"] = awaitRun
}

// chatWorkflowProgram calls a workflow tool as a harness would: chat-workflow CLIENT JSON [TOOL]
func chatWorkflowProgram() {
	ctx := context.Background()
	client := sdk.NewClient(&sdk.Implementation{Name: os.Args[1]}, nil)
	session, err := client.Connect(ctx, &sdk.CommandTransport{Command: exec.Command("osf", "mcp")}, nil)
	if err == nil {
		var reply string
		reply, err = mcpProcess{ClientSession: session}.call(ctx, append(os.Args, "workflow")[3], os.Args[2])
		fmt.Println(reply)
		err = errors.Join(err, session.Close())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// awaitRun waits until the current run's status matches, and sets $RUN to its id: await-run PATTERN
func awaitRun(ts *testscript.TestScript, _ bool, args []string) {
	pattern, id := regexp.MustCompile(args[0]), regexp.MustCompile(`^Run (\w+)`)
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		ts.Check(ts.Exec("osf", "workflow", "status"))
		if status := ts.ReadFile("stdout"); pattern.MatchString(status) {
			ts.Setenv("RUN", id.FindStringSubmatch(status)[1])
			return
		}
	}
	ts.Fatalf("the status never matched %s", pattern)
}
