package assets

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
)

// The limits of one pack.
const (
	maxFiles    = 10_000
	maxFileSize = 16 << 20
	maxSize     = 256 << 20
)

// Load reads and checks the team pack in dir. label names the folder in errors.
func Load(dir, label string) (Pack, error) {
	pack, err := load(os.DirFS(dir), label)
	if err == nil && len(pack.Agents)+len(pack.Commands)+len(pack.Skills) == 0 {
		return Pack{}, fmt.Errorf("%s is not a pack: it has nothing in skills/, agents/ or commands/", label)
	}
	errs := []error{err}
	for _, skill := range pack.Skills {
		errs = append(errs, skill.check(label+"/skills/"+skill.Name))
	}
	return pack, errors.Join(errs...)
}

// Check requires what only holds once all packs are laid over each other.
func (p Pack) Check() error {
	var errs []error
	for _, c := range p.Commands {
		if agent, _ := p.Agent(c.Agent); c.Agent != "" && !agent.Primary {
			errs = append(errs, fmt.Errorf("commands/%s.md names agent %q; it must be a role whose file says \"primary: true\"", c.Name, c.Agent))
		}
	}
	return errors.Join(errs...)
}

func load(fsys fs.FS, label string) (Pack, error) {
	files, err := list(fsys, label)
	if err != nil {
		return Pack{}, err
	}
	var pack Pack
	var errs []error
	for _, f := range files {
		content, err := fs.ReadFile(fsys, f.Path)
		if err != nil {
			return Pack{}, fmt.Errorf("%s: %w", label, err)
		}
		f.Content = portable(f.Path, content)
		errs = append(errs, pack.add(label+"/"+f.Path, f))
	}
	// Laying it over nothing sorts it.
	return Pack{}.Overlay(pack), errors.Join(errs...)
}

// list finds a pack's files without reading them, so that one past the limits is refused quickly.
func list(fsys fs.FS, label string) ([]File, error) {
	var files []File
	var size int64
	seen := pathSet{}
	err := fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		if ignored(name) {
			if entry.IsDir() {
				return fs.SkipDir
			}
			return nil
		}
		if err := seen.add(name); err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		size += info.Size()
		switch {
		case !info.Mode().IsRegular():
			return fmt.Errorf("%s is a link or a special file; put a copy in its place", name)
		case info.Size() > maxFileSize:
			return fmt.Errorf("%s is over the limit of %d MB for a file", name, maxFileSize>>20)
		case len(files) == maxFiles || size > maxSize:
			return fmt.Errorf("over the limit of %d files or %d MB for a pack; split it", maxFiles, maxSize>>20)
		}
		files = append(files, File{Path: name, Executable: info.Mode()&0o100 != 0})
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", label, err)
	}
	return files, nil
}

// ignored reports files that sit in a pack's folder without being part of it.
func ignored(name string) bool {
	parts := strings.Split(name, "/")
	base := strings.ToLower(parts[len(parts)-1])
	switch len(parts) {
	case 1:
		return !slices.Contains([]string{"agents", "commands", "skills"}, base)
	case 2:
		return base[0] == '.' || base == "readme.md"
	default:
		return slices.Contains([]string{".git", ".ds_store", "thumbs.db", "__pycache__"}, base)
	}
}

// portable gives a file the same bytes in every checkout.
func portable(name string, content []byte) []byte {
	switch strings.ToLower(path.Ext(name)) {
	case ".bat", ".cmd": // cmd.exe needs its CRLF
		return content
	case ".md": // Codex rejects a skill that has a BOM
		content = bytes.TrimPrefix(content, []byte(BOM))
	}
	return LF(content)
}

// add files f under the item it belongs to. file names it in errors.
func (p *Pack) add(file string, f File) error {
	kind, rest, _ := strings.Cut(f.Path, "/")
	name, inside, isFolder := strings.Cut(rest, "/")
	kind = strings.ToLower(kind)
	if kind != "skills" {
		name = strings.TrimSuffix(strings.ToLower(name), ".md")
	}
	switch {
	case kind == "skills" && !isFolder:
		return fmt.Errorf("%s: a skill is a folder; move this to skills/NAME/%s", file, SkillFile)
	case kind != "skills" && (isFolder || len(name) == len(rest)):
		return fmt.Errorf("%s: only NAME.md files belong in %s/", file, kind)
	case !ValidName(name):
		return fmt.Errorf("%s: %q must be up to %d lower-case letters, digits and single hyphens; rename it", file, name, MaxName)
	case kind == "agents":
		agent, prompt, err := decode[Agent](file, f.Content, "description", "primary", "read-only")
		agent.Role, agent.Prompt, agent.Description = strings.TrimPrefix(name, Prefix), prompt, oneLine(agent.Description)
		p.Agents = append(p.Agents, agent)
		return checkPrompt(file, agent.Description, prompt, err)
	case kind == "commands":
		command, body, err := decode[Command](file, f.Content, "description", "argument-hint", "agent", "bare")
		command.Name, command.Body, command.Description = name, body, oneLine(command.Description)
		command.Agent = strings.TrimPrefix(command.Agent, Prefix)
		p.Commands = append(p.Commands, command)
		return checkPrompt(file, command.Description, body, err)
	}
	if len(p.Skills) == 0 || p.Skills[len(p.Skills)-1].Name != name {
		p.Skills = append(p.Skills, Skill{Name: name})
	}
	f.Path = inside
	skill := &p.Skills[len(p.Skills)-1]
	skill.Files = append(skill.Files, f)
	return nil
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func checkPrompt(file, description, body string, decodeErr error) error {
	text := description + body
	switch {
	case decodeErr != nil:
		return decodeErr
	case description == "":
		return fmt.Errorf("%s:1: add a description to the frontmatter", file)
	case body == "":
		return fmt.Errorf("%s: write the prompt below the frontmatter", file)
	case strings.Contains(text, "{env:") || strings.Contains(text, "{file:"):
		return fmt.Errorf("%s: some harnesses replace {env:...} and {file:...} with secrets, or refuse to start; reword it", file)
	}
	return nil
}
