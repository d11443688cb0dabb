package harnesstest

import (
	"path"
	"strings"

	"github.com/tidwall/gjson"
)

// geminiWire is Gemini's generateContent.
type geminiWire struct{}

func (geminiWire) read(r *Request, urlPath string, body gjson.Result) {
	model, method, _ := strings.Cut(path.Base(urlPath), ":")
	r.Model, r.streamed = model, strings.HasPrefix(method, "stream")
	r.Tools = stringsOf(body.Get("tools.#.functionDeclarations.#.name|@flatten"))
	r.add("system", textOf(body.Get("systemInstruction.parts")))
	for _, content := range body.Get("contents").Array() {
		for _, part := range content.Get("parts").Array() {
			if result := part.Get("functionResponse.response"); result.Exists() {
				r.add("tool", strings.Join(stringsOf(result.Get("@values")), "\n"))
			} else {
				r.add(content.Get("role").Str, part.Get("text").Str)
			}
		}
	}
}

func (w geminiWire) whole(_ string, reply Reply) object { return w.ending(reply.text(), reply.Calls) }

func (geminiWire) opening(string, Reply) []object { return nil }

func (geminiWire) chunk(text string) object {
	return object{"candidates": []object{{"content": object{"role": "model", "parts": []object{{"text": text}}}}}}
}

func (w geminiWire) closing(reply Reply) []object { return []object{w.ending("", reply.Calls)} }

func (geminiWire) ending(text string, calls []ToolCall) object {
	var parts []object
	if text != "" || len(calls) == 0 {
		parts = append(parts, object{"text": text})
	}
	for _, call := range calls {
		parts = append(parts, object{"functionCall": object{"name": call.Tool, "args": call.Args}})
	}
	return object{
		"candidates":    []object{{"content": object{"role": "model", "parts": parts}, "finishReason": "STOP"}},
		"usageMetadata": object{"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2},
	}
}
