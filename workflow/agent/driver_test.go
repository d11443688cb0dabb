package agent_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"osf/harnesses"
	"osf/settings"
	"osf/workflow/agent"
	"osf/workflow/agent/agenttest"
)

func TestMain(m *testing.M) {
	if os.Getenv("AS_AGENT") != "" {
		agenttest.Main()
		return
	}
	os.Exit(m.Run())
}

// A rig is a driver whose harness is this test binary.
type rig struct {
	testing.TB
	agent.Driver
	home string
}

func newRig(t testing.TB, rpc bool, adjust ...func(*agent.Config)) rig {
	t.Helper()
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("AS_AGENT", "1")
	env := harnesses.Env{Home: home, ConfigHome: home, StateHome: home, Getenv: os.Getenv}
	config, err := agent.Load(env.Project(t.TempDir()), "opencode")
	if err != nil {
		t.Fatal(err)
	}
	h := *config.Harness
	h.Drive.RPC = &harnesses.RPC{Args: []string{"rpc"}, Unsaved: "--no-session"}
	config.Harness, config.PreferRPC = &h, rpc
	config.Program, _ = os.Executable()
	for _, f := range adjust {
		f(&config)
	}
	driver, err := agent.New(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(driver.Close)
	return rig{t, driver, home}
}

// protocols says of each whether it is RPC.
var protocols = map[string]bool{"acp": false, "rpc": true}

func (r rig) must(turn agent.Turn) (reply string, session agent.Session) {
	r.Helper()
	turn.Started = func(s agent.Session) error { session = s; return nil }
	reply, err := r.Prompt(r.Context(), turn)
	if err != nil {
		r.Fatal(err)
	}
	return reply, session
}

func (r rig) fails(turn agent.Turn, want ...string) {
	r.Helper()
	_, err := r.Prompt(r.Context(), turn)
	if err == nil {
		r.Fatalf("%q succeeded", turn.Text)
	}
	wantAll(r, err.Error(), want...)
}

func (r rig) log() string {
	text, _ := os.ReadFile(filepath.Join(r.home, "agent.log"))
	return string(text)
}

func wantAll(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("missing %q in:\n%s", part, text)
		}
	}
}

func TestSessionsShareAProcessAndOutliveIt(t *testing.T) {
	for name, rpc := range protocols {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, rpc)
			_, first := r.must(agent.Turn{Text: "apple"})
			if reply, second := r.must(agent.Turn{Text: "what?"}); second == first || strings.Contains(reply, "apple") {
				t.Errorf("a new session %v replied %q", second, reply)
			}
			reply, _ := r.must(agent.Turn{Text: "what?", Session: first})
			wantAll(t, reply, "apple")
			if starts := strings.Count(r.log(), "start "); starts != 1 {
				t.Errorf("started %d processes", starts)
			}

			r.Close()
			if reply, same := r.must(agent.Turn{Text: "what?", Session: first}); same != first || reply != "I recall: apple\nwhat?\n" {
				t.Errorf("the loaded session %v replied %q", same, reply)
			}
			gone := agent.Session{ID: "gone", File: filepath.Join(r.home, "gone.session")}
			if _, err := r.Prompt(t.Context(), agent.Turn{Text: "hi", Session: gone}); !errors.Is(err, agent.ErrSessionLost) {
				t.Errorf("a missing session gave %v", err)
			}
		})
	}
}

func TestReplyIsTheLastMessage(t *testing.T) {
	for name, rpc := range protocols {
		t.Run(name, func(t *testing.T) {
			var events []agent.Event
			reply, _ := newRig(t, rpc).must(agent.Turn{
				Text: "!say looking\n!sh echo $ITEM", Env: []string{"ITEM=7"},
				Observe: func(e agent.Event) { events = append(events, e) },
			})
			want := []agent.Event{{Kind: agent.Message, Text: "looking"}, {Kind: agent.Tool, Text: "bash: echo $ITEM"}, {Kind: agent.Message, Text: "ran: 7"}}
			if reply != "ran: 7" || !slices.Equal(events, want) {
				t.Errorf("reply %q, events %v", reply, events)
			}
		})
	}
}

func TestFailuresAreErrorsAndTheDriverRecovers(t *testing.T) {
	for name, rpc := range protocols {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, rpc)
			r.fails(agent.Turn{Text: "!fail no credit"}, "OpenCode failed: no credit")
			r.fails(agent.Turn{Text: "!crash out of memory"}, "exit status 3", "out of memory")
			r.fails(agent.Turn{Text: "!silent"}, "without a reply")
			r.fails(agent.Turn{Text: "hi", Role: "codr"}, `did you mean "coder"?`)
			r.must(agent.Turn{Text: "hi"})
		})
	}
}

func TestPermissions(t *testing.T) {
	for name, rpc := range protocols {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, rpc)
			answer := func(allow bool, err error) func(context.Context, agent.Permission) (bool, error) {
				return func(_ context.Context, p agent.Permission) (bool, error) {
					wantAll(t, p.Title, "deploy")
					return allow, err
				}
			}
			if reply, _ := r.must(agent.Turn{Text: "!ask deploy", Permit: answer(true, nil)}); reply != "allowed" {
				t.Errorf("reply %q", reply)
			}
			r.fails(agent.Turn{Text: "!ask deploy", Permit: answer(false, nil)}, "refused permission for: deploy")
			r.fails(agent.Turn{Text: "!ask deploy"}, "refused permission")
			r.fails(agent.Turn{Text: "!ask deploy", Permit: answer(true, nil), Role: "reviewer"}, "refused permission")
			r.fails(agent.Turn{Text: "!ask deploy", Permit: answer(true, errors.New("nobody there"))}, "nobody there")
		})
	}
}

func TestIdleLimitCountsOnlyTheAgentsSilence(t *testing.T) {
	t.Setenv("OSF_AGENT_PROMPT_IDLE_TIMEOUT_SECONDS", "1")
	asked := false
	slowPerson := func(ctx context.Context, _ agent.Permission) (bool, error) {
		select {
		case <-ctx.Done():
		case <-time.After(1500 * time.Millisecond):
			asked = true
		}
		return true, nil
	}
	r := newRig(t, false)
	r.fails(agent.Turn{Text: "!ask deploy\n!hang", Permit: slowPerson}, "silent for 1s", "OSF_AGENT_PROMPT_IDLE_TIMEOUT_SECONDS")
	if !asked {
		t.Error("the limit ran while a person was being asked")
	}
}

func TestSessionIsAskedForAgainWhileTheHarnessIsStarting(t *testing.T) {
	t.Setenv("AGENT_STARTING", "Internal service failure")
	newRig(t, false).must(agent.Turn{Text: "hi"})
	t.Setenv("AGENT_STARTING", "Not logged in")
	newRig(t, false).fails(agent.Turn{Text: "hi"}, "Not logged in")
}

func TestReadyLimit(t *testing.T) {
	t.Setenv("OSF_AGENT_READY_TIMEOUT_SECONDS", "1")
	r := newRig(t, false, func(c *agent.Config) {
		c.Program, c.Harness.Drive = "sleep", harnesses.Drive{ACP: []string{"60"}}
	})
	r.fails(agent.Turn{Text: "hi"}, "not ready within 1s", "OSF_AGENT_READY_TIMEOUT_SECONDS")
}

func TestCancelInterruptsTheTurn(t *testing.T) {
	for name, rpc := range protocols {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, rpc)
			ctx, cancel := context.WithCancel(t.Context())
			_, err := r.Prompt(ctx, agent.Turn{Text: "!say working\n!hang", Observe: func(agent.Event) { cancel() }})
			if !errors.Is(err, context.Canceled) {
				t.Errorf("got %v", err)
			}
			wantAll(t, r.log(), map[bool]string{false: "got session/cancel", true: "got abort"}[rpc])
		})
	}
}

func TestTurnsRunSideBySide(t *testing.T) {
	r := newRig(t, false)
	var asked, done sync.WaitGroup
	asked.Add(3)
	for i := range 3 {
		done.Go(func() {
			together := func(context.Context, agent.Permission) (bool, error) { asked.Done(); asked.Wait(); return true, nil }
			reply, err := r.Prompt(t.Context(), agent.Turn{Text: fmt.Sprint("!ask\n!say ", i), Permit: together})
			if reply != strconv.Itoa(i) {
				t.Errorf("turn %d: %q, %v", i, reply, err)
			}
		})
	}
	done.Wait()
}

func TestRolesAndModels(t *testing.T) {
	r := newRig(t, false, func(c *agent.Config) {
		c.Models = settings.Models{{Role: "orchestrator"}: "p/lead", {Role: "coder"}: "p/code"}
	})
	r.must(agent.Turn{Text: "one", Role: "orchestrator", Thinking: "high"})
	_, session := r.must(agent.Turn{Text: "two", Role: "coder", Thinking: "not offered"})
	r.must(agent.Turn{Text: "three", Role: "coder", Model: "p/other", Session: session})
	wantAll(t, r.log(), "new\nset osf-orchestrator\nset p/lead\nset high\nprompt one\nnew\nset p/code\nprompt <role> ", "</role>  two\nset p/other\nprompt three\n")
}

func TestSlashCommandsAreExpandedWhereTheHarnessWillNot(t *testing.T) {
	r := newRig(t, false, func(c *agent.Config) {
		config := `{"command": {"greet": {"template": "Greet $1 with $2."}}}`
		if err := os.WriteFile(c.Site.Path("opencode.json"), []byte(config), 0o600); err != nil {
			t.Fatal(err)
		}
	})
	for _, text := range []string{`/greet "Ann Lee" $ARGUMENTS and more`, "/osf:plan a shed", "/builtin now", "/etc/hosts is wrong"} {
		r.must(agent.Turn{Text: text})
	}
	wantAll(t, r.log(), "prompt Greet Ann Lee with $ARGUMENTS and more.\n", "set osf-orchestrator\nprompt ", ": a shed ",
		"prompt Request: /builtin now\n", "prompt /etc/hosts is wrong\n")
}

func TestRPCRetriesWhenBusyAndRejectsBrokenFrames(t *testing.T) {
	r := newRig(t, true)
	var notices string
	if reply, _ := r.must(agent.Turn{Text: "!busy", Observe: func(e agent.Event) { notices += e.Text }}); reply != "ok" {
		t.Errorf("reply %q", reply)
	}
	wantAll(t, notices, "trying again in 1s")
	r.fails(agent.Turn{Text: "!raw {oops"}, "not JSON: {oops")
}

func (r rig) stream(chunks int, each func()) {
	next := 0
	r.must(agent.Turn{Text: "!chunks " + strconv.Itoa(chunks), Observe: func(e agent.Event) {
		if e.Text == strconv.Itoa(next)+" " {
			next++
		}
		each()
	}})
	if next != chunks {
		r.Errorf("%d of %d chunks arrived in order", next, chunks)
	}
}

func TestSlowObserverLosesNothing(t *testing.T) {
	for name, rpc := range protocols {
		t.Run(name, func(t *testing.T) {
			newRig(t, rpc).stream(20_000, sync.OnceFunc(func() { time.Sleep(300 * time.Millisecond) }))
		})
	}
}

func BenchmarkStream100000Chunks(b *testing.B) {
	r := newRig(b, false)
	for b.Loop() {
		r.stream(100_000, func() {})
	}
}

func BenchmarkTurn(b *testing.B) {
	r := newRig(b, false)
	_, session := r.must(agent.Turn{Text: "hi"})
	for b.Loop() {
		r.must(agent.Turn{Text: "hi", Session: session})
	}
}
