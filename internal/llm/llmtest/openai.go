package llmtest

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"

	"github.com/pivotmap/pivotmap/internal/llm"
)

type openAI struct{ calls int }

type openAIMessage struct {
	Role       string  `json:"role"`
	Content    *string `json:"content"`
	ToolCallID string  `json:"tool_call_id"`
	ToolCalls  []struct {
		ID       string `json:"id"`
		Function Call   `json:"function"`
	} `json:"tool_calls"`
}

func (*openAI) read(r *http.Request, into *Request) error {
	var body struct {
		Model     string          `json:"model"`
		Input     []string        `json:"input"`
		MaxTokens int             `json:"max_tokens"`
		Messages  []openAIMessage `json:"messages"`
		Tools     []struct {
			Function struct {
				Name, Description string
				Parameters        json.RawMessage
			} `json:"function"`
		} `json:"tools"`
	}
	if err := json.Unmarshal(into.Body, &body); err != nil {
		return err
	}
	into.Model, into.Texts = body.Model, body.Input
	switch {
	case body.Model == "":
		return errors.New("no model is named")
	case r.URL.Path == "/v1/embeddings":
		return checkTexts(body.Input, 2048)
	case r.URL.Path != "/v1/chat/completions":
		return fmt.Errorf("there is no route %s", r.URL.Path)
	case body.MaxTokens > 0 && regexp.MustCompile(`^o\d`).MatchString(body.Model):
		return errors.New("this model takes max_completion_tokens, not max_tokens")
	case body.Tools != nil && len(body.Tools) == 0, len(body.Messages) == 0:
		return errors.New("tools or messages is an empty array")
	}
	for _, tool := range body.Tools {
		into.Tools = append(into.Tools, llm.Tool{Name: tool.Function.Name, Description: tool.Function.Description, Input: tool.Function.Parameters})
	}
	return errors.Join(checkTools(into.Tools, 128, plainName, ""), readOpenAIHistory(body.Messages, into))
}

func readOpenAIHistory(messages []openAIMessage, into *Request) error {
	var open []string
	for _, m := range messages {
		message := Message{Role: llm.Role(m.Role)}
		if m.Content != nil {
			message.Text = *m.Content
		} else if len(m.ToolCalls) == 0 {
			return fmt.Errorf("a message of role %s has no content", m.Role)
		}
		if i := slices.Index(open, m.ToolCallID); message.Role == llm.Tools && i >= 0 {
			open = slices.Delete(open, i, i+1)
		} else if message.Role == llm.Tools || len(open) > 0 {
			return fmt.Errorf("a message of role %s stands where the calls %q are open", m.Role, open)
		}
		for _, call := range m.ToolCalls {
			// vLLM and llama.cpp parse the arguments in the history.
			var fields object
			if json.Unmarshal([]byte(call.Function.Arguments), &fields) != nil || call.ID == "" || slices.Contains(open, call.ID) ||
				!regexp.MustCompile(plainName).MatchString(call.Function.Name) {
				return fmt.Errorf("the call %v has a bad id, name or arguments", call)
			}
			open, message.Calls = append(open, call.ID), append(message.Calls, call.Function)
		}
		if m.Role == "system" {
			into.System = message.Text
		} else {
			into.Messages = append(into.Messages, message)
		}
	}
	if len(open) > 0 {
		return fmt.Errorf("the calls %q have no result", open)
	}
	return nil
}

func (o *openAI) write(reply Reply) object {
	if reply.Vectors != nil {
		var data []object
		for i, vector := range slices.Backward(reply.Vectors) { // Only the index gives the order.
			data = append(data, object{"index": i, "embedding": vector})
		}
		return object{"object": "list", "data": data}
	}
	message := object{"role": "assistant", "content": nil, "refusal": nil}
	if reply.Text != "" {
		message["content"] = reply.Text
	}
	if reply.Reasoning != "" {
		message["reasoning_content"] = reply.Reasoning
	}
	reasons := map[llm.Finish]string{llm.Done: "stop", llm.Refused: "content_filter", llm.Truncated: "length"}
	var calls []object
	for _, call := range reply.Calls {
		o.calls++
		calls = append(calls, object{
			"id": fmt.Sprint("call_", o.calls), "type": "function", "function": object{"name": call.Name, "arguments": call.Arguments},
		})
		message["tool_calls"], reasons[llm.Done] = calls, "tool_calls"
	}
	return object{
		"object": "chat.completion", "model": Model,
		"choices": []object{{"index": 0, "message": message, "finish_reason": reasons[reply.Finish]}},
		"usage":   object{"prompt_tokens": InputTokens, "completion_tokens": OutputTokens},
	}
}
