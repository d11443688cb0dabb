package agent

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os/exec"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"osf/harnesses"
)

// A server is the HTTP side of a harness, which knows what its ACP side leaves out.
type server struct {
	harnesses.SideServer
	base   url.URL
	client http.Client
}

// addServer has cmd listen on a free loopback port, with a password where it can.
func addServer(cmd *exec.Cmd, kind harnesses.SideServer) (*server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &server{SideServer: kind, base: url.URL{Scheme: "http", Host: listener.Addr().String()}}
	s.client.Transport = &http.Transport{DisableKeepAlives: true} // And never through a proxy.
	cmd.Args = append(cmd.Args, "--hostname", s.base.Hostname(), "--port", s.base.Port())
	if kind.Protect != nil {
		user, password := "osf", rand.Text()
		s.base.User = url.UserPassword(user, password)
		cmd.Env = append(cmd.Env, kind.Protect(user, password)...)
	}
	return s, listener.Close()
}

func (s *server) request(ctx context.Context, method, path, body string) (gjson.Result, error) {
	request, err := http.NewRequestWithContext(ctx, method, s.base.String()+path, strings.NewReader(body))
	if err != nil {
		return gjson.Result{}, err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := s.client.Do(request)
	if err != nil {
		return gjson.Result{}, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return gjson.Result{}, fmt.Errorf("%s %s: %s", method, path, response.Status)
	}
	data, err := io.ReadAll(io.LimitReader(response.Body, maxMessage))
	return gjson.ParseBytes(data), err
}

// lastFailure returns the error in a session's last message, if any.
func (s *server) lastFailure(ctx context.Context, session string) error {
	messages, err := s.request(ctx, http.MethodGet, "/session/"+url.PathEscape(session)+"/message?limit=1", "")
	if err != nil {
		return fmt.Errorf("cannot tell whether the turn succeeded: %w", err)
	}
	if failure := messages.Get("0.info.error"); failure.IsObject() {
		return errors.New(cmp.Or(failure.Get("data.message").Str, failure.Get("name").Str))
	}
	return nil
}

// pending lists the open permission requests. A failure lists none: the next look may succeed.
func (s *server) pending(ctx context.Context) []gjson.Result {
	requests, _ := s.request(ctx, http.MethodGet, "/permission", "")
	return requests.Array()
}

func patterns(request gjson.Result) string {
	var all []string
	for _, pattern := range request.Get("patterns").Array() {
		all = append(all, pattern.Str)
	}
	return strings.Join(all, "\n")
}

// subjectOf says what a tool call asks permission for.
func (s *server) subjectOf(ctx context.Context, callID string) string {
	for _, request := range s.pending(ctx) {
		if request.Get("tool.callID").Str == callID {
			return patterns(request)
		}
	}
	return ""
}

// relaySubagentRequests answers the permission requests of sessions other than the turn's own, until the turn ends.
func (s *server) relaySubagentRequests(x *exchange, session string) {
	for {
		select {
		case <-x.ctx.Done():
			return
		case <-time.After(500 * time.Millisecond):
		}
		for _, request := range s.pending(x.ctx) {
			if request.Get("sessionID").Str == session {
				continue
			}
			reply := `{"reply":"reject"}`
			if x.permit(Permission{Title: request.Get("permission").Str, Detail: patterns(request)}) {
				reply = `{"reply":"once"}`
			}
			_, _ = s.request(x.ctx, http.MethodPost, "/permission/"+url.PathEscape(request.Get("id").Str)+"/reply", reply)
			break // An answer can settle other requests, so look again.
		}
	}
}
