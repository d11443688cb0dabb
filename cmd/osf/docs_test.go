package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

const repository = "../.."

// A page is one Markdown file of the manual.
type page struct{ name, text string }

func manual(t *testing.T) []page {
	t.Helper()
	var pages []page
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/*/*.md"} {
		for _, path := range must(filepath.Glob(filepath.Join(repository, pattern))) {
			pages = append(pages, page{filepath.ToSlash(must(filepath.Rel(repository, path))), string(must(os.ReadFile(path)))})
		}
	}
	if len(pages) == 0 {
		t.Fatal("the manual has no pages")
	}
	return pages
}

var codeBlock = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")

func (p page) blocks(language string) []string {
	var blocks []string
	for _, match := range codeBlock.FindAllStringSubmatch(p.text, -1) {
		if match[1] == language {
			blocks = append(blocks, match[2])
		}
	}
	return blocks
}

// find returns the first group of each match outside code blocks.
func (p page) find(pattern string) []string {
	var found []string
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(codeBlock.ReplaceAllString(p.text, ""), -1) {
		found = append(found, match[1])
	}
	return found
}

// anchors names the headings as GitHub does.
func (p page) anchors() []string {
	anchors := p.find(`(?m)^#+ (.*)`)
	for i, heading := range anchors {
		anchors[i] = strings.ReplaceAll(regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
	}
	return anchors
}

func TestManualLinksLeadSomewhere(t *testing.T) {
	for _, p := range manual(t) {
		for _, link := range p.find(`\]\(([^):]+)\)`) {
			file, anchor, _ := strings.Cut(link, "#")
			target := filepath.Join(repository, p.name)
			if file != "" {
				target = filepath.Join(filepath.Dir(target), file)
			}
			if text, err := os.ReadFile(target); err != nil {
				t.Errorf("%s links to %s: %v", p.name, link, err)
			} else if anchor != "" && !slices.Contains(page{text: string(text)}.anchors(), anchor) {
				t.Errorf("%s links to %s, which has no such heading", p.name, link)
			}
		}
	}
}

func TestManualNamesRealCommandsAndFlags(t *testing.T) {
	for _, p := range manual(t) {
		for _, mention := range p.find("`(osf [^`]*)`") {
			checkMention(t, p.name, mention)
		}
	}
}

func TestEveryCommandHasExamples(t *testing.T) {
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		examples := regexp.MustCompile(`(?m)\bosf\b.*?(  |$)`).FindAllString(cmd.Example, -1)
		if len(examples) == 0 && !cmd.Hidden {
			t.Errorf("%s --help shows no example", cmd.CommandPath())
		}
		for _, example := range examples {
			checkMention(t, cmd.CommandPath()+" --help", example)
		}
		for _, sub := range cmd.Commands() {
			visit(sub)
		}
	}
	visit(new(app).rootCommand())
}

// checkMention requires that the command and the flags of a command line exist. Its other words may be placeholders.
func checkMention(t *testing.T, where, line string) {
	t.Helper()
	line, _, _ = strings.Cut(regexp.MustCompile(`"[^"]*"|'[^']*'`).ReplaceAllString(line, "TEXT"), " | ")
	root := new(app).rootCommand()
	root.InitDefaultCompletionCmd()
	cmd, words, _ := root.Find(strings.Fields(strings.TrimRight(line, ") "))[1:])
	cmd.InitDefaultHelpFlag()
	cmd.InitDefaultVersionFlag()
	if len(words) > 0 && cmd.HasSubCommands() && regexp.MustCompile(`^[a-z][a-z-]*$`).MatchString(words[0]) {
		t.Errorf("%s: %q: %s has no command %s", where, line, cmd.CommandPath(), words[0])
	}
	for _, flag := range regexp.MustCompile(`[ \[]--([a-z-]+)`).FindAllStringSubmatch(line, -1) {
		if cmd.Flag(flag[1]) == nil {
			t.Errorf("%s: %q: %s has no flag --%s", where, line, cmd.CommandPath(), flag[1])
		}
	}
}
