package validate

import (
	"bytes"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"osf/assets"
)

const maxCompatibility = 500

// adviseOnSkill holds a skill to the Agent Skills specification. f is its file, repaired if need be.
func (c *checker) adviseOnSkill(e *entry, f *file, namespaces bool) {
	breach := func(key, cause, fix string) {
		c.advise(f.place([]string{key}), SkillSpec, cause, fix)
	}
	const elsewhere = ", against the Agent Skills specification; other harnesses may skip the skill"
	name, folder := f.fields.Get("name").String(), path.Base(e.relative)
	switch {
	case namespaces && strings.Contains(name, ":"):
	case name == "":
		breach("name", "the skill has no name"+elsewhere, fmt.Sprintf("add \"name: %s\" to its frontmatter", folder))
	case !assets.ValidName(name):
		breach("name", "the name is not lower-case words joined by hyphens"+elsewhere,
			fmt.Sprintf("use up to %d of a-z, 0-9 and single hyphens", assets.MaxName))
	case name != folder:
		breach("name", "the name differs from the folder's, so harnesses disagree on what the skill is called", "make the two the same")
	}
	if strings.TrimSpace(f.fields.Get("description").String()) == "" {
		breach("description", "the skill has no description, so a model cannot tell when to load it", "add one that says when to use the skill")
	}
	for key, limit := range map[string]int{"description": assets.MaxDescription, "compatibility": maxCompatibility} {
		if length := utf8.RuneCountInString(strings.TrimSpace(f.fields.Get(key).Str)); length > limit {
			breach(key, fmt.Sprintf("%s has %d characters%s", key, length, elsewhere), fmt.Sprintf("shorten it to %d", limit))
		}
	}
	if flaw := e.file.syntax; flaw != nil {
		cause, fix := explain(flaw)
		if !e.file.unclosed {
			cause = "the frontmatter is not valid YAML (" + cause + ")"
		}
		c.advise(place{path: f.path, line: flaw.Line + 1}, SkillSpec, cause+"; other harnesses may skip the skill", fix)
	}
	for _, l := range f.deadLinks {
		c.advise(place{path: f.path, line: l.line}, DeadLink, fmt.Sprintf("the link to %s leads nowhere, so the model cannot read it", l.target),
			"add the file, or correct the path, which starts at the skill's folder")
	}
}

type link struct {
	target string
	line   int
}

// deadLinks finds the Markdown links in body, outside code, to files that are not in dir. body ends text.
func deadLinks(dir string, text, body []byte) []link {
	if !bytes.Contains(body, []byte("](")) {
		return nil
	}
	var dead []link
	number := bytes.Count(text, []byte("\n")) - bytes.Count(body, []byte("\n"))
	fenced, checked := false, map[string]bool{}
	for line := range bytes.Lines(body) {
		number++
		if start := bytes.TrimSpace(line); bytes.HasPrefix(start, []byte("```")) || bytes.HasPrefix(start, []byte("~~~")) {
			fenced = !fenced
		}
		if fenced || !bytes.Contains(line, []byte("](")) {
			continue
		}
		for _, target := range linkedFiles(string(line)) {
			if checked[target] || len(dead) == maxFaults {
				continue
			}
			checked[target] = true
			if _, err := os.Stat(filepath.Join(dir, target)); err != nil {
				dead = append(dead, link{target, number})
			}
		}
	}
	return dead
}

// linkedFiles returns the relative paths that a line of Markdown links to.
func linkedFiles(line string) []string {
	var files []string
	for i, span := range strings.Split(line, "`") {
		if i%2 == 1 {
			continue
		}
		for _, rest := range strings.Split(span, "](")[1:] {
			target, _, closed := strings.Cut(rest, ")")
			target, _, _ = strings.Cut(target, ` "`)
			address, err := url.Parse(strings.Trim(target, "<> "))
			// A target without a dot or a slash is a placeholder, as in [title](url).
			if closed && err == nil && address.Scheme == "" && strings.ContainsAny(address.Path, "./") &&
				!strings.ContainsAny(address.Path[:1], "/~") && !strings.ContainsAny(target, "${*(") {
				files = append(files, address.Path)
			}
		}
	}
	return files
}
