package configfile

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// generator writes valid files that are as awkward as their format allows.
type generator struct {
	*rand.Rand
	serial int
}

func newGenerator(seed int) *generator {
	return &generator{Rand: rand.New(rand.NewPCG(uint64(seed), 0))}
}

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

// name is unique in the file, so that neither keys nor comments repeat.
func (g *generator) name(prefix string) string {
	g.serial++
	return fmt.Sprint(prefix, g.serial)
}

func (g *generator) file(format Format) string {
	var src string
	switch format {
	case JSONC:
		src = g.jsonGap() + g.pick("", g.jsonContainer("{}", 3), g.jsonContainer("{}", 2), g.jsonContainer("{}", 3)) + g.jsonGap()
	case TOML:
		src = g.tomlKeys() + g.tomlTables("", 2) + g.hashLines("")
	case YAML:
		src = g.pick("", "", "---\n") + g.hashLines("") + g.yamlMap(g.pick("", "", " "), g.IntN(4), 2) + g.hashLines("")
	}
	// A line ending after a last block scalar would become part of its value.
	if g.IntN(3) == 0 && !strings.Contains(src, "|") {
		src = strings.TrimSuffix(src, "\n")
	}
	switch g.IntN(6) {
	case 0, 1:
		src = strings.ReplaceAll(src, "\n", "\r\n")
	case 2:
		src = strings.Replace(src, "\n", "\r\n", 2)
	}
	return g.pick("", "", bom) + src
}

func (g *generator) jsonGap() string {
	var gap strings.Builder
	for range g.IntN(3) {
		comment := g.name("note") + g.pick("", ` "`, " }", `, "k": [`, " /*", " //", "  ")
		gap.WriteString(g.pick(" ", "\t", "\n", "\n  ", "\n\t", "\n\n", "//"+comment+"\n", "/*"+comment+" */", "/*\n"+comment+"\n*/"))
	}
	return gap.String()
}

func (g *generator) jsonContainer(brackets string, depth int) string {
	var members []string
	for range g.IntN(4) {
		member := g.jsonGap()
		if brackets == "{}" {
			member += `"` + g.name(g.pick("k", "a.b", "git *", `\u00e9`, "//", ":")) + `"` + g.jsonGap() + ":" + g.jsonGap()
		}
		if depth > 0 && g.IntN(2) == 0 {
			member += g.jsonContainer(g.pick("{}", "{}", "[]"), depth-1)
		} else {
			member += g.pick("1", "-2.5e3", "null", "true", `"/* no */"`, `"a\"},"`, `"\\"`, `"http://<&>"`)
		}
		members = append(members, member+g.jsonGap())
	}
	if len(members) > 0 && g.IntN(3) == 0 {
		members = append(members, "")
	}
	return brackets[:1] + strings.Join(members, ",") + g.jsonGap() + brackets[1:]
}

func (g *generator) hashComment() string {
	return "# " + g.name("note") + g.pick("", ` "`, " [x]", " k = 1", " k: 1", " ")
}

func (g *generator) lineEnd() string { return g.pick("", "", " ", " "+g.hashComment()) + "\n" }

func (g *generator) hashLines(indent string) string {
	return g.pick("", "", "", "\n", indent+g.hashComment()+"\n", g.hashComment()+"\n\n", "\n"+indent+g.hashComment()+"\n")
}

func (g *generator) tomlKeys() string {
	var lines strings.Builder
	dotted := g.name("d") + "."
	for range g.IntN(4) {
		key := g.pick(g.name("k"), g.name("k"), `"`+g.name("a.b ")+`"`, dotted+g.name("k"))
		lines.WriteString(g.hashLines("") + g.pick("", "", "\t") + key + g.pick(" = ", "=") + g.pick(
			"1", "0xff", "1_000.5", "true", "1979-05-27", `"# no"`, `'C:\x'`, "\"\"\"\n[no]\n# no\n\"\"\"",
			"[]", "[ ]", `["a", 1]`, "[\n  1,"+g.lineEnd()+"  [2],\n]", "[\n  1"+g.lineEnd()+"]", "[\n]",
			"{}", "{ a = 1 }", "{a={b=[]}}",
		) + g.lineEnd())
	}
	return lines.String()
}

func (g *generator) tomlTables(prefix string, depth int) string {
	var tables strings.Builder
	for range g.IntN(depth + 1) {
		name := prefix + g.pick(g.name("t"), `"`+g.name("/a b")+`"`)
		switch g.IntN(5) {
		case 0:
			tables.WriteString(g.hashLines("") + "[[" + name + "]]\n" + g.tomlKeys() + "[[" + name + "]]\n" + g.tomlKeys())
		case 1:
			tables.WriteString(g.tomlTables(name+".", depth-1))
		default:
			tables.WriteString(g.hashLines("") + g.pick("[", "  [ ") + name + "]" + g.lineEnd() + g.tomlKeys() + g.tomlTables(name+".", depth-1))
		}
	}
	return tables.String()
}

func (g *generator) yamlMap(indent string, size, depth int) string {
	var lines strings.Builder
	for range size {
		inner := indent + g.pick("  ", "    ")
		lines.WriteString(indent + g.pick(g.name("k"), `"`+g.name("a: #")+`"`, g.name("é b")) + ":")
		switch choice := g.IntN(8); {
		case choice < 2 && depth > 0:
			lines.WriteString(g.lineEnd() + g.hashLines(inner) + g.yamlMap(inner, 1+g.IntN(3), depth-1))
		case choice == 2:
			lines.WriteString(g.lineEnd())
			dash := g.pick(indent, inner) + "- "
			for range 1 + g.IntN(3) {
				lines.WriteString(dash + g.pick("a", `"- b"`, "[1]", "k: v") + g.lineEnd())
			}
		case choice == 3:
			lines.WriteString(g.pick(" |", " >-") + g.lineEnd() + inner + "text\n\n" + inner + "# no: comment\n" + g.pick("", "\n"))
			continue
		default:
			lines.WriteString(g.pick("", " 1", " ~", " a#b", " 'it''s # no'", ` "a\" # no"`, " two\n"+inner+"lines", " !!str 1",
				" {}", " []", "  { }", " [a, b]", " {a: 1}", " [\n"+inner+"a,"+g.lineEnd()+inner+"]") + g.lineEnd())
		}
		lines.WriteString(g.hashLines(indent))
	}
	return lines.String()
}

// value is JSON that every format can hold.
func (g *generator) value(depth int) string {
	var members []string
	switch choice := g.IntN(4); {
	case depth > 0 && choice == 0:
		for range g.IntN(3) {
			members = append(members, g.value(depth-1))
		}
		return "[" + strings.Join(members, ",") + "]"
	case depth > 0 && choice == 1:
		for range g.IntN(4) {
			members = append(members, quote(g.key())+":"+g.value(depth-1))
		}
		return "{" + strings.Join(members, ",") + "}"
	}
	return g.pick("1", "-0.5", "false", `""`, `"no"`, `"1"`, `"a && b"`, `"x: #y"`, `"two\nlines"`, `"é\t\"\\"`, `"./a/b"`, `"${KEY}"`)
}

func (g *generator) key() string { return g.name(g.pick("new", "osf:", "v2.", "git *", `"`, "", "#")) }
