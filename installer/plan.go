// Package installer plans and applies every change that osf makes to a project or
// a home folder. A plan is a value computed from what is wanted, what the lock
// records and what is on disk. Making one writes nothing.
package installer

import (
	"slices"
	"strings"

	"osf/harnesses"
)

// Action is what a plan does with a unit, or why it does nothing.
type Action string

// The actions that change a unit.
const (
	Add     Action = "add"     // it is new
	Repair  Action = "repair"  // it is ours and has gone missing
	Update  Action = "update"  // it is untouched and the pack has moved on
	Merge   Action = "merge"   // the user's edits and the pack's both go in
	Replace Action = "replace" // the user asked for the pack's version in place of theirs
	Remove  Action = "remove"  // it is untouched and no longer wanted
	PutBack Action = "restore" // what was there before comes back from a backup
)

// The actions that leave a unit as it is.
const (
	Current  Action = "current"  // it is as wanted
	Edited   Action = "edited"   // the user's edit stays, and the pack has nothing new
	Conflict Action = "conflict" // the user's edit stays, and the pack's version waits
	Kept     Action = "kept"     // the user has their own under this name
	Left     Action = "left"     // osf would remove it, but it holds something of the user's
)

// Writes reports whether the action changes its unit.
func (a Action) Writes() bool {
	return slices.Contains([]Action{Add, Repair, Update, Merge, Replace, Remove, PutBack}, a)
}

// Change is a plan's decision about one unit.
type Change struct {
	Action Action   `json:"action"`
	Path   string   `json:"path"`
	Key    []string `json:"key,omitempty"`
	Note   string   `json:"note,omitempty"`
	// Waiting is the file that holds the pack's version of a conflict.
	Waiting string `json:"waiting,omitempty"`

	kind         harnesses.Kind
	mine, theirs []byte
}

// Name identifies the unit to people, and in Request.Answers.
func (c Change) Name() string {
	if len(c.Key) == 0 {
		return c.Path
	}
	return c.Path + "#" + strings.Join(c.Key, ".")
}

// Open reports whether an answer of New would change the unit.
func (c Change) Open() bool { return c.theirs != nil }

// Plan is everything that one run will do.
type Plan struct {
	Site harnesses.Site
	// Setup is what the site will have. After an uninstall only its harnesses are set.
	harnesses.Setup
	// Installed is the version of osf that last changed the site, or "" if none has.
	Installed string
	// Roles are those that models.json may name: the pack's, and any it has dropped.
	Roles   []string
	Changes []Change
	// Backup is the folder that holds what Apply overwrote of the user's, if anything.
	Backup string

	disk *disk
	// lock and bases are written apart from the other files, around them. interim is the lock meanwhile.
	lock, bases *file
	interim     []byte
	// made and emptied are the folders to create and to remove. Both are sorted, so parents come first.
	made, emptied []string
	// litter is what a killed run may have left beside the files that this plan lets go.
	litter    []string
	displaced []displacement
	// undoes is the backup that this plan restores.
	undoes *backup
	// withCopies plans again for a disk on which links have turned out not to work.
	withCopies func() (*Plan, error)
	ourWords   [][]byte
}

// Empty reports whether applying the plan would write nothing.
func (p *Plan) Empty() bool {
	return len(p.emptied) == 0 && !slices.ContainsFunc(p.disk.order, (*file).changed)
}

// With returns the changes that have one of these actions.
func (p *Plan) With(actions ...Action) []Change {
	var found []Change
	for _, c := range p.Changes {
		if slices.Contains(actions, c.Action) {
			found = append(found, c)
		}
	}
	return found
}

// Missing returns what the plan's choices need and this machine lacks.
func (p *Plan) Missing() []harnesses.Prerequisite {
	return slices.DeleteFunc(harnesses.Prerequisites(p.Site.Env, p.Config), func(need harnesses.Prerequisite) bool { return need.Met })
}

// Files lists the files that the plan writes or removes.
func (p *Plan) Files() []string {
	var paths []string
	for _, f := range p.disk.order {
		if f.changed() {
			paths = append(paths, p.Site.Show(f.path))
		}
	}
	slices.Sort(paths)
	return paths
}

// Wrote reports whether the value at key in the file at path, or else the whole file, is as osf writes it.
func (p *Plan) Wrote(path string, key []string) bool {
	shown := p.Site.Show(path)
	return slices.ContainsFunc(p.With(Add, Repair, Update, Merge, Replace, Current), func(c Change) bool {
		inside := len(key) >= len(c.Key) && slices.Equal(key[:len(c.Key)], c.Key)
		return c.Path == shown && inside && (c.kind == harnesses.File || c.kind == harnesses.Entry)
	})
}
