//go:build unix

package main

import (
	"maps"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"
	"github.com/tidwall/gjson"

	"osf/settings"
)

// The titles of the screens, and the end of the last line of each, which shows that it fits.
const (
	askHarnesses = "Which harnesses"
	askPlace     = "Where should it go?"
	askModels    = "Which models"
	askExtras    = "Which extras"
	askSummary   = "Show the changes"
	footer       = " quit"
)

// wizardDesk has an OpenCode on PATH that lists 300 models once the file ~/go exists.
func wizardDesk(tb testing.TB) *desk {
	tb.Helper()
	d := newDesk(tb)
	d.program("opencode", `PATH=/usr/bin:/bin
[ "$1" = models ] || exec echo 1.19.5
echo $$ >"$HOME/../lister"
until [ -e "$HOME/go" ]; do sleep 0.05; done
seq 300 | sed 's|^|acme/model-|'`)
	return d
}

func down(n int) string { return strings.Repeat(keyDown, n) }

// accept presses Enter on each of these screens.
func (c *window) accept(titles ...string) *window {
	c.tb.Helper()
	for _, title := range titles {
		c.see(title, footer).press(keyEnter)
	}
	return c
}

func (d *desk) wantJSON(name, query, want string) {
	d.tb.Helper()
	if got := gjson.Get(d.read(name), query+"|@ugly").Raw; got != want {
		d.tb.Errorf("%s has %s = %s, want %s", name, query, got, want)
	}
}

// unchanged returns a check that nothing in the home folder has changed since this call.
func (d *desk) unchanged() func() {
	before := d.files()
	return func() {
		d.tb.Helper()
		if !maps.Equal(before, d.files()) {
			d.tb.Error("files have changed")
		}
	}
}

func TestWizardEnterAllTheWayEqualsUnattended(t *testing.T) {
	t.Parallel()
	d, twin := wizardDesk(t), wizardDesk(t)
	c := d.open("osf").see("[x] OpenCode     on your PATH").accept(askHarnesses, askPlace, askModels, askExtras)
	c.see("~/shop", ".agents/, .opencode/, .osf/").accept(askSummary)
	wantText(t, c.exit(0), "Installed osf", "/osf:grill")
	twin.unattended("--yes")
	for _, name := range []string{".osf/lock.json", ".osf/config.json", ".osf/models.json"} {
		if d.read(name) == "" || d.read(name) != twin.read(name) {
			t.Errorf("%s differs from that of --yes", name)
		}
	}
	if d.read("~/../lister") != "" {
		t.Error("the harness was started, though nobody wanted its models")
	}
}

func TestWizardLosesNoKeyTypedAhead(t *testing.T) {
	t.Parallel()
	d := wizardDesk(t)
	wantText(t, d.open("osf").press(strings.Repeat(keyEnter, 5)).exit(0), "Installed osf")
}

func TestWizardRecordsEachAnswer(t *testing.T) {
	t.Parallel()
	d := wizardDesk(t)
	d.write("CLAUDE.md", "Be brief.\n")
	c := d.open("osf", "--mcp", "Context7", "--with", "graphify")
	c.see("[x] Claude Code  found CLAUDE.md", "[ ] OpenCode").press(down(2), " ", keyEnter).see("choose at least one")
	c.press("g", " ", keyEnter).see(askPlace).press(keyDown, keyEnter)
	c.see(askModels, "~/.config/osf/models.json").press(keyDown, keyEnter)
	c.see("[x] graphify", "[x] context7").press(" ", keyEnd, " ", keyEnter)
	c.see("brew install gentleman-programming/tap/engram", "uv tool install graphifyy", footer)
	d.program("engram", "")
	c.press(keyDown, keyEnter).see("Still missing").press(keyEnter).accept(askSummary)
	_, result, _ := strings.Cut(c.exit(0), "Still missing:")
	if wantText(t, result, "uv tool install graphifyy"); strings.Contains(result, "engram") {
		t.Errorf("engram is still called missing:\n%s", result)
	}
	d.wantJSON("~/.config/osf/config.json", "[harnesses,mcp,engram.enabled,graphify.enabled]", `[["opencode"],[],true,true]`)
	d.wantJSON("~/.config/osf/models.json", "agents.coder.model", `"xiaomi/mimo-v2.6-pro"`)
}

func TestWizardOffersEveryOption(t *testing.T) {
	t.Parallel()
	screen := wizardDesk(t).open("osf").accept(askHarnesses, askPlace, askModels).see(askExtras, footer).screen()
	for _, name := range settings.OptionNames() {
		purpose := settings.Option(name).Purpose()
		if purpose == "" {
			t.Errorf("the option %s has no Purpose", name)
		}
		wantText(t, screen, "] "+name+" ", purpose)
	}
}

func TestWizardWithoutAnyHarness(t *testing.T) {
	t.Parallel()
	c := newDesk(t).open("osf").see("[x] OpenCode     the default").accept(askHarnesses, askPlace, askModels, askExtras)
	out := c.accept("npm install -g opencode-ai", askSummary).exit(0)
	if _, result, _ := strings.Cut(out, "Installed osf"); strings.Count(result, "npm install -g opencode-ai") != 1 {
		t.Errorf("the result should give the command once:\n%s", result)
	}
}

func TestWizardLeavesOutEngramForMiMoCode(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.program("mimo", "")
	d.program("engram", "")
	c := d.open("osf", "--dir", ".").accept(askHarnesses, askModels)
	for _, title := range []string{askExtras, askSummary} {
		if screen := c.see(title, footer).screen(); strings.Contains(screen, "engram") {
			t.Errorf("Engram is on the screen:\n%s", screen)
		}
		c.press(keyEnter)
	}
	c.exit(0)
}

func TestWizardListsTheProjectsModelsWithoutTouchingIt(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.write(".opencode/opencode.json", `{"model": "acme/own"}`)
	d.program("opencode", `: >.opencode/.gitignore; IFS='"' read -r _ _ _ id _ <.opencode/opencode.json; echo "$id"`)
	defer d.unchanged()()
	c := d.open("osf", "--dir", ".").accept(askHarnesses).see(askModels).press(keyEnd, keyEnter)
	c.see("Models for").press(keyDown, keyEnter).see("acme/own").press(keyCtrlC).exit(exitCancelled)
}

func TestWizardListsModelsDespiteTheProjectsConfig(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.write("opencode.json", `{"command": {"osf:plan": {"prompt": "Plan."}}}`)
	d.program("opencode", `[ "$1" = models ] || { echo 1.19.5; exit; }; [ ! -e opencode.json ] && echo acme/large`)
	c := d.open("osf", "--dir", ".").accept(askHarnesses).see(askModels).press(keyEnd, keyEnter)
	c.see("Models for").press(keyDown, keyEnter).see("acme/large")
}

func TestWizardModelsPerRole(t *testing.T) {
	t.Parallel()
	d := wizardDesk(t)
	d.program("claude", "")
	c := d.open("osf", "--dir", ".").accept(askHarnesses).see(askModels).press(keyEnd, keyEnter)
	// The list is still on its way, and holds nothing up.
	c.see("Models for OpenCode", footer).press(keyDown, keyEnter).see("Asking OpenCode")
	c.press("bare", keyEnter).see("needs its provider").press("/id", keyEnter)
	c.see("tester           bare/id").press(keyDown, keyEnter).see("Model for orchestrator", "Asking OpenCode")
	d.write("~/go", "")
	c.see("acme/model-1 ", "type to narrow", footer).press("ACME 25", keyDown).see("> acme/model-125").press(keyEnter)
	c.see("orchestrator     acme/model-125").press("g", keyEnter)
	c.see("Models for Claude Code").press(down(2), keyEnter).see("lists no models", "haiku").press("opu", keyEnter)
	c.see("orchestrator     opus").press("g", keyEnter).accept(askExtras, askSummary).exit(0)
	d.wantJSON(".osf/models.json", "[orchestrator.model,agents.coder.model,harnesses]", `["acme/model-125","bare/id",{"claude":{"orchestrator":{"model":"opus"}}}]`)
}

func TestWizardGoesBack(t *testing.T) {
	t.Parallel()
	d := wizardDesk(t)
	d.program("codex", "")
	c := d.open("osf").accept(askHarnesses, askPlace).see(askModels).press(keyDown, keyEnter)
	c.see(askExtras).press(keyEsc).see("> Keep these").press(keyEsc).see(askPlace).press(keyEsc)
	c.see(askHarnesses).press(" ", keyEnter).accept(askPlace, askModels, askExtras, askSummary).exit(0)
	d.wantJSON(".osf/config.json", "harnesses", `["codex"]`)
	if models := d.read(".osf/models.json"); strings.Contains(models, "xiaomi") {
		t.Errorf("a model for the dropped harness went to the other:\n%s", models)
	}
}

func TestWizardCancels(t *testing.T) {
	t.Parallel()
	titles := []string{askHarnesses, askPlace, askModels, askExtras, askSummary}
	for _, test := range []struct {
		name   string
		screen int
		leave  func(*window)
	}{
		{"Esc at the start", 0, func(c *window) { c.press(keyEsc) }},
		{"Ctrl-D", 3, func(c *window) { c.press(keyCtrlD) }},
		{"Ctrl-C and then Enter", 4, func(c *window) { c.press(keyCtrlC, keyEnter) }},
		{"Cancel", 4, func(c *window) { c.press(keyEnd, keyEnter) }},
		{"a hang-up", 4, func(c *window) { _ = c.cmd.Process.Signal(syscall.SIGHUP) }},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			d := wizardDesk(t)
			defer d.unchanged()()
			c := d.open("osf").accept(titles[:test.screen]...).see(titles[test.screen])
			test.leave(c)
			wantText(t, c.exit(exitCancelled), "\x1b[?1049l", "Cancelled.")
		})
	}
}

func TestWizardCtrlCOnEveryScreen(t *testing.T) {
	t.Parallel()
	first, again := wizardDesk(t), conflictDesk(t)
	again.write(".agents/skills/osf-tdd/SKILL.md", "Theirs.\n")
	type screen struct{ title, keys string }
	for d, route := range map[*desk][]screen{
		first: {
			{askHarnesses, keyEnter}, {askPlace, keyEnter}, {askModels, keyEnd + keyEnter},
			{"Models for", keyDown + keyEnter}, {"Model for every", keyEnter}, {"Models for", "g" + keyEnter},
			{askExtras, " " + keyEnter}, {"this machine lacks", keyEnter},
			{askSummary, keyDown + keyEnter}, {"What would change", ""},
		},
		again: {
			{"Change my choices", keyEnter}, {"Conflict 1 of 3", down(2) + strings.Repeat(keyEnter, 3)},
			{"You already have these", keyEnd + keyEnter}, {"Same name 1 of 1", keyDown + keyEnter}, {"replaced after a backup (2)", ""},
		},
	} {
		check := d.unchanged()
		for last := range route {
			c := d.open("osf", "--with", "osf-tdd")
			for _, s := range route[:last] {
				c.see(s.title).press(s.keys)
			}
			c.see(route[last].title, footer).press(keyCtrlC).exit(exitCancelled)
			check()
		}
	}
}

func TestWizardEndsTheHarnessThatItAsked(t *testing.T) {
	t.Parallel()
	d := wizardDesk(t)
	fifo := d.path("~/../lister")
	if err := syscall.Mkfifo(fifo, 0o600); err != nil {
		t.Fatal(err)
	}
	c := d.open("osf", "--dir", ".").accept(askHarnesses).see(askModels).press(keyEnd, keyEnter).see("Models for")
	pid := must(strconv.Atoi(strings.TrimSpace(d.read(fifo))))
	c.press(keyCtrlC).exit(exitCancelled)
	if syscall.Kill(pid, 0) == nil {
		t.Error("the harness is still running")
	}
}

func TestWizardInTheHomeFolder(t *testing.T) {
	t.Parallel()
	d := wizardDesk(t)
	d.dir = d.home
	d.open("osf").accept(askHarnesses, askModels, askExtras).see("all your projects").accept(askSummary).exit(0)
	d.wantJSON("~/.config/osf/config.json", "harnesses", `["opencode"]`)
}

func TestWizardSuggestsTheGlobalSettings(t *testing.T) {
	t.Parallel()
	d := wizardDesk(t)
	d.program("mimo", "")
	d.unattended("--global", "--harness", "mimo", "--mcp", "context7,github", "--with", "default-agent", "--model", "coder=a/b", "--model", "tester=a/b")
	c := d.open("osf", "--without", "github", "--model", "tester=c/d").see("Set up this project").press(down(3), keyEnter)
	c.see("[x] MiMo Code    in your global install", "[ ] OpenCode").accept(askHarnesses, "> Keep these", askExtras, askSummary).exit(0)
	d.wantJSON(".osf/config.json", "[harnesses,mcp,default-agent.enabled]", `[["mimo"],["context7"],true]`)
	d.wantJSON(".osf/models.json", "[agents.coder.model,agents.tester.model]", `["a/b","c/d"]`)
}

func TestWizardRerun(t *testing.T) {
	t.Parallel()
	d := wizardDesk(t)
	d.unattended("--harness", "opencode,mimo", "--models", "mimo", "--mcp", "context7")
	config, check := d.read(".osf/config.json"), d.unchanged()
	wantText(t, d.open("osf").accept("is up to date").exit(0), "Nothing to do")
	check()

	d.write(".osf/lock.json", strings.Replace(d.read(".osf/lock.json"), `"`+version+`"`, `"0.0.1"`, 1))
	wantText(t, d.open("osf").accept("> Upgrade").exit(0), "0.0.1 to "+version)
	if d.read(".osf/config.json") != config {
		t.Error("the upgrade changed a choice")
	}

	c := d.open("osf").see("Change my choices").press(keyDown, keyEnter).see("[x] MiMo Code    chosen before").press(keyDown, " ", keyEnter)
	c.accept("> Keep these", askExtras).see("Removed (", "to scroll").accept(askSummary).exit(0)
	d.wantJSON(".osf/config.json", "[harnesses,mcp]", `[["opencode"],["context7"]]`)
	d.wantJSON(".osf/models.json", "agents.coder.model", `"xiaomi/mimo-v2.6-pro"`)
}

func skillText(name, word string) string {
	return "---\nname: " + name + "\ndescription: Use for " + name + ".\n---\n" + strings.Repeat(word+"\n", 30) + "last " + word + "\n"
}

// myText holds commands to a terminal, as any file may.
const myText = "mine\x1b]0;title\a\x1b[2J\u009b"

// conflictDesk has skills a, b and c, which both the user and their pack have changed. It goes without osf-tdd.
func conflictDesk(t *testing.T) *desk {
	t.Helper()
	d := wizardDesk(t)
	writeAll := func(folder, word string) {
		for _, name := range []string{"a", "b", "c"} {
			d.write(folder+"/skills/"+name+"/SKILL.md", skillText(name, word))
		}
	}
	writeAll("team", "old")
	d.unattended("--pack", "team", "--without", "osf-tdd")
	writeAll(".agents", myText)
	writeAll("team", "new")
	return d
}

func TestWizardConflicts(t *testing.T) {
	t.Parallel()
	d := conflictDesk(t)
	c := d.open("osf").accept("In conflict")
	c.see("Conflict 1 of 3", "-mine\ufffd", "> Decide later", footer).press(keyEnd).see("+last new").press(keyEnter)
	c.see("Conflict 2 of 3").press(keyDown, keyEnter).see("Conflict 3 of 3").press(keyEsc).accept("> Keep mine")
	c.see("Conflict 3 of 3").press(down(2), keyEnter).see("replaced after a backup (1)").accept(askSummary)
	if out := c.exit(0); strings.Contains(out, "\x1b]0;") || strings.Contains(out, "\u009b") {
		t.Error("a file's text reached the terminal as a command")
	}
	for name, word := range map[string]string{"a": myText, "b": myText, "c": "new"} {
		if got := d.read(".agents/skills/" + name + "/SKILL.md"); got != skillText(name, word) {
			t.Errorf("skill %s is now %q", name, got)
		}
	}
	d.open("osf").accept("> Review the differences").see("Conflict 1 of 1", "skills/a/")
}

func TestWizardOffersToReplaceOhSeeFlow(t *testing.T) {
	t.Parallel()
	const skill, config = ".agents/skills/osf-tdd/SKILL.md", "opencode.json"
	setUp := func() (*desk, *window) {
		d := wizardDesk(t)
		d.write(skill, "---\nname: osf-tdd\ndescription: Theirs.\n---\nTest first.\n")
		d.write(config, `{"command": {"osf:plan": {"prompt": "Plan."}}, "mcp": {"context7": {"type": "remote", "url": "http://localhost/mine"}}}`)
		c := d.open("osf", "--dir", ".", "--mcp", "context7").accept(askHarnesses, askModels, askExtras)
		return d, c.see("look like oh-see-flow's", `"prompt" in place of`, "command.osf:plan", skill, "> Keep mine", footer)
	}
	d, c := setUp()
	c.press(keyDown, keyEnter).see("You already have these", "mcp.context7").press(keyEnd, keyEnter).accept("Same name 1 of 1", askSummary)
	wantText(t, c.exit(0), "Replaced")
	d.wantJSON(config, "command.osf:plan.[prompt,agent]", `["osf-orchestrator"]`)
	d.wantJSON(config, "mcp.context7.url", `"http://localhost/mine"`)
	if strings.Contains(d.read(skill), "Theirs") {
		t.Error("the skill was not replaced")
	}

	d, c = setUp()
	c.press(keyEnter).accept("You already have these").see("kept in place of osf's (3)").accept(askSummary).see("Kept your own")
	wantText(t, d.read(skill)+d.read(config), "Theirs", `"prompt": "Plan."`)
}

func TestWizardAsksAgainAboutAFileEditedBehindItsDiff(t *testing.T) {
	t.Parallel()
	const path = ".agents/skills/a/SKILL.md"
	d := conflictDesk(t)
	c := d.open("osf").accept("In conflict").see("Conflict 1 of 3")
	d.write(path, skillText("a", "meanwhile"))
	c.press(down(2), keyEnter).accept("Conflict 2 of 3", "Conflict 3 of 3")
	c.see(path+" changed while", "-meanwhile").accept("> Decide later", "Conflict 2 of 3", "Conflict 3 of 3", askSummary).exit(0)
	wantText(t, d.read(path), "meanwhile")
}

func TestWizardShowsTheUsersFilesFirstInItsDiff(t *testing.T) {
	t.Parallel()
	d := wizardDesk(t)
	d.write(".opencode/opencode.json", "{}\n")
	c := d.open("osf", "--dir", ".").accept(askHarnesses, askModels, askExtras).see(askSummary).press(keyDown, keyEnter)
	c.see("--- .opencode/opencode.json", "lines 1-", footer).press(down(2)).see("lines 3-").press(keyEsc).see(askSummary)
}

func TestWizardPlansAgainWhenAFileChanges(t *testing.T) {
	t.Parallel()
	d := wizardDesk(t)
	d.write(".opencode/opencode.json", "{}\n")
	c := d.open("osf", "--dir", ".").accept(askHarnesses, askModels, askExtras).see(askSummary)
	d.write(".opencode/opencode.json", `{"username": "meanwhile"}`)
	check := d.unchanged()
	c.press(keyEnter).see(".opencode/opencode.json changed while", askSummary)
	check()
	c.press(keyEnter).exit(0)
	wantText(t, d.read(".opencode/opencode.json"), "meanwhile", "osf:plan")
}

func TestWizardDryRun(t *testing.T) {
	t.Parallel()
	d := wizardDesk(t)
	defer d.unchanged()()
	c := d.open("osf", "--dry-run").accept(askHarnesses, askPlace, askModels, askExtras).see(askSummary).press(keyDown, keyEnter)
	wantText(t, c.see("--- /dev/null").accept("Back to the summary", "> Preview").exit(0), "+++ .osf/config.json", "Nothing was written")
}

func TestWizardStaysAway(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		flag, file, content, want string
		code                      int
	}{
		{flag: "--yes", want: "Installed"},
		{flag: "--project", want: "Installed"},
		{flag: "--global", want: "Installed"},
		{flag: "--harness=nope", want: "unknown harness", code: exitUsage},
		{flag: "install", file: "opencode.json", content: "{\n,", want: "opencode.json:2", code: exitFailed},
		{flag: "install", file: ".osf/lock.json", content: "<<<<<<< HEAD\n", want: "--rebuild-lock", code: exitFailed},
	} {
		d := wizardDesk(t)
		if test.file != "" {
			d.write(test.file, test.content)
		}
		out := d.open("osf", test.flag).exit(test.code)
		if wantText(t, out, test.want); strings.Contains(out, "\x1b") {
			t.Errorf("osf %s drew on the terminal: %q", test.flag, out)
		}
	}
}

func TestWizardHonoursNoColor(t *testing.T) {
	t.Parallel()
	colour := regexp.MustCompile(`\x1b\[([0-9]+;)*[349][0-8][;m]`)
	for _, value := range []string{"", "please"} {
		d := wizardDesk(t)
		d.env = append(d.env, "NO_COLOR="+value)
		if got := colour.MatchString(d.open("osf").see(footer).raw()); got != (value == "") {
			t.Errorf("with NO_COLOR=%s, colour is %v", value, got)
		}
	}
}

func TestWizardFollowsTheTerminalsSize(t *testing.T) {
	t.Parallel()
	c := wizardDesk(t).open("osf").see(footer).press(keyDown, " ").see("[x] MiMo")
	if err := pty.Setsize(c.pty, &pty.Winsize{Cols: 44, Rows: 14}); err != nil {
		t.Fatal(err)
	}
	c.see("› Ext…", "[x] MiMo", "[ ] omp", "space select")
}

func TestWizardOnADumbTerminal(t *testing.T) {
	t.Parallel()
	d := wizardDesk(t)
	d.env = append(d.env, "TERM=dumb")
	check := d.unchanged()
	d.open("osf").press("\n\n\n\n").read(askSummary).press("9\n").read("not one of the numbers").press(keyCtrlD).exit(exitCancelled)
	d.open("osf").read(askHarnesses).press(keyCtrlC).exit(exitCancelled)
	check()

	c := d.open("osf").press("1\n\n").read("choose at least one").press("1, 2\n\n", "b\n", "2\n\n", "\n", "3\n", "3\n", "x/y\n\n", "1\n", "\n", "\n")
	if out := c.exit(0); strings.Contains(out, "\x1b") {
		t.Errorf("escape sequences in %q", out)
	}
	d.wantJSON(".osf/config.json", "harnesses", `["opencode"]`)
	d.wantJSON(".osf/models.json", "orchestrator.model", `"x/y"`)
}

// BenchmarkWizardFirstScreen times from the start of the process to the last line of its first screen.
func BenchmarkWizardFirstScreen(b *testing.B) {
	d := wizardDesk(b)
	for b.Loop() {
		c := d.open("osf").read(footer)
		b.StopTimer()
		c.press(keyCtrlC).exit(exitCancelled)
		b.StartTimer()
	}
}
