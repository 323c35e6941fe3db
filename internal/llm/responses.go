package llm

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
)

// responsesFormat is OpenAI's Responses API, used without state: the provider stores
// nothing, and the model's encrypted reasoning travels in the history.
func responsesFormat() format {
	return format{
		api: ResponsesAPI, prepare: prepareResponses, decode: decodeResponses,
		declare: func(name, description string, schema object) any {
			// Strict mode is the default here, and would make every optional parameter required.
			return object{"type": "function", "name": name, "description": description, "parameters": schema, "strict": false}
		},
	}
}

func prepareResponses(e *endpoint, setup Setup, tools []byte, q quirks) encoder {
	fields := e.withTemperature(object{"model": e.model, "store": false})
	if q&withoutInclude == 0 {
		fields["include"] = []string{"reasoning.encrypted_content"}
	}
	if setup.System != "" {
		fields["instructions"] = setup.System
	}
	if e.cfg.MaxOutputTokens > 0 {
		fields["max_output_tokens"] = e.cfg.MaxOutputTokens
	}
	if e.cfg.ReasoningEffort != "" {
		fields["reasoning"] = object{"effort": e.cfg.ReasoningEffort}
	}
	return withHistory(opened(fields, tools, "input"), func(m Message) (items []any) {
		if m.Role != Tools {
			return []any{object{"type": "message", "role": m.Role, "content": m.spoken()}}
		}
		for _, result := range m.Results {
			items = append(items, object{"type": "function_call_output", "call_id": result.Call.ID, "output": result.Text})
		}
		return items
	})
}

type responsesReply struct {
	Model      string            `json:"model"`
	Status     string            `json:"status"`
	Output     []json.RawMessage `json:"output"`
	Incomplete struct {
		Reason string `json:"reason"`
	} `json:"incomplete_details"`
	Usage struct {
		Input  int `json:"input_tokens"`
		Output int `json:"output_tokens"`
	} `json:"usage"`
}

type responsesItem struct {
	Type      string `json:"type"`
	Content   any    `json:"content"`
	Encrypted string `json:"encrypted_content"`
	CallID    string `json:"call_id"`
	openAIFunction

	// fields is the whole item, which goes back in the history.
	fields map[string]json.RawMessage
}

func decodeResponses(body []byte, position int) (Response, error) {
	var reply responsesReply
	if json.Unmarshal(body, &reply) != nil || reply.Output == nil {
		return Response{}, errShape
	}
	response := Response{Model: reply.Model, InputTokens: reply.Usage.Input, OutputTokens: reply.Usage.Output}
	items := make([]responsesItem, len(reply.Output))
	var calls []openAICall
	var said content
	for i, raw := range reply.Output {
		item := &items[i]
		if json.Unmarshal(raw, item) != nil || json.Unmarshal(raw, &item.fields) != nil {
			return Response{}, errShape
		}
		switch item.Type {
		case "message":
			said.read(item.Content)
		case "reasoning":
			said.reasoning += partsText(item.Content)
		case "function_call":
			calls = append(calls, openAICall{ID: item.CallID, Function: item.openAIFunction})
		default:
			said.strayCall = said.strayCall || namesCall(item.Type)
		}
	}
	m := &response.Message
	m.Text, m.Calls, response.Reasoning = said.answer(), mendCalls(calls, position), said.reasoning
	if !m.empty() {
		m.native = responsesHistory(items, calls)
	}
	switch {
	case said.refusal != "", reply.Incomplete.Reason == "content_filter":
		response.Finish = Refused
	case reply.Status == "incomplete":
		response.Finish = Truncated
	case reply.Status != "completed" && reply.Status != "":
		return response, abnormal(reply.Status)
	default:
		response.Finish = Done
	}
	return response.losing(said.strayCall), nil
}

// responsesHistory returns the items that go back, with the mended calls in
// place. The API rejects reasoning that no item follows, and reasoning that it
// would have to look up by its id. Without that, the other ids must go too.
func responsesHistory(items []responsesItem, calls []openAICall) json.RawMessage {
	bare := func(item responsesItem) bool {
		return item.Type == "reasoning" && item.Encrypted == "" && partsText(item.Content) == ""
	}
	anonymous := slices.ContainsFunc(items, bare)
	var kept, reasoning [][]byte
	for _, item := range items {
		if anonymous && item.Type != "reasoning" {
			delete(item.fields, "id")
		}
		switch {
		case item.Type == "reasoning" && !bare(item):
			reasoning = append(reasoning, encode(item.fields))
		case item.Type == "function_call":
			item.fields["call_id"], item.fields["name"], item.fields["arguments"] = encode(calls[0].ID), encode(calls[0].Function.Name), calls[0].Function.Arguments
			calls = calls[1:]
			fallthrough
		case item.Type == "message":
			kept, reasoning = append(append(kept, reasoning...), encode(item.fields)), nil
		}
	}
	return bytes.Join(kept, []byte(","))
}

// partsText joins the text of a list of parts, whatever their types.
func partsText(parts any) string {
	var all strings.Builder
	for _, part := range subschemas(parts) {
		text, _ := part["text"].(string)
		all.WriteString(text)
	}
	return all.String()
}
