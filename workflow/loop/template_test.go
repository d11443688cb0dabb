package loop

import (
	"strings"
	"testing"
)

func sampleVariables() variables {
	return variables{"counter": numberValue(9), "iteration_index": numberValue(0), "item_id": textValue(`<a & "b"> {{counter}}`)}
}

func TestTemplateRenders(t *testing.T) {
	for text, want := range map[string]string{
		"{{item_id}}|{{ counter }}|{{{counter}}}":                    `<a & "b"> {{counter}}|9|9`,
		`{"a": {"b": {{counter}}}}`:                                  `{"a": {"b": 9}}`,
		`$\{{ secrets.X }} C:\\{{counter}}`:                          `${{ secrets.X }} C:\9`,
		"a {{! note }}b{{!-- {{nope}} --}}":                          "a b",
		"a \n {{~counter~}} \n b":                                    "a9b",
		"a\n  {{#if counter}}\nb\n  {{else}}\nc\n{{/if}}\nd":         "a\nb\nd",
		"{{#unless iteration_index}}first{{/unless}}":                "first",
		"{{#if (gt counter 10)}}a{{else if (eq counter 9)}}b{{/if}}": "b",
		`{{#if (and (ne item_id "x") (not 0))}}a{{/if}}`:             "a",
	} {
		parsed, err := parseTemplate(text, promptVariables)
		if err != nil {
			t.Errorf("%q: %v", text, err)
		} else if got := parsed.render(sampleVariables()); got != want {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
}

func TestTemplateIsStrict(t *testing.T) {
	for text, want := range map[string]string{
		"{{countr}}":                          `did you mean "counter"?`,
		"{{message}}":                         "not available here",
		"{{#if 0}}{{nope}}{{/if}}":            "unknown variable",
		"{{counter":                           "never closed",
		"{{}}":                                "cannot read",
		"{{counter item_id}}":                 "cannot read",
		"{{#if (eq counter)}}{{/if}}":         "cannot read",
		"{{#if counter}}a":                    "end it with {{/if}}",
		"{{#if counter}}a{{/unless}}":         "end it with {{/if}}",
		"{{else}}":                            "belongs to no",
		"{{#each counter}}{{/each}}":          "not supported",
		strings.Repeat("{{#if counter}}", 60): "nested",
	} {
		if _, err := parseTemplate(text, promptVariables); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", text, err, want)
		}
	}
}

func FuzzTemplate(f *testing.F) {
	for _, seed := range []string{"a {{counter}}", "{{#if (eq counter 9)}}\na\n{{else unless 1}}b{{/if}}", `\{{~{item_id}~}}`, "{{!-- x --}}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if parsed, err := parseTemplate(text, promptVariables); err == nil {
			parsed.render(sampleVariables())
		} else if !strings.Contains(text, err.tag) {
			t.Errorf("the error names %q, which is not in the text", err.tag)
		}
		if strings.Contains(text, `\`) {
			return
		}
		parsed, err := parseTemplate(strings.ReplaceAll(text, "{{", `\{{`), nil)
		if err != nil || parsed.render(nil) != text {
			t.Errorf("escaped text did not come back: %v", err)
		}
	})
}
