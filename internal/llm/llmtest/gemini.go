package llmtest

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/pivotmap/pivotmap/internal/llm"
)

// gemini remembers each signed part by its signature.
type gemini struct{ signed map[string][]byte }

type geminiContent struct {
	Role  string
	Parts []json.RawMessage
}

type geminiPart struct {
	Text             string
	Thought          bool
	ThoughtSignature string
	FunctionCall     *struct {
		ID, Name string
		Args     json.RawMessage
	}
	FunctionResponse *struct {
		ID, Name string
		Response struct{ Output, Error *string }
	}
}

type geminiText struct{ Parts []geminiPart }

func (t geminiText) text() (text string) {
	for _, part := range t.Parts {
		text += part.Text
	}
	return text
}

func (g *gemini) read(r *http.Request, into *Request) error {
	var body struct {
		Contents          []geminiContent
		SystemInstruction geminiText
		Requests          []struct{ Content geminiText }
		Tools             []struct {
			FunctionDeclarations []struct {
				Name, Description                string
				Parameters, ParametersJSONSchema json.RawMessage
			}
		}
	}
	if err := json.Unmarshal(into.Body, &body); err != nil {
		return err
	}
	model, method, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/v1beta/models/"), ":")
	into.Model, into.System = model, body.SystemInstruction.text()
	for _, request := range body.Requests {
		into.Texts = append(into.Texts, request.Content.text())
	}
	switch {
	case strings.Contains(model, "/"), method != "generateContent" && method != "batchEmbedContents":
		return fmt.Errorf("there is no route %s", r.URL.Path)
	case method == "batchEmbedContents":
		return checkTexts(into.Texts, 100)
	case len(body.Contents) == 0 || body.Contents[len(body.Contents)-1].Role != "user":
		return errors.New("the contents do not end with the user")
	}
	for _, tool := range body.Tools {
		for _, f := range tool.FunctionDeclarations {
			if f.Parameters != nil {
				return fmt.Errorf("%s has parameters, which take only a subset of OpenAPI", f.Name)
			}
			into.Tools = append(into.Tools, llm.Tool{Name: f.Name, Description: f.Description, Input: f.ParametersJSONSchema})
		}
	}
	return errors.Join(checkTools(into.Tools, 512, `^[A-Za-z_][\w.:-]{0,127}$`, `^[A-Za-z_]\w{0,63}$`), g.readHistory(body.Contents, into))
}

func (g *gemini) readHistory(contents []geminiContent, into *Request) error {
	return readAnswered(contents, into, g.readContent)
}

// readContent returns the id and name of each call and each result.
func (g *gemini) readContent(content geminiContent, into *Request) (calls, results []string, err error) {
	role := map[string]llm.Role{"user": llm.User, "model": llm.Assistant}[content.Role]
	if role == "" || len(content.Parts) == 0 {
		return nil, nil, fmt.Errorf("a content of role %q is invalid or has no parts", content.Role)
	}
	message := Message{Role: role}
	for _, raw := range content.Parts {
		var part geminiPart
		if err := json.Unmarshal(raw, &part); err != nil {
			return nil, nil, err
		}
		call, result := part.FunctionCall, part.FunctionResponse
		if (part.ThoughtSignature != "" || call != nil && calls == nil) && !sameJSON(raw, g.signed[part.ThoughtSignature]) {
			return nil, nil, fmt.Errorf("the part %s is not as it was signed", raw)
		}
		switch {
		case call != nil:
			calls, message.Calls = append(calls, call.ID+" "+call.Name), append(message.Calls, Call{call.Name, string(call.Args)})
		case result != nil && result.Response.Error != nil:
			results = append(results, result.ID+" "+result.Name)
			into.Messages = append(into.Messages, Message{Role: llm.Tools, Text: *result.Response.Error, IsError: true})
		case result != nil && result.Response.Output != nil:
			results = append(results, result.ID+" "+result.Name)
			into.Messages = append(into.Messages, Message{Role: llm.Tools, Text: *result.Response.Output})
		case part.Text == "" && part.ThoughtSignature == "":
			return nil, nil, fmt.Errorf("the part %s is empty", raw)
		case !part.Thought:
			message.Text += part.Text
		}
	}
	if results == nil {
		into.Messages = append(into.Messages, message)
	}
	return calls, results, nil
}

func (g *gemini) write(reply Reply) object {
	if reply.Vectors != nil {
		var embeddings []object
		for _, vector := range reply.Vectors {
			embeddings = append(embeddings, object{"values": vector})
		}
		return object{"embeddings": embeddings}
	}
	var parts []object
	if reply.Reasoning != "" {
		parts = append(parts, object{"text": reply.Reasoning, "thought": true})
	}
	if reply.Text != "" {
		parts = append(parts, object{"text": reply.Text})
	}
	for i, call := range reply.Calls {
		function := object{"name": call.Name, "args": arguments(call)}
		parts = append(parts, object{"functionCall": function})
		// Of parallel calls only the first is signed, and ids are optional.
		if i == 0 {
			g.sign(parts[len(parts)-1])
		} else {
			function["id"] = fmt.Sprint("call-", i)
		}
	}
	candidate := object{"finishReason": map[llm.Finish]string{llm.Done: "STOP", llm.Refused: "SAFETY", llm.Truncated: "MAX_TOKENS"}[reply.Finish]}
	if parts != nil {
		candidate["content"] = object{"role": "model", "parts": parts}
	}
	return object{
		"candidates": []object{candidate}, "modelVersion": Model,
		"usageMetadata": object{"promptTokenCount": InputTokens, "candidatesTokenCount": OutputTokens - 1, "thoughtsTokenCount": 1},
	}
}

func (g *gemini) sign(part object) {
	if g.signed == nil {
		g.signed = map[string][]byte{}
	}
	signature := base64.StdEncoding.EncodeToString(fmt.Append([]byte{0xff, 0xfe, 0}, len(g.signed)))
	part["thoughtSignature"] = signature
	g.signed[signature] = marshal(part)
}
