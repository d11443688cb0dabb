package git

import (
	"context"
	"strconv"
	"strings"
)

// maxPatch is how many bytes of a patch a Diff holds.
const maxPatch = 2 << 20

// A Diff is the difference between two trees.
type Diff struct {
	Files []FileChange `json:"files"`
	// Patch is in git's unified format. Truncated says that its end was cut off.
	Patch     string `json:"patch"`
	Truncated bool   `json:"truncated"`
}

// A FileChange counts the changed lines of a file. A binary file has none.
type FileChange struct {
	Path      string `json:"path"`
	Additions int    `json:"additions"`
	Deletions int    `json:"deletions"`
}

// Stats are the totals of a Diff.
type Stats struct {
	Files     int `json:"files"`
	Additions int `json:"additions"`
	Deletions int `json:"deletions"`
}

// Stats adds up the files.
func (d Diff) Stats() Stats {
	stats := Stats{Files: len(d.Files)}
	for _, file := range d.Files {
		stats.Additions += file.Additions
		stats.Deletions += file.Deletions
	}
	return stats
}

// Show returns what a commit changes.
func Show(ctx context.Context, dir, commit string) (Diff, error) {
	return worktree{dir: dir}.diff(ctx, commit+"^", commit)
}

func (w worktree) diff(ctx context.Context, from, to string) (Diff, error) {
	output, err := w.run(ctx, "", "diff-tree", "-r", "-z", "--numstat", "--patch", from, to)
	counts, patch, _ := strings.Cut(output, "\x00\x00")
	diff := Diff{Files: []FileChange{}, Patch: patch, Truncated: len(patch) > maxPatch}
	if diff.Truncated {
		diff.Patch = strings.Clone(patch[:strings.LastIndexByte(patch[:maxPatch], '\n')+1])
	}
	for entry := range strings.SplitSeq(counts, "\x00") {
		if fields := strings.SplitN(entry, "\t", 3); len(fields) == 3 {
			file := FileChange{Path: strings.Clone(fields[2])}
			file.Additions, _ = strconv.Atoi(fields[0])
			file.Deletions, _ = strconv.Atoi(fields[1])
			diff.Files = append(diff.Files, file)
		}
	}
	return diff, err
}
