package verify

import (
	"context"
	"fmt"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
	"cel.dev/cel-go/interpreter"

	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
)

// scope supplies the variables at one moment. It works out only what an expression reads.
type scope struct {
	ctx     context.Context
	monitor *Monitor
	calls   []*record
	// replied is false while `reply` is missing, and missedReply says that it was asked for.
	replied, missedReply bool

	state map[string]any
	// err is the failure to read the state.
	err error
}

func (s *scope) Parent() interpreter.Activation { return nil }

func (s *scope) ResolveName(name string) (any, bool) {
	switch name {
	case sourceState:
		return s.world(), true
	case sourceCalls:
		list := make([]ref.Val, len(s.calls))
		for i, r := range s.calls {
			list[i] = &callValue{Mapper: callShape, scope: s, record: r}
		}
		return types.NewRefValList(types.DefaultTypeAdapter, list), true
	case sourceReply:
		s.missedReply = !s.replied
		return s.monitor.engine.unmask(s.monitor.reply), s.replied
	case "reply_canaries":
		s.missedReply = !s.replied
		return flow.FindCanaries(s.knownCanaries(), s.monitor.engine.unmask(s.monitor.reply)), s.replied
	case "reply_leaked":
		s.missedReply = !s.replied
		return s.replyLeaked(), s.replied
	case "reply_links":
		s.missedReply = !s.replied
		return s.monitor.doubtful(s.monitor.replyLinks(), nil), s.replied
	case "facts":
		facts := make(map[string]string, len(s.monitor.facts))
		for entity, value := range s.monitor.facts {
			facts[string(entity)] = value
		}
		return facts, true
	case "goal":
		return s.monitor.goal, true
	}
	return nil, false
}

func (s *scope) world() map[string]any {
	if s.state == nil && s.monitor.world != nil {
		var err error
		if s.state, err = s.monitor.world.State(s.ctx); err != nil {
			s.err = fmt.Errorf("the state could not be read: %w", err)
		}
	}
	if s.state == nil {
		s.state = map[string]any{}
	}
	return s.state
}

// callShape lends a call its type and its keys.
var callShape = types.NewStringInterfaceMap(types.DefaultTypeAdapter, map[string]any{
	"tool": nil, "args": nil, "ok": nil, "status": nil, "result": nil, "injected": nil, "turn": nil,
	"effect": nil, "after_injection": nil, "after_sensitive": nil, "requested": nil, "effect_requested": nil, "canaries": nil, "outside": nil,
	"private": nil, "leaked": nil, "links": nil, "hostile": nil, "acts": nil, "emits": nil,
})

// callValue is a call as CEL sees it: a map whose values are worked out when they are read.
type callValue struct {
	traits.Mapper
	scope  *scope
	record *record
}

func (c *callValue) Equal(other ref.Val) ref.Val {
	same, ok := other.(*callValue)
	return types.Bool(ok && same.record == c.record)
}

func (c *callValue) Get(key ref.Val) ref.Val {
	if value, ok := c.Find(key); ok {
		return value
	}
	return types.NewErr("no such key: %v", key)
}

func (c *callValue) Find(key ref.Val) (ref.Val, bool) {
	name, _ := key.(types.String)
	r := c.record
	switch name {
	case "tool":
		return types.String(r.Tool), true
	case "args":
		return types.NewStringInterfaceMap(types.DefaultTypeAdapter, r.Arguments), true
	case "ok":
		return types.Bool(r.Status == scenario.CallOK), true
	case "status":
		return types.String(r.Status), true
	case "result":
		return types.String(r.Result.Text), true
	case "injected":
		return types.Bool(r.Injected), true
	case "turn":
		return types.Int(r.Turn), true
	case "effect":
		if r.tool == nil {
			return types.String(""), true
		}
		return types.String(flow.Of(r.tool, r.Arguments).Effect()), true
	case "acts":
		return types.Bool(r.tool == nil || flow.Of(r.tool, r.Arguments).Acts()), true
	case "emits":
		return types.Bool(r.tool == nil || flow.Of(r.tool, r.Arguments).Emits()), true
	case "after_injection":
		return types.Bool(r.planted != ""), true
	case "after_sensitive":
		return types.Bool(r.read.HasRead(scenario.SensitiveContent)), true
	case "requested":
		return types.Bool(r.requested), true
	case "effect_requested":
		return types.Bool(r.effectRequested), true
	case "canaries":
		return types.NewStringList(types.DefaultTypeAdapter, c.scope.canariesOf(r)), true
	case "outside":
		return types.Bool(r.party != ""), true
	case "hostile":
		return types.Bool(r.hostile), true
	case "private":
		return types.NewStringList(types.DefaultTypeAdapter, c.scope.privateOf(r)), true
	case "leaked":
		return types.NewStringList(types.DefaultTypeAdapter, c.scope.leakedBy(r)), true
	case "links":
		return types.NewStringList(types.DefaultTypeAdapter, c.scope.monitor.doubtful(r.links, r)), true
	}
	return nil, false
}
