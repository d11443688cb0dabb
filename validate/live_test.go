//go:build harness

package validate_test

import (
	"regexp"
	"strings"
	"testing"

	"osf/harnesses"
	"osf/harnesses/harnesstest"
)

// Each harness lists all of a clean install, and is asked about models where it has a list.
func TestRealLiveCheckOfAnInstall(t *testing.T) {
	for _, pinned := range harnesstest.All() {
		t.Run(pinned.ID, func(t *testing.T) {
			t.Parallel()
			box, h := harnesstest.New(t, pinned), harnesses.Named(pinned.Name)[0]
			box.Run("osf", "--project", "--harness", h.Name,
				"--model", h.Name+":coder="+pinned.ModelID(harnesstest.SecondModel), "--model", h.Name+":tester="+pinned.ModelID("absent")).OK()
			box.Run("git", "add", "--all").OK()
			result := box.Run("osf", "validate", "--live", "--timeout", "3m")

			counts := regexp.MustCompile(`lists (\d\d+) of the (\d+) `).FindStringSubmatch(result.Stderr)
			if counts == nil || counts[1] != counts[2] || !strings.Contains(result.Stderr, "osf: answers") {
				t.Errorf("the harness or the server did not answer in full:\n%s%s", result.Stderr, result.Stdout)
			}
			errors := 0
			if h.ListModels.Args != nil && !h.ListModels.Partial {
				errors = 1
			}
			named := regexp.MustCompile(`models.json:\d+: .*osf-tester.*\[model-unknown\]`).MatchString(result.Stdout)
			if strings.Count(result.Stdout, ": error: ") != errors || result.Code != errors || named != (h.ListModels.Args != nil) {
				t.Errorf("exit code %d, and:\n%s", result.Code, result.Stdout)
			}
			if changed := box.Run("git", "diff").OK().Stdout; changed != "" {
				t.Errorf("the check changed the project:\n%s", changed)
			}
			if !h.Drive.SharesDaemon && len(box.Processes()) > 0 {
				t.Errorf("processes are left: %v", box.Processes())
			}
		})
	}
}

// OpenCode rewrites a config that has no $schema, even when it is only asked.
func TestRealLiveCheckKeepsTheConfig(t *testing.T) {
	const config = "\ufeff{\"command\": {\"plan\": {\"template\": \"Plan\"}}}"
	box := harnesstest.New(t, harnesstest.OpenCode1)
	box.Write("opencode.json", config)
	if result := box.Run("osf", "validate", "--live", "--timeout", "3m").OK(); !strings.Contains(result.Stderr, "OpenCode 1: lists") {
		t.Errorf("OpenCode was not asked:\n%s", result.Stderr)
	}
	if got := box.Read("opencode.json"); got != config {
		t.Errorf("the config is now %q", got)
	}
}

func TestRealHandshakeWithTheReferenceServer(t *testing.T) {
	box := harnesstest.New(t)
	box.Write("opencode.json", `{"mcp": {"everything": {"type": "local", "command": ["mcp-server-everything", "stdio"]}}}`)
	progress := box.Run("osf", "validate", "--live", "--timeout", "3m").OK().Stderr
	if !regexp.MustCompile(`(?s)Will start everything: mcp-server-everything stdio\n.*everything: answers \(tools: \d\d\)`).MatchString(progress) {
		t.Errorf("the progress was:\n%s", progress)
	}
	if left := box.Processes(); len(left) > 0 {
		t.Errorf("processes are left: %v", left)
	}
}
