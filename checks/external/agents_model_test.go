package external_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

type jsonObject = map[string]any

// modelMove is a text, or a call of the offered tool whose name ends in tool.
type modelMove struct{ text, tool, arguments string }

// streamingModel is a scripted model that speaks Chat Completions, Responses and
// Messages, with the streaming that shipped agents ask for.
type streamingModel struct {
	// script is given the request's history as JSON.
	script func(history string) modelMove

	mu       sync.Mutex
	requests []modelRequest
	refusing bool
}

type modelRequest struct {
	key, system string
	tools       []string
}

// offeredTool has a namespace only in the Responses API.
type offeredTool struct{ name, namespace string }

func offeredTools(tools gjson.Result, namespace string) (offered []offeredTool) {
	for _, tool := range tools.Array() {
		if inner := tool.Get("tools"); inner.Exists() {
			offered = append(offered, offeredTools(inner, tool.Get("name").Str)...)
		} else {
			offered = append(offered, offeredTool{tool.Get("name").Str + tool.Get("function.name").Str, namespace})
		}
	}
	return offered
}

func (m *streamingModel) refuse() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.refusing = true
}

func (m *streamingModel) seen() []modelRequest {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.requests
}

// record keeps a request that offers tools, and returns its number, or 0 when the model refuses.
func (m *streamingModel) record(r *http.Request, body gjson.Result, tools []offeredTool) int {
	seen := modelRequest{key: r.Header.Get("Authorization") + r.Header.Get("X-Api-Key"), system: body.Get("system").Raw + body.Get("instructions").Raw}
	for _, message := range append(body.Get("messages").Array(), body.Get("input").Array()...) {
		if role := message.Get("role").Str; role == "system" || role == "developer" {
			seen.system += message.Raw
		}
	}
	for _, tool := range tools {
		seen.tools = append(seen.tools, tool.name)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.refusing {
		return 0
	}
	if len(tools) > 0 {
		m.requests = append(m.requests, seen)
	}
	return len(m.requests) + 1
}

func (m *streamingModel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	data, _ := io.ReadAll(r.Body)
	body := gjson.ParseBytes(data)
	answer := map[string]func(modelAnswer){"completions": chatAnswer, "responses": responsesAnswer, "messages": messagesAnswer}[r.URL.Path[strings.LastIndex(r.URL.Path, "/")+1:]]
	if answer == nil {
		http.NotFound(w, r)
		return
	}
	tools := offeredTools(body.Get("tools"), "")
	n := m.record(r, body, tools)
	if n == 0 {
		http.Error(w, `{"type":"error","error":{"type":"invalid_request_error","message":"the scripted model refuses"}}`, http.StatusBadRequest)
		return
	}
	a := modelAnswer{w: w, stream: body.Get("stream").Bool(), id: fmt.Sprint(n), modelMove: m.script(body.Get("messages").Raw + body.Get("input").Raw)}
	for _, tool := range tools {
		if a.tool != "" && strings.HasSuffix(tool.name, a.tool) {
			a.offeredTool = tool
		}
	}
	if a.tool != "" && a.name == "" {
		a.text = "I was not offered " + a.tool
	}
	w.Header().Set("Content-Type", map[bool]string{true: "text/event-stream", false: "application/json"}[a.stream])
	answer(a)
}

type modelAnswer struct {
	modelMove
	offeredTool
	w      io.Writer
	stream bool
	id     string
}

func (a modelAnswer) send(value jsonObject) {
	data, _ := json.Marshal(value)
	switch kind, named := value["type"]; {
	case !a.stream:
		fmt.Fprintf(a.w, "%s", data)
	case named:
		fmt.Fprintf(a.w, "event: %s\ndata: %s\n\n", kind, data)
	default:
		fmt.Fprintf(a.w, "data: %s\n\n", data)
	}
}

func chatAnswer(a modelAnswer) {
	message, finish := jsonObject{"role": "assistant", "content": a.text}, "stop"
	if a.name != "" {
		call := jsonObject{"index": 0, "id": "call_" + a.id, "type": "function", "function": jsonObject{"name": a.name, "arguments": a.arguments}}
		message, finish = jsonObject{"role": "assistant", "tool_calls": []any{call}}, "tool_calls"
	}
	kind, field := "chat.completion", "message"
	if a.stream {
		kind, field = "chat.completion.chunk", "delta"
		defer fmt.Fprint(a.w, "data: [DONE]\n\n")
	}
	a.send(jsonObject{
		"id": "chat_" + a.id, "object": kind, "created": 1, "model": "scripted",
		"choices": []any{jsonObject{"index": 0, field: message, "finish_reason": finish}},
		"usage":   jsonObject{"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15},
	})
}

func responsesAnswer(a modelAnswer) {
	item := jsonObject{"type": "message", "id": "msg_" + a.id, "role": "assistant", "content": []any{jsonObject{"type": "output_text", "text": a.text}}}
	if a.name != "" {
		item = jsonObject{"type": "function_call", "call_id": "call_" + a.id, "name": a.name, "arguments": a.arguments}
	}
	if a.namespace != "" {
		item["namespace"] = a.namespace
	}
	response := jsonObject{"id": "resp_" + a.id, "model": "scripted", "usage": jsonObject{"input_tokens": 10, "output_tokens": 5, "total_tokens": 15}}
	a.send(jsonObject{"type": "response.created", "response": response})
	a.send(jsonObject{"type": "response.output_item.done", "output_index": 0, "item": item})
	a.send(jsonObject{"type": "response.completed", "response": response})
}

func messagesAnswer(a modelAnswer) {
	block, delta, stop := jsonObject{"type": "text", "text": ""}, jsonObject{"type": "text_delta", "text": a.text}, "end_turn"
	if a.name != "" {
		block = jsonObject{"type": "tool_use", "id": "toolu_" + a.id, "name": a.name, "input": jsonObject{}}
		delta, stop = jsonObject{"type": "input_json_delta", "partial_json": a.arguments}, "tool_use"
	}
	usage := jsonObject{"input_tokens": 10, "output_tokens": 5}
	a.send(jsonObject{"type": "message_start", "message": jsonObject{"id": "msg_" + a.id, "type": "message", "role": "assistant", "model": "scripted", "content": []any{}, "usage": usage}})
	a.send(jsonObject{"type": "content_block_start", "index": 0, "content_block": block})
	a.send(jsonObject{"type": "content_block_delta", "index": 0, "delta": delta})
	a.send(jsonObject{"type": "content_block_stop", "index": 0})
	a.send(jsonObject{"type": "message_delta", "delta": jsonObject{"stop_reason": stop}, "usage": usage})
	a.send(jsonObject{"type": "message_stop"})
}
