package configfile

import (
	"reflect"
	"strings"
	"testing"
)

// An edit is one call on a document. Paths are written with slashes, for short tables.
type edit func(*Document) error

func path(s string) Path { return strings.FieldsFunc(s, func(r rune) bool { return r == '/' }) }

func set(p, value string) edit {
	return func(d *Document) error { return d.Set(path(p), []byte(value)) }
}

func push(p, element string) edit {
	return func(d *Document) error { return d.Append(path(p), []byte(element)) }
}

func pull(p, element string) edit {
	return func(d *Document) error { return d.Remove(path(p), []byte(element)) }
}

func drop(p string) edit { return func(d *Document) error { return d.Delete(path(p)) } }

func restore(p, backup string) edit {
	return func(d *Document) error {
		from, err := Parse(d.format, []byte(backup))
		if err != nil {
			return err
		}
		return d.Restore(path(p), from)
	}
}

type editCase struct {
	name, src string
	edit      edit
	want      string
}

func runEdits(t *testing.T, format Format, cases []editCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			d := parse(t, format, c.src)
			if must(t, d, c.edit(d)); string(d.Bytes()) != c.want {
				t.Errorf("got  %q\nwant %q", d.Bytes(), c.want)
			}
		})
	}
}

const server = `{"command":"a \u0026\u0026 b","env":{"K":"v"},"args":["-y","x"]}`

func TestEditJSONC(t *testing.T) {
	runEdits(t, JSONC, []editCase{
		{"new file", "", set("s", server), "{\n  \"s\": {\n    \"command\": \"a && b\",\n    \"env\": {\n      \"K\": \"v\"\n    },\n    \"args\": [\"-y\", \"x\"]\n  }\n}\n"},
		{"comments only", "// c\n", set("k", "1"), "// c\n{\n  \"k\": 1\n}\n"},
		{"comma goes before a comment", "{\n  \"a\": 1 // c\n}", set("k", "1"), "{\n  \"a\": 1, // c\n  \"k\": 1\n}"},
		{"tabs, CRLF and trailing commas", "{\r\n\t\"a\": 1,\r\n}", set("p/k", "1"), "{\r\n\t\"a\": 1,\r\n\t\"p\": {\r\n\t\t\"k\": 1\r\n\t},\r\n}"},
		{"minified", `{"a":1}`, set("p/k", "[1, 2]"), `{"a":1,"p":{"k":[1,2]}}`},
		{"one line", `{ "a": 1 }`, set("p/k", "1"), `{ "a": 1, "p": { "k": 1 } }`},
		{"equal value", `{"a": {"x": 1.0, "y": "\u0041"}}`, set("a", `{"y":"A","x":1}`), `{"a": {"x": 1.0, "y": "\u0041"}}`},
		{"key by key", "{\n  \"x\": 1, // c\n  \"y\": 1\n}", set("", `{"z":3,"x":2}`), "{\n  \"x\": 2, // c\n  \"z\": 3\n}"},
		{"array with a comment", `{"a": [1, /* c */ 2]}`, set("a", "[1,3,4]"), `{"a": [1, /* c */ 3, 4]}`},
		{"append", "{\"a\": [\n  1\n]}", push("a", "2"), "{\"a\": [\n  1,\n  2\n]}"},
		{"append to a new array", `{"a": 1}`, push("p/l", "2"), `{"a": 1, "p": { "l": [2] }}`},
		{"remove the last equal", `{"a": [1, 2, 1]}`, pull("a", "1"), `{"a": [1, 2]}`},
		{"remove the first", `{"a": [1, 2]}`, pull("a", "1"), `{"a": [2]}`},
		{"remove what is absent", `{"a": 1}`, pull("a", "1"), `{"a": 1}`},
		{"delete what is absent", `{"a": 1}`, drop("a/b"), `{"a": 1}`},
		{"delete keeps comments", "{\n  \"a\": 1,\n  // before\n  \"s\": {\n    \"k\": 1 // inside\n  } // after\n}", drop("s"), "{\n  \"a\": 1\n  // before\n  // inside\n   // after\n}"},
		{"delete before a brace", "{\"a\": 1, // c\n\"k\": 1}", drop("k"), "{\"a\": 1 // c\n}"},
		{"restore keeps a new comment", "{\n  \"s\": [2 /* new */],\n  \"k\": 1\n}", restore("s", `{"s" : [ 1 /* old */ ]}`), "{\n  /* new */\n  \"s\" : [ 1 /* old */ ],\n  \"k\": 1\n}"},
		{"restore what was deleted", `{"k": 1}`, restore("s", `{"s":[ 1 ]}`), `{"k": 1, "s":[ 1 ]}`},
	})
}

func TestEditTOML(t *testing.T) {
	runEdits(t, TOML, []editCase{
		{"new file", "", set("mcp/s", server), "[mcp.s]\ncommand = \"a && b\"\nargs = [\"-y\", \"x\"]\n\n[mcp.s.env]\nK = \"v\"\n"},
		{"after an array of tables", "[[a]]\r\nk = 1\r\n", set("mcp/a.b/k", "1"), "[[a]]\r\nk = 1\r\n\r\n[mcp.\"a.b\"]\r\nk = 1\r\n"},
		{"existing table", "[f]\n  a = 1 # c\n\n[g]\n", set("f/k", "false"), "[f]\n  a = 1 # c\n  k = false\n\n[g]\n"},
		{"implied table", "[f.g]\n", set("f/k", "1"), "[f.g]\n\n[f]\nk = 1\n"},
		{"dotted table", "f.a = 1\nz = 1\n", set("f/k", "1"), "f.a = 1\nf.k = 1\nz = 1\n"},
		{"inline table", "f = { a = 1 }\n", set("f/k", `{"b":1}`), "f = { a = 1, k = { b = 1 } }\n"},
		{"first top-level key", "#:schema x\n# about f\n[f]\n", set("k", "1"), "#:schema x\nk = 1\n# about f\n[f]\n"},
		{"header inside a string", "a = '''\n[f]\n'''\n", set("f/k", "1"), "a = '''\n[f]\n'''\n\n[f]\nk = 1\n"},
		{"replace", "[f]\nk='a' # c\n", set("f/k", `"b"`), "[f]\nk=\"b\" # c\n"},
		{"append a table", "[[a]]\n", push("a", `{"k":1}`), "[[a]]\n\n[[a]]\nk = 1\n"},
		{"delete scattered tables", "a = 1\n\n[s]\nk = 1\n\n[mine]\n\n[s.env]\nk = 1 # c\n", drop("s"), "a = 1\n\n[mine]\n\n# c\n"},
		{"restore", "[s]\nk = 2\n# old\n\n[mine]\n", restore("s", "[ s ]\n# old\nj='1'\n"), "[ s ]\n# old\nj='1'\n\n[mine]\n"},
	})
}

func TestEditYAML(t *testing.T) {
	runEdits(t, YAML, []editCase{
		{"new file", "", set("s", server), "s:\n  command: \"a && b\"\n  env:\n    K: v\n  args:\n    - \"-y\"\n    - x\n"},
		{"the file's indent", "a:\n    b: 1\n    # c\n# d\nz: 1\n", set("a/p/k", `"no"`), "a:\n    b: 1\n    # c\n    p:\n        k: \"no\"\n# d\nz: 1\n"},
		{"blank parent", "a: # c\nz: 1\n", set("a/k", "1"), "a: # c\n  k: 1\nz: 1\n"},
		{"after kept blank lines", "a: |+\n  x\n\n", set("k", "1"), "a: |+\n  x\n\nk: 1\n"},
		{"block list", "a:\n- x\nz: 1\n", push("a", `"./v"`), "a:\n- x\n- ./v\nz: 1\n"},
		{"flow list", "a: [x] # c\n", push("a", `"v"`), "a: [x, v] # c\n"},
		{"replace a block scalar", "a: |\n  x\nz: 1\n", set("a", "2"), "a: 2\nz: 1\n"},
		{"beside an anchor", "a: &x 1\nb: *x\n", set("k", "1"), "a: &x 1\nb: *x\nk: 1\n"},
		{"delete the only member", "a: # c\n  k: 1\n", drop("a/k"), "a: {} # c\n"},
		{"delete after a dash", "a:\n- k: 1\n  l: 2\n", drop("a/0/k"), "a:\n- l: 2\n"},
	})
}

func TestRefusedEditsChangeNothing(t *testing.T) {
	deep := strings.Repeat("[", MaxDepth) + strings.Repeat("]", MaxDepth)
	for _, c := range []struct {
		format Format
		src    string
		edit   edit
		line   int
		cause  string
	}{
		{JSONC, "{\n\"permission\": \"ZZ\"}", set("permission/bash", "1"), 2, "not an object"},
		{JSONC, "{\n\"a\": {}}", push("a", "1"), 2, "not a list"},
		{JSONC, "{\"a\": {},\n\"a\": {}}", set("a/k", "1"), 2, "duplicate"},
		{JSONC, "{\"a\": 1,\n\"a\": 2}", drop("a"), 2, "duplicate"},
		{JSONC, "{\"p\": {}, \"a\": 1,\n\"a\": 2}", set("", `{"p":{"k":1},"a":3}`), 2, "duplicate"},
		{JSONC, `{"a": {}}`, set("a/k", deep), 1, "too deep"},
		{TOML, "\na = { b.c = 1 }", set("a/b/k", "1"), 2, "by hand"},
		{TOML, "\n[[a]]", push("a", "1"), 2, "by hand"},
		{YAML, "a: &x {}\nb: *x", set("a/k", "1"), 1, "anchor"},
		{YAML, "a: &x {}\nb: *x", set("b/k", "1"), 2, "anchor"},
		{YAML, "a: &x {k: 1}\nb:\n  <<: *x", drop("b/k"), 2, "merge"},
		{YAML, "a:\n  k: &x 1\nb: *x", drop("a"), 1, "by hand"},
	} {
		t.Run(c.cause, func(t *testing.T) {
			d := parse(t, c.format, c.src)
			before := d.JSON()
			checkSyntaxError(t, c.edit(d), c.line, c.cause)
			if string(d.Bytes()) != c.src || !Equal(d.JSON(), before) || len(d.Scaffolds()) > 0 {
				t.Errorf("left %q and %v", d.Bytes(), d.Scaffolds())
			}
		})
	}
}

func TestUnwritableValuesAreRefused(t *testing.T) {
	for _, e := range []edit{set("k", ""), set("k", "1 2"), set("k", `{"a":[null]}`), set("", "1"), drop("")} {
		if d := parse(t, TOML, ""); e(d) == nil {
			t.Errorf("wrote %q", d.Bytes())
		}
	}
}

func TestDismantle(t *testing.T) {
	created := []Scaffold{{Path: Path{"p"}}}
	for _, c := range []struct {
		name      string
		format    Format
		src       string
		scaffolds []Scaffold
		want      string
		inUse     bool
	}{
		{"a member of the user's", JSONC, `{"p": {"k": 1}}`, created, `{"p": {"k": 1}}`, true},
		{"a comment of the user's", JSONC, `{"p": {/* c */}}`, created, `{"p": {/* c */}}`, true},
		{"reformatted", JSONC, "{\r\n\t\"p\": {}\r\n}\r\n", append([]Scaffold{{Was: "{}"}}, created...), "{}\r\n", false},
		{"never applied", JSONC, `{"a": 1}`, created, `{"a": 1}`, false},
		{"now a scalar", JSONC, `{"p": 1}`, created, `{"p": 1}`, false},
		{"forged text", JSONC, `{"p": {}}`, []Scaffold{{Path{"p"}, `{/* x */}`}, {Path{"p"}, `{"k":1}`}, {Path{"p"}, "[]"}, {Path{"p"}, " "}}, `{"p": {}}`, false},
		{"forged index", JSONC, `{"p": [{}, 1]}`, []Scaffold{{Path: Path{"p", "0"}}}, `{"p": [{}, 1]}`, false},
		{"a key in our table", TOML, "[p]\nk = 1\n", created, "[p]\nk = 1\n", true},
		{"a comment in our table", TOML, "[p]\n# k = 1\n", created, "[p]\n# k = 1\n", true},
		{"a table after ours", TOML, "a = 1\n\n[p]\n\n[mine]\n", created, "a = 1\n\n[mine]\n", false},
		{"a comment in our map", YAML, "p: {}\n  # k: 1\n", created, "p: {}\n  # k: 1\n", true},
		{"forged blank", YAML, "p:\n  k: 1\n", []Scaffold{{Path{"p"}, " "}, {nil, " "}}, "p:\n  k: 1\n", true},
	} {
		t.Run(c.name, func(t *testing.T) {
			d := parse(t, c.format, c.src)
			left := d.Dismantle(c.scaffolds)
			if string(d.Bytes()) != c.want || c.inUse && !reflect.DeepEqual(left, c.scaffolds) || !c.inUse && left != nil {
				t.Errorf("got %q with %v left, want %q", d.Bytes(), left, c.want)
			}
		})
	}
}
