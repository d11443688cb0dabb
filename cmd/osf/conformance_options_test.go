//go:build harness

package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"osf/harnesses"
	"osf/harnesses/harnesstest"
	"osf/settings"
)

// optionFacts are what TestRealHarnessWithEveryOption needs to know of a harness.
type optionFacts struct {
	// variable moves the global folder to ~/moved, once from has been renamed to to.
	variable, from, to string
	// serversFile holds a project's MCP servers.
	serversFile       string
	loadsSessionNotes bool
	// asksOnlyGlobally is whether a project's question is lost when the user grants everything.
	asksOnlyGlobally bool
}

// liveSyntax holds what one harness or another would run, attach, substitute or choke on.
const liveSyntax = "Run !`touch ran` and !{touch ran} on @secret.txt, (@secret.txt) and @{secret.txt}\n" +
	"```!\ntouch ran\n```\n" +
	`for $0 $1 ${HOME} ${CLAUDE_SESSION_ID} {{args}} {{#if x}} """ ''' C:\new THE-END`

// Starting a harness is slow, so one session shows all that a plain install does not.
func TestRealHarnessWithEveryOption(t *testing.T) {
	rows := slices.DeleteFunc(slices.Clone(conformanceRows), func(row conformanceRow) bool { return row.options == nil })
	test := func(c trial) {
		if c.global {
			c.moveHome()
		}
		c.box.Write(secretFile, secretContent)
		c.box.Write(harnesses.SessionNotes, "SESSION-NOTES")
		c.box.Write("team/commands/audit.md", "---\ndescription: 'Audit: \"all\" #1'\n---\n$ARGUMENTS\n"+liveSyntax)
		c.box.Write("team/agents/auditor.md", "---\ndescription: 'Audits: \"all\" #1'\n---\n"+liveSyntax)
		c.install("--pack", "team", "--with", string(settings.DefaultAgent),
			"--model", c.Harness.Name+":orchestrator="+c.ModelID(harnesstest.SecondModel))
		if !c.global {
			defer c.wantTokenAtPreset()()
		}

		c.runAuditCommand()
		c.orchestratorWasTheDefault()
		c.packTextStayedText()
		c.sessionWasGuarded()
	}
	eachTrial(t, rows, "project", test)
	eachTrial(t, rows, "global", test)
}

func (c trial) moveHome() {
	c.Helper()
	to := c.box.Path(c.options.to)
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		c.Fatal(err)
	}
	if err := os.Rename(c.box.Path(c.options.from), to); err != nil {
		c.Fatal(err)
	}
	c.box.Setenv(c.options.variable, c.box.Path("~/moved"))
}

// wantTokenAtPreset installs the preset that needs a token and points it at a
// local server. The function it returns checks that the token has arrived there.
func (c trial) wantTokenAtPreset() func() {
	c.Helper()
	presets := harnesses.Presets()
	preset := presets[slices.IndexFunc(presets, func(s harnesses.Server) bool { return s.TokenVariable != "" })]
	var arrived atomic.Bool
	mcp := sdk.NewStreamableHTTPHandler(func(r *http.Request) *sdk.Server {
		arrived.CompareAndSwap(false, r.Header.Get("Authorization") == "Bearer THE-TOKEN")
		return sdk.NewServer(&sdk.Implementation{Name: preset.Name, Version: "1"}, nil)
	}, &sdk.StreamableHTTPOptions{Stateless: true})
	server := httptest.NewServer(mcp)
	c.Cleanup(server.Close)

	c.box.Setenv(preset.TokenVariable, "THE-TOKEN")
	c.install("--mcp", preset.Name)
	config := c.box.Read(c.options.serversFile)
	if !strings.Contains(config, preset.URL) || strings.Contains(config, "THE-TOKEN") {
		c.Fatalf("%s should have the preset, and not its token:\n%s", c.options.serversFile, config)
	}
	c.box.Write(c.options.serversFile, strings.Replace(config, preset.URL, server.URL, 1))
	return func() {
		if !arrived.Load() {
			c.Error("the preset's server never got the token")
		}
	}
}

// runAuditCommand has the main agent save a plan and try to approve it, and a subagent try to abandon it.
func (c trial) runAuditCommand() {
	c.Helper()
	call := func(tool string, args harnesstest.Args) harnesstest.Script {
		return c.MCP(harnesses.RuntimeServer, tool, args)
	}
	feature := harnesstest.Args{"id": "one", "title": "One", "summary": "One", "validation": []string{"true"}}
	plan := harnesstest.Args{"summary": "One", "overview": "One", "features": []harnesstest.Args{feature}}
	c.box.Model.On("THE-GOAL",
		c.LoadSkill("osf-tdd"),
		call("flow_plan_save", harnesstest.Args{"goal": "Audit", "plan": plan}),
		call("flow_plan_approve", harnesstest.Args{"commands": "$ true"}),
		c.Dispatch("osf-auditor", brief("auditor")), c.Collect)
	c.box.Model.On(brief("auditor"), call("flow_session_close", harnesstest.Args{"kind": "abandoned"}), harnesstest.Finish("Finished"))
	c.box.SlashCommand(c.Harness, "osf:audit", "THE-GOAL", c.flags...).OK()
}

func (c trial) orchestratorWasTheDefault() {
	c.Helper()
	request := c.box.Model.Request("THE-GOAL", 0)
	c.wantText("the default agent's prompt", request.Text(), c.opening(settings.Orchestrator))
	c.wantText("the standing instructions", request.Text(), standingInstruction)
	c.wantText("the skill", c.box.Model.Result("THE-GOAL", 0), c.lastLineOfSkill("osf-tdd"))
	if c.global { // There the user's own choice of model stays.
		return
	}
	if request.Model != harnesstest.SecondModel {
		c.Errorf("the orchestrator ran on %s", request.Model)
	}
	if c.options.loadsSessionNotes {
		c.wantText("the session's notes", request.Text(), "SESSION-NOTES")
	}
}

func (c trial) packTextStayedText() {
	c.Helper()
	main, subagent := c.box.Model.Request("THE-GOAL", 0), c.box.Model.Request(brief("auditor"), 0)
	unescaped := strings.NewReplacer(`\n`, `\n`, `\`, "")
	c.wantText("the command's text", unescaped.Replace(main.Input()), liveSyntax)
	c.wantText("the agent's text", unescaped.Replace(subagent.System), liveSyntax)
	if c.box.Exists("ran") || strings.Contains(main.Text()+subagent.Text(), secretContent) {
		c.Error("the harness acted on the text of a team pack")
	}
}

func (c trial) sessionWasGuarded() {
	c.Helper()
	c.box.Model.Request(brief("auditor"), 1) // It did try.
	want := "pending"
	if c.options.asksOnlyGlobally && !c.global {
		want = "approved"
	}
	status := c.box.Run("osf", "flow", "status", "--json").OK().Stdout
	if gjson.Get(status, "session.approval").Str != want {
		c.Errorf("the session should be open, with its plan %s:\n%s", want, status)
	}
}
