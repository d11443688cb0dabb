package validate

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"osf/harnesses"
	"osf/harnesses/configfile"
)

// checkInstructions adds up the text that goes with every request.
func (r *reader) checkInstructions() {
	names, skills := r.loaded(harnesses.Skills)
	for _, name := range names {
		if top := skills[name][len(skills[name])-1]; !top.fields.Get("disable-model-invocation").Bool() && !strings.Contains(name, ":") {
			r.context.Skills += len(name) + len(top.fields.Get("description").Str)
		}
	}
	rules, counted := r.edition.Instructions, map[string]bool{}
	var files []string
	for _, pattern := range rules.Files(r.view) {
		files = append(files, matches(pattern)...)
	}
	for ; len(files) > 0; files = files[1:] {
		path := files[0]
		if counted[path] {
			continue
		}
		counted[path] = true
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() {
			if link, err := os.Lstat(path); err == nil && !link.IsDir() {
				r.object(place{path: path}, Unreadable, &harnesses.Effect{Harm: harnesses.Loss, Will: "go without these instructions"},
					"it is not a file, nor a link to one", remedy(nil))
			}
			continue
		}
		size := int(info.Size())
		r.context.Instructions += size
		if rules.Imports {
			files = append(files, r.imports(path)...)
		}
		if rules.Limit != nil && r.inProject(path) && size > rules.Limit(r.view) {
			r.object(place{path: path}, LongInstructions, rules.Past,
				fmt.Sprintf("the file has %d bytes, more than %d, and is sent with every request", size, rules.Limit(r.view)),
				"move what is needed only at times into skills")
		}
	}
}

// matches expands the wildcards in a path, leaving alone what only looks like one in the folders above them.
func matches(pattern string) []string {
	fixed, _, wild := strings.Cut(pattern, "*")
	if !wild {
		return []string{pattern}
	}
	dir, _ := filepath.Split(fixed)
	found, _ := fs.Glob(os.DirFS(dir), filepath.ToSlash(pattern[len(dir):]))
	for i, name := range found {
		found[i] = filepath.Join(dir, name)
	}
	return found
}

// imports returns the files that lines of the form "@path" include.
func (c *checker) imports(path string) []string {
	text, _ := configfile.ReadFile(path)
	var files []string
	for line := range strings.Lines(string(trimBOM(text))) {
		if target, ok := strings.CutPrefix(strings.TrimSpace(line), "@"); ok && len(files) < maxFaults {
			files = append(files, c.referenced(&file{path: path}, target))
		}
	}
	return files
}
