package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"sync/atomic"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"
)

func init() { programs["mcp-call"] = mcpCallProgram }

// mcpCallProgram prints the reply of a new server to one call, and fails on a refusal:
// mcp-call TOOL [JSON | FILE]
func mcpCallProgram() {
	input := "{}"
	if len(os.Args) > 2 {
		input = os.Args[2]
		if content, err := os.ReadFile(input); err == nil {
			input = string(content)
		}
	}
	server, err := startMCP(context.Background(), ".")
	if err == nil {
		var reply string
		reply, err = server.call(context.Background(), os.Args[1], input)
		fmt.Println(reply)
		err = errors.Join(err, server.Close())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// mcpProcess is a client of its own `osf mcp`.
type mcpProcess struct {
	*sdk.ClientSession
	cmd *exec.Cmd
}

func startMCP(ctx context.Context, dir string) (mcpProcess, error) {
	cmd := exec.Command("osf", "mcp")
	cmd.Dir = dir
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(ctx, &sdk.CommandTransport{Command: cmd}, nil)
	return mcpProcess{session, cmd}, err
}

func mustStartMCP(t testing.TB, dir string) mcpProcess {
	t.Helper()
	server, err := startMCP(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Close() })
	return server
}

var errMCPRefused = errors.New("refused")

func (p mcpProcess) call(ctx context.Context, tool, input string) (string, error) {
	result, err := p.CallTool(ctx, &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(input)})
	if err != nil {
		return "", err
	}
	if result.IsError {
		err = errMCPRefused
	}
	return result.Content[0].(*sdk.TextContent).Text, err
}

func (p mcpProcess) mustCall(t testing.TB, tool, input string) gjson.Result {
	t.Helper()
	reply, err := p.call(t.Context(), tool, input)
	if err != nil {
		t.Fatalf("%s: %v: %s", tool, err, reply)
	}
	return gjson.Parse(reply)
}

func TestKilledServerLosesNoAcknowledgedCall(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(3, 4))
	for range 4 { // A new project each time, so that some kills come while the store is created.
		dir, acknowledged := t.TempDir(), 0
		for _, longest := range []time.Duration{10 * time.Millisecond, 40 * time.Millisecond, 40 * time.Millisecond} {
			server := mustStartMCP(t, dir)
			time.AfterFunc(time.Duration(random.Int64N(int64(longest))), func() { _ = server.cmd.Process.Kill() })
			for {
				reply, err := server.call(t.Context(), "flow_plan_save", fmt.Sprintf(`{"goal":"%d"}`, acknowledged+1))
				if errors.Is(err, errMCPRefused) {
					t.Fatal(reply)
				} else if err != nil {
					break
				}
				acknowledged++
			}
			_ = server.Close()
			// The call that was cut off may or may not have been stored.
			stored := int(mustStartMCP(t, dir).mustCall(t, "flow_status", "{}").Get("session.goal").Int())
			if stored != acknowledged && stored != acknowledged+1 {
				t.Fatalf("call %d was acknowledged, and call %d is stored", acknowledged, stored)
			}
		}
	}
}

func TestEightServersShareOneSession(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	first := mustStartMCP(t, dir)
	first.mustCall(t, "flow_plan_save", `{"goal":"Goal","plan":{"summary":"s","overview":"o",
		"features":[{"id":"a","title":"t","summary":"s","validation":["true"]}]}}`)
	first.mustCall(t, "flow_plan_approve", `{"commands":"true"}`)

	// Each accepted report adds one history entry, so a lost or doubled update shows in the count.
	calls := [][2]string{
		{"flow_run_start", "{}"},
		{"flow_feature_complete", `{"status":"needs_input","featureId":"a","summary":"s","outcome":{"summary":"s"}}`},
		{"flow_feature_reset", `{"featureId":"a"}`},
	}
	var reports atomic.Int64
	var clients errgroup.Group
	for range 8 {
		server := mustStartMCP(t, dir)
		clients.Go(func() error {
			for i := range 60 {
				call := calls[i%len(calls)]
				reply, err := server.call(t.Context(), call[0], call[1])
				if err != nil && !gjson.Get(reply, "recovery").Exists() {
					return fmt.Errorf("%s failed, and not at a gate: %w: %s", call[0], err, reply)
				}
				if err == nil && call[0] == "flow_feature_complete" {
					reports.Add(1)
				}
			}
			return nil
		})
	}
	if err := clients.Wait(); err != nil {
		t.Fatal(err)
	}
	if stored := first.mustCall(t, "flow_status", "{}").Get("session.historyCount").Int(); stored != reports.Load() || stored == 0 {
		t.Fatalf("%d reports were accepted, and %d are stored", reports.Load(), stored)
	}
}

// BenchmarkMCPStart times a new server from its start to the answer to tools/list.
func BenchmarkMCPStart(b *testing.B) {
	dir := b.TempDir()
	for b.Loop() {
		server := mustStartMCP(b, dir)
		if _, err := server.ListTools(b.Context(), nil); err != nil {
			b.Fatal(err)
		}
		b.StopTimer()
		_ = server.Close()
		b.StartTimer()
	}
}
