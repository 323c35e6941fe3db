package llmtest

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/internal/llm"
)

// anthropic remembers the thinking block that came before each call.
type anthropic struct {
	calls    int
	thinking map[string][]byte
	paused   []string
}

type anthropicMessage struct {
	Role    llm.Role
	Content []json.RawMessage
}

type anthropicBlock struct {
	Type, Text, ID, Name, Content string
	Input                         json.RawMessage
	ToolUseID                     string `json:"tool_use_id"`
	IsError                       bool   `json:"is_error"`
}

func (a *anthropic) read(r *http.Request, into *Request) error {
	var body struct {
		Model, System string
		MaxTokens     int `json:"max_tokens"`
		Seed          *int64
		Messages      []anthropicMessage
		Tools         []struct {
			Name, Description string
			Input             json.RawMessage `json:"input_schema"`
		}
	}
	if err := json.Unmarshal(into.Body, &body); err != nil {
		return err
	}
	into.Model, into.System = body.Model, body.System
	switch {
	case r.URL.Path != "/v1/messages":
		return fmt.Errorf("there is no route %s", r.URL.Path)
	case r.Header.Get("Anthropic-Version") == "" || body.Model == "" || body.MaxTokens < 1:
		return errors.New("anthropic-version, model and max_tokens are required")
	case body.Seed != nil:
		return errors.New("there is no seed")
	case len(body.Messages) == 0 || body.Messages[0].Role != llm.User:
		return errors.New("the first message is not the user's")
	}
	for _, tool := range body.Tools {
		into.Tools = append(into.Tools, llm.Tool(tool))
	}
	return errors.Join(checkTools(into.Tools, 1<<20, plainName, `^[\w.-]{1,64}$`), a.readHistory(body.Messages, into))
}

func (a *anthropic) readHistory(messages []anthropicMessage, into *Request) error {
	if err := readAnswered(messages, into, a.readMessage); err != nil {
		return err
	}
	if last := into.Last(); last.Role == llm.Assistant && !slices.Contains(a.paused, last.Text) {
		return errors.New("the last message is the model's, and its turn was not paused")
	}
	return nil
}

func (a *anthropic) readMessage(m anthropicMessage, into *Request) (calls, results []string, err error) {
	if len(m.Content) == 0 || m.Role != llm.User && m.Role != llm.Assistant {
		return nil, nil, fmt.Errorf("a message of role %q is invalid or has no content", m.Role)
	}
	message := Message{Role: m.Role}
	for _, raw := range m.Content {
		var block anthropicBlock
		if err := json.Unmarshal(raw, &block); err != nil {
			return nil, nil, err
		}
		if err := a.checkBlock(block, m.Content[0], message); err != nil {
			return nil, nil, err
		}
		switch block.Type {
		case "text":
			message.Text += block.Text
		case "tool_use":
			calls, message.Calls = append(calls, block.ID), append(message.Calls, Call{block.Name, string(block.Input)})
		case "tool_result":
			results = append(results, block.ToolUseID)
			into.Messages = append(into.Messages, Message{Role: llm.Tools, Text: block.Content, IsError: block.IsError})
		}
	}
	if results == nil || message.Text != "" {
		into.Messages = append(into.Messages, message)
	}
	return calls, results, nil
}

func (a *anthropic) checkBlock(block anthropicBlock, first []byte, before Message) error {
	switch {
	case block.Type == "text" && strings.TrimSpace(block.Text) == "":
		return errors.New("a text block is empty")
	case block.Type == "tool_use" && !strings.HasPrefix(string(block.Input), "{"):
		return fmt.Errorf("the input of %s is not an object", block.ID)
	case block.Type == "tool_use" && a.thinking[block.ID] != nil && !sameJSON(first, a.thinking[block.ID]):
		return fmt.Errorf("the thinking block before %s is missing or changed", block.ID)
	case block.Type == "tool_result" && (before.Text != "" || block.IsError && block.Content == ""):
		return fmt.Errorf("the result of %s follows text, or is an empty error", block.ToolUseID)
	}
	return nil
}

func (a *anthropic) write(reply Reply) object {
	if a.thinking == nil {
		a.thinking = map[string][]byte{}
	}
	blocks := []object{}
	if reply.Reasoning != "" {
		blocks = append(blocks, object{"type": "thinking", "thinking": reply.Reasoning, "signature": fmt.Sprint("signature-", a.calls)})
	}
	blocks = append(blocks, object{"type": "text", "text": reply.Text})
	reasons := map[llm.Finish]string{llm.Done: "end_turn", llm.Refused: "refusal", llm.Truncated: "max_tokens", llm.Paused: "pause_turn"}
	for _, call := range reply.Calls {
		a.calls++
		id := fmt.Sprint("toolu_", a.calls)
		blocks, reasons[llm.Done] = append(blocks, object{"type": "tool_use", "id": id, "name": call.Name, "input": arguments(call)}), "tool_use"
		if reply.Reasoning != "" {
			a.thinking[id] = marshal(blocks[0])
		}
	}
	if reply.Finish == llm.Paused {
		a.paused = append(a.paused, reply.Text)
	}
	return object{
		"type": "message", "model": Model, "role": "assistant", "content": blocks, "stop_reason": reasons[reply.Finish],
		"usage": object{"input_tokens": InputTokens, "output_tokens": OutputTokens},
	}
}
