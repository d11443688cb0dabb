//go:build harness

package validate_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"osf/harnesses/configfile"
	"osf/harnesses/harnesstest"
	"osf/validate"
)

// A judge is a real harness, and the setups that it gets.
type judge struct {
	*harnesstest.Harness
	title  string
	setups []setup
	// open prepares the harness. Its result starts the harness in the
	// sandbox's project, and returns what it shows to have loaded.
	open func(*testing.T, *harnesstest.Sandbox, *harnesstest.Harness) observer
}

type observer func() (shown string, started bool)

func judges() []judge {
	return []judge{
		{harnesstest.MiMo, "MiMo Code", opencodeSetups("mimocode"), serveVersion1},
		{harnesstest.OpenCode1, "OpenCode 1", opencodeSetups("opencode"), serveVersion1},
		{harnesstest.OpenCode2, "OpenCode 2", opencodeSetups("opencode"), serveVersion2},
		{harnesstest.Claude, "Claude Code", claudeSetups(), prompting()},
		{harnesstest.Codex, "Codex", codexSetups(), prompting("-c", "features.omit_skill_descriptions=false")},
		{harnesstest.Gemini, "Gemini CLI", geminiSetups(), promptGemini},
		{harnesstest.Omp, "omp", ompSetups(), prompting()},
	}
}

type outcome string

const (
	loads   outcome = "loads"
	drops   outcome = "drops"
	refuses outcome = "refuses"
)

// What a harness refuses or drops must be reported, and what it loads whole must not be an error.
func TestRealHarnessesAgreeWithValidate(t *testing.T) {
	page, err := os.ReadFile("../docs/validate.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, j := range judges() {
		t.Run(j.ID, func(t *testing.T) {
			t.Parallel()
			h := hearing{T: t, judge: j, box: harnesstest.New(t, j.Harness)}
			outcomes := h.run()
			row := fmt.Sprintf("| %d | %d | %d | %d |\n", len(j.setups), outcomes[loads], outcomes[drops], outcomes[refuses])
			if !regexp.MustCompile(`(?m)^\| ` + j.title + ` \| [\d.]+ ` + regexp.QuoteMeta(row)).Match(page) {
				t.Errorf("in docs/validate.md, the row of %s should end in %s", j.title, row)
			}
		})
	}
}

// A hearing puts every setup to one harness.
type hearing struct {
	*testing.T
	judge
	box      *harnesstest.Sandbox
	projects int
}

// A trial is a setup with its placeholders filled in, and osf's findings about it.
type trial struct {
	setup
	findings []validate.Finding
}

func (h *hearing) run() map[outcome]int {
	h.box.Write("~/witness", "#!/bin/sh\necho \"$*\" \"$K\" >>'"+h.box.Path("~/witnessed")+"'\n")
	h.box.Write("~/witnessed", "")
	h.box.Setenv("QUOTE", `"`)
	h.box.Setenv("NUMBER", "5")
	h.box.Run("chmod", "+x", h.box.Path("~/witness")).OK()

	// A start takes seconds, so one is shared by the setups that should not disturb each other.
	starts := [][]trial{nil}
	for i, s := range h.setups {
		c := trial{setup: s.filled(i, h.box.Path("~/witness"))}
		h.enter(c)
		report := h.box.Run("osf", "validate", "--json", "--dir", ".", "--harness", h.Harness.Name)
		if err := json.Unmarshal([]byte(report.Stdout), &struct{ Findings *[]validate.Finding }{&c.findings}); err != nil {
			h.Fatalf("%s: %v\n%s", s.name, err, report.Stderr)
		}
		if s.ownsAFixedFile() || h.foretells(c.findings, "not start") {
			starts = append(starts, []trial{c})
		} else {
			starts[0] = append(starts[0], c)
		}
	}

	observe, outcomes := h.open(h.T, h.box, h.Harness), map[outcome]int{}
	for _, together := range starts {
		h.enter(together...)
		shown, started := observe()
		for _, c := range together {
			got := refuses
			if started && strings.Contains(shown+h.box.Read("~/witnessed"), c.shows) {
				got = loads
			} else if started {
				got = drops
			}
			outcomes[got]++
			if !h.agrees(c.findings, got) {
				h.Errorf("%s: %s %s it, but osf says:\n%s", c.name, h.title, got, describe(c.findings))
			}
		}
		if !started && len(together) > 1 {
			h.Fatalf("%s refused a shared start: %s", h.title, shown)
		}
	}
	return outcomes
}

func (h *hearing) agrees(findings []validate.Finding, got outcome) bool {
	isError := func(f validate.Finding) bool { return f.Severity == validate.Error }
	// What only one version of OpenCode objects to is a warning that names the version.
	namesVersion := func(f validate.Finding) bool {
		return h.Harness.Name == "opencode" && strings.Contains(f.Message, h.title)
	}
	// A variable in the wrong spelling loads, as text, which the server itself may expand.
	misspelt := func(f validate.Finding) bool { return f.Code == validate.VariableSyntax }
	switch stops := h.foretells(findings, "not start"); got {
	case refuses:
		return stops
	case drops:
		return !stops && (slices.ContainsFunc(findings, isError) || slices.ContainsFunc(findings, namesVersion) || slices.ContainsFunc(findings, misspelt))
	default:
		return !stops && !slices.ContainsFunc(findings, isError) && !h.foretells(findings, "skip this", "ignore the whole file")
	}
}

// foretells reports whether any finding says that the harness will do one of these things.
func (h *hearing) foretells(findings []validate.Finding, deeds ...string) bool {
	for _, f := range findings {
		for clause := range strings.SplitSeq(f.Message, "; ") {
			who, what, _ := strings.Cut(clause, " will ")
			if strings.HasPrefix(h.title, who) && slices.ContainsFunc(deeds, func(deed string) bool { return strings.Contains(what, deed) }) {
				return true
			}
		}
	}
	return false
}

// enter moves the sandbox to a new, trusted project that holds the trials' files.
func (h *hearing) enter(trials ...trial) {
	h.projects++
	h.box.Project = h.box.Path(fmt.Sprint("~/projects/", h.projects))
	h.box.Write(".git/HEAD", "ref: refs/heads/main\n")
	h.box.Trust(h.Harness, ".")
	for _, c := range trials {
		for path, text := range c.files {
			if c.key != "" {
				text = h.withEntry(path, c.key, text)
			}
			h.box.Write(path, text)
		}
	}
}

func (h *hearing) withEntry(path, key, value string) string {
	before, _ := os.ReadFile(h.box.Path(path))
	doc, err := configfile.Parse(configfile.FormatOf(path), before)
	if err == nil {
		err = doc.Set(strings.Split(key, "."), []byte(value))
	}
	if err != nil {
		h.Fatal(err)
	}
	return string(doc.Bytes())
}

func (s setup) ownsAFixedFile() bool {
	fixed := func(path string) bool { return !strings.Contains(path, "NAME") }
	return s.key == "" && slices.ContainsFunc(slices.Collect(maps.Keys(s.files)), fixed)
}

func (s setup) filled(number int, witness string) setup {
	fill := strings.NewReplacer("NAME", fmt.Sprintf("name%03d", number), "MARK", fmt.Sprintf("mark%03d", number), "WITNESS", witness).Replace
	if s.shows == "" {
		s.shows = "MARK"
	}
	filled := setup{name: s.name, files: map[string]string{}, key: fill(s.key), shows: fill(s.shows)}
	for path, text := range s.files {
		filled.files[fill(path)] = fill(text)
	}
	return filled
}
