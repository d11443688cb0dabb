package board

import (
	"context"
	"errors"
	"os/exec"
	"strings"
	"time"

	"osf/harnesses/process"
	"osf/workflow/agent"
	"osf/workflow/engine"
	"osf/workflow/git"
)

const (
	commandLimit = 30 * time.Minute
	// keptOutput is how many bytes of a command's output or an agent's reply a card holds.
	keptOutput = 8000
)

// shell runs one of a person's commands in a worktree, and returns the end of its output.
func (j *job) shell(ctx context.Context, s *engine.Step, dir, line string) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, commandLimit, errors.New("it took longer than "+commandLimit.String()))
	defer cancel()
	s.Log(agent.Event{Kind: agent.Tool, Text: line})
	tail := &process.Tail{Limit: keptOutput}
	cmd := process.Shell(line)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, tail, tail
	cmd.Env = append(cmd.Environ(), "OSF_PROJECT_DIR="+j.board.site.Root)
	err := process.Run(ctx, cmd)
	output := strings.TrimSpace(strings.ToValidUTF8(tail.String(), ""))
	if output != "" {
		s.Log(agent.Event{Kind: agent.Notice, Text: output})
	}
	return output, err
}

// verify runs best-of-N's verification command. Whatever that leaves behind is not part of the work.
func (j *job) verify(ctx context.Context, s *engine.Step, w git.Workspace) (Verification, error) {
	command := j.card().BestOfNConfig.VerificationCommand
	if command == "" {
		return Verification{Status: VerificationSkipped}, nil
	}
	var result Verification
	err := w.Unchanged(func() {
		output, err := j.shell(ctx, s, w.WorkDir(), command)
		result = Verification{VerificationPassed, output}
		if _, exited := errors.AsType[*exec.ExitError](err); exited {
			result.Status = VerificationFailed
		} else if err != nil {
			result = Verification{VerificationError, sentences(output, err.Error())}
		}
	})
	return result, errors.Join(err, context.Cause(ctx))
}

// clip shortens a reply for a card. The transcript has all of it.
func clip(reply string) string {
	if reply = strings.TrimSpace(reply); len(reply) > keptOutput {
		return strings.ToValidUTF8(reply[:keptOutput], "") + "…"
	}
	return reply
}
