//go:build harness

package main

import (
	"bufio"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"osf/harnesses/harnesstest"
)

// Only here is the default port sure to be free, since these tests have a network of their own.
func TestRealCurlRunsTheManualsExample(t *testing.T) {
	manual, err := os.ReadFile("../../docs/board-api.md")
	if err != nil {
		t.Fatal(err)
	}
	_, example, _ := strings.Cut(string(manual), "```sh\n")
	example, _, _ = strings.Cut(example, "```")

	s := harnesstest.New(t)
	agent, err := exec.LookPath("fake-agent")
	if err != nil {
		t.Fatal(err)
	}
	s.Write("~/bin/opencode", "#!/bin/sh\nexec "+agent+" \"$@\"\n")
	s.Run("chmod", "+x", s.Path("~/bin/opencode")).OK()
	s.Setenv("PATH", s.Path("~/bin")+":"+s.Getenv("PATH"))

	server := s.Cmd("osf", "board")
	output, err := server.StdoutPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	if link, _ := bufio.NewReader(output).ReadString('\n'); !strings.HasPrefix(link, "http://127.0.0.1:3789/#token=") {
		t.Fatalf("the link is %q", link)
	}

	s.Run("sh", "-ec", example).OK()
	var tasks gjson.Result
	s.Until("both tasks to have run", func() bool {
		tasks = gjson.Parse(s.Run("sh", "-c", `curl -H "Authorization: Bearer $(osf board token)" http://localhost:3789/api/tasks`).OK().Stdout)
		return !tasks.Get("1.queued").Bool() && !tasks.Get("1.active").Bool()
	})
	if tasks.Get("0.status").Str != "done" || tasks.Get("1.requirements.0").Str != tasks.Get("0.id").Str || tasks.Get("1.agentOutput").Str != "ok" {
		t.Errorf("the tasks are %s", tasks.Raw)
	}
}
