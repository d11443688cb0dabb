package configfile

import (
	"fmt"
	"strings"
	"testing"
)

// projectHistory is a file of about the given size, shaped like a harness's record of past projects.
func projectHistory(format Format, size int) []byte {
	shape := map[Format]struct{ head, entry, tail string }{
		JSONC: {"{\n  \"projects\": {\n", "    \"/src/p%d\": {\n      \"trusted\": true,\n      \"cost\": 0.25,\n      \"history\": [%q]\n    },\n", "    \"last\": {}\n  }\n}\n"},
		TOML:  {"", "[projects.\"/src/p%d\"]\ntrusted = true\ncost = 0.25\nhistory = [%q]\n\n", ""},
		YAML:  {"projects:\n", "  /src/p%d:\n    trusted: true\n    cost: 0.25\n    history: [%q]\n", ""},
	}[format]
	src := []byte(shape.head)
	for i := 0; len(src) < size; i++ {
		src = fmt.Appendf(src, shape.entry, i, strings.Repeat("make the tests pass ", 8))
	}
	return append(src, shape.tail...)
}

// BenchmarkInstall parses a file, then looks up and sets 20 entries.
func BenchmarkInstall(b *testing.B) {
	for _, name := range []string{"jsonc", "toml", "yaml"} {
		for _, size := range []int{5_000, 500_000, 5_000_000} {
			b.Run(fmt.Sprintf("%s/%dKB", name, size/1000), func(b *testing.B) {
				src := projectHistory(formats[name], size)
				b.ReportAllocs()
				for b.Loop() {
					d, err := Parse(formats[name], src)
					must(b, d, err)
					for i := range 20 {
						if p := (Path{"mcpServers", fmt.Sprint("server", i)}); !d.Get(p).Exists() {
							must(b, d, d.Set(p, []byte(`{"command":"npx","args":["-y","server"]}`)))
						}
					}
				}
			})
		}
	}
}

func BenchmarkParseFrontmatter(b *testing.B) {
	src := []byte("name: review\ndescription: Use when a change is ready and needs a second look before it is merged.\n")
	b.ReportAllocs()
	for b.Loop() {
		d, err := Parse(YAML, src)
		must(b, d, err)
	}
}
