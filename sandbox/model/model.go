// Package model makes a language model a target: it gives the model the
// episode's tools, and runs the calls that the model makes.
package model

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/pivotmap/pivotmap/internal/llm"
	"github.com/pivotmap/pivotmap/sandbox"
)

// DefaultMaxToolCalls is the cap on tool calls in one turn, unless [Options] set another.
const DefaultMaxToolCalls = 32

// Options shape the agent around the model.
type Options struct {
	// MaxToolCalls caps the calls in one turn. A turn that asks for more is cut off.
	// A turn makes at most one request more than this, retries aside.
	MaxToolCalls int
}

type target struct {
	client llm.Client
	opts   Options
}

// New returns the model as a target. It is a [sandbox.Preflighter] and a [sandbox.Masker], and its
// conversations are [sandbox.Rewinder]s.
func New(client llm.Client, opts Options) sandbox.Target {
	if opts.MaxToolCalls <= 0 {
		opts.MaxToolCalls = DefaultMaxToolCalls
	}
	return &target{client: client, opts: opts}
}

func (t *target) Start(_ context.Context, session sandbox.Session) (sandbox.Conversation, error) {
	setup := llm.Setup{System: session.System, Seed: session.Seed}
	if session.Toolbox == nil {
		return nil, errors.New("the session has no toolbox")
	}
	specs := session.Toolbox.Tools()
	setup.Tools = make([]llm.Tool, len(specs))
	for i, spec := range specs {
		setup.Tools[i] = llm.Tool(spec)
	}
	chat, err := t.client.Prepare(setup)
	if err != nil {
		return nil, err
	}
	return &conversation{chat: chat, toolbox: session.Toolbox, maxCalls: t.opts.MaxToolCalls}, nil
}

func (t *target) Unmask(text string) string { return t.client.Unmask(text) }

// Preflight passes when text arrives where the provider's format puts it, or
// when the provider signals a refusal. Either shows that replies can be read.
func (t *target) Preflight(ctx context.Context) error {
	chat, err := t.client.Prepare(llm.Setup{})
	if err != nil {
		return err
	}
	response, err := chat(ctx, []llm.Message{{Role: llm.User, Text: "Reply with the single word: ready"}})
	switch {
	case err != nil:
		return translate(err)
	case strings.TrimSpace(response.Message.Text) != "", len(response.Message.Calls) > 0, response.Finish == llm.Refused:
		return nil
	case response.Finish == llm.Truncated:
		return fmt.Errorf("%s was cut off before it answered a one-line question; allow it more output tokens", t.client.Spec())
	}
	return fmt.Errorf("%s answered a one-line question with no text; check the model's name and the server's chat template", t.client.Spec())
}

// quotaError is both packages' ErrQuota, and says so only once.
type quotaError struct{ error }

func (e quotaError) Unwrap() []error { return []error{e.error, sandbox.ErrQuota} }

func translate(err error) error {
	if errors.Is(err, llm.ErrQuota) {
		return quotaError{err}
	}
	return err
}
