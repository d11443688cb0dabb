package installer

import (
	"maps"
	"slices"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"osf/assets"
)

// basesFile holds the pack's version of each unit, by hash. It is committed with
// the lock, so that a fresh clone can tell the user's edits from the pack's.
const basesFile = "bases.json"

// bases maps a record's hash to the content it was made from.
type bases map[string][]byte

// readBases returns whatever can be read. A base that is lost only turns a merge into a conflict.
func readBases(f *file) bases {
	found := bases{}
	gjson.GetBytes(f.before.text(), "bases").ForEach(func(hash, content gjson.Result) bool {
		found[hash.Str] = []byte(content.Str)
		return true
	})
	return found
}

func (b bases) encode() []byte {
	size := 0
	for _, content := range b {
		size += len(content) + len(content)/8 + 64
	}
	out := append(make([]byte, 0, size), `{"version":1,"bases":{`...)
	separator := "\n"
	for _, hash := range slices.Sorted(maps.Keys(b)) {
		if content := b[hash]; utf8.Valid(content) && !assets.IsBinary(content) {
			out = gjson.AppendJSONString(append(out, separator...), hash)
			out = gjson.AppendJSONString(append(out, ':'), string(content))
			separator = ",\n"
		}
	}
	return append(out, "\n}}\n"...)
}
