package review

import (
	"reflect"
	"testing"
)

func TestParseReadsWhatModelsSend(t *testing.T) {
	for reply, want := range map[string]Verdict{
		`{"status":"pass","summary":"Fine."}`:                                               {Pass, "Fine.", []string{}, ""},
		"Done.\n```json\n{\"status\": \"Gaps found\", \"gaps\": \"no test\"}\n```":          {GapsFound, "", []string{"no test"}, ""},
		`{"status":"pass"} no, wait: {"status":"blocked","gaps":null}`:                      {Blocked, "", []string{}, ""},
		`{"status":"gaps_found","gaps":[{"file":"a"}," "],"recommendedPrompt":" Add it. "}`: {GapsFound, "", []string{`{"file":"a"}`}, "Add it."},
	} {
		if got, err := Parse(reply); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("Parse(%q) = %+v, %v; want %+v", reply, got, err, want)
		}
	}
}

func TestParseNeverGuessesAPass(t *testing.T) {
	for _, reply := range []string{"", "It passes.", `{}`, `{"status":"ok"}`, `{"status":"gaps_found"}`, `{"status":"pass"} {"status":"gaps_found",`, Prompt("goals", "")} {
		if got, err := Parse(reply); err == nil {
			t.Errorf("Parse(%q) = %+v, want an error", reply, got)
		}
	}
}
