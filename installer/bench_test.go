package installer

import (
	"fmt"
	"strings"
	"testing"
)

// bigPack returns a team pack of n skills, each about as long as a built-in one.
func bigPack(n int) tree {
	files := tree{}
	for i := range n {
		name := fmt.Sprintf("skill-%d", i)
		files["pack/skills/"+name+"/SKILL.md"] = skillText(name, strings.Repeat("Step "+name+": check the result before going on.\n", 50))
	}
	return files
}

// bigConfig returns a config file of about size bytes.
func bigConfig(size int) tree {
	var text strings.Builder
	text.WriteString("{\n  \"mcp\": {\n")
	for i := 0; text.Len() < size; i++ {
		fmt.Fprintf(&text, "    // server %d\n    \"s%d\": {\"type\": \"local\", \"command\": [\"run\", \"--id\", \"%d\"]},\n", i, i, i)
	}
	return tree{".opencode/opencode.jsonc": text.String() + "  }\n}\n"}
}

func benchmarkSizes(b *testing.B, run func(b *testing.B, s testSite, request Request)) {
	b.Helper()
	inputs := []struct {
		name  string
		files func() tree
	}{
		{"builtin", func() tree { return nil }},
		{"skills=100", func() tree { return bigPack(100) }},
		{"skills=1000", func() tree { return bigPack(1000) }},
		{"skills=5000", func() tree { return bigPack(5000) }},
		{"config=500KB", func() tree { return bigConfig(500 << 10) }},
		{"config=5MB", func() tree { return bigConfig(5 << 20) }},
	}
	for _, input := range inputs {
		b.Run(input.name, func(b *testing.B) {
			s := newSite(b, input.files())
			request := Request{Harnesses: []string{"opencode"}}
			if strings.HasPrefix(input.name, "skills") {
				request.Packs = []string{s.Path("pack")}
			}
			b.ReportAllocs()
			run(b, s, request)
		})
	}
}

func BenchmarkInstall(b *testing.B) {
	benchmarkSizes(b, func(b *testing.B, s testSite, request Request) {
		b.Helper()
		for b.Loop() {
			s.install(request)
			b.StopTimer()
			s.uninstall()
			b.StartTimer()
		}
	})
}

func BenchmarkNothingToDo(b *testing.B) {
	benchmarkSizes(b, func(b *testing.B, s testSite, request Request) {
		b.Helper()
		s.install(request)
		for b.Loop() {
			if !s.install(Request{}).Empty() {
				b.Fatal("the re-run wrote something")
			}
		}
	})
}

func BenchmarkUninstall(b *testing.B) {
	benchmarkSizes(b, func(b *testing.B, s testSite, request Request) {
		b.Helper()
		for b.Loop() {
			b.StopTimer()
			s.install(request)
			b.StartTimer()
			s.uninstall()
		}
	})
}
