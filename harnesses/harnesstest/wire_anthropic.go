package harnesstest

import "github.com/tidwall/gjson"

// anthropicWire is Anthropic's Messages API.
type anthropicWire struct{}

func (anthropicWire) read(r *Request, _ string, body gjson.Result) {
	r.Tools = stringsOf(body.Get("tools.#.name"))
	r.add("system", textOf(body.Get("system")))
	for _, message := range body.Get("messages").Array() {
		role := message.Get("role").Str
		for _, block := range message.Get("content").Array() {
			switch {
			case block.Type == gjson.String:
				r.add(role, block.Str)
			case block.Get("type").Str == "tool_result":
				r.add("tool", textOf(block.Get("content")))
			default:
				r.add(role, block.Get("text").Str)
			}
		}
	}
}

func (w anthropicWire) whole(model string, reply Reply) object {
	content := []object{}
	if len(reply.Chunks) > 0 {
		content = append(content, object{"type": "text", "text": reply.text()})
	}
	for _, call := range reply.Calls {
		content = append(content, w.toolUse(call.Tool, call.Args))
	}
	message := w.message(model, content)
	message["stop_reason"] = w.stopReason(reply)
	return message
}

func (w anthropicWire) opening(model string, reply Reply) []object {
	events := []object{{"type": "message_start", "message": w.message(model, []object{})}}
	if len(reply.Chunks) > 0 {
		events = append(events, object{"type": "content_block_start", "index": 0, "content_block": object{"type": "text", "text": ""}})
	}
	return events
}

func (anthropicWire) chunk(text string) object {
	return object{"type": "content_block_delta", "index": 0, "delta": object{"type": "text_delta", "text": text}}
}

func (w anthropicWire) closing(reply Reply) []object {
	var events []object
	index := 0
	if len(reply.Chunks) > 0 {
		events = append(events, object{"type": "content_block_stop", "index": index})
		index++
	}
	for _, call := range reply.Calls {
		events = append(events,
			object{"type": "content_block_start", "index": index, "content_block": w.toolUse(call.Tool, Args{})},
			object{"type": "content_block_delta", "index": index, "delta": object{"type": "input_json_delta", "partial_json": encode(call.Args)}},
			object{"type": "content_block_stop", "index": index})
		index++
	}
	return append(events,
		object{"type": "message_delta", "delta": object{"stop_reason": w.stopReason(reply)}, "usage": object{"output_tokens": 1}},
		object{"type": "message_stop"})
}

func (anthropicWire) message(model string, content []object) object {
	usage := object{"input_tokens": 1, "output_tokens": 1}
	return object{"id": newID("msg"), "type": "message", "role": "assistant", "model": model, "content": content, "usage": usage}
}

func (anthropicWire) toolUse(tool string, args Args) object {
	return object{"type": "tool_use", "id": newID("toolu"), "name": tool, "input": args}
}

func (anthropicWire) stopReason(reply Reply) string {
	if len(reply.Calls) > 0 {
		return "tool_use"
	}
	return "end_turn"
}
