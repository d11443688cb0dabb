package validate

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"osf/harnesses"
	"osf/harnesses/process"
)

var errSignIn = errors.New("it asks for a sign-in")

// tryServer shakes hands once for servers that start alike, and reports on each.
func (l *liveCheck) tryServer(ctx context.Context, same []*server) {
	ctx, cancel := l.limit(ctx)
	defer cancel()
	first, connect := same[0], same[0].connectLocal
	if first.URL != "" {
		connect = first.connectRemote
	}
	tools, err := connect(ctx)

	l.mu.Lock()
	defer l.mu.Unlock()
	if err == nil {
		l.progress("%s: answers (tools: %d)", first.name, tools)
		return
	}
	l.progress("%s: failed", first.name)
	// Whatever a server was given, it may repeat.
	given := secrets{}
	for _, values := range []map[string]string{first.Env, first.Headers} {
		for _, value := range values {
			given.add(value, strings.TrimPrefix(value, "Bearer "))
		}
	}
	if refusal, ok := errors.AsType[*harnesses.Refusal](err); ok {
		refusal.Said = given.hide(refusal.Said)
	}
	for _, s := range same {
		cause := fmt.Sprintf("the MCP server %q did not complete a handshake: %s", s.name, given.hide(l.failure(err)))
		switch {
		case errors.Is(err, errSignIn):
			l.advise(s.place(), Handshake, cause, "nothing, if you have signed in to it from the harness")
		case errors.Is(err, errNoAnswer):
			l.refuse(s.place(), Handshake, cause, "see that it speaks MCP, or allow more time with --timeout")
		case s.URL != "":
			l.refuse(s.place(), Handshake, cause, "correct its address or its token, or switch it off")
		default:
			l.refuse(s.place(), Handshake, cause, "run its command yourself to see what it needs, or switch it off")
		}
	}
}

// shakeHands opens a session and counts the server's tools.
func shakeHands(ctx context.Context, transport mcp.Transport) (tools int, err error) {
	session, err := mcp.NewClient(&mcp.Implementation{Name: "osf", Version: "1"}, nil).Connect(ctx, transport, nil)
	if err != nil {
		return 0, err
	}
	defer session.Close()
	if capabilities := session.InitializeResult().Capabilities; capabilities == nil || capabilities.Tools == nil {
		return 0, nil
	}
	for _, err := range session.Tools(ctx, nil) {
		if err != nil {
			return 0, err
		}
		tools++
	}
	return tools, nil
}

func (s launch) connectLocal(ctx context.Context) (int, error) {
	cmd := exec.Command(s.Command[0], s.Command[1:]...)
	stderr := &process.Tail{Limit: 8 << 10}
	cmd.Dir, cmd.Stderr, cmd.Env = s.Dir, stderr, s.environment()
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return 0, err
	}
	stdout, childEnd, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	defer stdout.Close()
	cmd.Stdout = childEnd
	running, err := process.Start(ctx, cmd)
	childEnd.Close()
	if err != nil {
		return 0, withoutCommand(err)
	}
	defer running.Stop()

	tools, err := shakeHands(ctx, &mcp.IOTransport{Reader: stdout, Writer: stdin})
	if err == nil {
		return tools, nil
	}
	// How it ended says more than a closed pipe does.
	select {
	case <-running.Done():
		if exit := running.Wait(); exit != nil {
			err = exit
		} else if strings.Contains(err.Error(), "EOF") || errors.Is(err, mcp.ErrConnectionClosed) {
			err = errors.New("it exited without answering")
		}
	case <-ctx.Done():
		err = context.Cause(ctx)
	case <-time.After(time.Second):
	}
	return 0, &harnesses.Refusal{Command: "its command", Said: stderr.String(), Err: err}
}

func (s launch) environment() []string {
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return len(s.Inherits) > 0 && !slices.Contains(s.Inherits, strings.ToUpper(name))
	})
	for name, value := range s.Env {
		env = append(env, name+"="+value)
	}
	return env
}

// withoutCommand drops the command from an error, since it can hold a key.
func withoutCommand(err error) error {
	if inner, ok := errors.AsType[*exec.Error](err); ok {
		return inner.Err
	}
	if inner, ok := errors.AsType[*os.PathError](err); ok {
		return fmt.Errorf("%s: %w", inner.Op, inner.Err)
	}
	return err
}

func (s launch) connectRemote(ctx context.Context) (tools int, err error) {
	address, err := url.Parse(s.URL)
	if err != nil || address.Host == "" {
		return 0, errors.New("its url is not an address")
	}
	carrier := &carrier{host: address.Host, headers: s.Headers}
	client := &http.Client{Transport: carrier}
	if !s.SSE {
		tools, err = shakeHands(ctx, &mcp.StreamableClientTransport{Endpoint: s.URL, HTTPClient: client, MaxRetries: -1, DisableStandaloneSSE: true})
	}
	// Harnesses fall back on the older transport.
	if status := carrier.status.Load(); s.SSE || err != nil && status >= http.StatusBadRequest {
		tools, err = shakeHands(ctx, &mcp.SSEClientTransport{Endpoint: s.URL, HTTPClient: client})
	}
	switch status := int(carrier.status.Load()); {
	case err == nil:
		return tools, nil
	case ctx.Err() != nil:
		return 0, context.Cause(ctx)
	case status == http.StatusUnauthorized && len(s.Headers) == 0:
		return 0, errSignIn
	case status >= http.StatusBadRequest:
		return 0, fmt.Errorf("it answered %d %s", status, http.StatusText(status))
	case carrier.failure.Load() != nil:
		return 0, *carrier.failure.Load()
	}
	return 0, errors.New("its answer is not MCP")
}

// A carrier adds a server's headers to the requests for it, and keeps how the first failed
// one went: the SDK's own errors quote the URL and the response.
type carrier struct {
	host    string
	headers map[string]string
	status  atomic.Int32
	failure atomic.Pointer[error]
}

func (c *carrier) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	for name, value := range c.headers {
		if request.URL.Host == c.host { // A redirect gets no token.
			request.Header.Set(name, value)
		}
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		c.failure.CompareAndSwap(nil, &err)
	} else if response.StatusCode >= http.StatusBadRequest {
		c.status.CompareAndSwap(0, int32(response.StatusCode))
	}
	return response, err
}
