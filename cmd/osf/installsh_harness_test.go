//go:build harness

package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"osf/harnesses/harnesstest"
)

const (
	hostArchive  = "osf_" + runtime.GOOS + "_" + runtime.GOARCH + ".tar.gz"
	installedOSF = "~/.local/bin/osf"
	// pipedScript is how a README has people start.
	pipedScript = `curl -fsSL "$OSF_RELEASE_URL/install.sh" | `
)

// newcomer has no osf yet, and beside these programs only what install.sh may count on.
// Where the tests run as root, the newcomer is nobody.
func newcomer(t *testing.T, programs ...string) *desk {
	t.Helper()
	d := newDesk(t)
	if err := os.Remove(filepath.Join(d.bin, "osf")); err != nil {
		t.Fatal(err)
	}
	for _, name := range append(strings.Fields("dash chmod cmp cp dirname grep gzip mkdir mktemp mv rm sed tar uname"), programs...) {
		d.program(name, `exec '`+must(exec.LookPath(name))+`' "$@"`)
	}
	d.write("~/install.sh", installScript())
	d.write("~/../tmp/.keep", "")
	d.env = append(d.env, "TMPDIR="+d.path("~/../tmp"))
	t.Cleanup(func() {
		if left := must(os.ReadDir(d.path("~/../tmp"))); len(left) > 1 {
			t.Errorf("temporary files are left: %v", left)
		}
	})
	return d
}

// dropRoot hands the desk to an ordinary user, if the tests do not run as one already.
func (d *desk) dropRoot() *desk {
	const nobody = 65534
	if os.Geteuid() != 0 {
		return d
	}
	d.user = &syscall.Credential{Uid: nobody, Gid: nobody}
	root := filepath.Dir(d.home)
	if err := errors.Join(os.Chmod(filepath.Dir(root), 0o755), filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		return errors.Join(err, os.Lchown(path, nobody, nobody))
	})); err != nil {
		d.tb.Fatal(err)
	}
	return d
}

// shell runs a command line under dash, without a terminal, and returns what it printed.
func (d *desk) shell(code int, line string) string {
	d.tb.Helper()
	cmd := d.command("dash", "-c", line)
	cmd.SysProcAttr.Setsid = true
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != code {
		d.tb.Fatalf("%s: %v, want exit code %d\n%s", line, err, code, out)
	}
	return string(out)
}

// serve puts a release's files on loopback, and has the desk download from there.
func (d *desk) serve(release http.Handler) *desk {
	server := httptest.NewServer(release)
	d.tb.Cleanup(server.Close)
	d.env = append(d.env, "OSF_RELEASE_URL="+server.URL)
	return d
}

// releaseFiles is a release that holds one archive.
type releaseFiles map[string][]byte

func releaseOf(t *testing.T, program []byte) releaseFiles {
	t.Helper()
	var archive bytes.Buffer
	zipped := must(gzip.NewWriterLevel(&archive, gzip.NoCompression))
	files := tar.NewWriter(zipped)
	err := files.WriteHeader(&tar.Header{Name: "osf", Mode: 0o755, Size: int64(len(program))})
	must(files.Write(program))
	if err := errors.Join(err, files.Close(), zipped.Close()); err != nil {
		t.Fatal(err)
	}
	return releaseFiles{
		hostArchive:     archive.Bytes(),
		"checksums.txt": fmt.Appendf(nil, "%x  %s\n", sha256.Sum256(archive.Bytes()), hostArchive),
		"install.sh":    []byte(installScript()),
	}
}

func (r releaseFiles) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	if content, ok := r[strings.TrimPrefix(request.URL.Path, "/")]; ok {
		_, _ = w.Write(content)
	} else {
		http.NotFound(w, request)
	}
}

func TestRealInstallScriptFromARelease(t *testing.T) {
	t.Parallel()
	program := harnesstest.New(t).Cmd("osf").Path
	release := releaseOf(t, must(os.ReadFile(program)))

	t.Run("arguments ask nothing, and a second run upgrades", func(t *testing.T) {
		d := newcomer(t, "bash", "curl", "sha256sum").serve(release).dropRoot()
		out := d.open("dash", "-c", pipedScript+"bash -s -- --project --mcp context7").exit(0)
		wantText(t, out, "Installed osf", d.path("~/.local/bin")+" is not on your PATH", `export PATH="`+d.path("~/.local/bin")+`:$PATH"`)

		d.write(installedOSF, "#!/bin/sh\necho osf 0.0.1\n")
		d.write(".osf/lock.json", strings.Replace(d.read(".osf/lock.json"), `"`+version+`"`, `"0.0.1"`, 1))
		out = d.shell(0, `PATH=$HOME/.local/bin:$PATH; `+pipedScript+"dash")
		if wantText(t, out, "0.0.1 to "+version); strings.Contains(out, "PATH") {
			t.Errorf("osf is on PATH, yet:\n%s", out)
		}
		d.wantJSON(".osf/config.json", "mcp", `["context7"]`)
	})

	for _, shell := range []string{"dash", "/bin/sh"} {
		t.Run("a pipe into "+filepath.Base(shell)+" opens the wizard", func(t *testing.T) {
			d := newcomer(t, "curl", "sha256sum").serve(release).dropRoot()
			c := d.open("dash", "-c", pipedScript+shell).accept(askHarnesses, askPlace, askModels, askExtras, "this machine lacks", askSummary)
			wantText(t, c.exit(0), "/osf:grill")
			d.wantJSON(".osf/config.json", "harnesses", `["opencode"]`)
		})
	}

	t.Run("with wget and shasum, into OSF_BIN_DIR", func(t *testing.T) {
		d := newcomer(t, "wget", "shasum").serve(release).dropRoot()
		d.program("osf", "echo another")
		out := d.shell(exitUsage, `OSF_BIN_DIR='~/my tools' dash ~/install.sh --harness 'no such'`)
		wantText(t, out, "is now "+d.path("~/my tools/osf"), "Another osf", `unknown harness "no such"`)
	})
}

func TestRealInstallScriptFailsCleanly(t *testing.T) {
	t.Parallel()
	good := releaseOf(t, []byte("#!/bin/sh\necho osf 9.9.9\n"))
	other := releaseOf(t, []byte("#!/bin/sh\nexit 1\n"))
	cutOff := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", strconv.Itoa(len(good[hostArchive])))
		_, _ = w.Write(good[hostArchive][:100])
	})
	for name, test := range map[string]struct {
		release      http.Handler
		before, want string
	}{
		"a bad checksum":            {release: releaseFiles{hostArchive: good[hostArchive], "checksums.txt": other["checksums.txt"]}, want: "does not match its checksum"},
		"an empty list of sums":     {release: releaseFiles{hostArchive: good[hostArchive], "checksums.txt": nil}, want: "does not match its checksum"},
		"no list of sums":           {release: releaseFiles{hostArchive: good[hostArchive]}, want: "cannot download"},
		"a download cut off":        {release: cutOff, want: "cannot download"},
		"a program that cannot run": {release: other, want: "does not run here"},
		"a read-only folder":        {release: good, before: "chmod a-w ~/.local/bin; trap 'chmod u+w ~/.local/bin' EXIT", want: "cannot write to"},
		"no source":                 {release: good, before: "unset OSF_RELEASE_URL", want: "set OSF_RELEASE_URL or OSF_REPO"},
	} {
		t.Run(name, func(t *testing.T) {
			d := newcomer(t, "curl", "sha256sum").serve(test.release)
			d.write(installedOSF, "the earlier osf")
			defer d.dropRoot().unchanged()()
			wantText(t, d.shell(1, test.before+"\ndash ~/install.sh --project"), test.want)
		})
	}
}

// builder is a newcomer who has Go, and shares this run's caches.
func builder(t *testing.T) *desk {
	t.Helper()
	d := newcomer(t, "go", "git")
	d.write("~/.config/go/telemetry/mode", "off")
	d.env = append(d.env, "GOPROXY=off")
	for _, name := range []string{"GOCACHE", "GOMODCACHE"} {
		d.env = append(d.env, name+"="+strings.TrimSpace(string(must(exec.Command("go", "env", name).Output()))))
	}
	return d
}

const commitAll = `git add -A && git -c user.name=Test -c user.email=test@example.com commit -qm Start`

func TestRealInstallScriptFromTheCheckout(t *testing.T) {
	t.Parallel()
	d := builder(t)
	d.env = append(d.env, "CHECKOUT="+checkout())
	wantText(t, d.shell(0, `dash "$CHECKOUT/install.sh" --project`), "Building osf", "Installed osf")
	d.wantJSON(".osf/config.json", "harnesses", `["opencode"]`)
}

func TestRealInstallScriptFromAGitURL(t *testing.T) {
	t.Parallel()
	d := builder(t)
	d.env = append(d.env, "CHECKOUT="+checkout(), "OSF_REPO=file://"+d.path("~/osf.git"))
	wantText(t, d.shell(1, "dash ~/install.sh"), "cannot clone OSF_REPO")
	d.shell(0, `git init -q --bare ~/osf.git && cd "$CHECKOUT" && export GIT_DIR=~/osf.git GIT_WORK_TREE=. && `+commitAll)
	wantText(t, d.shell(0, "dash -s -- --project <~/install.sh"), "Building osf", "Installed osf")
	d.wantJSON(".osf/config.json", "harnesses", `["opencode"]`)
}

// TestRealRelease runs goreleaser with a stand-in for the compiler, which would take minutes for each target.
func TestRealRelease(t *testing.T) {
	t.Parallel()
	d := newcomer(t, "curl", "git", "sh", "sha256sum")
	d.program("go", `[ "$1" = build ] || exec '`+must(exec.LookPath("go"))+`' "$@"
for arg; do [ "$last" = -o ] && out=$arg; last=$arg; done
printf '#!/bin/sh\necho "%s"\n' "$GOOS/$GOARCH $*" >"$out"`)
	d.program("goreleaser", `exec '`+harnesstest.Pinned("lint", "goreleaser")+`' "$@"`)
	d.write("~/.config/go/telemetry/mode", "off")
	for _, name := range []string{".goreleaser.yaml", ".gitignore", "install.sh"} {
		d.write("~/osf/"+name, d.read(filepath.Join(checkout(), name)))
	}
	d.write("~/osf/go.mod", "module osf\n")
	d.write("~/osf/cmd/osf/main.go", "package main\n\nfunc main() {}\n")
	const release = "cd ~/osf && goreleaser release --clean --skip publish"
	d.shell(0, "cd ~/osf && git init -q && "+commitAll+" && git tag v1.2.3 && git remote add origin git@github.com:owner/name.git && "+release)
	wantText(t, d.read("~/osf/.release/install.sh"), `published_url="https://github.com/owner/name/releases/download/v1.2.3"`)

	d.serve(http.FileServer(http.Dir(d.path("~/osf/dist")))).shell(0, release)
	wantText(t, d.read("~/osf/dist/checksums.txt"), "osf_windows_amd64.zip", "osf_windows_arm64.zip", "install.sh")
	for machine, target := range map[string]string{"Linux x86_64": "linux/amd64", "Linux aarch64": "linux/arm64", "Darwin x86_64": "darwin/amd64", "Darwin arm64": "darwin/arm64"} {
		system, cpu, _ := strings.Cut(machine, " ")
		d.program("uname", `[ "$1" = -s ] && echo `+system+` || echo `+cpu)
		wantText(t, d.shell(0, "unset OSF_RELEASE_URL; dash <~/osf/.release/install.sh"), target, "-X main.version=1.2.3")
	}
}
