package harnesstest

import (
	"strings"

	"github.com/tidwall/gjson"
)

// responsesWire is OpenAI's Responses API.
type responsesWire struct{ messageID string }

func (responsesWire) read(r *Request, _ string, body gjson.Result) {
	for _, tool := range body.Get("tools").Array() {
		name := tool.Get("name").Str
		if tool.Get("type").Str == "namespace" {
			for _, member := range stringsOf(tool.Get("tools.#.name")) {
				r.Tools = append(r.Tools, name+"."+member)
			}
		} else if name != "" {
			r.Tools = append(r.Tools, name)
		}
	}
	r.add("system", body.Get("instructions").Str)
	for _, item := range body.Get("input").Array() {
		switch {
		case item.Get("role").Exists():
			r.add(item.Get("role").Str, textOf(item.Get("content")))
		case item.Get("output").Exists():
			r.add("tool", textOf(item.Get("output")))
		case item.Get("call_id").Exists():
			r.add("assistant", "")
		}
	}
}

func (w responsesWire) whole(model string, reply Reply) object {
	return object{"id": newID("resp"), "model": model, "status": "completed", "output": w.items(reply)}
}

func (w responsesWire) opening(_ string, reply Reply) []object {
	events := []object{{"type": "response.created", "response": object{}}}
	if len(reply.Chunks) > 0 {
		events = append(events, object{"type": "response.output_item.added", "item": w.message("")})
	}
	return events
}

func (w responsesWire) chunk(text string) object {
	return object{"type": "response.output_text.delta", "item_id": w.messageID, "delta": text}
}

func (w responsesWire) closing(reply Reply) []object {
	var events []object
	for _, item := range w.items(reply) {
		events = append(events, object{"type": "response.output_item.done", "item": item})
	}
	usage := object{"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
	return append(events, object{"type": "response.completed", "response": object{"id": newID("resp"), "usage": usage}})
}

func (w responsesWire) items(reply Reply) []object {
	var items []object
	if len(reply.Chunks) > 0 {
		items = append(items, w.message(reply.text()))
	}
	for _, call := range reply.Calls {
		item := object{"type": "function_call", "call_id": newID("call"), "name": call.Tool, "arguments": encode(call.Args)}
		if namespace, name, ok := strings.Cut(call.Tool, "."); ok {
			item["namespace"], item["name"] = namespace, name
		}
		items = append(items, item)
	}
	return items
}

func (w responsesWire) message(text string) object {
	return object{"type": "message", "id": w.messageID, "role": "assistant", "content": []object{{"type": "output_text", "text": text}}}
}
