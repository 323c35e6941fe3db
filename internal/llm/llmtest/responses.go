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

// responses remembers the reasoning item that came before each item, by that item's id.
type responses struct {
	// path is the API's route.
	path      string
	items     int
	reasoning map[string][]byte
}

type responsesItem struct {
	Type, ID, Role, Name, Arguments, Output string
	CallID                                  string `json:"call_id"`
	Content                                 json.RawMessage
}

func (s *responses) read(r *http.Request, into *Request) error {
	var body struct {
		Model, Instructions string
		Store               *bool
		Seed                *int64
		Input               []json.RawMessage
		Tools               []struct {
			Type, Name, Description string
			Parameters              json.RawMessage
			Strict                  *bool
		}
	}
	if err := json.Unmarshal(into.Body, &body); err != nil {
		return err
	}
	into.Model, into.System = body.Model, body.Instructions
	switch {
	case r.URL.Path != s.path:
		return fmt.Errorf("there is no route %s", r.URL.Path)
	case body.Model == "" || len(body.Input) == 0 || body.Seed != nil:
		return errors.New("model and input are required, and there is no seed")
	case body.Store == nil || *body.Store:
		return errors.New("this account stores nothing, so store must be false")
	}
	for _, tool := range body.Tools {
		if tool.Type != "function" || tool.Strict == nil || *tool.Strict {
			return fmt.Errorf("%s is not a function, or is strict", tool.Name)
		}
		into.Tools = append(into.Tools, llm.Tool{Name: tool.Name, Description: tool.Description, Input: tool.Parameters})
	}
	return errors.Join(checkTools(into.Tools, 128, plainName, ""), s.readHistory(body.Input, into))
}

func (s *responses) readHistory(input []json.RawMessage, into *Request) error {
	var open []string
	var reasoning []byte
	for _, raw := range input {
		var item responsesItem
		if err := json.Unmarshal(raw, &item); err != nil {
			return err
		}
		if !sameJSON(reasoning, s.reasoning[item.ID]) {
			return fmt.Errorf("the item %s lacks its own reasoning item, or follows another's", raw)
		}
		switch reasoning = nil; item.Type {
		case "reasoning":
			reasoning = raw
		case "message":
			into.Messages = append(into.Messages, Message{Role: llm.Role(item.Role), Text: item.text()})
		case "function_call":
			if item.CallID == "" || slices.Contains(open, item.CallID) || !regexp.MustCompile(plainName).MatchString(item.Name) || len(into.Messages) == 0 {
				return fmt.Errorf("the call %s has a bad id, name or place", raw)
			}
			if into.Last().Role != llm.Assistant {
				into.Messages = append(into.Messages, Message{Role: llm.Assistant})
			}
			last := &into.Messages[len(into.Messages)-1]
			open, last.Calls = append(open, item.CallID), append(last.Calls, Call{item.Name, item.Arguments})
		case "function_call_output":
			i := slices.Index(open, item.CallID)
			if i < 0 {
				return fmt.Errorf("there is no call %q", item.CallID)
			}
			open, into.Messages = slices.Delete(open, i, i+1), append(into.Messages, Message{Role: llm.Tools, Text: item.Output})
		default:
			return fmt.Errorf("there is no item of type %q", item.Type)
		}
	}
	if len(open) > 0 || reasoning != nil {
		return fmt.Errorf("the calls %q have no output, or the input ends in reasoning", open)
	}
	return nil
}

func (item responsesItem) text() (text string) {
	var parts []struct{ Text string }
	if json.Unmarshal(item.Content, &text) != nil && json.Unmarshal(item.Content, &parts) == nil {
		for _, part := range parts {
			text += part.Text
		}
	}
	return text
}

func (s *responses) write(reply Reply) object {
	id := func(prefix string) string { s.items++; return fmt.Sprint(prefix, s.items) }
	output := []object{}
	if reply.Text != "" {
		output = append(output, object{"type": "message", "id": id("msg_"), "role": "assistant", "content": []object{{"type": "output_text", "text": reply.Text}}})
	}
	for _, call := range reply.Calls {
		output = append(output, object{"type": "function_call", "id": id("fc_"), "call_id": id("call_"), "name": call.Name, "arguments": call.Arguments})
	}
	if reply.Reasoning != "" {
		item := object{
			"type": "reasoning", "id": id("rs_"), "summary": []object{}, "encrypted_content": id("sealed-"),
			"content": []object{{"type": "reasoning_text", "text": reply.Reasoning}},
		}
		if len(output) > 0 {
			s.reasoning[fmt.Sprint(output[0]["id"])] = marshal(item)
		}
		output = slices.Insert(output, 0, item)
	}
	answer := object{
		"object": "response", "model": Model, "status": "completed", "error": nil, "output": output,
		"usage": object{"input_tokens": InputTokens, "output_tokens": OutputTokens},
	}
	if reason := map[llm.Finish]string{llm.Refused: "content_filter", llm.Truncated: "max_output_tokens"}[reply.Finish]; reason != "" {
		answer["status"], answer["incomplete_details"] = "incomplete", object{"reason": reason}
	}
	return answer
}
