package configfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func TestFormatOf(t *testing.T) {
	for path, want := range map[string]Format{"a/config.TOML": TOML, "a.yml": YAML, "a.Yaml": YAML, "a.toml/b": JSONC, ".mcp.json": JSONC} {
		if got := FormatOf(path); got != want {
			t.Errorf("FormatOf(%q) = %d, want %d", path, got, want)
		}
	}
}

func TestReadFile(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "config")
	if _, err := ReadFile(path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("missing file: %v", err)
	}
	if _, err := ReadFile(dir); !errors.Is(err, errNotRegular) {
		t.Errorf("folder: %v", err)
	}
	if err := os.WriteFile(path, []byte("{}"), 0o600); err != nil {
		t.Fatal(err)
	}
	if data, err := ReadFile(path); string(data) != "{}" {
		t.Errorf("got %q, %v", data, err)
	}
	if err := os.Truncate(path, MaxSize+1); err != nil {
		t.Fatal(err)
	}
	if _, err := ReadFile(path); !errors.Is(err, errTooLarge) {
		t.Errorf("large file: %v", err)
	}
}

func TestMeaning(t *testing.T) {
	for _, c := range []struct {
		format    Format
		src, want string
	}{
		{JSONC, "", `{}`},
		{JSONC, bom + "// only\n/* comments */", `{}`},
		{JSONC, "{// \"a\": 0,\n\"a\": [1,], \"b\": \"/*\",}", `{"a":[1],"b":"/*"}`},
		{JSONC, `{"a":1,"b":2,"\u0061":3}`, `{"a":3,"b":2}`},
		{TOML, "# only", `{}`},
		{TOML, "[s.x]\nk = 1", `{"s":{"x":{"k":1}}}`},
		{TOML, "[ 's' . \"x\" ]\nk = 1", `{"s":{"x":{"k":1}}}`},
		{TOML, "s = { x.k = 1 }", `{"s":{"x":{"k":1}}}`},
		{TOML, "[s]\nx.k = 1", `{"s":{"x":{"k":1}}}`},
		{TOML, "[[a]]\n[[a]]\n[a.b]\nk = 1", `{"a":[{},{"b":{"k":1}}]}`},
		{TOML, "z = [0x10, +1_0, inf, 1979-05-27]\na = '<\\'", `{"z":[16,10,"inf","1979-05-27"],"a":"<\\"}`},
		{YAML, "---\n# only", `{}`},
		{YAML, "z: yes\na: [True, ~, 0x10, 1.5, .inf, 2001-01-01, '1']", `{"z":"yes","a":[true,null,16,1.5,".inf","2001-01-01","1"]}`},
		{YAML, "a: >-\r\n  one\r\n  two\r\n1: b\r\n", `{"a":"one two","1":"b"}`},
		{YAML, "a: &x {k: 1, l: 1}\nb: *x\nc:\n  <<: [*x]\n  k: 2", `{"a":{"k":1,"l":1},"b":{"k":1,"l":1},"c":{"k":2,"l":1}}`},
	} {
		if got := parse(t, c.format, c.src).JSON(); string(got) != c.want {
			t.Errorf("%q reads as %s, want %s", c.src, got, c.want)
		}
	}
}

func aliasBomb() string {
	var src strings.Builder
	src.WriteString("a0: &a0 [x]\n")
	for i := range 40 {
		fmt.Fprintf(&src, "a%d: &a%d [*a%d, *a%d]\n", i+1, i+1, i, i)
	}
	return src.String()
}

func checkSyntaxError(t *testing.T, err error, line int, cause string) {
	t.Helper()
	problem, ok := errors.AsType[*SyntaxError](err)
	if !ok || problem.Line != line || !strings.Contains(problem.Reason, cause) || strings.ContainsAny(problem.Reason, "Z§") {
		t.Errorf("got %v, want line %d and %q, with no value quoted", err, line, cause)
	}
}

func TestRefusalsNameLineAndCauseButNoValue(t *testing.T) {
	const conflict = "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n"
	nested := func(levels int) string { return strings.Repeat("[", levels) + strings.Repeat("]", levels) }
	for _, c := range []struct {
		format Format
		src    string
		line   int
		cause  string
	}{
		{JSONC, "{\n\"a\": \"ZZ\"\n\"b\": 1}", 3, "expected a comma"},
		{JSONC, "{\n\"a\": ZZ}", 2, "expected a value"},
		{JSONC, "{\n\"a\": \"C:\\ZZ\"}", 2, "backslash"},
		{JSONC, "{\n\"a\": \"ZZ\n}", 2, "not closed"},
		{JSONC, "{\n\"a\": 1", 2, "ends too early"},
		{JSONC, "{,}", 1, "expected a key"},
		{JSONC, "{}\n/* ZZ", 2, "never closed"},
		{JSONC, "{}\n}", 2, "text follows"},
		{JSONC, "\n[]", 2, "not an object"},
		{JSONC, "\xff\xfe{\x00}\x00", 1, "UTF-16"},
		{JSONC, "{\x00}\x00", 1, "UTF-16"},
		{JSONC, "{\n" + conflict + "}", 2, "conflict markers"},
		{JSONC, `{"a":` + nested(MaxDepth) + "}", 1, "too deep"},
		{JSONC, strings.Repeat(" ", MaxSize+1), 1, "16 MB"},
		{TOML, bom + "a = 1\nb = ZZ", 2, "unexpected character"},
		{TOML, "a = 1\nb = 1 §", 2, "expected newline"},
		{TOML, "a = 1\na = 'ZZ'", 2, "already defined"},
		{TOML, "a = 1\rb = 1", 1, "CR alone"},
		{TOML, "a = 1\n\nb = “ZZ”", 3, "curly quotes"},
		{JSONC, "```json\n{}\n```", 1, "code fence"},
		{YAML, "a:\u00a0ZZ\nb: 1", 2, "no-break"},
		{TOML, "[a]\n[a]", 2, "already defined"},
		{TOML, "a = {}\n[a.b]", 2, "already defined"},
		{TOML, "a.b = 1\n[a]", 2, "already defined"},
		{TOML, "a = 99999999999999999999", 1, "not a valid number"},
		{TOML, "a = 1\n" + conflict, 2, "conflict markers"},
		{TOML, "a = " + nested(MaxDepth), 1, "too deep"},
		{TOML, "a = " + nested(100_000), 1, "too deep"},
		{TOML, "[" + strings.Repeat("a.", MaxDepth) + "a]", 1, "too deep"},
		{YAML, "a: 1\nb: ZZ: ZZ", 2, "in quotes"},
		{YAML, "a: 1\nb: *ZZ", 2, "no anchor"},
		{YAML, "a: 1\nb: \"ZZ\n\nc: 1\n", 2, "never closed"},
		{YAML, "a:\n\tb: 1", 2, "tabs"},
		{YAML, "a: 1\nb: \xe9Z\n", 2, "UTF-8"},
		{YAML, "a: 1\n---\nb: 1", 2, "second YAML document"},
		{YAML, "\n- ZZ", 2, "not an object"},
		{YAML, "a: 1\n" + conflict, 2, "conflict markers"},
		{YAML, "a: " + nested(MaxDepth), 1, "too deep"},
		{YAML, "a: " + nested(100_000), 1, "too deep"},
		{YAML, "a: &x " + nested(MaxDepth-1) + "\nb: [*x]", 2, "too deep"},
		{YAML, "a: &x [*x]", 1, "alias expansion"},
		{YAML, aliasBomb(), 16, "alias expansion"},
	} {
		t.Run(c.cause, func(t *testing.T) {
			_, err := Parse(c.format, []byte(c.src))
			checkSyntaxError(t, err, c.line, c.cause)
		})
	}
}

func TestGetAndLine(t *testing.T) {
	for format, src := range map[Format]string{
		JSONC: "{\n\"a.b\": {\n\"list\": [1,\n\n2]}}",
		TOML:  "\n['a.b']\nlist = [1,\n\n2]",
		YAML:  "\na.b:\n  list:\n  - 1\n  - 2",
	} {
		d := parse(t, format, src)
		for _, c := range []struct {
			path Path
			raw  string
			line int
		}{
			{Path{"a.b"}, `{"list":[1,2]}`, 2},
			{Path{"a.b", "list", "1"}, "2", 5},
			{Path{"a.b", "list", "2"}, "", 3},
			{Path{"a.b", "*", "x"}, "", 2},
		} {
			if raw, line := d.Get(c.path).Raw, d.Line(c.path); raw != c.raw || line != c.line {
				t.Errorf("%q in %q: %s on line %d, want %s on line %d", c.path, src, raw, line, c.raw, c.line)
			}
		}
	}
}

func TestTraits(t *testing.T) {
	got := parse(t, JSONC, bom+"{\n\"a\": [{\"k\": 1,\n\"k\": 2}], // c\n\"b\": [1,],\n}").Traits()
	want := Traits{BOM: true, Comment: 3, TrailingComma: 4, Duplicates: []Duplicate{{Path{"a", "0", "k"}, 3}}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if got := parse(t, JSONC, `{"a": "// ,}"}`).Traits(); !reflect.DeepEqual(got, Traits{}) {
		t.Errorf("plain JSON has %+v", got)
	}
}

func TestEqualAndCanonical(t *testing.T) {
	const want = `{"a":["&é",1,100],"b":9007199254740993}`
	if got := Canonical([]byte(` {"b": 9007199254740993, "\u0061": ["\u0026\u00e9", 1.0, 1e2]} `)); string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if !Equal([]byte(`{"a":1,"b":2}`), []byte(`{"b": 2, "a": 1}`)) {
		t.Error("key order matters")
	}
	for a, b := range map[string]string{"[1,2]": "[2,1]", "1": `"1"`, "": "null", "{}": "[]", "9007199254740993": "9007199254740992"} {
		if Equal([]byte(a), []byte(b)) {
			t.Errorf("%s equals %s", a, b)
		}
	}
}
