package harnesses

import "slices"

// Kind is the extent of a unit.
type Kind string

// The kinds of unit.
const (
	File    Kind = "file"    // a whole file
	Link    Kind = "link"    // a symbolic link to a folder; Content is that folder's absolute path
	Entry   Kind = "entry"   // the value at Key in a config file
	Element Kind = "element" // one element of the list at Key in a config file
	Block   Kind = "block"   // osf's marked block in a Markdown file
)

// Location is a file and, in a config file, a key.
type Location struct {
	Path string
	Key  []string
}

// Equal reports whether both name the same place.
func (l Location) Equal(other Location) bool {
	return l.Path == other.Path && slices.Equal(l.Key, other.Key)
}

// Unit is the smallest thing that osf owns: it is installed, upgraded and removed as one.
type Unit struct {
	Kind Kind
	Location
	// Content is JSON for entries and elements, whatever the file's format.
	Content    []byte
	Executable bool
	// Rivals are the other locations at which the harness would find an entry
	// of this name. If one is in use, the unit belongs there instead.
	Rivals []Location
	// Shadows is an entry that the harness reads too, and that this one would hide.
	// While the user has a version of their own there, this one is left out.
	Shadows Location
	// Anchor is the path of the file that this one supports. Where that file is the user's, this one is left out.
	Anchor string
	// OnlyInNewFile keeps the entry out of a file that osf did not create.
	OnlyInNewFile bool
}
