// Package harnesstest runs real harnesses against a scripted model.
//
// [Model] needs only Go. [Sandbox] needs Linux, the build tag "harness" and the
// programs that .ci/setup installs:
//
//	box := harnesstest.New(t, harnesstest.MiMo)
//	box.Model.On("LOOK", harnesstest.MiMo.Shell("ls"), harnesstest.Say("done"))
//	box.Prompt(harnesstest.MiMo, "LOOK").OK()
//	listing := box.Model.Result("LOOK", 0)
package harnesstest

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// The models that every harness in a sandbox can reach. See [Harness.ModelID].
const (
	DefaultModel = "m1"
	SecondModel  = "m2"
	ThirdModel   = "m3"

	// choreModel takes what a harness asks on its own account, such as a
	// session's title, so that scripts and the log never see it.
	choreModel = "chores"
	// codexChoreModel is where Codex's ACP adapter sends them, whatever the config says.
	codexChoreModel = "gpt-5.6-luna"
)

// patience bounds every wait. Only a failing test uses it up.
const patience = 4 * time.Minute

// A Model is a language model on loopback that answers from scripts. It speaks
// OpenAI's chat completions and Responses, Anthropic's Messages and Gemini's API.
type Model struct {
	// URL is the server's address, without a path.
	URL string

	t        testing.TB
	mu       sync.Mutex
	rules    []rule
	fallback Script
	log      []Request
}

type rule struct {
	trigger string
	steps   []Script
}

// NewModel starts a model that answers "ok" to everything, until the test ends.
func NewModel(t testing.TB) *Model {
	t.Helper()
	m := &Model{t: t, fallback: Say("ok")}
	server := httptest.NewServer(http.HandlerFunc(m.serve))
	m.URL = server.URL
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return m
}

// On scripts the turns that follow a user message containing trigger: the first
// step answers that message, the second answers the first one's tool result, and
// so on. The latest message with a trigger decides, and among its triggers the
// one scripted last. Turns past the last step go to [Model.Otherwise].
func (m *Model) On(trigger string, steps ...Script) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.rules = slices.Insert(m.rules, 0, rule{trigger, steps})
}

// Otherwise sets the script for requests that no [Model.On] covers. It may be
// called for several requests at once.
func (m *Model) Otherwise(script Script) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.fallback = script
}

// Requests returns every request so far, oldest first.
func (m *Model) Requests() []Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.log)
}

// Request returns the latest request that came when the model had taken so many
// turns since a user message containing trigger. Without one, the test fails.
func (m *Model) Request(trigger string, turns int) Request {
	m.t.Helper()
	for _, r := range slices.Backward(m.Requests()) {
		if r.TurnsSince(trigger) == turns {
			return r
		}
	}
	m.t.Fatalf("no request came %d turns after %q; the model got:\n%s", turns, trigger, m)
	return Request{}
}

// Result returns what the harness answered to a step of [Model.On], counted from zero.
func (m *Model) Result(trigger string, step int) string {
	m.t.Helper()
	return m.Request(trigger, step+1).Input()
}

// String sums up the log, a request to a line.
func (m *Model) String() string {
	var lines strings.Builder
	for _, r := range m.Requests() {
		input := r.Input()
		fmt.Fprintf(&lines, "%s, %d tools, %d messages: %q\n", r.Model, len(r.Tools), len(r.Messages), input[max(0, len(input)-400):])
	}
	return lines.String()
}

func (m *Model) serve(w http.ResponseWriter, r *http.Request) {
	format := wireFor(r.URL.Path)
	body, err := io.ReadAll(r.Body)
	if format == nil || err != nil {
		http.NotFound(w, r)
		return
	}
	request := parse(format, r.URL.Path, body)
	respond(w, format, request, m.record(request)(request))
}

// record logs a request and returns the script that answers it.
func (m *Model) record(r Request) Script {
	if r.Model == choreModel || r.Model == codexChoreModel {
		return Say("A title")
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.log = append(m.log, r)
	for turns, text := range r.prompts() {
		for _, rule := range m.rules {
			if !strings.Contains(text, rule.trigger) {
				continue
			}
			if turns < len(rule.steps) {
				return rule.steps[turns]
			}
			return m.fallback
		}
	}
	return m.fallback
}
