package harnesses

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"
)

// Rules is what a harness accepts, and how it is asked what it loaded. It has
// one edition for each major version that reads files differently, oldest first.
type Rules []Edition

// Edition describes how one major version of a harness reads its files.
type Edition struct {
	// Version follows the harness's title where there are several editions.
	Version string
	// Banner starts the output of --version, in all editions but the first.
	Banner string

	// Sources lists what it reads, from lowest rank to highest.
	Sources      func(View) []Source
	Instructions Instructions
	Servers      ServerRules
	DefaultAgent DefaultAgentRules
	// Replaces is a key whose text in a higher layer silently takes the place of a lower layer's.
	Replaces string
	// Steps lists what the user must still do before the project loads.
	Steps func(v View, project []Definition) []Step

	// List asks the program what it loaded.
	List func(context.Context, Probe) (Loaded, error)
	// Models asks it for its model ids, where the harness's ListModels will not do.
	Models func(context.Context, Probe) ([]string, error)
}

// View is what rules may know of a site.
type View struct {
	Site
	// UserDir and ProjectDir are the harness's own folders. A global site has no ProjectDir.
	UserDir, ProjectDir string
	// Value reads from a config file. One that is missing or broken is empty.
	Value func(path string, key ...string) gjson.Result
}

// View returns the harness's view of site, which reads config files through value.
func (h *Harness) View(site Site, value func(path string, key ...string) gjson.Result) View {
	v := View{Site: site, UserDir: h.Layout(site.GlobalSite()).Dir, Value: value}
	if !site.Global {
		v.ProjectDir = h.Layout(site).Dir
	}
	return v
}

// own returns the user's folder, and then the project's.
func (v View) own() []string {
	if v.Global {
		return []string{v.UserDir}
	}
	return []string{v.UserDir, v.ProjectDir}
}

// upward returns the project's folder and its parents, the outermost first. They end at the git root if inGit.
func (v View) upward(inGit bool) []string {
	var dirs []string
	for dir := v.Root; !v.Global && !slices.Contains(dirs, dir); dir = filepath.Dir(dir) {
		if dirs = append(dirs, dir); inGit && exists(filepath.Join(dir, ".git")) {
			break
		}
	}
	slices.Reverse(dirs)
	return dirs
}

// listed returns the texts of the lists at key, in all of files.
func (v View) listed(files []string, key ...string) []string {
	var all []string
	for _, file := range files {
		all = append(all, texts(v.Value(file, key...))...)
	}
	return all
}

// roots returns the home folder, and then the project's folders within its repository.
func (v View) roots() []string { return append([]string{v.Home}, v.upward(true)...) }

// A Source is a config file, or a folder of definitions: it has a Config or a Folder.
type Source struct {
	Path   string
	Config *ConfigRules
	Folder *FolderRules
	// Variable holds the config's text, in place of a file.
	Variable string
	// Foreign marks another harness's folder, from which this one takes what it can use.
	Foreign bool
}

// paths joins each of dirs to each of names.
func paths(dirs []string, names ...string) []string {
	var all []string
	for _, dir := range dirs {
		for _, name := range names {
			all = append(all, filepath.Join(dir, name))
		}
	}
	return all
}

func (c *ConfigRules) at(files ...string) []Source { return sources(Source{Config: c}, files) }
func (f *FolderRules) at(dirs ...string) []Source  { return sources(Source{Folder: f}, dirs) }

func (f *FolderRules) borrowed(dirs ...string) []Source {
	return sources(Source{Folder: f, Foreign: true}, dirs)
}

func sources(like Source, paths []string) []Source {
	var all []Source
	for _, like.Path = range paths {
		if filepath.IsAbs(like.Path) {
			all = append(all, like)
		}
	}
	return all
}

// Category is a kind of thing that users define.
type Category string

// The categories, as messages name them.
const (
	Agents     Category = "agent"
	Commands   Category = "command"
	Skills     Category = "skill"
	MCPServers Category = "MCP server"
)

// ConfigRules is how a harness reads a config file.
type ConfigRules struct {
	// Shape is nil for a file that the harness keeps its own state in.
	Shape    *Shape
	Sections []Section
	// Unparsable follows from a syntax error, and Invalid from a value that does not fit its shape.
	Unparsable, Invalid *Effect
	Refuses             Liberty
	// MissingFile follows from a {file:} without its file. It is nil where {file:} and {env:} mean nothing.
	MissingFile *Effect
	// Unescaped is whether a variable's value goes into the JSON as it is.
	Unescaped bool
	// Personal marks a project file that is not meant to be committed.
	Personal bool
}

// Liberty is a set of the ways in which a file may depart from plain JSON.
type Liberty uint8

// The liberties.
const (
	Comments Liberty = 1 << iota
	TrailingCommas
	ByteOrderMark
	Emptiness
)

// A Section is an object in a config file whose members are definitions, by name.
type Section struct {
	Category Category
	Key      []string
	Shape    *Shape
	// Except are the members that are settings instead.
	Except Words
	// Model is the gjson path of an agent's model, if not "model".
	Model string
	// Amends is whether a member only changes a definition made elsewhere.
	Amends bool
}

// FolderRules is how a harness reads a folder that has one definition in each file.
type FolderRules struct {
	Category Category
	// Extension is that of the files. Skills have none: each is a folder with a SKILL.md.
	Extension string
	// Flat is whether subfolders go unread, and Ignored starts the names of files that do.
	Flat    bool
	Ignored string
	// Named is whether a name field beats the path. Separator joins a path's parts, if not "/".
	Named     bool
	Separator string

	// Shape fits the frontmatter, or the whole of a TOML file.
	Shape               *Shape
	Unparsable, Invalid *Effect
	Repair              Repair
	// OpenEnded is whether frontmatter that is never closed runs to the end of the file.
	OpenEnded bool
	// Refuses can hold ByteOrderMark. NoLinks is whether a file that is a symbolic link is skipped.
	Refuses Liberty
	NoLinks bool

	// Twice follows when two files differ but have one name, or with NoCopies even when they are the same.
	Twice    *Effect
	NoCopies bool
	// Namespaces is whether a skill may be called "group:name", to serve as a command.
	Namespaces bool
}

// Repair is how far a harness goes to read frontmatter that is not valid YAML.
type Repair uint8

// Each repair includes the ones before it.
const (
	NoRepair     Repair = iota
	QuoteColons         // a value that holds a colon is text
	QuoteSymbols        // so is any value that YAML would trip over, and a key may be repeated
	SplitLines          // each "key: value" line stands alone
)

// Instructions describes the text that a harness sends with every request.
type Instructions struct {
	// Files lists paths and glob patterns.
	Files func(View) []string
	// Key is the setting in which the user lists some of them.
	Key string
	// Imports is whether a line "@path" includes another file.
	Imports bool
	// Past follows when a project's file has more than Limit bytes.
	Limit func(View) int
	Past  *Effect
}

// firstOf returns, for each of dirs, the first of names that exists there.
func firstOf(dirs []string, names ...string) []string {
	var found []string
	for _, dir := range dirs {
		candidates := paths([]string{dir}, names...)
		if i := slices.IndexFunc(candidates, exists); i >= 0 {
			found = append(found, candidates[i])
		}
	}
	return found
}

// DefaultAgentRules describes the setting that chooses the main agent.
type DefaultAgentRules struct {
	Key string
	// BuiltIn are the agents it can name without a definition.
	BuiltIn Words
	// HasModes is whether "mode: subagent" keeps an agent from being the main one.
	HasModes bool
	// Unusable follows from a name that is unknown, or belongs to a subagent.
	Unusable *Effect
}

// ServerRules is how a harness starts MCP servers.
type ServerRules struct {
	// Environment and Headers are the keys of an entry that hold them.
	Environment, Headers string
	References           Reference
	// Merges is whether entries of one name are combined key by key, and Whole the shape of the result.
	Merges bool
	Whole  *Shape
	// Off lists the servers that are switched off outside their entries.
	Off func(View) []string
	// Inherits are the only variables that a server gets from the harness. None means all.
	Inherits Words
}

// Reference is a set of the ways to refer to an environment variable.
type Reference uint8

// The spellings of a reference.
const (
	EnvBraces    Reference = 1 << iota // {env:NAME}
	DollarBraces                       // ${NAME} and ${NAME:-default}
	Dollar                             // $NAME
)

// A Definition is an agent, command, skill or server, and the file that defines it.
type Definition struct {
	Category   Category
	Name, Path string
}

// A Step is something that only the user may do, such as trusting a folder.
type Step struct {
	// Undone says what has not happened, and Do how to do it.
	Undone, Do string
	Until      *Effect
	// Hides is whether the harness lists nothing of the project meanwhile.
	Hides bool
	// AnyScope is whether a global install needs it too.
	AnyScope bool
}
