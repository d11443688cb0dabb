package harnesses

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// A Shape is what a harness accepts as a value. Shapes are plain data, which costs nothing at start.
type Shape struct {
	// Types are the accepted kinds of value. None means any.
	Types Type
	// Values are the accepted texts. With Valid there are others too, which Hint describes.
	Values Words
	Valid  func(text string) bool
	Hint   string

	// Keys are an object's known members, to which those of Extends are added.
	Keys     []Key
	Extends  *Shape
	Required Words
	// Each fits a list's elements, and the members that are not among the keys.
	Each *Shape
	// Unknown follows from a member that is not among the keys.
	Unknown *Effect

	// Choose picks the shape by looking at the value.
	Choose func(value gjson.Result) *Shape
	// Invalid follows from a misfit here or below, in place of the enclosing shape's.
	Invalid *Effect
	// Instead marks a key that does not belong here, and says what to write.
	Instead string
	// Rules marks permissions in which the last rule that matches wins.
	Rules bool
}

// Key gives one shape to the members that have any of these names.
type Key struct {
	Names Words
	Shape *Shape
}

// Type is a set of kinds of value.
type Type uint8

// The kinds of value. A Count is a whole number above zero.
const (
	Text Type = 1 << iota
	Number
	Count
	Flag
	List
	Object
)

// Member returns the shape of the known member with this name.
func (s *Shape) Member(name string) (*Shape, bool) {
	for ; s != nil; s = s.Extends {
		for _, key := range s.Keys {
			if key.Names.Has(name) {
				return key.Shape, true
			}
		}
	}
	return nil, false
}

// Names lists the members that belong in the object.
func (s *Shape) Names() []string {
	var names []string
	for ; s != nil; s = s.Extends {
		for _, key := range s.Keys {
			if key.Shape.Instead == "" {
				names = append(names, key.Names.List()...)
			}
		}
	}
	return names
}

// Words is a list of names, separated by white space.
type Words string

// List returns the names.
func (w Words) List() []string { return strings.Fields(string(w)) }

// Has reports whether name is one of the words.
func (w Words) Has(name string) bool {
	return strings.Contains(string(w), name) && slices.Contains(w.List(), name)
}

// An Effect is what a harness does about a fault. Will completes the sentence "The harness will ...".
type Effect struct {
	Harm Harm
	Will string
}

// Harm ranks effects.
type Harm uint8

// From Loss on, a fault is an error.
const (
	Tolerated Harm = iota // worth a word only if it looks like a typo
	Nuisance              // nothing that the user meant is lost
	Loss                  // a setting is lost
	Skipped               // the whole definition is lost
	Unread                // the whole file is lost
	Fatal                 // the harness does not start
)

var (
	tolerates   = &Effect{Tolerated, "ignore it"}
	ignores     = &Effect{Nuisance, "ignore it"}
	drops       = &Effect{Loss, "ignore it"}
	liftsLimits = &Effect{Loss, "give the agent every tool"}
	dropsFields = &Effect{Loss, "load the file without its frontmatter"}
	skips       = &Effect{Skipped, "skip it"}
	skipsFile   = &Effect{Unread, "ignore the whole file"}
	stops       = &Effect{Fatal, "not start"}

	usesProjects = &Effect{Nuisance, "use only the one nearest to the project"}
	listsBoth    = &Effect{Nuisance, "list both, under different names"}
)

var (
	anyValue    = &Shape{}
	textValue   = &Shape{Types: Text}
	flagValue   = &Shape{Types: Flag}
	numberValue = &Shape{Types: Number}
	countValue  = &Shape{Types: Count}
	listValue   = &Shape{Types: List}
	objectValue = &Shape{Types: Object}
	textList    = &Shape{Types: List, Each: textValue}
	textMap     = &Shape{Types: Object, Each: textValue}
	flagMap     = &Shape{Types: Object, Each: flagValue}
	filledText  = &Shape{Types: Text, Valid: isFilled, Hint: "text that is not empty"}

	// The hooks of one event, as Claude Code and those that follow it have them.
	hookGroups = &Shape{Types: List, Each: &Shape{Types: Object, Required: "hooks", Keys: []Key{{"hooks", &Shape{Types: List, Each: objectValue}}}}}

	// What people bring along from another harness's config.
	misplacedServers = &Shape{Invalid: drops, Instead: `put the servers under "mcpServers"`}
	misplacedEnv     = &Shape{Invalid: drops, Instead: `rename it to "env"`}
	misplacedRules   = &Shape{Invalid: liftsLimits, Instead: `name what the agent may use in a "tools" list`}
	misplacedMode    = &Shape{Instead: "remove it: every agent in this folder is a subagent"}
)

func isFilled(text string) bool { return strings.TrimSpace(text) != "" }
