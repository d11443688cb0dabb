package configfile

import (
	"bytes"
	"encoding/json"
	"flag"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v4"
)

var seeds = flag.Int("seeds", 400, "generated files per format in each property test")

var formats = map[string]Format{"jsonc": JSONC, "toml": TOML, "yaml": YAML}

func parse(t testing.TB, format Format, src string) *Document {
	t.Helper()
	d, err := Parse(format, []byte(src))
	if err != nil {
		t.Fatalf("%v in\n%s", err, src)
	}
	return d
}

func must(t testing.TB, d *Document, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v in\n%s", err, d.Bytes())
	}
}

// forEachFile runs check on generated files of every format.
func forEachFile(t *testing.T, check func(t *testing.T, g *generator, format Format, src string)) {
	t.Helper()
	for name, format := range formats {
		t.Run(name, func(t *testing.T) {
			for seed := range *seeds {
				g := newGenerator(seed)
				if check(t, g, format, g.file(format)); t.Failed() {
					t.Fatalf("seed %d", seed)
				}
			}
		})
	}
}

// oracle reads a file with another program than ours.
func oracle(format Format, src []byte) (meaning any, err error) {
	src = bytes.Clone(bytes.TrimPrefix(src, []byte(bom)))
	values := map[string]any{}
	switch format {
	case JSONC:
		if text(src).nextToken(0) < len(src) {
			if src, err = hujson.Standardize(append(src, '\n')); err == nil {
				err = json.Unmarshal(src, &values)
			}
		}
	case TOML:
		err = toml.Unmarshal(src, &values)
	case YAML:
		err = yaml.Unmarshal(src, &values)
	}
	if err != nil || len(values) == 0 {
		return map[string]any{}, err
	}
	if src, err = json.Marshal(values); err == nil {
		err = json.Unmarshal(src, &meaning)
	}
	return meaning, err
}

// checkMeaning compares the document's own view with the oracle's and with a fresh parse.
func checkMeaning(t *testing.T, d *Document) {
	t.Helper()
	want, err := oracle(d.format, d.Bytes())
	must(t, d, err)
	var got any
	must(t, d, json.Unmarshal(d.JSON(), &got))
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("read as %v, want %v, in\n%s", got, want, d.Bytes())
	}
	fresh := parse(t, d.format, string(d.Bytes()))
	if !slices.Equal(d.comments, fresh.comments) || !reflect.DeepEqual(d.Traits(), fresh.Traits()) {
		t.Fatalf("comments or traits are stale in\n%s", d.Bytes())
	}
}

// paths lists the nodes that satisfy keep, without looking into arrays.
func paths(n *node, p Path, keep func(*node) bool) (found []Path) {
	if keep(n) {
		found = append(found, p)
	}
	if n.kind == object {
		for _, m := range n.distinct() {
			found = append(found, paths(m, child(p, m.key), keep)...)
		}
	}
	return found
}

type addition struct {
	path    Path
	element string // empty for a member
}

// addSome makes a few additions to the file's own containers and to new parents.
func addSome(t *testing.T, g *generator, d *Document) (added []addition) {
	t.Helper()
	parents := paths(d.root, nil, func(n *node) bool { return n.kind == object || n.isBlank() })
	lists := paths(d.root, nil, func(n *node) bool { return n.kind == array && !n.implied })
	for range 1 + g.IntN(5) {
		p := parents[g.IntN(len(parents))]
		for g.IntN(3) == 0 {
			p = child(p, g.key())
			parents = append(parents, p)
		}
		a := addition{path: child(p, g.key())}
		if g.IntN(3) > 0 {
			value := g.value(2)
			must(t, d, d.Set(a.path, []byte(value)))
			if got := d.Get(a.path).Raw; !Equal([]byte(got), []byte(value)) {
				t.Fatalf("Get = %s, want %s", got, value)
			}
		} else {
			lists = append(lists, a.path)
			a.path, a.element = lists[g.IntN(len(lists))], g.pick(quote(g.key()), `{"id":`+quote(g.key())+"}")
			must(t, d, d.Append(a.path, []byte(a.element)))
		}
		added = append(added, a)
	}
	return added
}

func takeBack(t *testing.T, g *generator, d *Document, added []addition) {
	t.Helper()
	for _, i := range g.Perm(len(added)) {
		if a := added[i]; a.element == "" {
			must(t, d, d.Delete(a.path))
		} else {
			must(t, d, d.Remove(a.path, []byte(a.element)))
		}
	}
}

func TestAddingThenRemovingInAnyOrderGivesTheOriginal(t *testing.T) {
	forEachFile(t, func(t *testing.T, g *generator, format Format, src string) {
		t.Helper()
		d := parse(t, format, src)
		checkMeaning(t, d)
		added := addSome(t, g, d)
		checkMeaning(t, d)
		if format == JSONC && json.Valid([]byte(src)) && !json.Valid(d.Bytes()) {
			t.Errorf("no longer plain JSON:\n%s", d.Bytes())
		}

		lock, err := json.Marshal(d.Scaffolds())
		must(t, d, err)
		var scaffolds []Scaffold
		must(t, d, json.Unmarshal(lock, &scaffolds))
		later := parse(t, format, string(d.Bytes()))
		takeBack(t, g, later, added)
		for range 2 {
			if later.Dismantle(scaffolds); string(later.Bytes()) != src {
				t.Fatalf("got  %q\nwant %q\nfrom %q\nwith %s", later.Bytes(), src, d.Bytes(), lock)
			}
		}
	})
}

func notes(src []byte) []string {
	return slices.Sorted(slices.Values(regexp.MustCompile(`note\d+`).FindAllString(string(src), -1)))
}

// someMember picks a member of the file, or returns nil.
func someMember(g *generator, d *Document) Path {
	all := paths(d.root, nil, func(*node) bool { return true })
	return all[g.IntN(len(all))]
}

// variation is another value for a member: a new one, or the old with members dropped, changed and added.
func variation(g *generator, n *node) []byte {
	if n.kind == scalar || g.IntN(4) == 0 {
		return []byte(g.value(2))
	}
	varied := &node{kind: n.kind}
	for _, m := range append(slices.Clip(n.children()), &node{key: g.key()}) {
		if g.IntN(3) > 0 {
			next, _ := parseValue(m.key, variation(g, m))
			varied.add(next)
		}
	}
	return varied.appendJSON(nil, false)
}

func TestChangingTheUsersMembersKeepsEveryComment(t *testing.T) {
	forEachFile(t, func(t *testing.T, g *generator, format Format, src string) {
		t.Helper()
		d := parse(t, format, src)
		for range 3 {
			switch p := someMember(g, d); {
			case p == nil:
			case g.IntN(2) == 0:
				must(t, d, d.Delete(p))
			default:
				must(t, d, d.Set(p, variation(g, d.root.find(p))))
			}
			checkMeaning(t, d)
		}
		if !slices.Equal(notes(d.Bytes()), notes([]byte(src))) {
			t.Errorf("comments changed from\n%s\nto\n%s", src, d.Bytes())
		}
	})
}

func TestRestoreUndoesSet(t *testing.T) {
	forEachFile(t, func(t *testing.T, g *generator, format Format, src string) {
		t.Helper()
		backup, d := parse(t, format, src), parse(t, format, src)
		p := someMember(g, d)
		if p == nil {
			return
		}
		must(t, d, d.Set(p, variation(g, d.root.find(p))))
		forced := string(d.Bytes())
		must(t, d, d.Restore(p, backup))
		if string(d.Bytes()) != src {
			t.Errorf("%q:\ngot  %q\nwant %q\nfrom %q", p, d.Bytes(), src, forced)
		}

		// The user has written more in the meantime.
		own := map[Format]string{JSONC: "// note0\n", TOML: "# note0\n", YAML: "# note0\n"}[format]
		d = parse(t, format, own+strings.TrimPrefix(forced, bom))
		must(t, d, d.Restore(p, backup))
		if !Equal(d.JSON(), backup.JSON()) || !slices.Equal(slices.Compact(notes(d.Bytes())), notes([]byte(own+src))) {
			t.Errorf("%q:\ngot  %q\nwant %q\nfrom %q", p, d.Bytes(), own+src, forced)
		}
	})
}

func TestBlockComesAndGoesWithoutATrace(t *testing.T) {
	for seed := range 10 * *seeds {
		g := newGenerator(seed)
		var src strings.Builder
		src.WriteString(g.pick("", bom))
		for range g.IntN(8) {
			src.WriteString(g.pick("text", " ", "\n", "\n", "\r\n", "\r", "```", "~~~~", "    ", "x "+beginMarker))
		}
		checkBlockRoundTrip(t, []byte(src.String()))
	}
}

func checkBlockRoundTrip(t *testing.T, src []byte) {
	t.Helper()
	if _, found, err := Block(src); found || err != nil {
		return
	}
	const body = "one\n\n```\ntwo\n```\n"
	with, err := SetBlock(src, []byte(body))
	if got, _, _ := Block(with); err != nil || string(got) != body {
		t.Fatalf("%q: body %q, %v", with, got, err)
	}
	if got, err := DeleteBlock(with); err != nil || !bytes.Equal(got, src) {
		t.Fatalf("got %q, %v\nwant %q\nfrom %q", got, err, src, with)
	}
}
