package configfile

import (
	"strings"
	"testing"
)

// marked expands < and > to the two markers.
func marked(s string) []byte {
	return []byte(strings.NewReplacer("<", beginMarker, ">", endMarker).Replace(s))
}

func TestSetBlock(t *testing.T) {
	for src, want := range map[string]string{
		"":                     "<\nnew\n>\n",
		"a\n":                  "a\n\n<\nnew\n>\n",
		"a":                    "a\n<\nnew\n>\n",
		bom + "a\r\n":          bom + "a\r\n\r\n<\r\nnew\r\n>\r\n",
		"a\n < \nold\n>\nb":    "a\n < \nnew\n>\nb",
		"````\n```\n<\n````\n": "````\n```\n<\n````\n\n<\nnew\n>\n",
		"a\n~~~\nunclosed":     "a\n\n<\nnew\n>\n~~~\nunclosed",
	} {
		if got, err := SetBlock(marked(src), []byte("new")); string(got) != string(marked(want)) {
			t.Errorf("%q: got %q, %v", src, got, err)
		}
	}
	for _, body := range []string{"<", "a\n>\n", "```\n"} {
		if got, err := SetBlock(nil, marked(body)); err == nil {
			t.Errorf("wrote %q", got)
		}
	}
}

func TestDeleteBlockKeepsLaterText(t *testing.T) {
	for src, want := range map[string]string{"a\n<\nx\n>\nb\n": "a\nb\n", "a\n\n<\n>\n\nb": "a\n\nb", "<\n>\nb": "b", "a": "a"} {
		if got, err := DeleteBlock(marked(src)); string(got) != want {
			t.Errorf("%q: got %q, %v", src, got, err)
		}
	}
}

func TestBrokenMarkersAreRefused(t *testing.T) {
	for _, c := range []struct {
		src   string
		line  int
		cause string
	}{
		{"a\n<\n", 2, "has no " + endMarker},
		{"a\n>\n<\n", 2, "has no " + beginMarker},
		{"<\n>\n>\n", 3, "has no " + beginMarker},
		{"<\n>\n<\n>\n", 3, "twice"},
		{"\xff\xfea\x00", 1, "UTF-16"},
	} {
		_, _, err := Block(marked(c.src))
		checkSyntaxError(t, err, c.line, c.cause)
	}
}
