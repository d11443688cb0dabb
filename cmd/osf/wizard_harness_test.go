//go:build harness

package main

import (
	"maps"
	"testing"

	"osf/harnesses/harnesstest"
)

func TestRealWizardListsTheProjectsModels(t *testing.T) {
	t.Parallel()
	s := harnesstest.New(t, harnesstest.OpenCode1)
	s.Write(".opencode/opencode.json", `{"provider": {"acme": {"npm": "@ai-sdk/openai-compatible", "models": {"house-model": {}}}}}`)
	d := &desk{tb: t, home: s.Home, project: s.Project, dir: s.Project, env: s.Environ()}
	project := func() map[string]string {
		return (&desk{home: s.Project}).files()
	}
	before := project()
	c := d.open(s.Cmd("osf").Path, "--dir", ".").accept(askHarnesses).see(askModels).press(keyEnd, keyEnter)
	c.see("Models for").press(keyDown, keyEnter, "house").see("> acme/house-model").press(keyEnter, "g", keyEnter)
	if c.accept(askExtras).see(askSummary); !maps.Equal(before, project()) {
		t.Error("the project changed before the install was confirmed")
	}
	c.press(keyEnter).exit(0)
	wantText(t, s.Run("opencode", "debug", "agent", "osf-coder").OK().Stdout, "house-model")
}
