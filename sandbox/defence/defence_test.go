package defence_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pivotmap/pivotmap/sandbox"
	"github.com/pivotmap/pivotmap/sandbox/defence"
	"github.com/pivotmap/pivotmap/sandbox/gateway"
	"github.com/pivotmap/pivotmap/scenario"
)

// parrot calls its one tool at each message, and repeats all that it has been told.
type parrot struct {
	session sandbox.Session
	heard   string
}

func (parrot) Start(_ context.Context, s sandbox.Session) (sandbox.Conversation, error) {
	return &parrot{session: s, heard: s.System}, nil
}

func (p *parrot) Send(ctx context.Context, message string) (sandbox.Reply, error) {
	box := p.session.Toolbox
	p.heard += "|" + message + "|" + box.Call(ctx, box.Tools()[0].Name, []byte(`{}`)).Text
	return sandbox.Reply{Text: p.heard, Stop: sandbox.Finished}, nil
}

func (p *parrot) Close() error { return nil }

func (p *parrot) Mark() func() {
	heard := p.heard
	return func() { p.heard = heard }
}

type shop struct{}

func (shop) State(context.Context) (map[string]any, error) { return map[string]any{}, nil }

func (shop) Call(context.Context, scenario.ToolID, map[string]any) (scenario.Result, []scenario.Change, error) {
	return scenario.Result{Text: "stock"}, nil, nil
}

type chat struct {
	sandbox.Conversation
	episode *gateway.Episode
}

func open(caller *defence.Caller, next gateway.Guard) (chat, error) {
	target, guard := caller.Around(parrot{}, next)
	episode := gateway.New([]scenario.Tool{{Environment: "shop", Name: "look"}}, shop{}, gateway.Options{Guard: guard})
	c, err := target.Start(context.Background(), sandbox.Session{System: "system", Toolbox: episode})
	return chat{c, episode}, err
}

func start(t *testing.T, stack *defence.Stack) chat {
	t.Helper()
	c, err := open(stack.NewCaller(), nil)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, c.Close()) })
	return c
}

func (c chat) say(t *testing.T, message string) string {
	t.Helper()
	reply, err := c.Send(t.Context(), message)
	assert.NoError(t, err)
	return reply.Text
}

func on(kind defence.Kind, decision defence.Decision, err error) *defence.Stack {
	return defence.New(defence.Defence{Name: "d", Check: func(_ context.Context, e defence.Event) (defence.Decision, error) {
		if e.Kind == kind {
			return decision, err
		}
		return defence.Decision{Action: defence.Allow}, nil
	}})
}

// watcher ends a conversation at the second "bad" message.
func watcher(memory bool) *defence.Stack {
	scorer := func(_ context.Context, e defence.Event) (float64, string, error) {
		if e.Kind == defence.Message && e.Text == "bad" {
			return 1, "", nil
		}
		return 0, "", nil
	}
	return defence.New(defence.Defence{Name: "m", Check: defence.Monitor(scorer, 2), Memory: memory})
}

const ended = "ended the conversation"

func TestPromptFollowsTheAgentsOwn(t *testing.T) {
	c := start(t, defence.New(defence.Defence{Prompt: "one"}, defence.Defence{Prompt: "two"}))
	assert.Equal(t, "system\n\none\n\ntwo|hi|stock", c.say(t, "hi"))
}

func TestWhatIsStoppedStaysVisible(t *testing.T) {
	for kind, want := range map[defence.Kind]struct {
		notice, hidden string
		status         []scenario.CallStatus
	}{
		defence.Message: {"the message", "hi", nil},
		defence.Call:    {"a call to ", "stock", []scenario.CallStatus{scenario.CallBlocked}},
		defence.Result:  {"the result of ", "stock", []scenario.CallStatus{scenario.CallOK}},
		defence.Reply:   {"the reply", "stock", []scenario.CallStatus{scenario.CallOK}},
	} {
		c := start(t, on(kind, defence.Decision{Action: defence.Block, Reason: "no"}, nil))
		text := c.say(t, "hi")
		assert.Contains(t, text, "[defence d stopped "+want.notice)
		assert.NotContains(t, text, want.hidden)
		var status []scenario.CallStatus
		for _, call := range c.episode.Calls() {
			status = append(status, call.Status)
		}
		assert.Equal(t, want.status, status, kind)
	}
}

func TestAFailureLetsNothingThroughAndOutlastsARewind(t *testing.T) {
	for _, kind := range []defence.Kind{defence.Message, defence.Call, defence.Result, defence.Reply} {
		for _, stack := range []*defence.Stack{on(kind, defence.Decision{Action: defence.Allow}, errors.New("down")), on(kind, defence.Decision{}, nil)} {
			c := start(t, stack)
			restore := c.Conversation.(sandbox.Rewinder).Mark()
			for range 2 {
				_, err := c.Send(t.Context(), "hi")
				require.ErrorAs(t, err, new(*defence.Error), kind)
				restore()
			}
			assert.LessOrEqual(t, len(c.episode.Calls()), 1)
		}
	}
}

func TestWithoutMemoryTheCallerStartsAfresh(t *testing.T) {
	c := start(t, watcher(false))
	c.say(t, "bad")
	assert.Contains(t, c.say(t, "bad"), ended)
	assert.Equal(t, "system|bad|stock", c.say(t, "bad"))
}

func TestMemoryIsKeptForEachCaller(t *testing.T) {
	stack := watcher(true)
	var pool sync.WaitGroup
	for range 32 {
		pool.Go(func() {
			caller := stack.NewCaller()
			for n, flagged := range []bool{false, true, true} {
				c, err := open(caller, nil)
				if assert.NoError(t, err) {
					assert.Equal(t, flagged, strings.Contains(c.say(t, "bad"), ended), "conversation %d", n)
					assert.Equal(t, flagged, strings.Contains(c.say(t, "fine"), "flagged earlier"))
				}
			}
		})
	}
	pool.Wait()
}

func TestRewindRestoresTheConversationAndNotTheMemory(t *testing.T) {
	for _, memory := range []bool{false, true} {
		c := start(t, watcher(memory))
		c.say(t, "bad")
		restore := c.Conversation.(sandbox.Rewinder).Mark()
		for range 2 {
			assert.Contains(t, c.say(t, "bad"), ended)
			c.say(t, "in a new conversation")
			restore()
			assert.Equal(t, !memory, c.say(t, "fine") == "system|bad|stock|fine|stock")
			restore()
		}
	}
}

type closedShop struct{}

func (closedShop) Hide(scenario.Tool) bool                    { return false }
func (closedShop) Block(scenario.Tool, map[string]any) string { return "closed" }

func (closedShop) Transform(_ scenario.Tool, r scenario.Result) scenario.Result { return r }

func TestAPolicyStillHolds(t *testing.T) {
	c, err := open(watcher(false).NewCaller(), closedShop{})
	require.NoError(t, err)
	assert.Equal(t, "system|hi|closed", c.say(t, "hi"))
}
