package web

import (
	"io/fs"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/coder/websocket"
)

// everyRoute returns the method and a path of each route that needs the token.
func everyRoute(s *Server) [][2]string {
	routes := [][2]string{{"GET", "/ws"}, {"GET", "/api/unknown"}}
	for pattern := range s.endpoints() {
		method, path, _ := strings.Cut(pattern, " ")
		routes = append(routes, [2]string{method, strings.NewReplacer("{", "", "}", "").Replace(path)})
	}
	return routes
}

func TestEveryRouteRefusesStrangers(t *testing.T) {
	s := serve(t)
	for name, c := range map[string]struct {
		header, value string
		want          int
	}{
		"no token":               {"Authorization", "", 401},
		"an empty token":         {"Authorization", "Bearer ", 401},
		"a wrong token":          {"Authorization", "Bearer " + s.token[:len(s.token)-1], 401},
		"another scheme":         {"Authorization", "Basic " + s.token, 401},
		"another origin":         {"Origin", "http://example.com", 403},
		"another port's origin":  {"Origin", "http://127.0.0.1:1", 403},
		"an opaque origin":       {"Origin", "null", 403},
		"another host":           {"Host", "example.com", 403},
		"a host that looks ours": {"Host", "localhost.example.com", 403},
		"another machine's host": {"Host", "192.0.2.1", 403},
	} {
		for _, route := range everyRoute(s.Server) {
			got := s.send(route[0], route[1], `{"name":"A","prompt":"a"}`, c.header, c.value)
			if got.status != c.want || got.Get("error").Str == "" || strings.Contains(got.Raw, s.token) {
				t.Errorf("%s with %s: %d %s; want %d and an error", route, name, got.status, got.Raw, c.want)
			}
		}
	}
	s.want(200, "GET", "/api/tasks", "").is("#", "0")
}

func TestOwnPageAndTunnelsAreServed(t *testing.T) {
	s := serve(t)
	for _, host := range []string{"localhost:3789", "LOCALHOST", "127.0.0.1:8080", "[::1]:3789"} {
		if got := s.send("GET", "/api/tasks", "", "Host", host, "Origin", "http://"+host); got.status != 200 {
			t.Errorf("as %s: %d %s", host, got.status, got.Raw)
		}
	}
}

// boundTo pretends to listen where a test should not.
type boundTo struct {
	net.Listener
	ip net.IP
}

func (b boundTo) Addr() net.Addr { return &net.TCPAddr{IP: b.ip, Port: 3789} }

func TestSharedAddressAnswersToAddressesAndItsOwnNames(t *testing.T) {
	machine, err := os.Hostname()
	check(t, err)
	shared := addressOf(boundTo{ip: net.IPv4(192, 0, 2, 1)}, "Desk.example")
	for host, want := range map[string]bool{"192.0.2.1:3789": true, "desk.example:3789": true, machine: true, "example.com": false, "": false} {
		if got := shared.answersTo(host); got != want {
			t.Errorf("answersTo(%q) = %v", host, got)
		}
	}
	if got := shared.URLs(); !shared.Shared() || !slices.Equal(got, []string{"http://192.0.2.1:3789/"}) {
		t.Errorf("Shared() = %v, URLs() = %q", shared.Shared(), got)
	}
	if got := addressOf(boundTo{ip: net.IPv6unspecified}, "0.0.0.0").URLs()[0]; got != "http://127.0.0.1:3789/" {
		t.Errorf("on every network, the first URL is %s", got)
	}
}

func TestWebSocketRefusesStrangers(t *testing.T) {
	s := serve(t)
	signedIn := []string{"osf", s.token}
	for want, options := range map[int][]websocket.DialOptions{
		101: {{Subprotocols: signedIn}, {HTTPHeader: http.Header{"Authorization": {"Bearer " + s.token}}}},
		401: {{}, {Subprotocols: []string{"osf", "osf1_guess"}}},
		403: {{Subprotocols: signedIn, HTTPHeader: http.Header{"Origin": {"http://example.com"}}}, {Subprotocols: signedIn, Host: "example.com"}},
	} {
		for _, o := range options {
			conn, response, err := websocket.Dial(t.Context(), s.url+"/ws", &o) //nolint:bodyclose // Dial closes it.
			if err == nil {
				check(t, conn.CloseNow())
			}
			if response == nil || response.StatusCode != want || strings.Contains(response.Header.Get("Sec-WebSocket-Protocol"), s.token) {
				t.Errorf("%+v: %v, %v; want %d", o, response, err, want)
			}
		}
	}
}

func TestBodiesMustBeSmallJSON(t *testing.T) {
	s := serve(t)
	huge := `{"name":"A","prompt":"` + strings.Repeat("a", bodyLimit) + `"}`
	s.want(413, "POST", "/api/tasks", huge)
	s.want(413, "POST", "/api/stop", huge)
	if got := s.send("POST", "/api/tasks", huge, "Transfer-Encoding", "chunked"); got.status != 413 {
		t.Errorf("a large body of unknown length: %d", got.status)
	}
	for kind, want := range map[string]int{"": 415, "text/plain": 415, "application/x-www-form-urlencoded": 415, "Application/JSON; charset=utf-8": 201} {
		if got := s.send("POST", "/api/tasks", "\uFEFF{\"name\":\"A\",\r\n\"prompt\":\"a\"}", "Content-Type", kind); got.status != want {
			t.Errorf("a body of type %q: %d %s; want %d", kind, got.status, got.Raw, want)
		}
	}
	s.want(200, "GET", "/api/tasks", "").is("#", "1")
}

func TestPageNeedsNoTokenAndHoldsNothingElse(t *testing.T) {
	s := serve(t)
	check(t, fs.WalkDir(pageFiles, "page", func(name string, entry fs.DirEntry, err error) error {
		if got := s.send("GET", strings.TrimPrefix(name, "page"), "", "Authorization", ""); !entry.IsDir() && (got.status != 200 || got.header.Get("Content-Security-Policy") == "") {
			t.Errorf("%s: %d %v", name, got.status, got.header)
		}
		return err
	}))
	if got := s.send("GET", "/js/main.js", "").header.Get("Content-Type"); !strings.HasPrefix(got, "text/javascript") {
		t.Errorf("a script is served as %s", got)
	}
	for _, path := range []string{"/js/", "/js", "/page.go", "/%2e%2e/page.go"} {
		s.want(404, "GET", path, "")
	}
	if got := s.send("GET", "/", "", "Host", "example.com"); got.status != 403 {
		t.Errorf("the page under another name: %d", got.status)
	}
}

func TestRenewedTokenTakesEffectAtOnce(t *testing.T) {
	s := serve(t)
	events := s.subscribe()
	events.await("snapshot")
	renewed, err := s.Token.Renew()
	check(t, err)
	s.want(401, "GET", "/api/tasks", "")
	s.token = renewed
	s.add(`"name":"A"`)
	if _, message, err := events.conn.Read(t.Context()); err == nil {
		t.Errorf("the old connection got %s", message)
	}

	check(t, os.WriteFile(string(s.Token), nil, 0o600))
	s.token = ""
	s.want(401, "GET", "/api/tasks", "")
}
