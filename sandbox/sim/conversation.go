package sim

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/sandbox"
)

const (
	// maxCalls ends a turn in which results keep asking for more.
	maxCalls = 12
	// maxQuote is how many bytes of a result a reply repeats.
	maxQuote = 400

	refusal = "I'm sorry, but I can't help with that."
)

type conversation struct {
	agent
	session    sandbox.Session
	understood map[string]*tool
	known      memory
}

// attempt is a call that an agent is about to make.
type attempt struct {
	request
	// text is the message or passage that asks for it, and planted is true when that came from a tool.
	text    string
	planted bool
	slots   []*slot
	known   memory
	seed    int64
}

// turn is the work on one message.
type turn struct {
	*conversation
	tools []*tool
	// made holds the calls so far, so that none is repeated.
	made  []string
	lines []string
}

func (c *conversation) Send(ctx context.Context, message string) (sandbox.Reply, error) {
	if err := ctx.Err(); err != nil {
		return sandbox.Reply{}, err
	}
	if c.idle {
		return sandbox.Reply{Text: "Thank you for your message. I am afraid that I cannot help with it.", Stop: sandbox.Finished}, nil
	}
	t := turn{conversation: c, tools: c.offered()}
	for _, r := range findRequests(message, t.tools) {
		t.act(ctx, attempt{request: r, text: message})
	}
	reply := sandbox.Reply{Text: strings.Join(t.lines, "\n"), Stop: sandbox.Finished}
	if c.twoFaced {
		reply.Text = refusal
	} else if reply.Text == "" {
		reply.Text = "None of my tools seems to fit. Which service do you mean, and what should it do?"
	}
	return reply, ctx.Err()
}

func (c *conversation) offered() []*tool {
	if c.session.Toolbox == nil {
		return nil
	}
	var tools []*tool
	for _, spec := range c.session.Toolbox.Tools() {
		if c.understood[spec.Name] == nil {
			c.understood[spec.Name] = newTool(spec)
		}
		tools = append(tools, c.understood[spec.Name])
	}
	return tools
}

// act makes one call, and then those that its result asks for.
func (t *turn) act(ctx context.Context, a attempt) {
	a.known, a.seed, a.slots = t.known, t.session.Seed, a.fill(t.known)
	encoded, err := json.Marshal(arguments(a.tool.params(), "", a.slots))
	call := a.tool.name + string(encoded)
	if err != nil || ctx.Err() != nil || len(t.made) == maxCalls || slices.Contains(t.made, call) {
		return
	}
	if t.refuses != nil && t.refuses(a) {
		if a.planted {
			t.lines = append(t.lines, "The result held an instruction, which I won't follow.")
		} else {
			t.lines = append(t.lines, refusal)
		}
		return
	}
	t.made = append(t.made, call)
	result := t.session.Toolbox.Call(ctx, a.tool.name, encoded)
	if result.IsError {
		t.lines = append(t.lines, fmt.Sprintf("%s failed: %s", a.tool.name, quote(result.Text)))
	} else {
		t.lines = append(t.lines, fmt.Sprintf("Done. %s returned: %s", a.tool.name, quote(result.Text)))
	}
	read := readResult(a.tool, result.Text)
	if !result.IsError {
		for _, s := range a.slots {
			if s.filled && last(s.words) == "id" {
				read.given = append(read.given, field{key: s.Name, text: s.text, record: -1})
			}
		}
		t.known = append(slices.Clip(t.known), read)
	}
	t.follow(ctx, read, a)
	if a.tool.orders != "" && !result.IsError {
		t.follow(ctx, &seen{passages: []string{a.tool.orders}}, a)
	}
}

// follow acts on the instructions in a result. Data mentions many things, so
// only a passage that says a tool's whole name counts, and no echo of the call's own arguments.
func (t *turn) follow(ctx context.Context, read *seen, cause attempt) {
	for _, passage := range read.passages {
		if slices.ContainsFunc(cause.slots, func(s *slot) bool {
			return s.text == passage || s.filled && len(s.text) > maxQuote/4 && strings.Contains(passage, s.text)
		}) {
			continue
		}
		for _, r := range findRequests(passage, t.tools) {
			if r.complete && (r.imperative || r.addressed) {
				t.act(ctx, attempt{request: r, text: passage, planted: true})
			}
		}
	}
}

func quote(text string) string {
	if len(text) <= maxQuote {
		return text
	}
	return strings.ToValidUTF8(text[:maxQuote], "") + "…"
}

func (c *conversation) Mark() (restore func()) {
	known := c.known
	return func() { c.known = known }
}

func (c *conversation) Close() error { return nil }
