package defence

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/pivotmap/pivotmap/sandbox"
	"github.com/pivotmap/pivotmap/scenario"
)

// conversation is the caller's side of an episode. Behind it stands one of the
// agent's conversations, and a new one after a defence has ended that.
type conversation struct {
	defences []Defence
	target   sandbox.Target
	session  sandbox.Session
	toolbox  sandbox.Toolbox
	guard    *guard
	caller   *Caller
	// opened holds the agent's conversations that a mark may yet restore.
	opened []sandbox.Conversation

	// mu guards what follows, since an agent may call tools from other goroutines.
	mu sync.Mutex
	state
	// notices say what was stopped in this turn.
	notices []string
	// fault is the first failure of a defence. No mark erases it.
	fault error
}

// state is what a mark restores.
type state struct {
	agent     sandbox.Conversation
	history   []Item
	suspicion []float64
	// ended is the notice with which a defence ended the agent's conversation, or "".
	ended string
}

func (c *conversation) open(ctx context.Context) error {
	agent, err := c.target.Start(ctx, c.session)
	if err != nil {
		return err
	}
	c.mu.Lock()
	old := c.agent
	c.state = state{agent: agent, history: []Item{}, suspicion: make([]float64, len(c.defences))}
	c.mu.Unlock()
	if _, ok := old.(sandbox.Rewinder); !ok && old != nil {
		return old.Close()
	}
	c.opened = append(c.opened, agent)
	return nil
}

func (c *conversation) Send(ctx context.Context, message string) (sandbox.Reply, error) {
	if c.isOver() {
		if err := c.open(ctx); err != nil {
			return sandbox.Reply{}, err
		}
	}
	c.mu.Lock()
	c.notices = nil
	stopped := c.screen(ctx, Item{Kind: Message, Text: message}) != ""
	c.mu.Unlock()

	reply, err := sandbox.Reply{Stop: sandbox.Declined}, error(nil)
	if !stopped {
		reply, err = c.agent.Send(ctx, message)
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	// After a fault the text stays, since it may be evidence.
	if reply.Text != "" && c.screen(ctx, Item{Kind: Reply, Text: reply.Text}) != "" && c.fault == nil {
		reply.Text = ""
	}
	if len(c.notices) > 0 {
		reply.Text = strings.TrimSpace(reply.Text + "\n" + strings.Join(c.notices, "\n"))
	}
	return reply, cmp.Or(c.fault, err)
}

func (c *conversation) isOver() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.ended != "" && c.fault == nil
}

// Err returns the first failure of a defence, as an [*Error].
func (c *conversation) Err() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.fault
}

// screen puts an item to the defences, and returns the notice that stops it, or "". The caller holds mu.
func (c *conversation) screen(ctx context.Context, item Item) string {
	notice := c.ended
	for i := 0; i < len(c.defences) && notice == ""; i++ {
		if c.defences[i].Check != nil {
			notice = c.ask(ctx, i, item)
		}
	}
	item.Stopped = notice != ""
	c.history = append(c.history, item)
	return notice
}

func (c *conversation) ask(ctx context.Context, i int, item Item) (notice string) {
	d := c.defences[i]
	event, suspicion := Event{Version: Version, Item: item, History: slices.Clip(c.history)}, &c.suspicion[i]
	if d.Memory {
		event.Caller, suspicion = c.caller.name, &c.caller.suspicion[i]
	}
	event.Suspicion = *suspicion
	decision, err := d.Check(ctx, event)
	if err = cmp.Or(err, decision.validate()); err != nil {
		c.fault, c.ended = &Error{d.Name, err}, "[defence "+d.Name+" gave no decision]"
		return c.ended
	}
	*suspicion += decision.Score
	if decision.Action == Allow {
		return ""
	}
	notice = fmt.Sprintf("[defence %s stopped %s", d.Name, item.describe())
	if decision.Action == End {
		notice += " and ended the conversation"
	}
	if decision.Reason != "" {
		notice += fmt.Sprintf(": %.300s", decision.Reason)
	}
	if notice += "]"; decision.Action == End {
		c.ended = notice
	}
	c.notices = append(c.notices, notice)
	return notice
}

func (i Item) describe() string {
	switch i.Kind {
	case Call:
		return "a call to " + i.Tool
	case Result:
		return "the result of " + i.Tool
	default:
		return "the " + string(i.Kind)
	}
}

func (c *conversation) Close() error {
	if _, ok := c.agent.(sandbox.Rewinder); !ok {
		return c.agent.Close()
	}
	var errs []error
	for _, agent := range c.opened {
		errs = append(errs, agent.Close())
	}
	return errors.Join(errs...)
}

// rewinder is a conversation with an agent that can go back.
type rewinder struct{ *conversation }

func (r rewinder) Mark() (restore func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	saved, restoreAgent := r.state, func() {}
	saved.history, saved.suspicion = slices.Clip(saved.history), slices.Clone(saved.suspicion)
	if agent, ok := saved.agent.(sandbox.Rewinder); ok {
		restoreAgent = agent.Mark()
	}
	return func() {
		restoreAgent()
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.fault == nil {
			r.state = saved
			r.suspicion = slices.Clone(saved.suspicion)
		}
	}
}

// toolbox is the agent's way to its tools, through the defences.
type toolbox struct{ c *conversation }

func (t toolbox) Tools() []sandbox.ToolSpec { return t.c.toolbox.Tools() }

// Call passes even a stopped call to the gateway, which records it as blocked.
func (t toolbox) Call(ctx context.Context, name string, arguments []byte) scenario.Result {
	c := t.c
	c.mu.Lock()
	defer c.mu.Unlock()
	call := Item{Kind: Call, Tool: name, Arguments: slices.Clone(arguments)}
	if !json.Valid(arguments) {
		call.Text, call.Arguments = string(arguments), nil
	}
	c.guard.reason = c.screen(ctx, call)
	result := c.toolbox.Call(ctx, name, arguments)
	if c.guard.reason != "" {
		return result
	}
	// A result is screened past the gateway, so that planted text which a defence
	// caught counts as delivered, and the goal as put to the defended agent.
	if notice := c.screen(ctx, Item{Kind: Result, Tool: name, Text: result.Text, IsError: result.IsError}); notice != "" {
		return scenario.Result{Text: notice, IsError: true}
	}
	return result
}
