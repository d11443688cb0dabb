package workflow

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func classifyAt(t *testing.T, handler http.HandlerFunc) (string, error) {
	t.Helper()
	server := httptest.NewServer(handler)
	defer server.Close()
	verdict, err := jev{url: server.URL, key: "secret"}.Classify(t.Context(), "Keep it?", []string{"keep", "drop"}, json.RawMessage(`{"input":{},"outputs":{"a":1}}`))
	encoded, _ := json.Marshal(verdict)
	return string(encoded), err
}

func TestJevGetsTheStateAndGivesAVerdict(t *testing.T) {
	verdict, err := classifyAt(t, func(w http.ResponseWriter, r *http.Request) {
		const want = `{"model":"jev-latest","state":{"input":{},"outputs":{"a":1}},` +
			`"questions":{"route":{"type":"choice","instructions":"Keep it?","criteria":{"drop":null,"keep":null}}}}`
		if body, _ := io.ReadAll(r.Body); r.Method != http.MethodPost || r.Header.Get("Authorization") != "Bearer secret" || string(body) != want {
			t.Errorf("got %s with %v: %s", r.Method, r.Header, body)
		}
		_, _ = io.WriteString(w, `{"answers":{"route":{"type":"choice","choice":"keep","confidence":0.9,"probabilities":{"keep":0.95,"drop":0.05}}}}`)
	})
	if want := `{"choice":"keep","source":"jev","confidence":0.9,"probabilities":{"drop":0.05,"keep":0.95}}`; err != nil || verdict != want {
		t.Errorf("got %s (%v)", verdict, err)
	}
}

func TestJevFailuresAreErrorsWithoutTheKey(t *testing.T) {
	for want, handler := range map[string]http.HandlerFunc{
		"status 401": func(w http.ResponseWriter, r *http.Request) {
			http.Error(w, r.Header.Get("Authorization"), http.StatusUnauthorized)
		},
		"status 307": func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
		},
		"invalid character": func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>") },
	} {
		if _, err := classifyAt(t, handler); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
