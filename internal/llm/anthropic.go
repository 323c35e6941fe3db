package llm

import (
	"cmp"
	"encoding/json"
)

const anthropicOutputTokens = 8192

func claude() provider {
	return provider{
		keyVariable: "ANTHROPIC_API_KEY", baseURL: "https://api.anthropic.com", routes: []string{"/messages", "/v1"},
		// Anthropic states no limit, so this is the largest that another provider does.
		maxTools: 512, parameterMarks: ".-",
		connect: connectAnthropic,
		format: format{
			prepare: prepareAnthropic, decode: decodeAnthropic,
			declare: func(name, description string, schema object) any {
				return object{"name": name, "description": description, "input_schema": schema}
			},
		},
	}
}

// connectAnthropic posts our own bytes, as openAISender does. The SDK would add
// two headers, and takes longer to compile than any other dependency.
func connectAnthropic(e *endpoint) (sender, error) {
	headers := map[string]string{"Anthropic-Version": "2023-06-01"}
	if e.key != "" {
		headers["X-Api-Key"] = e.key
	}
	return e.poster(map[route]string{chatRoute: "/v1/messages"}, headers), nil
}

func prepareAnthropic(e *endpoint, setup Setup, tools []byte, _ quirks) encoder {
	fields := e.withTemperature(object{"model": e.model, "max_tokens": cmp.Or(e.cfg.MaxOutputTokens, anthropicOutputTokens)})
	if e.cfg.ReasoningEffort != "" {
		fields["output_config"] = object{"effort": e.cfg.ReasoningEffort}
	}
	if setup.System != "" {
		fields["system"] = setup.System
	}
	return withHistory(opened(fields, tools, "messages"), func(m Message) []any {
		if m.Role != Tools {
			return []any{object{"role": m.Role, "content": []object{{"type": "text", "text": m.spoken()}}}}
		}
		blocks := make([]object, len(m.Results))
		for i, result := range m.Results {
			blocks[i] = object{
				"type": "tool_result", "tool_use_id": result.Call.ID,
				"content": Message{Text: result.Text}.spoken(), "is_error": result.IsError,
			}
		}
		return []any{object{"role": User, "content": blocks}}
	})
}

type anthropicReply struct {
	Model      string            `json:"model"`
	Content    []json.RawMessage `json:"content"`
	StopReason string            `json:"stop_reason"`
	Usage      struct {
		Input      int `json:"input_tokens"`
		CacheRead  int `json:"cache_read_input_tokens"`
		CacheWrite int `json:"cache_creation_input_tokens"`
		Output     int `json:"output_tokens"`
	} `json:"usage"`
}

type anthropicBlock struct {
	Type     string          `json:"type"`
	Text     string          `json:"text"`
	Thinking string          `json:"thinking"`
	ID       string          `json:"id"`
	Name     string          `json:"name"`
	Input    json.RawMessage `json:"input"`
}

func decodeAnthropic(body []byte, _ int) (Response, error) {
	var reply anthropicReply
	if json.Unmarshal(body, &reply) != nil || reply.Content == nil && reply.StopReason == "" {
		return Response{}, errShape
	}
	usage := reply.Usage
	response := Response{Model: reply.Model, InputTokens: usage.Input + usage.CacheRead + usage.CacheWrite, OutputTokens: usage.Output}
	m := &response.Message
	var kept []json.RawMessage
	var strayCall bool
	for _, raw := range reply.Content {
		var block anthropicBlock
		if json.Unmarshal(raw, &block) != nil {
			return Response{}, errShape
		}
		switch block.Type {
		case "text":
			if m.Text += block.Text; (Message{Text: block.Text}).empty() {
				continue // The API writes empty text blocks, and rejects them.
			}
		case "tool_use":
			m.Calls = append(m.Calls, Call{ID: block.ID, Name: block.Name, Arguments: orNoArguments(block.Input)})
			if !isObject(block.Input) {
				block.Input = []byte("{}")
				raw = encode(object{"type": block.Type, "id": block.ID, "name": block.Name, "input": block.Input})
			}
		default:
			response.Reasoning += block.Thinking
			strayCall = strayCall || namesCall(block.Type)
		}
		kept = append(kept, raw)
	}
	var err error
	response.Finish, err = anthropicFinish(reply.StopReason)
	if !m.empty() || response.Finish == Paused && len(kept) > 0 {
		m.native = encode(object{"role": Assistant, "content": kept})
	}
	return response.losing(strayCall || reply.StopReason == "tool_use" && len(m.Calls) == 0), err
}

func anthropicFinish(reason string) (Finish, error) {
	switch reason {
	case "end_turn", "stop_sequence", "tool_use":
		return Done, nil
	case "max_tokens", "model_context_window_exceeded":
		return Truncated, nil
	case "pause_turn":
		return Paused, nil
	case "refusal":
		return Refused, nil
	}
	return "", abnormal(reason)
}
