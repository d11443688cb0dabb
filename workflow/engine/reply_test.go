package engine

import (
	"encoding/json"
	"strings"
	"testing"
)

func objectCases() map[string]string {
	return map[string]string{
		`{"a":1}`: `{"a":1}`,
		"Here:\r\n```json\r\n{\"a\":{\"b\":\"}\"}}\r\n```\r\nDone.": `{"a":{"b":"}"}}`,
		`The shape is {"a":0}, and mine is {"a":1}.`:                `{"a":1}`,
		`func f() { return } gives {"a":1}, see {x}`:                `{"a":1}`,
		`{"a":1} and I left func main() {} alone`:                   `{"a":1}`,
		`{}`:                                       `{}`,
		"Not {\"a\": ...} but\n\n{\"a\":1}":        `{"a":1}`,
		"A line {\"a\": 1,\n\nthen\n{\"a\":2}":     `{"a":2}`,
		`{"passed":false,"last":{"passed":true}`:   "",
		`{"passed":false,"last":{"passed":true},}`: "",
		`{passed:false,last:{"passed":true}}`:      "",
		`[{"passed":false},{"passed":true}]`:       "",
		`Was {"passed":true}, now {"passed":fal`:   "",
		`no object`:                                "",
	}
}

func TestObject(t *testing.T) {
	for reply, want := range objectCases() {
		if got, err := Object(reply); string(got) != want || (err == nil) != (want != "") {
			t.Errorf("%q: got %s, %v; want %s", reply, got, err, want)
		}
	}
}

func FuzzObject(f *testing.F) {
	for reply := range objectCases() {
		f.Add(reply)
	}
	f.Fuzz(func(t *testing.T, reply string) {
		if got, err := Object(reply); err == nil && (!json.Valid(got) || got[0] != '{' || !strings.Contains(reply, string(got))) {
			t.Errorf("got %s", got)
		}
	})
}
