package mcp

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"osf/harnesses"
	"osf/workflow/flow"
)

type client struct {
	t testing.TB
	*sdk.ClientSession
}

func connect(t testing.TB, server *Server) client {
	t.Helper()
	return connectWith(t, server, nil)
}

func connectWith(t testing.TB, server *Server, options *sdk.ClientOptions) client {
	t.Helper()
	serverEnd, clientEnd := sdk.NewInMemoryTransports()
	stopped := make(chan error)
	go func() { stopped <- server.Serve(t.Context(), serverEnd) }()
	t.Cleanup(func() { <-stopped }) //nolint:errcheck // The end of the test cancels it.
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, options).Connect(t.Context(), clientEnd, nil)
	if err != nil {
		t.Fatal(err)
	}
	return client{t, session}
}

func serverIn(dir string) *Server {
	return &Server{Project: func() (string, error) { return dir, nil }}
}

func (c client) call(name, input string) (reply gjson.Result, refused bool) {
	c.t.Helper()
	result, err := c.CallTool(c.t.Context(), &sdk.CallToolParams{Name: name, Arguments: json.RawMessage(input)})
	if err != nil {
		c.t.Fatal(err)
	}
	return gjson.Parse(result.Content[0].(*sdk.TextContent).Text), result.IsError
}

func (c client) accept(name, input string) gjson.Result {
	c.t.Helper()
	reply, refused := c.call(name, input)
	if refused {
		c.t.Fatalf("%s %s: %s", name, input, reply)
	}
	return reply
}

func (c client) definitions() []*sdk.Tool {
	c.t.Helper()
	listed, err := c.ListTools(c.t.Context(), nil)
	if err != nil {
		c.t.Fatal(err)
	}
	return listed.Tools
}

func TestToolDefinitionsStaySmall(t *testing.T) {
	for _, ask := range []bool{false, true} {
		definitions := connect(t, &Server{Ask: ask}).definitions()
		encoded, err := json.Marshal(definitions)
		if err != nil || len(encoded) >= 6000 {
			t.Errorf("the definitions take %d bytes (%v)", len(encoded), err)
		}
		t.Logf("%d tools in %d bytes (--ask=%t)", len(definitions), len(encoded), ask)
	}
}

func TestInstallerGuardsEveryToolThatChangesSomething(t *testing.T) {
	for _, tool := range serverIn("").tools() {
		guarded := slices.ContainsFunc(harnesses.Runtime(), func(r harnesses.RuntimeTool) bool { return r.Name == tool.name })
		if guarded == tool.readOnly {
			t.Errorf("%s: read-only is %v, and so is guarded", tool.name, tool.readOnly)
		}
		// Where the server asks in the harness's place, only a tool with a question is asked about.
		if asked := slices.Contains(harnesses.Runtime(), harnesses.RuntimeTool{Name: tool.name, Ask: true}); asked != (tool.question != nil) {
			t.Errorf("%s: the harness asks: %t, and the server would not agree", tool.name, asked)
		}
	}
}

// example builds an input that uses every property of a schema.
func example(schema gjson.Result) string {
	switch schema.Get("type").Str {
	case "array":
		return "[" + example(schema.Get("items")) + "]"
	case "object":
		var members []string
		for name, property := range schema.Get("properties").Map() {
			members = append(members, fmt.Sprintf("%q:%s", name, example(property)))
		}
		return "{" + strings.Join(members, ",") + "}"
	}
	return `"text"`
}

func decodeError[T any](input json.RawMessage) error {
	_, err := decode[T](input)
	return err
}

func TestSchemasOfferOnlyWhatCallsAccept(t *testing.T) {
	decoders := map[string]func(json.RawMessage) error{
		"flow_status":           decodeError[struct{}],
		"flow_plan_save":        decodeError[flow.SavePlan],
		"flow_plan_approve":     decodeError[flow.Approve],
		"flow_run_start":        decodeError[flow.Start],
		"flow_feature_complete": decodeError[flow.Complete],
		"flow_feature_reset":    decodeError[flow.Reset],
		"flow_session_close":    decodeError[flow.Close],
	}
	for _, tool := range flowTools() {
		if err := decoders[tool.name](json.RawMessage(example(gjson.Parse(tool.schema)))); err != nil {
			t.Errorf("%s: %v", tool.name, err)
		}
	}
}

func TestRefusedCallsSayWhyAndCreateNothing(t *testing.T) {
	dir := t.TempDir()
	c := connect(t, serverIn(dir))
	c.definitions()
	if status := c.accept("flow_status", "{}").Get("status").Str; status != "missing_session" {
		t.Errorf("status is %s", status)
	}
	for _, bad := range []struct{ tool, input, status, reason string }{
		{"flow_status", `{"verbose":true}`, "error", `unknown field "verbose"`},
		{"flow_plan_save", `{}`, "missing_goal", "needs a goal"},
		{"flow_plan_save", `{"goal":"Goal","plan":"{}"}`, "error", "plan must be of type object, not string"},
		{"flow_plan_save", `{"goal":"Goal","plan":{"features":[{"validation":"make"}]}}`, "error", "plan.features.0.validation must be of type array"},
		{"flow_plan_save", `{"goal":"Goal","plan":{"features":[{"targets":["a"," "]}]}}`, "error", "plan.features.0.targets.1 is empty"},
		{"flow_plan_save", `{"goal":"` + strings.Repeat("x", maxInputBytes) + `"}`, "error", "larger than"},
		{"flow_feature_complete", `{"observed":[{"exitCode":0}]}`, "error", `unknown field "observed"`},
		{"flow_run_start", `{}`, "missing_session", "No session"},
	} {
		reply, refused := c.call(bad.tool, bad.input)
		if !refused || reply.Get("status").Str != bad.status || !strings.Contains(reply.Get("summary").Str, bad.reason) || reply.Get("recovery").Str == "" {
			t.Errorf("%s %.80s: got %s", bad.tool, bad.input, reply)
		}
	}
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		t.Errorf("created %v", entries)
	}
}

func TestServerStartsOutsideAProject(t *testing.T) {
	c := connect(t, &Server{Project: func() (string, error) { return "", errors.New("not a project") }})
	if len(c.definitions()) == 0 {
		t.Error("no tools")
	}
	if reply, refused := c.call("flow_status", "{}"); !refused || reply.Get("summary").Str != "not a project" {
		t.Errorf("got %s", reply)
	}
}

func FuzzDecodedCallsNeverPanic(f *testing.F) {
	for _, tool := range flowTools() {
		f.Add(example(gjson.Parse(tool.schema)))
	}
	f.Add(samplePlan(2))
	f.Add(`{"status":"needs_input","featureId":"step-0","summary":"s","outcome":{"summary":"s"}}`)
	f.Fuzz(func(_ *testing.T, input string) {
		save, _ := decode[flow.SavePlan](json.RawMessage(samplePlan(2)))
		if fuzzed, err := decode[flow.SavePlan](json.RawMessage(input)); err == nil && fuzzed.Plan != nil {
			save = fuzzed
		}
		report, _ := decode[flow.Complete](json.RawMessage(input))
		var now flow.Situation
		for _, call := range []flow.Call{save, flow.Approve{Commands: save.Plan.Commands()}, flow.Start{}, report} {
			now.Session = flow.Apply(now.Session, call, flow.Facts{Now: time.Unix(1, 0)}).Session
			now.Reply()
			now.Text()
		}
	})
}

func samplePlan(features int) string {
	var list []string
	for i := range features {
		list = append(list, fmt.Sprintf(`{"id":"step-%d","title":"A step","summary":%q,"validation":["make test"]}`, i, strings.Repeat("words ", 40)))
	}
	return `{"goal":"Goal","plan":{"summary":"Summary","overview":"Overview","features":[` + strings.Join(list, ",") + `]}}`
}

// BenchmarkCall times whole round trips on a ten-feature plan, with 1,000 sessions in the archive.
func BenchmarkCall(b *testing.B) {
	c := connect(b, serverIn(b.TempDir()))
	plan := samplePlan(10)
	for range 1000 {
		c.accept("flow_plan_save", plan)
		c.accept("flow_session_close", `{"kind":"abandoned"}`)
	}
	c.accept("flow_plan_save", plan)
	c.accept("flow_plan_approve", `{"commands":"make test"}`)
	b.Run("status", func(b *testing.B) {
		for b.Loop() {
			c.accept("flow_status", "{}")
		}
	})
	b.Run("change", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			c.accept([]string{"flow_run_start", "flow_feature_reset"}[i%2], `{"featureId":"step-0"}`)
		}
	})
}
