package llm

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// chatFormat is OpenAI's Chat Completions API, with what compatible servers add to it.
func chatFormat() format {
	return format{
		api: ChatAPI, prepare: prepareChat, decode: decodeChat,
		declare: func(name, description string, schema object) any {
			return object{"type": "function", "function": object{"name": name, "description": description, "parameters": schema}}
		},
	}
}

type openAIMessage struct {
	Role       string       `json:"role"`
	Content    any          `json:"content"`
	ToolCallID string       `json:"tool_call_id,omitempty"`
	ToolCalls  []openAICall `json:"tool_calls,omitempty"`
	// Servers that send their reasoning in these fields want it back on each of their messages.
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

type chatReply struct {
	Model   string `json:"model"`
	Choices []struct {
		Message      *chatMessage    `json:"message"`
		FinishReason json.RawMessage `json:"finish_reason"`
		// A router puts the upstream provider's own reason and error here.
		NativeReason any `json:"native_finish_reason"`
		Error        any `json:"error"`
	} `json:"choices"`
	Usage struct {
		Prompt     int `json:"prompt_tokens"`
		Completion int `json:"completion_tokens"`
	} `json:"usage"`
}

type chatMessage struct {
	openAIMessage
	Refusal      string          `json:"refusal"`
	FunctionCall *openAIFunction `json:"function_call"`
	// Older llama.cpp servers put name and arguments in the call itself.
	ToolCalls []struct {
		openAICall
		openAIFunction
	} `json:"tool_calls"`
}

func prepareChat(e *endpoint, setup Setup, tools []byte, q quirks) encoder {
	fields := e.withTemperature(object{"model": e.model})
	if limit := e.cfg.MaxOutputTokens; limit > 0 {
		name := "max_tokens"
		if wantsNewCapName(e.base.Hostname(), e.model) == (q&otherCapName == 0) {
			name = "max_completion_tokens"
		}
		fields[name] = limit
	}
	if setup.Seed != 0 && q&withoutSeed == 0 {
		fields["seed"] = seed31(setup.Seed)
	}
	if e.cfg.ReasoningEffort != "" {
		fields["reasoning_effort"] = e.cfg.ReasoningEffort
	}
	if openAI().owns(e.base) { // Other servers may reject the field.
		fields["store"] = false
	}
	head := opened(fields, tools, "messages")
	if setup.System != "" {
		head = appendItem(head, encode(openAIMessage{Role: "system", Content: setup.System}))
	}
	return func(history []Message) []byte {
		return withHistory(head, func(m Message) (items []any) {
			for _, result := range m.Results {
				items = append(items, openAIMessage{Role: "tool", ToolCallID: result.Call.ID, Content: result.Text})
			}
			if m.Role == Tools {
				return items
			}
			message := openAIMessage{Role: string(m.Role), Content: m.spoken()}
			// A server that sends this field demands it even of a message that stands in for the model's.
			if m.Role == Assistant && slices.ContainsFunc(history, func(m Message) bool { return m.reasoned }) {
				message.ReasoningContent = ""
			}
			return []any{message}
		})(history)
	}
}

// seed31 fits a seed into the range that every server takes.
func seed31(seed int64) int64 { return (seed ^ seed>>32) & (1<<31 - 1) }

// wantsNewCapName makes the first guess between two names: OpenAI's reasoning models
// reject max_tokens, and many compatible servers ignore max_completion_tokens.
func wantsNewCapName(host, model string) bool {
	reasons := strings.HasPrefix(model, "gpt-5") || len(model) > 1 && model[0] == 'o' && '1' <= model[1] && model[1] <= '9'
	return reasons || strings.HasSuffix(host, ".openai.com") || strings.HasSuffix(host, ".openai.azure.com")
}

// decodeChat reads all choices as one message. We ask for one, and some servers
// put the text in the first and the calls in the next.
func decodeChat(body []byte, position int) (response Response, err error) {
	var reply chatReply
	if json.Unmarshal(body, &reply) != nil {
		return Response{}, errShape
	}
	response = Response{Finish: Done, Model: reply.Model, InputTokens: reply.Usage.Prompt, OutputTokens: reply.Usage.Completion}
	native := openAIMessage{Role: "assistant"}
	var said content
	var spoke, announced bool
	for i, choice := range reply.Choices {
		reason := strings.ToLower(strings.Trim(string(choice.FinishReason), `"`))
		reasons := reason + " " + strings.ToLower(fmt.Sprint(choice.NativeReason))
		announced = announced || containsAny(reasons, "tool", "function_call")
		finish, fault := chatFinish(reason)
		if choice.Error != nil {
			fault = fmt.Errorf("the reply holds an error: %s", encode(choice.Error))
		}
		if err = cmp.Or(err, fault); response.Finish == Done {
			response.Finish = finish
		}
		if choice.Message != nil {
			spoke, response.Scattered = true, response.Scattered || i > 0 && len(choice.Message.ToolCalls) > 0
			choice.Message.addTo(&native, &said)
		}
	}
	if said.refusal != "" {
		response.Finish, err = Refused, nil
	}
	if !spoke && !announced && response.Finish != Refused {
		return response, errShape
	}
	m := &response.Message
	m.Role, m.Text, m.Calls, response.Reasoning = Assistant, said.answer(), mendCalls(native.ToolCalls, position), said.reasoning
	if m.reasoned = native.ReasoningContent != nil; len(m.Calls) > 0 || m.reasoned || native.Reasoning != nil || native.ReasoningDetails != nil {
		native.Content = m.spoken()
		m.native = encode(native)
	}
	return response.losing(said.strayCall || announced && len(m.Calls) == 0), err
}

// addTo adds one choice's message to the message that all choices make.
func (m *chatMessage) addTo(native *openAIMessage, said *content) {
	said.read(m.Content)
	said.refusal += m.Refusal
	said.reasoning += partsText(m.ReasoningDetails)
	for into, value := range map[*any]any{&native.Reasoning: m.Reasoning, &native.ReasoningContent: m.ReasoningContent, &native.ReasoningDetails: m.ReasoningDetails} {
		if *into == nil {
			*into = value
		}
	}
	for _, reasoning := range []any{m.Reasoning, m.ReasoningContent} {
		text, _ := reasoning.(string)
		said.reasoning += text
	}
	for _, call := range m.ToolCalls {
		if call.Function.Name == "" {
			call.Function = call.openAIFunction
		}
		native.ToolCalls = append(native.ToolCalls, call.openAICall)
	}
	if f := m.FunctionCall; f != nil && len(m.ToolCalls) == 0 && (f.Name != "" || len(f.Arguments) > len(`null`)) {
		native.ToolCalls = append(native.ToolCalls, openAICall{Function: *f})
	}
}

// chatFinish takes a reason of null for a generation that was broken off. A
// server that leaves the field out never reports one, and is believed.
func chatFinish(reason string) (Finish, error) {
	switch reason {
	case "", "stop", "tool_calls", "function_call", "tool", "tool_use", "eos", "eos_token", "end_turn", "stop_sequence":
		return Done, nil
	case "length", "max_tokens", "model_length", "null":
		return Truncated, nil
	case "content_filter", "refusal":
		return Refused, nil
	}
	if strings.Contains(reason, "malformed_function_call") {
		return Lost, nil
	}
	return "", abnormal(reason)
}

// content is what a message of either of OpenAI's formats says.
type content struct {
	text, refusal, reasoning string
	// strayCall means that a call stands where the format has none.
	strayCall bool
}

// read takes a string, null or a list of parts.
func (c *content) read(value any) {
	if text, ok := value.(string); ok {
		c.text += text
	}
	for _, part := range subschemas(value) {
		kind, _ := part["type"].(string)
		text, _ := part["text"].(string)
		refusal, _ := part["refusal"].(string)
		if kind == "text" || kind == "output_text" {
			c.text += text
		} else {
			thinking, _ := part["thinking"].(string)
			c.reasoning += text + thinking + partsText(part["thinking"])
		}
		c.refusal, c.strayCall = c.refusal+refusal, c.strayCall || namesCall(kind)
	}
}

func (c *content) answer() string {
	if c.refusal == "" {
		return c.text
	}
	return strings.TrimSpace(c.text + "\n" + c.refusal)
}

// mendCalls returns the calls as the model wrote them, and makes their copies in
// the history acceptable: servers reject a history with broken arguments, bad
// names or missing ids.
func mendCalls(native []openAICall, position int) (calls []Call) {
	taken := map[string]bool{"": true}
	for i := range native {
		call := &native[i]
		if taken[call.ID] {
			call.ID = fmt.Sprintf("call_%d_%d", position, i)
		}
		taken[call.ID] = true
		arguments := string(call.Function.Arguments)
		_ = json.Unmarshal(call.Function.Arguments, &arguments) // What is not a string stays as it came.
		calls = append(calls, Call{ID: call.ID, Name: call.Function.Name, Arguments: []byte(arguments)})
		if !isObject(calls[i].Arguments) {
			arguments = "{}"
		}
		call.Type, call.Function = "function", openAIFunction{safeName(call.Function.Name, "-"), encode(arguments)}
	}
	return calls
}
