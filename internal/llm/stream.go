package llm

import (
	"bytes"
	"cmp"
	"encoding/json"
	"iter"
	"strings"

	"github.com/tidwall/gjson"
)

// events yields the name and data of each server-sent event.
func events(stream []byte) iter.Seq2[string, string] {
	return func(yield func(name, data string) bool) {
		for block := range strings.SplitSeq(string(bytes.ReplaceAll(stream, []byte("\r\n"), []byte("\n"))), "\n\n") {
			var name string
			var data []string
			for line := range strings.Lines(block) {
				switch field, value, _ := strings.Cut(line, ":"); field {
				case "event":
					name = strings.TrimSpace(value)
				case "data":
					data = append(data, strings.TrimSpace(value))
				}
			}
			if (name != "" || data != nil) && !yield(name, strings.Join(data, "\n")) {
				return
			}
		}
	}
}

// assemble turns a stream into the reply that would have come without streaming, or
// into the error that it holds. A stream in no format that we know gives nothing.
func assemble(stream []byte) (body []byte, finished bool) {
	var chat, messages, responses, candidates []gjson.Result
	done, known := false, true
	for name, data := range events(stream) {
		if done = done || data == "[DONE]"; !gjson.Valid(data) && name != "error" {
			continue
		}
		event := gjson.Parse(data)
		kind := cmp.Or(event.Get("type").Str, name)
		switch inner := event.Get("error"); {
		case inner.IsObject() && len(inner.Map()) > 0, inner.Str != "":
			return []byte(data), true
		case kind == "error", name == "error":
			return encode(object{"error": object{"code": event.Get("code").Value(), "message": cmp.Or(event.Get("message").Str, data)}}), true
		case event.Get("choices").Exists():
			chat = append(chat, event)
		case strings.HasPrefix(kind, "response."):
			responses = append(responses, event)
		case strings.HasPrefix(kind, "message_"), strings.HasPrefix(kind, "content_block_"):
			messages = append(messages, event)
		case event.Get("candidates").Exists(), event.Get("promptFeedback").Exists():
			candidates = append(candidates, event)
		case kind != "ping":
			known = false
		}
	}
	switch {
	case chat != nil:
		return assembleChat(chat, done)
	case responses != nil:
		return assembleResponses(responses)
	case messages != nil:
		return assembleAnthropic(messages)
	case candidates != nil:
		return assembleGemini(candidates)
	}
	return nil, !known
}

// pieces collects the texts that arrive in parts, by name.
type pieces map[string][]string

func (p pieces) add(name string, text gjson.Result) {
	if text.Type != gjson.Null {
		p[name] = append(p[name], text.String())
	}
}

func (p pieces) text(name string) string { return strings.Join(p[name], "") }

// numbered holds the pieces of each call, block or choice, in order of arrival.
type numbered struct {
	byIndex map[string]pieces
	all     []pieces
}

func (n *numbered) at(index string) pieces {
	if n.byIndex == nil {
		n.byIndex = map[string]pieces{}
	}
	if n.byIndex[index] == nil {
		n.byIndex[index] = pieces{}
		n.all = append(n.all, n.byIndex[index])
	}
	return n.byIndex[index]
}

// assembleChat gives the first choice all the text, and a second one the calls of all later choices.
func assembleChat(chunks []gjson.Result, done bool) ([]byte, bool) {
	var model string
	var calls [2]streamedCalls
	said, endings := pieces{}, []object{}
	for _, chunk := range chunks {
		model = cmp.Or(chunk.Get("model").Str, model)
		for _, choice := range chunk.Get("choices").Array() {
			delta := choice.Get("delta")
			for _, field := range []string{"content", "refusal", "reasoning", "reasoning_content"} {
				said.add(field, delta.Get(field))
			}
			calls[min(choice.Get("index").Uint(), 1)].read(delta)
			if reason := choice.Get("finish_reason").Str; reason != "" {
				endings = append(endings, object{"finish_reason": reason, "native_finish_reason": choice.Get("native_finish_reason").Str})
			}
		}
	}
	first := calls[0].message()
	for field := range said {
		first[field] = said.text(field)
	}
	choices := append([]object{{"message": first}, {"message": calls[1].message()}}, endings...)
	return encode(object{"model": model, "choices": choices}), done || len(endings) > 0
}

// streamedCalls collects the calls of a Chat Completions stream.
type streamedCalls struct {
	numbered
	latest string
}

func (s *streamedCalls) read(delta gjson.Result) {
	for _, call := range append(delta.Get("tool_calls").Array(), delta.Get("function_call").Array()...) {
		// Some servers give every call the same index, or none, and tell them apart by their ids.
		index := call.Get("index").Raw
		if id := call.Get("id").Str; id != "" && id != s.latest {
			s.latest = id
			delete(s.byIndex, index)
		}
		function := gjson.Parse(cmp.Or(call.Get("function").Raw, call.Raw))
		if name, arguments := function.Get("name"), function.Get("arguments"); name.Str+arguments.String() != "" {
			parts := s.at(index)
			if parts.text("name") != name.Str { // Some repeat the name in every chunk.
				parts.add("name", name)
			}
			parts.add("arguments", arguments)
		}
	}
}

func (s *streamedCalls) message() object {
	var calls []object
	for _, call := range s.all {
		calls = append(calls, object{"name": call.text("name"), "arguments": call.text("arguments")})
	}
	return object{"tool_calls": calls}
}

// assembleResponses takes the items from their own events, since not every server repeats them at the end.
func assembleResponses(events []gjson.Result) ([]byte, bool) {
	items, begun := []json.RawMessage{}, 0
	for _, event := range events {
		switch kind := event.Get("type").Str; kind {
		case "response.output_item.added":
			if namesCall(event.Get("item.type").Str) {
				begun++
			}
		case "response.output_item.done":
			if namesCall(event.Get("item.type").Str) {
				begun--
			}
			items = append(items, json.RawMessage(cmp.Or(event.Get("item").Raw, "{}")))
		case "response.completed", "response.incomplete", "response.failed":
			reply := object{}
			_ = json.Unmarshal([]byte(event.Get("response").Raw), &reply) // Without it, the items and the status still tell.
			if reply == nil {
				reply = object{}
			}
			if begun > 0 {
				items = append(items, json.RawMessage(`{"type":"unfinished_call"}`))
			}
			if reply["status"] = strings.TrimPrefix(kind, "response."); len(items) > 0 || reply["output"] == nil {
				reply["output"] = items
			}
			return encode(reply), true
		}
	}
	return nil, false
}

func assembleAnthropic(events []gjson.Result) ([]byte, bool) {
	var model, reason string
	var parts numbered
	for _, event := range events {
		model, reason = cmp.Or(event.Get("message.model").Str, model), cmp.Or(event.Get("delta.stop_reason").Str, reason)
		if index := event.Get("index"); index.Exists() {
			block := parts.at(index.Raw)
			for _, field := range []string{"type", "name", "text", "thinking", "input"} {
				block.add(field, event.Get("content_block."+field))
			}
			for _, field := range []string{"text", "thinking", "partial_json"} {
				block.add(field, event.Get("delta."+field))
			}
		}
	}
	blocks := []object{}
	for _, p := range parts.all {
		block := object{"type": p.text("type"), "name": p.text("name"), "text": p.text("text"), "thinking": p.text("thinking")}
		input := cmp.Or(p.text("partial_json"), p.text("input"), "{}")
		if block["input"] = input; json.Valid([]byte(input)) {
			block["input"] = json.RawMessage(input)
		}
		blocks = append(blocks, block)
	}
	return encode(object{"model": model, "content": blocks, "stop_reason": reason}), reason != ""
}

func assembleGemini(chunks []gjson.Result) ([]byte, bool) {
	var model, reason, message, blocked string
	var parts []json.RawMessage
	for _, chunk := range chunks {
		model, blocked = cmp.Or(chunk.Get("modelVersion").Str, model), cmp.Or(chunk.Get("promptFeedback.blockReason").Str, blocked)
		for _, candidate := range chunk.Get("candidates").Array() {
			reason, message = cmp.Or(candidate.Get("finishReason").Str, reason), cmp.Or(candidate.Get("finishMessage").Str, message)
			for _, part := range candidate.Get("content.parts").Array() {
				parts = append(parts, json.RawMessage(part.Raw))
			}
		}
	}
	reply := object{"modelVersion": model, "promptFeedback": object{"blockReason": blocked}}
	if reason != "" {
		reply["candidates"] = []object{{"content": object{"parts": parts}, "finishReason": reason, "finishMessage": message}}
	}
	return encode(reply), reason+blocked != ""
}
