package harnesstest

import "github.com/tidwall/gjson"

// chatWire is OpenAI's chat completions.
type chatWire struct{}

func (chatWire) read(r *Request, _ string, body gjson.Result) {
	r.Tools = stringsOf(body.Get("tools.#.function.name"))
	for _, message := range body.Get("messages").Array() {
		r.add(message.Get("role").Str, textOf(message.Get("content")))
	}
}

func (w chatWire) whole(model string, reply Reply) object {
	answer := w.ending("message", object{"role": "assistant", "content": reply.text()}, reply)
	answer["model"] = model
	return answer
}

func (w chatWire) opening(string, Reply) []object {
	return []object{w.answer(object{"delta": object{"role": "assistant"}})}
}

func (w chatWire) chunk(text string) object {
	return w.answer(object{"delta": object{"content": text}})
}

func (w chatWire) closing(reply Reply) []object {
	return []object{w.ending("delta", object{}, reply), nil}
}

// ending completes message with the reply's tool calls, and files it under key.
func (w chatWire) ending(key string, message object, reply Reply) object {
	var calls []object
	for i, call := range reply.Calls {
		function := object{"name": call.Tool, "arguments": encode(call.Args)}
		calls = append(calls, object{"index": i, "id": newID("call"), "type": "function", "function": function})
	}
	reason := "stop"
	if calls != nil {
		message["tool_calls"], reason = calls, "tool_calls"
	}
	answer := w.answer(object{key: message, "finish_reason": reason})
	answer["usage"] = object{"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
	return answer
}

func (chatWire) answer(choice object) object {
	choice["index"] = 0
	return object{"id": "chat", "created": 1, "choices": []object{choice}}
}
