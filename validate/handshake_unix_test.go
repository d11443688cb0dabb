//go:build unix

package validate_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"osf/harnesses"
	"osf/validate"
)

const secret = "s3cr3t-0123456789"

// serverSite has one MCP server, and no harness on its PATH.
func serverSite(t *testing.T, entry string) harnesses.Site {
	t.Helper()
	t.Setenv("PATH", t.TempDir())
	return newSite(t, tree{"opencode.json": `{"mcp": {"it": ` + entry + `}}`}, "TOKEN="+secret)
}

func shell(script string) string {
	return fmt.Sprintf(`{"type": "local", "command": ["/bin/sh", "-c", %q], "environment": {"K": "{env:TOKEN}"}}`, script)
}

// shake returns the findings about the handshake, and the progress shown.
func shake(t *testing.T, site harnesses.Site, timeout time.Duration) (findings []validate.Finding, progress string) {
	t.Helper()
	report, err := validate.Live(t.Context(), site, validate.LiveOptions{Timeout: timeout, Progress: func(line string) { progress += line + "\n" }})
	must(t, err)
	if shown := describe(report.Findings) + progress; strings.Contains(shown, secret) {
		t.Errorf("the secret was shown:\n%s", shown)
	}
	return slices.DeleteFunc(report.Findings, func(f validate.Finding) bool { return f.Code != validate.Handshake }), progress
}

func TestLocalServersThatFail(t *testing.T) {
	for name, c := range map[string]struct{ entry, want string }{
		"missing":        {`{"type": "local", "command": ["absent", "--token", "` + secret + `"]}`, `not found`},
		"exits at once":  {shell("exit 0"), `exited without answering`},
		"fails":          {shell(`echo "Error: $K is wrong" >&2; exit 3`), `exit status 3 \(Error: \*\*\* is wrong\)`},
		"speaks not MCP": {shell(`echo "hello $K"; read -r a; read -r b`), `handshake`},
	} {
		t.Run(name, func(t *testing.T) {
			findings, progress := shake(t, serverSite(t, c.entry), time.Minute)
			wantFindings(t, findings, `opencode.json:1: error: .*`+c.want)
			if !strings.HasPrefix(progress, "Will start it: ") {
				t.Errorf("the command was not named first:\n%s", progress)
			}
		})
	}
}

// hangs starts a child, and both ignore the polite signal.
const hangs = `trap "" TERM; /bin/sleep 600 & echo $$ $! >pids.new; /bin/mv pids.new pids; wait`

func wantGone(t *testing.T, site harnesses.Site) {
	t.Helper()
	pids, err := os.ReadFile(site.Path("pids"))
	must(t, err)
	for pid := range strings.FieldsSeq(string(pids)) {
		if state, _ := exec.Command("/bin/ps", "-o", "stat=", "-p", pid).Output(); len(state) > 0 && state[0] != 'Z' {
			t.Errorf("process %s is still there", pid)
		}
	}
}

func TestServerThatHangsIsEndedInTime(t *testing.T) {
	site := serverSite(t, shell(hangs))
	// On a busy machine, the shortest limits may end it before it has a child.
	for timeout := 250 * time.Millisecond; !t.Failed(); timeout *= 2 {
		findings, _ := shake(t, site, timeout)
		wantFindings(t, findings, `error: .*no answer within .*\n.*--timeout`)
		if _, err := os.Stat(site.Path("pids")); err == nil {
			break
		}
	}
	wantGone(t, site)
}

func TestCancellingEndsServers(t *testing.T) {
	site := serverSite(t, shell(hangs))
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	go func() {
		defer cancel()
		for _, err := os.Stat(site.Path("pids")); err != nil && ctx.Err() == nil; _, err = os.Stat(site.Path("pids")) {
			time.Sleep(5 * time.Millisecond)
		}
	}()
	if _, err := validate.Live(ctx, site, validate.LiveOptions{Timeout: time.Hour, Progress: func(string) {}}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want a cancellation", err)
	}
	wantGone(t, site)
}

func TestRemoteServers(t *testing.T) {
	server := mcp.NewServer(&mcp.Implementation{Name: "test"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "ping"}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, struct{}, error) {
		return nil, struct{}{}, nil
	})
	always := func(*http.Request) *mcp.Server { return server }
	routes := http.NewServeMux()
	routes.Handle("/mcp", mcp.NewStreamableHTTPHandler(always, nil))
	routes.Handle("/sse", mcp.NewSSEHandler(always, nil))
	routes.HandleFunc("/page", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<p>"+secret) })
	host := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+secret {
			http.Error(w, "who are you?", http.StatusUnauthorized)
			return
		}
		routes.ServeHTTP(w, r)
	}))
	defer host.Close()

	const token = `"Authorization": "Bearer {env:TOKEN}"`
	for name, c := range map[string]struct {
		path, headers string
		want          []string
	}{
		"streamable":      {"/mcp", token, nil},
		"older transport": {"/sse", token, nil},
		"sign-in":         {"/mcp", "", []string{`warning: .*asks for a sign-in`}},
		"wrong token":     {"/mcp", `"Authorization": "Bearer other"`, []string{`error: .*401 Unauthorized`}},
		"wrong path":      {"/gone/" + secret, token, []string{`error: .*404 Not Found`}},
		"a web page":      {"/page", token, []string{`error: .*not MCP`}},
	} {
		t.Run(name, func(t *testing.T) {
			entry := fmt.Sprintf(`{"type": "remote", "url": %q, "headers": {%s}}`, host.URL+c.path, c.headers)
			findings, progress := shake(t, serverSite(t, entry), time.Minute)
			wantFindings(t, findings, c.want...)
			if answered := strings.Contains(progress, "answers (tools: 1)"); answered != (c.want == nil) {
				t.Errorf("the progress was:\n%s", progress)
			}
		})
	}
}
