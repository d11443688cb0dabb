package web

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"
)

const (
	// tokenPrefix is the format's version, and lets a secret scanner recognise a token.
	tokenPrefix = "osf1_"
	tokenLength = len(tokenPrefix) + 26
)

// A TokenFile is the path of the file that holds a board's token.
type TokenFile string

// TokenOf returns the token file of the project at root. It lies outside the project, where
// neither a commit nor an agent that is confined to the project can reach it.
func TokenOf(stateHome, root string) TokenFile {
	name := fmt.Sprintf("%s-%.6x", filepath.Base(root), sha256.Sum256([]byte(root)))
	return TokenFile(filepath.Join(stateHome, "osf", "tokens", name))
}

// Token returns the token, which it makes if there is none yet.
func (f TokenFile) Token() (string, error) { return f.obtain(false) }

// Renew replaces the token. A running board refuses the old one at once.
func (f TokenFile) Renew() (string, error) { return f.obtain(true) }

func (f TokenFile) obtain(renew bool) (string, error) {
	if err := os.MkdirAll(filepath.Dir(string(f)), 0o700); err != nil {
		return "", err
	}
	lock := flock.New(string(f) + ".lock")
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	if token, err := f.read(); !renew && !errors.Is(err, fs.ErrNotExist) {
		return token, err
	}
	token := tokenPrefix + rand.Text()
	// A file that this call creates can be read by its owner alone.
	return token, atomic.WriteFile(string(f), strings.NewReader(token+"\n"))
}

func (f TokenFile) read() (string, error) {
	content, err := os.ReadFile(string(f))
	if err != nil {
		return "", err
	}
	token := strings.TrimSpace(string(content))
	if !strings.HasPrefix(token, tokenPrefix) || len(token) < tokenLength {
		return "", fmt.Errorf("%s does not hold a token; make a new one with: osf board token --renew", f)
	}
	return token, nil
}

func (f TokenFile) matches(offered string) bool {
	token, err := f.read()
	return err == nil && subtle.ConstantTimeCompare([]byte(offered), []byte(token)) == 1
}
