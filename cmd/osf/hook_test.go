package main

import (
	"bytes"
	"database/sql"
	"log"
	"os"
	"os/exec"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"osf/templates"
	"osf/workflow/hook"
)

func init() {
	programs["chat-hook"] = chatHook
	scriptCommands["age-runs"] = ageRuns
}

// chatHook runs `osf hook` as a harness does: chat-hook HARNESS EVENT SESSION [PROMPT]
func chatHook() {
	args := os.Args[1:]
	const fromPlugin = "prompt"
	event := templates.JSON(hook.Event{Name: args[1], Session: args[2], Prompt: optional(args[3:]), Editable: args[1] == fromPlugin})
	cmd := exec.Command("osf", "hook", "event", args[0])
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(event), os.Stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		log.Fatal(err)
	}
}

// ageRuns moves the last change of every run into the past: age-runs DURATION
func ageRuns(ts *testscript.TestScript, _ bool, args []string) {
	age, err := time.ParseDuration(args[0])
	ts.Check(err)
	db, err := sql.Open("sqlite", ts.MkAbs(".osf/state/osf.db"))
	ts.Check(err)
	defer func() { ts.Check(db.Close()) }()
	_, err = db.Exec("UPDATE runs SET updated = updated - ?", age.Milliseconds())
	ts.Check(err)
}
