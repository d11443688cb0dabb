package configfile

import "testing"

func TestJSONCRoundTrip(t *testing.T) {
	for _, src := range []string{"", "{}", "{ }\n", "// c", "{\r\n\t\"a\": 1, // c\r\n}", `{"a":1}`, "{\n  \"a\": {} // c\n}\n"} {
		d, err := Parse(JSONC, []byte(src))
		if err != nil {
			t.Fatal(err)
		}
		if err := d.Set(Path{"m", "x"}, []byte(`{"c":["a","b"],"e":{"k":"&"}}`)); err != nil {
			t.Fatal(err)
		}
		if err := d.Append(Path{"m", "l"}, []byte(`"v"`)); err != nil {
			t.Fatal(err)
		}
		t.Log(string(d.Bytes()))
		if err := d.Delete(Path{"m", "x"}); err != nil {
			t.Fatal(err)
		}
		if err := d.Remove(Path{"m", "l"}, []byte(`"v"`)); err != nil {
			t.Fatal(err)
		}
		if d.Dismantle(d.Scaffolds()); string(d.Bytes()) != src {
			t.Errorf("got %q, want %q", d.Bytes(), src)
		}
	}
}
