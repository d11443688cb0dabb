package harnesstest

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

type object = map[string]any

// A wire is one provider's format.
type wire interface {
	// read fills in r from the request's path and body.
	read(r *Request, path string, body gjson.Result)
	// whole is the answer to a request that is not streamed.
	whole(model string, reply Reply) object
	// opening, chunk and closing are the events of a streamed answer.
	opening(model string, reply Reply) []object
	chunk(text string) object
	closing(reply Reply) []object
}

func wireFor(path string) wire {
	switch {
	case strings.HasSuffix(path, "/chat/completions"):
		return chatWire{}
	case strings.HasSuffix(path, "/messages"):
		return anthropicWire{}
	case strings.HasSuffix(path, "/responses"):
		return responsesWire{messageID: newID("msg")}
	case strings.HasSuffix(strings.ToLower(path), "generatecontent"):
		return geminiWire{}
	}
	return nil
}

func parse(format wire, path string, body []byte) Request {
	root := gjson.ParseBytes(body)
	r := Request{Body: body, Model: root.Get("model").Str, streamed: root.Get("stream").Bool()}
	format.read(&r, path, root)
	return r
}

func respond(w http.ResponseWriter, format wire, request Request, reply Reply) {
	if reply.Status != 0 {
		// Every provider's client finds the message in this shape.
		failure := object{"type": "api_error", "code": reply.Status, "message": reply.text()}
		sendJSON(w, reply.Status, object{"type": "error", "error": failure})
		return
	}
	send := func(...object) {}
	if request.streamed {
		w.Header().Set("Content-Type", "text/event-stream")
		send = func(events ...object) { sendEvents(w, events) }
	}
	send(format.opening(request.Model, reply)...)
	for _, text := range reply.Chunks {
		send(format.chunk(text))
	}
	if request.streamed {
		send(format.closing(reply)...)
	} else {
		sendJSON(w, http.StatusOK, format.whole(request.Model, reply))
	}
}

// A write fails only when the harness has hung up, which is its right.

func sendJSON(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = fmt.Fprint(w, encode(body))
}

// sendEvents writes server-sent events. A nil one is OpenAI's end marker.
func sendEvents(w http.ResponseWriter, events []object) {
	for _, event := range events {
		if name, ok := event["type"]; ok {
			_, _ = fmt.Fprintf(w, "event: %s\n", name)
		}
		data := "[DONE]"
		if event != nil {
			data = encode(event)
		}
		_, _ = fmt.Fprintf(w, "data: %s\n\n", data)
	}
	_ = http.NewResponseController(w).Flush()
}

// encode panics on what JSON cannot hold, which is a mistake in the test.
func encode(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(data)
}

func newID(prefix string) string { return prefix + "_" + rand.Text() }

// textOf flattens content that is either a string or a list of parts with text.
func textOf(content gjson.Result) string {
	if !content.IsArray() {
		return content.String()
	}
	return strings.Join(stringsOf(content.Get("#.text")), "\n")
}

func stringsOf(list gjson.Result) []string {
	var texts []string
	for _, item := range list.Array() {
		texts = append(texts, item.String())
	}
	return texts
}
