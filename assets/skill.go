package assets

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// What the Agent Skills specification asks of a skill.
const (
	SkillFile      = "SKILL.md"
	MaxName        = 64
	MaxDescription = 1024
)

// SkillMeta is the part of a skill that a model sees before loading it.
type SkillMeta struct {
	Name        string `yaml:"name"`
	Description string `yaml:"description"`
}

// ValidName reports whether name is lower-case letters and digits, joined by single hyphens.
func ValidName(name string) bool {
	odd := func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }
	for word := range strings.SplitSeq(name, "-") {
		if word == "" || strings.ContainsFunc(word, odd) {
			return false
		}
	}
	return len(name) <= MaxName
}

// ReadSkill parses the text of a SKILL.md. file names it in errors.
func ReadSkill(file string, text []byte) (meta SkillMeta, body string, err error) {
	return decode[SkillMeta](file, text)
}

// check requires what every harness needs before it loads the skill. dir names its folder in errors.
func (s Skill) check(dir string) error {
	for _, f := range s.Files {
		if f.Path != SkillFile {
			continue
		}
		file := dir + "/" + SkillFile
		meta, _, err := ReadSkill(file, f.Content)
		switch length := utf8.RuneCountInString(strings.TrimSpace(meta.Description)); {
		case err != nil:
			return err
		case meta.Name != s.Name:
			return fmt.Errorf("%s:1: name must be the folder's name; write \"name: %s\"", file, s.Name)
		case length == 0 || length > MaxDescription:
			return fmt.Errorf("%s:1: description must say when to use the skill, in 1 to %d characters", file, MaxDescription)
		}
		return nil
	}
	return fmt.Errorf("%s: a skill needs a file named exactly %s", dir, SkillFile)
}
