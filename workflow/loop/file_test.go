package loop

import (
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

const sample = `provider: omp
loop:
  start: 014
  end: 35 # inclusive
  step: 1
  item_id: "M{{counter}}"
notify:
  command: [curl, --max-time, +1.10]
prompts:
  - id: 1
    text: |
      Plan {{item_id}}.

      Then stop.
`

func parse(t testing.TB, text string) (*file, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), DefaultFile)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	f, problems := readFile(path, DefaultFile)
	return f, problems.Err()
}

func TestFileAsPeopleSaveIt(t *testing.T) {
	clean, err := parse(t, sample)
	if err != nil {
		t.Fatal(err)
	}
	if got := clean.prompts[0].id + clean.notify[2].render(nil); got != "1+1.10" || *clean.bounds.Start != 14 {
		t.Errorf("numbers lost their spelling: %q, starting at %d", got, *clean.bounds.Start)
	}
	for name, text := range map[string]string{
		"Windows":     "\ufeff" + strings.ReplaceAll(sample, "\n", "\r\n"),
		"document":    "---\n" + sample + "...\n",
		"letter case": strings.Replace(sample, "omp", "OMP", 1),
	} {
		f, err := parse(t, text)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if f.source = sample; !reflect.DeepEqual(f, clean) {
			t.Errorf("%s: read as %+v", name, f)
		}
	}
}

func TestFileFaults(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{`"M{{counter}}"`, "{{counter}}", ":6:"},
		{"step: 1", "step: 0", ":5: loop.step must be at least 1"},
		{"step: 1", "step: 1.5", ":5: loop.step must be a whole number"},
		{"  step: 1\n", "", ":2: loop.step is missing"},
		{"step: 1", "step: 1\n  step: 2", ":6:"},
		{"end: 35", "end: 3", "before the start"},
		{"--max-time", `""`, ":8: notify.command[1] is blank"},
		{"id: 1", "id: (pause)", "which is taken"},
		{sample, "", "provider is missing"},
		{sample, "- a", ":1:"},
	} {
		if _, err := parse(t, strings.Replace(sample, c.old, c.new, 1)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q gave %v, want %q", c.new, err, c.want)
		}
	}
}

func FuzzFile(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, text string) {
		file, err := parse(t, text)
		if err != nil {
			return
		}
		p := &Pass{file: file}
		if p.input.Span, err = file.bounds.span(file.step); err != nil {
			t.Fatalf("the range was accepted, but %v", err)
		}
		if problems := p.graph(0).Check(); problems != nil {
			t.Fatalf("the file was accepted, but %v", problems)
		}
	})
}

func TestSpanAgreesWithExactArithmetic(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func() int64 {
		return []int64{math.MinInt64, -3, math.MaxInt64 - 5, random.Int64() / 2}[random.IntN(4)] + random.Int64N(6)
	}
	for range 5000 {
		start, count, step := pick(), max(pick(), 1), max(pick(), 1)
		last := new(big.Int).Mul(big.NewInt(count-1), big.NewInt(step))
		last.Add(last, big.NewInt(start))
		s, err := Bounds{Start: &start, Count: &count}.span(step)
		if (err == nil) != last.IsInt64() {
			t.Fatalf("start %d, count %d, step %d: %v", start, count, step, err)
		}
		if err != nil {
			continue
		}
		end := s.counter(count - 1)
		if byEnd, _ := (Bounds{Start: &start, End: &end}).span(step); end != last.Int64() || byEnd != s {
			t.Fatalf("%+v ends at %d, want %d; by its end it is %+v", s, end, last, byEnd)
		}
	}
}

func TestFolderNamesAreSafeAndDistinct(t *testing.T) {
	seen := map[string]bool{}
	for _, id := range []string{"M14", "..", ".", "../x", "a/b", "a_b", `a\b`, "a:b", strings.Repeat("é", 300)} {
		name := folderName(id)
		if seen[name] || !filepath.IsLocal(name) || strings.ContainsAny(name, `/\:`) || name == "." || len(name) > 255 {
			t.Errorf("%q became %q", id, name)
		}
		seen[name] = true
	}
	if !seen["M14"] {
		t.Error("a safe id was changed")
	}
}
