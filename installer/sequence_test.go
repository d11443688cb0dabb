package installer

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"osf/harnesses"
	"osf/harnesses/configfile"
)

// history plays random installs, edits, upgrades and uninstalls, and remembers what the user wrote.
type history struct {
	testSite
	random *rand.Rand
	// notes maps each piece of text the user has added to the file that must still hold it.
	notes map[string]string
	log   []string
}

func pick[T any](h *history, items ...T) T { return items[h.random.IntN(len(items))] }

func (h *history) word(kind string) string { return fmt.Sprintf("%s-%d-x", kind, h.random.Uint32()) }

func (h *history) changePack() {
	name := pick(h, "a", "b", "c")
	lines := strings.Fields("one two three four five six")
	lines[h.random.IntN(len(lines))] = h.word("pack")
	path, text := "pack/skills/"+name+"/SKILL.md", skillText(name, lines...)
	if kind := pick(h, "", "agents", "commands"); kind != "" {
		path, text = "pack/"+kind+"/"+name+".md", promptText(lines...)
	}
	if h.random.IntN(4) == 0 {
		h.must(os.RemoveAll(h.Path(strings.TrimSuffix(path, "/SKILL.md"))))
	} else {
		h.write(path, text)
	}
	h.log = append(h.log, "pack "+path)
}

func (h *history) installSomething() {
	choices := Choices{Harnesses: []string{pick(h, harnesses.Names()...)}, Packs: []string{h.Path("pack")}, Without: withoutBuiltinSkills(h.testSite)}
	if part := pick(h, "runtime", "default-agent", "engram", "github", "playwright"); pick(h, true, false) {
		choices.With = []string{part}
	} else {
		choices.Without = append(choices.Without, part)
	}
	h.log = append(h.log, fmt.Sprint("install ", choices.Harnesses, " with ", choices.With))
	h.install(Request{Choices: choices})
	if again := h.install(Request{}); !again.Empty() {
		h.Fatalf("a second run writes %v", again.Files())
	}
}

func (h *history) uninstallSomething() {
	plan, err := h.planInstall(Request{})
	h.must(err)
	var names []string
	if plan.Installed != "" && pick(h, true, true, false) {
		names = []string{pick(h, plan.Config.Harnesses...)}
	}
	h.log = append(h.log, fmt.Sprint("uninstall ", names))
	h.uninstall(names...)
}

// edit adds a line to some Markdown file, or a key to some object of a config file.
func (h *history) edit() {
	files := h.tree()
	paths := slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(path string) bool {
		content := files[path]
		return content == "" || strings.HasPrefix(content, "-> ") || strings.HasPrefix(path, "pack/") || strings.HasPrefix(path, ".osf/") ||
			strings.Contains(path, "osf-") && h.random.IntN(8) > 0
	})
	path, note := pick(h, paths...), h.word("note")
	if slices.Contains(allPlaces(h.Site).configs, h.Path(path)) {
		doc, err := configfile.Parse(configfile.FormatOf(path), []byte(files[path]))
		h.must(err)
		var key []string
		for h.random.IntN(4) > 0 {
			members := doc.Get(key).Map()
			inner := slices.DeleteFunc(slices.Sorted(maps.Keys(members)), func(name string) bool { return !members[name].IsObject() })
			if len(inner) > 0 {
				key = append(key, pick(h, inner...))
			}
		}
		h.must(doc.Set(append(key, note), []byte("true")))
		h.write(path, string(doc.Bytes()))
	} else {
		lines := strings.SplitAfter(files[path], "\n")
		h.write(path, strings.Join(slices.Insert(lines, h.random.IntN(len(lines)), note+"\n"), ""))
	}
	h.notes[note] = path
	h.log = append(h.log, "edit "+path)
}

func (h *history) check() {
	files := h.tree()
	for note, path := range h.notes {
		if !strings.Contains(files[path], note) {
			h.Fatalf("%s lost %s", path, note)
		}
	}
	for path, content := range files {
		if strings.Contains(content, "<<<<<<<") {
			h.Fatalf("%s has a conflict marker", path)
		}
	}
}

func TestRandomHistoriesLoseNothing(t *testing.T) {
	for seed := range uint64(24) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			h := &history{testSite: newSite(t, teamProject()), random: rand.New(rand.NewPCG(seed, 0)), notes: map[string]string{}}
			defer func() { t.Log(strings.Join(h.log, "\n")) }()
			original := h.tree()
			moves := []func(){h.installSomething, h.installSomething, h.changePack, h.changePack, h.uninstallSomething}
			edits := seed%3 > 0
			if edits {
				moves = append(moves, h.edit, h.edit, h.edit)
			}
			h.installSomething()
			for range 16 {
				pick(h, moves...)()
				h.check()
			}
			h.uninstall()
			h.check()
			if !edits {
				h.must(os.RemoveAll(h.Path("pack")))
				maps.DeleteFunc(original, func(path, _ string) bool { return strings.HasPrefix(path, "pack/") })
				h.requireTree(original, "after uninstall")
			}
		})
	}
}
