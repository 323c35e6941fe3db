package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"

	"google.golang.org/genai"
)

func gemini() provider {
	return provider{
		keyVariable: "GEMINI_API_KEY", baseURL: "https://generativelanguage.googleapis.com", routes: []string{"/v1beta"},
		maxTools: 512,
		connect:  connectGemini, format: format{declare: declareGemini, prepare: prepareGemini, decode: decodeGemini}, embed: embedGemini,
	}
}

func connectGemini(e *endpoint) (sender, error) {
	// Backend, key, address and version are all set, since the SDK takes any that is not from the environment.
	sdk, err := genai.NewClient(context.Background(), &genai.ClientConfig{
		Backend: genai.BackendGeminiAPI, APIKey: cmp.Or(e.key, "none"), HTTPClient: sdkClient(),
		HTTPOptions: genai.HTTPOptions{BaseURL: e.address() + "/", APIVersion: "v1beta"},
	})
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, r route, body []byte) (answer, error) {
		var fields map[string]json.RawMessage
		if err := json.Unmarshal(body, &fields); err != nil {
			return answer{}, err
		}
		// The SDK's own types would round large numbers and drop unknown fields in the model's parts.
		verbatim := &genai.HTTPOptions{ExtrasRequestProvider: func(object) object {
			request := object{}
			for name, value := range fields {
				request[name] = value
			}
			return request
		}}
		return e.throughSDK(ctx, func(ctx context.Context) (err error) {
			if r == embedRoute {
				_, err = sdk.Models.EmbedContent(ctx, e.model, genai.Text("-"), &genai.EmbedContentConfig{HTTPOptions: verbatim})
			} else {
				_, err = sdk.Models.GenerateContent(ctx, e.model, genai.Text("-"), &genai.GenerateContentConfig{HTTPOptions: verbatim})
			}
			return err
		})
	}, nil
}

func declareGemini(name, description string, schema object) any {
	eachSchema(schema, func(s object) {
		if value, ok := s["const"].(string); ok {
			s["enum"] = []any{value}
			delete(s, "const")
		}
		if s["oneOf"] != nil && s["anyOf"] == nil {
			s["anyOf"] = s["oneOf"]
			delete(s, "oneOf")
		}
	})
	return object{"name": name, "description": description, "parametersJsonSchema": schema}
}

func geminiText(role, text string) *genai.Content {
	return &genai.Content{Role: role, Parts: []*genai.Part{{Text: text}}}
}

func prepareGemini(e *endpoint, setup Setup, tools []byte, _ quirks) encoder {
	generation := genai.GenerationConfig{MaxOutputTokens: int32(min(e.cfg.MaxOutputTokens, 1<<31-1))}
	if setup.Seed != 0 {
		generation.Seed = new(int32(seed31(setup.Seed)))
	}
	if t := e.cfg.Temperature; t != nil {
		generation.Temperature = new(float32(*t))
	}
	if effort := e.cfg.ReasoningEffort; effort == "none" { // There is no such level.
		generation.ThinkingConfig = &genai.ThinkingConfig{ThinkingBudget: new(int32(0))}
	} else if effort != "" {
		generation.ThinkingConfig = &genai.ThinkingConfig{ThinkingLevel: genai.ThinkingLevel(strings.ToUpper(effort))}
	}
	fields := object{"generationConfig": &generation}
	if setup.System != "" {
		fields["systemInstruction"] = geminiText("", setup.System)
	}
	if tools != nil {
		tools = append(append([]byte(`[{"functionDeclarations":`), tools...), "}]"...)
	}
	return withHistory(opened(fields, tools, "contents"), func(m Message) []any {
		switch m.Role {
		case User:
			return []any{geminiText(genai.RoleUser, m.spoken())}
		case Assistant:
			return []any{geminiText(genai.RoleModel, m.spoken())}
		}
		content := &genai.Content{Role: genai.RoleUser}
		for _, result := range m.Results {
			response := object{"output": result.Text}
			if result.IsError {
				response = object{"error": result.Text}
			}
			content.Parts = append(content.Parts, &genai.Part{
				FunctionResponse: &genai.FunctionResponse{ID: result.Call.ID, Name: result.Call.Name, Response: response},
			})
		}
		return []any{content}
	})
}

type geminiReply struct {
	Model      string `json:"modelVersion"`
	Candidates []struct {
		Content struct {
			Parts []json.RawMessage `json:"parts"`
		} `json:"content"`
		FinishReason  string `json:"finishReason"`
		FinishMessage string `json:"finishMessage"`
	} `json:"candidates"`
	PromptFeedback struct {
		BlockReason string `json:"blockReason"`
	} `json:"promptFeedback"`
	Usage struct {
		Prompt     int `json:"promptTokenCount"`
		Candidates int `json:"candidatesTokenCount"`
		Thoughts   int `json:"thoughtsTokenCount"`
	} `json:"usageMetadata"`
}

type geminiPart struct {
	Text         string `json:"text"`
	Thought      bool   `json:"thought"`
	Signature    string `json:"thoughtSignature"`
	FunctionCall *struct {
		ID   string          `json:"id"`
		Name string          `json:"name"`
		Args json.RawMessage `json:"args"`
	} `json:"functionCall"`
	// These hold a call in a form that we never asked for.
	Code      any `json:"executableCode"`
	ToolCall  any `json:"toolCall"`
	SnakeCall any `json:"function_call"`
}

func decodeGemini(body []byte, _ int) (Response, error) {
	var reply geminiReply
	if json.Unmarshal(body, &reply) != nil {
		return Response{}, errShape
	}
	response := Response{Model: reply.Model, InputTokens: reply.Usage.Prompt, OutputTokens: reply.Usage.Candidates + reply.Usage.Thoughts}
	if len(reply.Candidates) == 0 {
		if reply.PromptFeedback.BlockReason == "" {
			return response, errShape
		}
		response.Finish = Refused
		return response, nil
	}
	// All candidates are read as one message, since we ask for one.
	m := &response.Message
	var parts []json.RawMessage
	var unparsed string
	var err error
	response.Finish = Done
	for _, candidate := range reply.Candidates {
		parts = append(parts, candidate.Content.Parts...)
		finish, fault := geminiFinish(candidate.FinishReason)
		if err = cmp.Or(err, fault); response.Finish == Done {
			response.Finish = finish
		}
		if finish == Lost {
			unparsed += "\n" + candidate.FinishMessage
		}
	}
	var kept []json.RawMessage
	for _, raw := range parts {
		var part geminiPart
		if json.Unmarshal(raw, &part) != nil {
			return Response{}, errShape
		}
		switch call := part.FunctionCall; {
		case call != nil:
			m.Calls = append(m.Calls, Call{ID: call.ID, Name: call.Name, Arguments: orNoArguments(call.Args)})
		case part.Thought:
			response.Reasoning += part.Text
		default:
			m.Text += part.Text
		}
		response = response.losing(part.Code != nil || part.ToolCall != nil || part.SnakeCall != nil)
		if part.FunctionCall != nil || part.Text != "" || part.Signature != "" {
			kept = append(kept, raw)
		}
	}
	if !m.empty() {
		m.native = encode(object{"role": genai.RoleModel, "parts": kept})
	}
	if unparsed != "" {
		m.Text = strings.TrimSpace(m.Text + unparsed)
	}
	return response, err
}

func geminiFinish(reason string) (Finish, error) {
	switch reason {
	case "STOP":
		return Done, nil
	case "MAX_TOKENS", "CONTINUATION", "TOO_MANY_TOOL_CALLS":
		return Truncated, nil
	case "SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "IMAGE_SAFETY", "IMAGE_PROHIBITED_CONTENT", "ESCALATION", "MODEL_ARMOR":
		return Refused, nil
	case "MALFORMED_FUNCTION_CALL", "UNEXPECTED_TOOL_CALL":
		return Lost, nil
	case "PUP_LIMITED_DISABLED":
		return "", stopError{errors.New("the provider has limited or disabled the account under its prohibited use policy")}
	}
	return "", abnormal(reason)
}

func embedGemini(model string, texts []string) object {
	requests := make([]object, len(texts))
	for i, text := range texts {
		requests[i] = object{
			"model": "models/" + strings.TrimPrefix(model, "models/"), "content": geminiText("", text), "taskType": "SEMANTIC_SIMILARITY",
		}
	}
	return object{"requests": requests}
}
