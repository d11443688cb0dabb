package configfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"testing"
)

func FuzzJSONC(f *testing.F) { fuzzFormat(f, JSONC) }
func FuzzTOML(f *testing.F)  { fuzzFormat(f, TOML) }
func FuzzYAML(f *testing.F)  { fuzzFormat(f, YAML) }

// fuzzFormat checks that any bytes are either refused with a line, or read and edited without loss.
func fuzzFormat(f *testing.F, format Format) {
	f.Helper()
	for seed := range 20 {
		f.Add([]byte(newGenerator(seed).file(format)), seed)
	}
	f.Add([]byte("a: &x {b: [c: d]}\ne: *x\nf:\n  <<: *x\n? g\n: h\n"), 0)
	f.Fuzz(func(t *testing.T, src []byte, seed int) {
		d, err := Parse(format, src)
		if err != nil {
			if problem, ok := errors.AsType[*SyntaxError](err); !ok || problem.Line < 1 {
				t.Fatalf("not a syntax error with a line: %v", err)
			}
			return
		}
		if !json.Valid(d.JSON()) {
			t.Fatalf("JSON() = %s", d.JSON())
		}
		d.Traits()

		g := newGenerator(seed)
		member := someMember(g, d)
		if p := child(member, "added by the test"); d.Set(p, []byte(g.value(2))) == nil {
			later := parse(t, format, string(d.Bytes()))
			must(t, later, later.Delete(p))
			later.Dismantle(d.Scaffolds())
			d = later
		}
		if !bytes.Equal(d.Bytes(), src) {
			t.Fatalf("%q: got %q, want %q", member, d.Bytes(), src)
		}

		// These may be refused, but never leave a file that reads otherwise than the document says.
		_ = d.Set(member, variation(g, d.root.find(member)))
		_ = d.Delete(someMember(g, d))
		_ = d.Restore(member, parse(t, format, string(src)))
		if fresh := parse(t, format, string(d.Bytes())); !bytes.Equal(fresh.JSON(), d.JSON()) {
			t.Fatalf("%q reads as %s, not %s", d.Bytes(), fresh.JSON(), d.JSON())
		}
	})
}

func FuzzBlock(f *testing.F) {
	for _, src := range []string{"", "a", bom + "a\r\n", "a\n\n```\nb", beginMarker + "\n" + endMarker} {
		f.Add([]byte(src))
	}
	f.Fuzz(checkBlockRoundTrip)
}
