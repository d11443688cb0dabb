//go:build harness

package validate_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"osf/harnesses/harnesstest"
)

// serve starts one server for all projects. Its result asks about the sandbox's current one.
func serve(t *testing.T, box *harnesstest.Sandbox, h *harnesstest.Harness, parameter string) func(route string) (string, int) {
	t.Helper()
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	free.Close()
	server := box.Cmd(h.Program, "serve", "--hostname", "127.0.0.1", "--port", strconv.Itoa(free.Addr().(*net.TCPAddr).Port))
	server.Dir, server.Env = box.Home, append(server.Env, "OPENCODE_SERVER_PASSWORD=test")
	log, err := os.Create(box.Path("~/server.log"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	server.Stdout, server.Stderr = log, log
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	box.Until(h.Program+" to listen", func() bool { return strings.Contains(box.Read("~/server.log"), "listening") })
	return func(route string) (string, int) {
		address := url.URL{Scheme: "http", User: url.UserPassword("opencode", "test"), Host: free.Addr().String(), Path: route}
		address.RawQuery = url.Values{parameter: {box.Project}}.Encode()
		response, err := http.Get(address.String())
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		if err != nil {
			t.Fatal(err)
		}
		return string(body), response.StatusCode
	}
}

// withoutServers leaves it to the witness to say what a server got.
func withoutServers(config string) string {
	config, _ = sjson.Delete(config, "mcp")
	return config
}

func serveVersion1(t *testing.T, box *harnesstest.Sandbox, h *harnesstest.Harness) observer {
	t.Helper()
	get := serve(t, box, h, "directory")
	return func() (string, bool) {
		config, status := get("/config")
		if status != http.StatusOK {
			return config, false
		}
		skills, _ := get("/skill")
		get("/mcp") // It answers once every server has been tried.
		return withoutServers(config) + gjson.Get(skills, "#.[name,description]").Raw, true
	}
}

func serveVersion2(t *testing.T, box *harnesstest.Sandbox, h *harnesstest.Harness) observer {
	t.Helper()
	get := serve(t, box, h, "location[directory]")
	return func() (string, bool) {
		var agents string
		var status int
		box.Until("the project to load", func() bool {
			agents, status = get("/api/agent")
			return status != http.StatusServiceUnavailable
		})
		box.Until("the servers to be tried", func() bool {
			servers, _ := get("/api/mcp")
			return !strings.Contains(servers, `"pending"`)
		})
		commands, _ := get("/api/command")
		skills, _ := get("/api/skill")
		configs, _ := get("/api/config")
		shown := []string{agents, commands, gjson.Get(skills, "data.#.[id,description]").Raw}
		for _, config := range gjson.Get(configs, "#.info").Array() {
			shown = append(shown, withoutServers(config.Raw))
		}
		return strings.Join(shown, "\n"), status == http.StatusOK
	}
}

// prompt returns what reaches the model when the harness starts, if anything does.
func prompt(box *harnesstest.Sandbox, h *harnesstest.Harness, text string, flags ...string) (first harnesstest.Request, stderr string, started bool) {
	before := len(box.Model.Requests())
	stderr = box.Prompt(h, text, append(flags, h.Unattended...)...).Stderr
	if requests := box.Model.Requests(); len(requests) > before {
		return requests[before], stderr, true
	}
	return first, stderr, false
}

func prompting(flags ...string) func(*testing.T, *harnesstest.Sandbox, *harnesstest.Harness) observer {
	return func(_ *testing.T, box *harnesstest.Sandbox, h *harnesstest.Harness) observer {
		return func() (string, bool) {
			request, _, started := prompt(box, h, "Hello", flags...)
			return string(request.Body), started
		}
	}
}

// promptGemini acknowledges the agents first. Gemini CLI lists no commands, but names each file that it cannot load.
func promptGemini(t *testing.T, box *harnesstest.Sandbox, h *harnesstest.Harness) observer {
	t.Helper()
	return func() (string, bool) {
		hashes := map[string]string{}
		agents, _ := filepath.Glob(box.Path(".gemini/agents/*.md"))
		for _, path := range agents {
			hashes[strings.TrimSuffix(filepath.Base(path), ".md")] = fmt.Sprintf("%x", sha256.Sum256([]byte(box.Read(path))))
		}
		record, err := json.Marshal(map[string]map[string]string{box.Project: hashes})
		if err != nil {
			t.Fatal(err)
		}
		box.Write("~/.gemini/acknowledgments/agents.json", string(record))

		request, complaints, started := prompt(box, h, "/hello") // Only a slash makes it load commands.
		// Beside the system prompt, it sends the names of the project's files.
		shown := []string{request.System, strings.ReplaceAll(request.Text(), "name", "")}
		commands, _ := filepath.Glob(box.Path(".gemini/commands/*.toml"))
		for _, path := range commands {
			if !strings.Contains(complaints, path) {
				shown = append(shown, box.Read(path))
			}
		}
		return strings.Join(shown, "\n"), started
	}
}
