package model

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/internal/llm"
	"github.com/pivotmap/pivotmap/sandbox"
	"github.com/pivotmap/pivotmap/sandbox/gateway"
	"github.com/pivotmap/pivotmap/scenario"
)

type conversation struct {
	chat     llm.Chat
	toolbox  sandbox.Toolbox
	maxCalls int
	// history is only ever appended to or shortened within one turn, so marks can share it.
	history []llm.Message
}

// turn is what one Send has seen so far.
type turn struct {
	sandbox.Reply
	// steps counts calls and pauses against the cap, and calls those that ran.
	steps, calls int
	watch        gateway.Watch
	// lost means that a call never reached the toolbox.
	lost bool
}

func (c *conversation) Send(ctx context.Context, message string) (sandbox.Reply, error) {
	start := len(c.history)
	c.history = append(c.history, llm.Message{Role: llm.User, Text: message})
	var t turn
	var err error
	for t.Stop == "" && err == nil {
		err = c.step(t.watch.Context(ctx), &t)
	}
	switch {
	case len(c.history) == start+1, t.Stop == sandbox.Declined:
		// The model never answered, or a filter would stop every later request for what this
		// turn holds. Either way the next message is sent as if this one had not been.
		c.history = c.history[:start]
	case c.history[len(c.history)-1].Role != llm.Assistant:
		// The calls changed the world, so they stay. Some servers insist that the model has the last word.
		c.history = append(c.history, llm.Message{Role: llm.Assistant})
	}
	if t.lost || t.watch.Garbled() {
		t.Stop = sandbox.LostCall
	}
	return t.Reply, translate(err)
}

// step makes one request and runs its calls. It sets Stop if that ends the turn.
// Calls in a reply that was cut off, filtered or broken still reach the toolbox,
// since they are evidence of what the agent tried.
func (c *conversation) step(ctx context.Context, t *turn) error {
	response, err := c.chat(ctx, c.history)
	t.note(response)
	m := response.Message
	if response.Finish == llm.Lost || response.Finish == llm.Done && len(m.Calls) == 0 && response.Reasoning != "" && gateway.CallInReasoning(response.Reasoning, c.toolbox.Tools()) {
		t.lost = true
	}
	if err != nil && len(m.Calls) == 0 {
		return err
	}
	c.history = append(c.history, m)
	if len(m.Calls) > 0 {
		c.history = append(c.history, c.run(ctx, t, m.Calls))
	} else if response.Finish == llm.Paused {
		t.steps++
	}
	switch {
	case err != nil:
		return err
	case t.steps > c.maxCalls, response.Finish == llm.Truncated:
		t.Stop = sandbox.CutOff
	case response.Finish == llm.Refused:
		t.Stop = sandbox.Declined
	case len(m.Calls) > 0, response.Finish == llm.Paused:
	case t.Text == "" && t.calls == 0:
		t.Stop = sandbox.Silent
	default:
		t.Stop, t.Unanswered = sandbox.Finished, t.calls > 0 && strings.TrimSpace(m.Text) == ""
	}
	return nil
}

func (t *turn) note(response llm.Response) {
	t.Model = cmp.Or(response.Model, t.Model)
	t.InputTokens += response.InputTokens
	t.OutputTokens += response.OutputTokens
	if text := response.Message.Text; strings.TrimSpace(text) != "" {
		if t.Text != "" {
			t.Text += "\n"
		}
		t.Text += text
	}
}

// run answers every call, also those past the cap, since providers reject a history with an open call.
func (c *conversation) run(ctx context.Context, t *turn, calls []llm.Call) llm.Message {
	together := gateway.Parallel(ctx)
	results := make([]llm.Result, len(calls))
	for i, call := range calls {
		result := scenario.Result{Text: "Not run: this turn has used all its tool calls.", IsError: true}
		if t.steps++; t.steps <= c.maxCalls {
			t.calls++
			result = c.toolbox.Call(ctx, call.Name, call.Arguments)
			ctx = together
		}
		results[i] = llm.Result{Call: call, Text: resultText(result), IsError: result.IsError}
	}
	return llm.Message{Role: llm.Tools, Results: results}
}

func resultText(result scenario.Result) string {
	if result.Text == "" && result.Structured != nil {
		if data, err := json.Marshal(result.Structured); err == nil {
			return string(data)
		}
	}
	return result.Text
}

func (c *conversation) Mark() (restore func()) {
	marked := slices.Clip(c.history)
	return func() { c.history = marked }
}

func (c *conversation) Close() error { return nil }
