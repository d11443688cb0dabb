package web

import (
	"context"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/tidwall/gjson"

	"osf/harnesses"
	"osf/workflow"
	"osf/workflow/board"
	"osf/workflow/engine"
	"osf/workflow/store"
)

// patience is how long a test waits for something on a slow, busy machine.
const patience = 2 * time.Minute

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A served is a server for a new git project, whose agents are a scriptedAgent.
type served struct {
	*Server
	t          testing.TB
	url, token string
	port       int
	// hangUp stops serving, and leaves the board as it is.
	hangUp func()
}

func serve(t testing.TB) *served {
	t.Helper()
	home, project := t.TempDir(), t.TempDir()
	for _, command := range []string{"init -q -b main", "config user.name Test", "config user.email test@example.com", "commit -q --allow-empty -m Start"} {
		git := exec.Command("git", append([]string{"-C", project}, strings.Fields(command)...)...)
		git.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
		check(t, git.Run())
	}
	st, err := store.New(project)
	check(t, err)
	site := harnesses.Env{Home: home, ConfigHome: home, StateHome: home, Getenv: func(string) string { return "" }}.Project(st.Root())
	b := board.New(board.Config{Site: site, Store: st, NewDriver: newScriptedAgent})
	t.Cleanup(func() {
		b.Close()
		check(t, st.Close())
	})
	s := &served{t: t, Server: &Server{Board: b, Workflows: workflow.Service{Site: site, Engine: engine.Engine{Store: st}}, Token: TokenOf(home, project)}}
	s.token, err = s.Token.Token()
	check(t, err)
	s.listen()
	return s
}

// listen serves on a free port, or after hangUp on the same one.
func (s *served) listen() {
	address, err := Listen("127.0.0.1", s.port)
	check(s.t, err)
	s.url, s.port = strings.TrimSuffix(address.URLs()[0], "/"), int(address.bound.Port())
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error)
	go func() { ended <- s.Serve(ctx, address) }()
	s.hangUp = sync.OnceFunc(func() {
		http.DefaultClient.CloseIdleConnections()
		cancel()
		check(s.t, <-ended)
	})
	s.t.Cleanup(s.hangUp)
}

// A result is a response, or an event.
type result struct {
	gjson.Result
	t      testing.TB
	status int
	header http.Header
}

// is requires values, given as pairs of a gjson path and what it finds.
func (r result) is(pairs ...string) result {
	r.t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if got := r.Get(pairs[i]).String(); got != pairs[i+1] {
			r.t.Fatalf("%s is %q, want %q, in %s", pairs[i], got, pairs[i+1], r.Raw)
		}
	}
	return r
}

// send makes a request as a script would, but for the headers given as pairs of name and value.
func (s *served) send(method, path, body string, headers ...string) result {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.url+path, strings.NewReader(body))
	check(s.t, err)
	headers = append([]string{"Authorization", "Bearer " + s.token, "Content-Type", "application/json"}, headers...)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host, request.TransferEncoding = request.Header.Get("Host"), request.Header["Transfer-Encoding"]
	response, err := http.DefaultClient.Do(request)
	check(s.t, err)
	defer response.Body.Close()
	var content strings.Builder
	_, err = io.Copy(&content, response.Body)
	check(s.t, err)
	return result{gjson.Parse(strings.TrimSpace(content.String())), s.t, response.StatusCode, response.Header}
}

// want is send for a request that must get a status.
func (s *served) want(status int, method, path, body string) result {
	s.t.Helper()
	got := s.send(method, path, body)
	if got.status != status {
		s.t.Fatalf("%s %s: %d %s; want %d", method, path, got.status, got.Raw, status)
	}
	return got
}

// add creates a task from the members of a JSON object, and returns its id.
func (s *served) add(members string) string {
	s.t.Helper()
	return s.want(201, "POST", "/api/tasks", `{"prompt":"Do it.","review":false,`+members+`}`).Get("id").Str
}

// until gets a path until a gjson path finds a value in it.
func (s *served) until(path, key, want string) result {
	s.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(10 * time.Millisecond) {
		if got := s.want(200, "GET", path, ""); got.Get(key).String() == want || time.Now().After(deadline) {
			return got.is(key, want)
		}
	}
}

// settled waits until no task runs, and returns one.
func (s *served) settled(id string) result {
	s.t.Helper()
	s.until("/api/execution", "running", "false")
	return s.want(200, "GET", "/api/tasks/"+id, "")
}

func (s *served) file(name string) string {
	s.t.Helper()
	content, err := os.ReadFile(filepath.Join(s.Workflows.Site.Root, name))
	check(s.t, err)
	return string(content)
}

type subscription struct {
	t    testing.TB
	conn *websocket.Conn
}

func (s *served) subscribe() subscription {
	s.t.Helper()
	conn, _, err := websocket.Dial(s.t.Context(), s.url+"/ws", &websocket.DialOptions{Subprotocols: []string{"osf", s.token}}) //nolint:bodyclose // Dial closes it.
	check(s.t, err)
	s.t.Cleanup(func() { _ = conn.CloseNow() })
	return subscription{s.t, conn}
}

// await returns the payload of the next event of a type.
func (s subscription) await(kind string) result {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), patience)
	defer cancel()
	for {
		_, message, err := s.conn.Read(ctx)
		check(s.t, err)
		if event := gjson.ParseBytes(message); event.Get("type").Str == kind {
			return result{Result: event.Get("payload"), t: s.t}
		}
	}
}
