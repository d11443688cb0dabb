package agent

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/sjson"

	"osf/harnesses"
	"osf/harnesses/process"
)

// Variable is set in the environment of every agent that osf starts.
const Variable = "OSF_AGENT"

// A launchSpec is what a turn needs that is fixed when a process starts.
type launchSpec struct {
	env      []string
	readOnly bool
	// These are for RPC, where a later change would carry over to other sessions, and the model
	// also for a harness that cannot switch to every one.
	model, thinking string
}

func (s launchSpec) equal(other launchSpec) bool {
	return s.readOnly == other.readOnly && s.model == other.model && s.thinking == other.thinking && slices.Equal(s.env, other.env)
}

func (d *driver) specFor(x *exchange) launchSpec {
	how := d.Harness.Drive.ReadOnly
	spec := launchSpec{env: x.Env, readOnly: x.role.ReadOnly && (how.Args != nil || how.Env != nil)}
	if d.UsesRPC() {
		spec.model, spec.thinking = x.Model, x.Thinking
	} else if d.Harness.Drive.ModelVariable != "" {
		spec.model = x.Model
	}
	return spec
}

// launch starts a process. The caller holds d.mu.
func (d *driver) launch(ctx context.Context, spec launchSpec) (*worker, error) {
	program, err := d.agentProgram()
	if err != nil {
		return nil, err
	}
	if d.drive == nil {
		if d.drive, err = driveOf(ctx, d.Harness.Drive, program); err != nil {
			return nil, err
		}
	}
	cmd := exec.Command(program)
	cmd.Dir = d.Site.Root
	cmd.Env = slices.Concat(cmd.Environ(), spec.env, []string{Variable + "=1"})

	var server *server
	if d.UsesRPC() {
		err = d.addRPCArgs(cmd, spec)
	} else if cmd.Args = append(cmd.Args, d.drive.ACP...); d.drive.Server != nil {
		server, err = addServer(cmd, *d.drive.Server)
	}
	if err == nil && spec.model != "" && d.drive.ModelVariable != "" {
		err = d.addModel(cmd, spec.model)
	}
	if err == nil && spec.readOnly {
		err = d.addReadOnly(cmd)
	}
	if err != nil {
		return nil, err
	}

	l, err := startLink(d.Harness.Title, cmd, d.drive.SharesDaemon)
	if err != nil {
		return nil, err
	}
	w := &worker{link: l, spec: spec}
	if d.UsesRPC() {
		w.protocol = &rpcClient{link: l}
	} else {
		w.protocol = newACPClient(l, d.Config, *d.drive, server)
	}
	return w, nil
}

func driveOf(ctx context.Context, drive harnesses.Drive, program string) (*harnesses.Drive, error) {
	if drive.ForVersion != nil {
		var version strings.Builder
		cmd := exec.Command(program, "--version")
		cmd.Stdout = &version
		if err := process.Run(ctx, cmd); err != nil {
			return nil, fmt.Errorf("%s --version: %w", program, err)
		}
		drive = drive.ForVersion(drive, version.String())
	}
	return &drive, nil
}

func (d *driver) addRPCArgs(cmd *exec.Cmd, spec launchSpec) error {
	rpc := d.drive.RPC
	overlay := filepath.Join(d.Site.StateHome, "osf", d.Harness.Name+"-rpc.yml")
	cmd.Args = append(append(cmd.Args, rpc.Args...), "--config", overlay)
	if d.Unsaved {
		cmd.Args = append(cmd.Args, rpc.Unsaved)
	}
	if spec.model != "" {
		cmd.Args = append(cmd.Args, "--model="+spec.model)
	}
	if spec.thinking != "" {
		cmd.Args = append(cmd.Args, "--thinking="+spec.thinking)
	}
	// Other runs may be reading the file.
	if text, _ := os.ReadFile(overlay); string(text) == rpc.Settings {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(overlay), 0o700); err != nil {
		return err
	}
	return os.WriteFile(overlay, []byte(rpc.Settings), 0o600)
}

func (d *driver) addModel(cmd *exec.Cmd, model string) error {
	config, err := sjson.Set(d.Site.Getenv(d.drive.ModelVariable), "model", model)
	cmd.Env = append(cmd.Env, d.drive.ModelVariable+"="+config)
	return err
}

func (d *driver) addReadOnly(cmd *exec.Cmd) error {
	how := d.drive.ReadOnly
	cmd.Args = append(cmd.Args, how.Args...)
	if how.Env == nil {
		return nil
	}
	env, err := how.Env(d.Site.Env)
	cmd.Env = append(cmd.Env, env...)
	return err
}
