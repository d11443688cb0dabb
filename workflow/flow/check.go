package flow

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"

	"osf/harnesses/process"
	"osf/workflow/git"
)

// maxChangedNames keeps a build that writes thousands of files from flooding the record.
const maxChangedNames = 10

// checkingVariable tells a command which session it is checking, so that it cannot start the same
// check again, without end.
const checkingVariable = "OSF_FLOW_CHECK"

// CheckOutput is where [Workspace.Check] sends what happens.
type CheckOutput struct {
	Stdout, Stderr io.Writer
	Started        func(command string)
	Finished       func(Check)
}

// Check runs the active feature's approved commands in order and records each result. Its reply is
// a refusal unless the feature now has all the observed evidence it needs.
func (w Workspace) Check(ctx context.Context, output CheckOutput) (Reply, error) {
	s, err := w.active()
	if err != nil {
		return Reply{}, err
	}
	if s == nil {
		refusal := noSession()
		refusal.Recovery = "Run this in the worktree where the plan was saved, after merging any work done elsewhere."
		return refusal.Reply(), nil
	}
	feature := s.Active()
	if feature == nil {
		return refuse("There is nothing to check. "+s.summary(), s.nextAction("")).Reply(), nil
	}
	if os.Getenv(checkingVariable) == s.ID {
		return refuse("A validation command runs `osf flow check` itself.", "Take that call out of the script that makes it.").Reply(), nil
	}

	before, err := git.TakeSnapshot(ctx, w.Dir)
	if err != nil {
		return Reply{}, err
	}
	for _, command := range feature.Validation {
		output.Started(command)
		check, err := w.run(ctx, s, command, output)
		if err != nil {
			return Reply{}, err
		}
		after, err := git.TakeSnapshot(ctx, w.Dir)
		if err != nil {
			return Reply{}, err
		}
		check.Tree, check.Changed = before.Fingerprint(), abbreviate(after.ChangedSince(before))
		step, err := w.apply(s, recordCheck{s.ID, feature.ID, check}, "")
		if err != nil || step.Refusal != nil {
			return step.reply(""), err
		}
		output.Finished(check)
		s, before = step.Session, after
	}

	tree := before.Fingerprint()
	return Step{
		Session: s,
		Summary: fmt.Sprintf("Every check of feature %s passed. An edit from now on calls for another run.", feature.ID),
		Refusal: s.observedGate(tree),
	}.reply(tree), nil
}

// run returns an error only when the command could not start or osf was interrupted.
func (w Workspace) run(ctx context.Context, s *Session, command string, output CheckOutput) (Check, error) {
	cmd := process.Shell(command)
	cmd.Dir, cmd.Stdout, cmd.Stderr = w.Dir, output.Stdout, output.Stderr
	cmd.Env = append(cmd.Environ(), checkingVariable+"="+s.ID)
	started := time.Now()
	// Build tools share a daemon between runs, which must not end with one check.
	err := process.Run(ctx, cmd, process.SpareDaemons())
	check := Check{Command: command, Milliseconds: time.Since(started).Milliseconds(), RecordedAt: timestamp()}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		check.ExitCode, err = exit.ExitCode(), nil
	}
	return check, err
}

func abbreviate(names []string) []string {
	if len(names) <= maxChangedNames {
		return names
	}
	return append(names[:maxChangedNames], fmt.Sprintf("and %d more", len(names)-maxChangedNames))
}
