package validate

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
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
	r.checkListedFiles(rules.Key)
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

// checkListedFiles finds the instruction files that a project's config names under key, and that are not there.
func (r *reader) checkListedFiles(key string) {
	for _, f := range r.setting(key) {
		listed := f.doc.Get([]string{key}).Array()
		for i, item := range listed[:min(len(listed), maxFaults)] {
			if r.inProject(f.path) && mustExist(item.Str) && !r.foundUpward(item.Str) {
				r.advise(f.place([]string{key, strconv.Itoa(i)}), DeadLink, item.Str+" is not there, so the model goes without these instructions",
					"add the file, or correct the path, which starts at the project's folder")
			}
		}
	}
}

// mustExist is false for a pattern, a URL or a variable, and for the session's notes, which come and go.
func mustExist(path string) bool {
	return !strings.ContainsAny(path, "*?[{:") && !strings.HasSuffix(path, harnesses.SessionNotes)
}

// foundUpward reports whether path leads somewhere from the project's folder, or from one above it.
func (c *checker) foundUpward(path string) bool {
	for site := c.site; ; site.Root = filepath.Dir(site.Root) {
		if _, err := os.Lstat(site.Resolve(path)); err == nil || site.Root == filepath.Dir(site.Root) {
			return err == nil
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

// imports returns the files that lines of the form "@path" include, and reports the Markdown files that are missing.
func (c *checker) imports(path string) []string {
	text, _ := configfile.ReadFile(path)
	var files []string
	number, fenced := 0, false
	for line := range strings.Lines(string(trimBOM(text))) {
		number, line = number+1, strings.TrimSpace(line)
		fenced = fenced != strings.HasPrefix(line, "```")
		target, ok := strings.CutPrefix(line, "@")
		if !ok || fenced || len(files) == maxFaults {
			continue
		}
		imported := c.referenced(&file{path: path}, target)
		files = append(files, imported)
		if _, err := os.Lstat(imported); err != nil && filepath.Ext(target) == ".md" && !strings.Contains(target, " ") && mustExist(target) {
			c.advise(place{path: path, line: number}, DeadLink, target+" is not there, so the model goes without these instructions",
				"add the file, or correct the path, which starts at this file's folder")
		}
	}
	return files
}
