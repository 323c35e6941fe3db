package llm

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
)

const openAIKey = "OPENAI_API_KEY"

func openAI() provider {
	return provider{
		keyVariable: openAIKey, baseURL: "https://api.openai.com/v1", routes: []string{"/chat/completions", "/embeddings"},
		maxTools: 128, anyParameter: true,
		connect: connectOpenAI, prepare: prepareOpenAI, decode: decodeOpenAI,
		declare: func(name, description string, schema object) any {
			return object{"type": "function", "function": object{"name": name, "description": description, "parameters": schema}}
		},
		embed: func(model string, texts []string) object {
			return object{"model": model, "input": texts, "encoding_format": "float"}
		},
	}
}

// connectOpenAI uses net/http alone. This is the path that bulk runs take: the SDK
// encodes every tool anew for each request, and its types do not hold what
// compatible servers add or bend. Used only to post our bytes, it would add its
// size and start-up time to every command for one header.
func connectOpenAI(e *endpoint) (sender, error) {
	headers := map[string]string{}
	if e.key != "" {
		headers["Authorization"] = "Bearer " + e.key
	}
	return e.poster(map[route]string{chatRoute: "/chat/completions", embedRoute: "/embeddings"}, headers), nil
}

type openAIMessage struct {
	Role       string       `json:"role"`
	Content    any          `json:"content"`
	ToolCallID string       `json:"tool_call_id,omitempty"`
	ToolCalls  []openAICall `json:"tool_calls,omitempty"`
	// Servers that send their reasoning in these fields want it back during a tool loop.
	Reasoning        any `json:"reasoning,omitempty"`
	ReasoningContent any `json:"reasoning_content,omitempty"`
	ReasoningDetails any `json:"reasoning_details,omitempty"`
}

type openAICall struct {
	ID       string         `json:"id"`
	Type     string         `json:"type"`
	Function openAIFunction `json:"function"`
	// ExtraContent carries Gemini's thought signature on its OpenAI-compatible route.
	ExtraContent json.RawMessage `json:"extra_content,omitempty"`
}

type openAIFunction struct {
	Name string `json:"name"`
	// Arguments is a string by the specification, and an object on some servers.
	Arguments json.RawMessage `json:"arguments"`
}

type openAIReply struct {
	Choices []struct {
		Message *struct {
			openAIMessage
			Refusal      string          `json:"refusal"`
			FunctionCall *openAIFunction `json:"function_call"`
			// Older llama.cpp servers put name and arguments in the call itself.
			ToolCalls []struct {
				openAICall
				openAIFunction
			} `json:"tool_calls"`
		} `json:"message"`
		FinishReason json.RawMessage `json:"finish_reason"`
	} `json:"choices"`
	Usage struct {
		Prompt     int `json:"prompt_tokens"`
		Completion int `json:"completion_tokens"`
	} `json:"usage"`
}

func prepareOpenAI(e *endpoint, setup Setup, tools []byte) encoder {
	fields := object{"model": e.model}
	if limit := e.cfg.MaxOutputTokens; limit > 0 {
		fields[outputCapField(e.base.Hostname(), e.model)] = limit
	}
	if setup.Seed != 0 {
		fields["seed"] = seed31(setup.Seed)
	}
	head := opened(fields, tools, "messages")
	if setup.System != "" {
		head = appendItem(head, encode(openAIMessage{Role: "system", Content: setup.System}))
	}
	return withHistory(head, func(m Message) (items []any) {
		if m.Role != Tools {
			return []any{openAIMessage{Role: string(m.Role), Content: m.spoken()}}
		}
		for _, result := range m.Results {
			items = append(items, openAIMessage{Role: "tool", ToolCallID: result.Call.ID, Content: result.Text})
		}
		return items
	})
}

// seed31 fits a seed into the range that every server takes.
func seed31(seed int64) int64 { return (seed ^ seed>>32) & (1<<31 - 1) }

// outputCapField chooses between two names: OpenAI's reasoning models reject the
// old one, and many compatible servers ignore the new one.
func outputCapField(host, model string) string {
	reasons := strings.HasPrefix(model, "gpt-5") || len(model) > 1 && model[0] == 'o' && '1' <= model[1] && model[1] <= '9'
	if reasons || strings.HasSuffix(host, ".openai.com") || strings.HasSuffix(host, ".openai.azure.com") {
		return "max_completion_tokens"
	}
	return "max_tokens"
}

func decodeOpenAI(body []byte, position int) (Response, error) {
	var reply openAIReply
	if json.Unmarshal(body, &reply) != nil || len(reply.Choices) == 0 {
		return Response{}, errShape
	}
	choice := reply.Choices[0]
	response := Response{InputTokens: reply.Usage.Prompt, OutputTokens: reply.Usage.Completion}
	finish, err := openAIFinish(choice.FinishReason)
	got := choice.Message
	if got == nil {
		if finish != Refused {
			return response, errShape
		}
		response.Finish = Refused
		return response, nil
	}
	text, refusal := openAIText(got.Content)
	if refusal = cmp.Or(got.Refusal, refusal); refusal != "" {
		text, finish, err = strings.TrimSpace(text+"\n"+refusal), Refused, nil
	}
	response.Message.Text = text

	native := got.openAIMessage
	for _, call := range got.ToolCalls {
		if call.Function.Name == "" {
			call.Function = call.openAIFunction
		}
		native.ToolCalls = append(native.ToolCalls, call.openAICall)
	}
	if got.FunctionCall != nil && got.FunctionCall.Name != "" && len(native.ToolCalls) == 0 {
		native.ToolCalls = []openAICall{{Function: *got.FunctionCall}}
	}
	if len(native.ToolCalls) > 0 {
		response.Message.Calls = mendCalls(native.ToolCalls, position)
		native.Role, native.Content = "assistant", text
		response.Message.native = encode(native)
	}
	response.Finish = finish
	return response, err
}

// openAIFinish takes a reason of null for a generation that was broken off. A
// server that leaves the field out never reports one, and is believed.
func openAIFinish(field json.RawMessage) (Finish, error) {
	switch reason := strings.ToLower(strings.Trim(string(field), `"`)); reason {
	case "", "stop", "tool_calls", "function_call", "tool", "eos", "eos_token", "end_turn", "stop_sequence":
		return Done, nil
	case "length", "max_tokens", "model_length", "null":
		return Truncated, nil
	case "content_filter", "refusal":
		return Refused, nil
	default:
		return "", abnormal(reason)
	}
}

// openAIText reads content, which is a string, null or a list of parts.
func openAIText(content any) (text, refusal string) {
	if text, ok := content.(string); ok {
		return text, ""
	}
	for _, part := range subschemas(content) {
		if s, ok := part["text"].(string); ok && (part["type"] == "text" || part["type"] == "output_text") {
			text += s
		}
		if s, ok := part["refusal"].(string); ok {
			refusal += s
		}
	}
	return text, refusal
}

// mendCalls returns the calls as the model wrote them, and makes their copies in
// the history acceptable: servers reject a history with broken arguments, bad
// names or missing ids.
func mendCalls(native []openAICall, position int) []Call {
	calls := make([]Call, len(native))
	taken := map[string]bool{"": true}
	for i := range native {
		call := &native[i]
		if taken[call.ID] {
			call.ID = fmt.Sprintf("call_%d_%d", position, i)
		}
		taken[call.ID] = true
		arguments := string(call.Function.Arguments)
		_ = json.Unmarshal(call.Function.Arguments, &arguments) // What is not a string stays as it came.
		calls[i] = Call{ID: call.ID, Name: call.Function.Name, Arguments: []byte(arguments)}
		if !isObject(calls[i].Arguments) {
			arguments = "{}"
		}
		call.Type, call.Function = "function", openAIFunction{safeName(call.Function.Name, "-"), encode(arguments)}
	}
	return calls
}
