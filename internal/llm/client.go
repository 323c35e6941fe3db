package llm

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// noReply stands in the history for a message without content, which providers reject.
const noReply = "(no reply)"

type client struct {
	*endpoint
	declared declarations
}

// New returns a client for the model. It makes no request.
func New(cfg Config) (Client, error) {
	e, err := newEndpoint(cfg, MaxReplySize)
	if err != nil {
		return nil, err
	}
	return &client{endpoint: e}, nil
}

func (c *client) Spec() string { return c.cfg.Spec }

func (c *client) MaxTools() int { return c.provider.maxTools }

func (c *client) Prepare(setup Setup) (Chat, error) {
	tools, renamed, err := c.declared.encode(c.provider, setup.Tools)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.Spec(), err)
	}
	encode := c.provider.prepare(c.endpoint, setup, tools)
	return func(ctx context.Context, history []Message) (Response, error) {
		response, err := c.complete(ctx, encode(history), len(history))
		for i, call := range response.Message.Calls {
			arguments := restoreNames(call.Arguments, renamed[call.Name])
			response.Message.Calls[i].Arguments = []byte(c.secrets.Text(string(arguments)))
			response.Message.Calls[i].Name = c.secrets.Text(call.Name)
		}
		return response, err
	}, nil
}

func (c *client) complete(ctx context.Context, request []byte, position int) (Response, error) {
	body, err := c.post(ctx, chatRoute, request)
	if errors.Is(err, errRefused) {
		return Response{Message: Message{Role: Assistant}, Finish: Refused}, nil
	}
	if err != nil {
		return Response{}, err
	}
	response, err := c.provider.decode(body, position)
	c.tokens.charge(response.InputTokens + response.OutputTokens - estimateTokens(request))

	answer, unclosed := withoutReasoning(response.Message.Text)
	response.Message.Role, response.Message.Text = Assistant, c.secrets.Text(answer)
	if errors.Is(err, errShape) {
		return response, c.shapeError(body)
	}
	if err != nil {
		return response, c.explain(err.Error())
	}
	if unclosed && response.Finish == Done && len(response.Message.Calls) == 0 {
		response.Finish = Truncated
	}
	return response, nil
}

// abnormal is the error for a reason to stop that is neither an end, a cut nor a refusal.
func abnormal(reason string) error {
	return fmt.Errorf("the model stopped abnormally, giving the reason %q", reason)
}

// spoken returns the text of a message that has no native form.
func (m Message) spoken() string {
	if !m.empty() {
		return m.Text
	}
	if m.Role == Assistant {
		return noReply
	}
	return "(empty)"
}

func (m Message) empty() bool { return len(m.Calls) == 0 && strings.TrimSpace(m.Text) == "" }
