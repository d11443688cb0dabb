// Command osf installs a disciplined workflow into AI coding harnesses, and runs it.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/adrg/xdg"

	"osf/harnesses"
	"osf/installer"
)

const (
	exitFailed    = 1
	exitUsage     = 2
	exitCancelled = 130
)

// errReported fails a command that has already printed why.
var errReported = errors.New("already reported")

// usageError is a mistake in the command line.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func main() {
	delayFirstCollection()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// A second interrupt ends the process at once.
	context.AfterFunc(ctx, stop)
	program, _ := os.Executable() // it serves only a hint
	a := &app{
		env:    harnesses.Env{Home: xdg.Home, ConfigHome: xdg.ConfigHome, StateHome: xdg.StateHome, ProgramDir: filepath.Dir(program), Getenv: os.Getenv},
		stdin:  os.Stdin,
		stdout: os.Stdout,
		stderr: os.Stderr,
	}
	os.Exit(a.run(ctx, os.Args[1:]))
}

// delayFirstCollection lets the heap reach 16 MB before it is first collected. Most commands end
// before that, and one collection would be a sixth of their time.
func delayFirstCollection() {
	usual := debug.SetGCPercent(400)
	runtime.AddCleanup(new(*byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}

// run executes a command line and returns its exit code.
func (a *app) run(ctx context.Context, args []string) int {
	root := a.rootCommand()
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errReported):
		return exitFailed
	case errors.Is(err, context.Canceled):
		a.warnf("Cancelled.\n")
		return exitCancelled
	case !a.parsed || errors.As(err, new(usageError)) || errors.Is(err, installer.ErrChoice):
		a.warnf("osf: %v\nSee '%s --help'.\n", err, cmd.CommandPath())
		return exitUsage
	default:
		a.warnf("osf: %v\n", err)
		return exitFailed
	}
}
