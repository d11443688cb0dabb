#!/bin/sh
# Installs osf, then runs it in the current folder with the arguments given.
#
#   OSF_BIN_DIR       where osf goes; ~/.local/bin unless set
#   OSF_RELEASE_URL   the folder of a release, which holds its archives and checksums.txt
#   OSF_REPO          a git URL to build from, with Go
#
# With neither source set, a published script takes the release that it came
# with, and the one in a checkout builds that checkout.

# The braces make a script that was cut off a syntax error, so that none of it runs.
{
set -eu

published_url=''

say() { printf '%s\n' "$*" >&2; }
fail() { say "install.sh: $*"; exit 1; }
has() { command -v "$1" >/dev/null 2>&1; }

# In a pipe, $0 is the shell, which may be a file too.
run_as_file() { [ -f "$0" ] && grep -qs '^published_url=' "$0"; }

archive_name() {
  case $(uname -s) in
    Linux) os=linux ;;
    Darwin) os=darwin ;;
    MINGW* | MSYS* | CYGWIN*) fail "on Windows, unpack osf.exe from the release's zip file" ;;
    *) fail "no release is built for $(uname -s); set OSF_REPO to build from source" ;;
  esac
  case $(uname -m) in
    x86_64 | amd64) arch=amd64 ;;
    aarch64 | arm64) arch=arm64 ;;
    *) fail "no release is built for $(uname -m); set OSF_REPO to build from source" ;;
  esac
  echo "osf_${os}_${arch}.tar.gz"
}

download() {
  if has curl; then
    curl -fsSL -o "$2" "$1"
  elif has wget; then
    wget -q -O "$2" "$1"
  else
    fail "downloading needs curl or wget"
  fi || fail "cannot download $1"
}

sha256() {
  if has sha256sum; then
    sha256sum
  elif has shasum; then
    shasum -a 256
  else
    fail "checking the download needs sha256sum or shasum"
  fi
}

# Each source leaves the program at $work/osf.

from_release() {
  archive=$(archive_name)
  say "Downloading $archive"
  download "${1%/}/$archive" "$work/$archive"
  download "${1%/}/checksums.txt" "$work/checksums.txt"
  sum=$(sha256 <"$work/$archive")
  grep -qi "^${sum%% *} .*$archive" "$work/checksums.txt" ||
    fail "$archive does not match its checksum, so nothing was installed; try again"
  tar -xzf "$work/$archive" -C "$work" osf || fail "cannot unpack osf from $archive"
}

from_repository() {
  has git || fail "OSF_REPO needs git"
  git clone --quiet --depth 1 -- "$1" "$work/source" || fail "cannot clone OSF_REPO"
  from_checkout "$work/source"
}

from_checkout() {
  has go || fail "building osf needs Go: https://go.dev/dl/"
  say "Building osf; the first build takes a minute or two"
  GOWORK=off CGO_ENABLED=0 go build -C "$1" -buildvcs=false -ldflags '-s -w' -o "$work/osf" ./cmd/osf ||
    fail "the build failed, so nothing was installed"
}

obtain() {
  here=$(dirname -- "$0")
  if [ -n "${OSF_RELEASE_URL:-}" ]; then
    from_release "$OSF_RELEASE_URL"
  elif [ -n "${OSF_REPO:-}" ]; then
    from_repository "$OSF_REPO"
  elif [ -n "$published_url" ]; then
    from_release "$published_url"
  elif run_as_file && grep -qsx 'module osf' "$here/go.mod"; then
    from_checkout "$here"
  else
    fail "no source for osf: set OSF_RELEASE_URL or OSF_REPO, or run the script in a checkout"
  fi
}

# A rename within one folder is atomic, and leaves an osf that is running alone.
put_in_place() {
  [ ! -d "$bin/osf" ] || fail "$bin/osf is a folder; move it away, or set OSF_BIN_DIR"
  staged=$bin/.osf.$$
  { mkdir -p "$bin" && cp "$work/osf" "$staged" && chmod 755 "$staged"; } ||
    fail "cannot write to $bin; set OSF_BIN_DIR to a folder of your own"
  version=$("$staged" version) || fail "the new osf does not run here, so nothing was installed"
  mv -f "$staged" "$bin/osf"
  say "$version is now $bin/osf"
}

check_path() {
  found=$(command -v osf) || found=''
  if [ "$found" = "$bin/osf" ] || cmp -s "$found" "$bin/osf" 2>/dev/null; then
    return
  elif [ -n "$found" ]; then
    say "Another osf, $found, comes first on your PATH. Remove it, or add this to your shell's profile:"
  else
    say "$bin is not on your PATH. Add this to your shell's profile:"
  fi
  say "  export PATH=\"$(printf '%s' "$bin" | sed 's/["$`\\]/\\&/g'):\$PATH\""
}

clean_up() { rm -rf "$work" ${staged:+"$staged"}; }

absolute() {
  case $1 in
    /*) printf '%s\n' "${1%/}" ;;
    \~/*) absolute "$HOME/${1#??}" ;;
    *) printf '%s\n' "$PWD/${1%/}" ;;
  esac
}

bin=$(absolute "${OSF_BIN_DIR:-${HOME:?set HOME or OSF_BIN_DIR}/.local/bin}")
staged=''
work=$(mktemp -d)
work=$(absolute "$work")
trap clean_up EXIT
trap 'exit 130' HUP INT TERM

obtain
put_in_place
check_path
clean_up

# Piped into a shell, standard input is this script, and the wizard needs the terminal.
if [ ! -t 0 ] && ! run_as_file && (: </dev/tty) 2>/dev/null; then
  exec "$bin/osf" "$@" </dev/tty
fi
exec "$bin/osf" "$@"
}
