package settings

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// ConfigFile is the name of the file that records the user's choices.
const ConfigFile = "config.json"

// Option is a feature that --with and --without switch.
type Option string

// The options. Each is a top-level object of config.json with an "enabled" key.
const (
	Engram       Option = "engram"
	Graphify     Option = "graphify"
	DefaultAgent Option = "default-agent"
	Runtime      Option = "runtime"
	ChatHooks    Option = "chat-hooks"
)

// defaultQueryBudget is the number of tokens that one graphify query may return.
const defaultQueryBudget = 1500

// OptionNames lists every option.
func OptionNames() []string {
	return []string{string(Engram), string(Graphify), string(DefaultAgent), string(Runtime), string(ChatHooks)}
}

// Purpose says in a few words what the option gives.
func (o Option) Purpose() string {
	return map[Option]string{
		Engram:       "memory that lasts from one session to the next",
		Graphify:     "a graph of the code for agents to query",
		DefaultAgent: "start every session with osf's orchestrator",
		Runtime:      "gated sessions and workflows, served by osf",
		ChatHooks:    "a review of the work when a prompt has #workflow",
	}[o]
}

// Config is the content of config.json.
type Config struct {
	Harnesses   []string
	MCP         []string // presets
	Without     []string // skills left out
	Packs       []string // folders laid over the built-in pack, with forward slashes
	Options     map[Option]bool
	QueryBudget int
	Review      Review
}

// Known holds the names that settings may use. A nil list accepts any name.
type Known struct {
	Harnesses []string
	MCP       []string
	Roles     []string
}

// On reports whether an option is enabled. Only the runtime is on until chosen.
func (c Config) On(option Option) bool {
	on, chosen := c.Options[option]
	return on || !chosen && option == Runtime
}

// Describe returns a line for each kind of choice that has been made, harnesses aside.
func (c Config) Describe() []string {
	var lines []string
	add := func(label string, names []string) {
		if len(names) > 0 {
			lines = append(lines, label+": "+strings.Join(names, ", "))
		}
	}
	add("options", slices.DeleteFunc(OptionNames(), func(name string) bool { return !c.On(Option(name)) }))
	add("MCP servers", c.MCP)
	add("packs", c.Packs)
	add("without", c.Without)
	return lines
}

// ReadConfig reads config.json. file names it in problems.
func ReadConfig(file string, doc Document, known Known) (Config, Problems) {
	r := &reader{file: file, doc: doc}
	c := Config{Options: map[Option]bool{}, QueryBudget: defaultQueryBudget, Review: Review{Agent: defaultReviewAgent, Max: defaultMaxReviews}}
	r.root(append(OptionNames(), "harnesses", "mcp", "without", "packs"), func(name string, n node) {
		switch name {
		case "harnesses":
			c.Harnesses = r.names(n, "harness", known.Harnesses)
		case "mcp":
			c.MCP = r.names(n, "MCP preset", known.MCP)
		case "without":
			c.Without = r.names(n, "skill", nil)
		case "packs": // a path typed on Windows must serve teammates too
			c.Packs = r.list(n, func(item node) string { return strings.ReplaceAll(item.Str, `\`, "/") })
		default:
			c.readOption(r, Option(name), n)
		}
	})
	return c, r.problems
}

func (c *Config) readOption(r *reader, option Option, n node) {
	keys := []string{"enabled"}
	switch option {
	case Graphify:
		keys = append(keys, "query_budget")
	case ChatHooks:
		keys = append(keys, reviewAgentKey, maxReviewsKey)
	}
	r.fields(n, keys, func(name string, n node) {
		switch {
		case name == "enabled" && n.IsBool():
			c.Options[option] = n.Bool()
		case name == "enabled":
			r.report(n, n.name()+" must be true or false", "write it without quotes")
		case name == reviewAgentKey:
			c.Review.readAgent(r, n)
		case name == maxReviewsKey:
			r.count(n, &c.Review.Max)
		default:
			r.count(n, &c.QueryBudget)
		}
	})
}

// Entries returns the values that store c.
func (c Config) Entries() []Entry {
	entries := append(header(ConfigFile),
		listEntry("harnesses", c.Harnesses),
		listEntry("mcp", c.MCP),
		listEntry("without", c.Without),
		listEntry("packs", c.Packs),
	)
	for _, name := range OptionNames() {
		entries = append(entries, Entry{[]string{name, "enabled"}, strconv.AppendBool(nil, c.On(Option(name)))})
	}
	return append(entries, Entry{[]string{string(Graphify), "query_budget"}, []byte(strconv.Itoa(c.QueryBudget))})
}

// SchemaFile returns the name of the JSON Schema that lies beside a settings file, for editors.
func SchemaFile(name string) string { return strings.TrimSuffix(name, ".json") + ".schema.json" }

func header(name string) []Entry {
	return []Entry{
		{[]string{"$schema"}, []byte(strconv.Quote("./" + SchemaFile(name)))},
		{[]string{"version"}, []byte(strconv.Itoa(Version))},
	}
}

func listEntry(key string, items []string) Entry {
	value, _ := json.Marshal(append([]string{}, items...)) // strings always encode
	return Entry{[]string{key}, value}
}
