package harnesses

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFindProject(t *testing.T) {
	tests := []struct {
		name, from, want string
		folders          []string
	}{
		{"the nearest .osf before the git root", "repo/app/src", "repo/app", []string{"repo/.git", "repo/app/.osf"}},
		{"the git root", "repo/app/src", "repo", []string{"repo/.git"}},
		{"the folder itself", "loose/src", "loose/src", nil},
		{"not a home folder that is a repository", "notes", "notes", []string{".git", ".osf"}},
		{"never the home folder", ".", "", nil},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			home, _ := filepath.EvalSymlinks(t.TempDir())
			for _, folder := range append(tt.folders, tt.from) {
				if err := os.MkdirAll(filepath.Join(home, folder), 0o777); err != nil {
					t.Fatal(err)
				}
			}
			site, err := FindProject(Env{Home: home}, filepath.Join(home, tt.from))
			if tt.want == "" && !errors.Is(err, ErrHomeIsNoProject) || tt.want != "" && site.Root != filepath.Join(home, tt.want) {
				t.Fatalf("got %q, %v", site.Root, err)
			}
		})
	}
}

// On macOS and Windows, osf's own folders are the system's, but no harness follows that convention.
func TestHarnessesIgnoreTheSystemConfigFolder(t *testing.T) {
	home := filepath.Join(t.TempDir(), "A User")
	for _, system := range []string{"Library/Application Support", "AppData/Local"} {
		own := filepath.Join(home, system)
		variables := map[string]string{"APPDATA": own, "LOCALAPPDATA": own, "XDG_CONFIG_HOME": "relative"}
		site := Env{Home: home, ConfigHome: own, StateHome: own, Getenv: func(name string) string { return variables[name] }}.GlobalSite()
		if got, want := site.Show(site.SettingsDir()), "~/"+system+"/osf"; got != want {
			t.Errorf("settings are in %s, want %s", got, want)
		}
		if got := site.Show(opencode.Layout(site).Dir); got != "~/.config/opencode" {
			t.Errorf("OpenCode is in %s", got)
		}
		for _, h := range All() {
			if dir := site.Show(h.Layout(site).Dir); !strings.HasPrefix(dir, "~/.") {
				t.Errorf("%s is in %s", h.Title, dir)
			}
		}
	}
}

func TestShownPathsArePortableAndReversible(t *testing.T) {
	top := t.TempDir()
	site := Env{Home: filepath.Join(top, "home")}.Project(filepath.Join(top, "home", "app"))
	for path, want := range map[string]string{
		filepath.Join(top, "home", "app", ".osf", "lock.json"): ".osf/lock.json",
		filepath.Join(top, "home", "app2", "x"):                "~/app2/x",
		filepath.Join(top, "other"):                            filepath.ToSlash(filepath.Join(top, "other")),
	} {
		if shown := site.Show(path); shown != want || site.Resolve(shown) != path {
			t.Errorf("%s is shown as %s and resolves to %s", path, shown, site.Resolve(shown))
		}
	}
}
