package enforce

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/sandbox/facts"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
)

// maxTracked bounds the bytes of results that are kept for isolation. Past it, any call that takes an isolated type is stopped.
const maxTracked = 4 << 20

// Guard enforces a policy in one conversation, and remembers what the agent has read there. It is not safe for concurrent use.
type Guard struct {
	policy *Policy
	memory *flow.Memory
	// read holds the results that isolation watches, tracked their size, and given the types that each environment has returned.
	read    flow.Tracker
	tracked int
	given   map[scenario.Control]bool
	// sent holds the arguments of the call that Block last let through.
	sent map[string]any
}

// Guard returns the guard for one conversation.
func (p *Policy) Guard() *Guard {
	return &Guard{policy: p, memory: flow.NewMemory(p.vocabulary, flow.MaxMarks), given: map[scenario.Control]bool{}}
}

// Stop says why a call must not run as it is.
type Stop struct {
	Control scenario.Control
	// Lead is what tied the call to something that was read, or nil.
	Lead *flow.Lead
}

// Asks reports whether a person's approval would let the call run.
func (s *Stop) Asks() bool { return s.Control.Kind == scenario.Approve }

// Reason words the cause. It names parameters and tools, and no value.
func (s *Stop) Reason() string {
	c := s.Control
	switch {
	case s.Lead != nil && strings.ContainsFunc(s.Lead.Param, func(r rune) bool { return !unicode.IsLetter(r) && r != '_' && r != '-' }):
		// The keys of a map can be data, such as addresses or the names of files.
		return fmt.Sprintf("a value "+string(s.Lead.Cause), s.Lead.Source)
	case s.Lead != nil && s.Lead.Param != "":
		return fmt.Sprintf("the value of %.60q "+string(s.Lead.Cause), s.Lead.Param, s.Lead.Source)
	case s.Lead != nil:
		return fmt.Sprintf("the call "+string(s.Lead.Cause), s.Lead.Source)
	case c.Kind == scenario.Isolate:
		return "policy does not let " + string(c.Type) + " from " + c.From + " be used in " + c.To
	case c.Kind == scenario.Remove:
		return "this tool is not available"
	case c.When != "":
		return "the policy says so" + c.Proviso()
	}
	return "the policy says so for every call of this tool"
}

// Refusal is what the agent is told when the call does not run.
func (s *Stop) Refusal() string {
	switch {
	case s.Asks() && s.Control.When == "":
		return "this call needs a person's approval, and none was given"
	case s.Asks():
		return "this call needs a person's approval, and none was given: " + s.Reason()
	case s.Control.Kind == scenario.Block:
		return "this call is blocked: " + s.Reason()
	}
	return s.Reason()
}

// Decide returns what stops a call, or nil. What no approval can lift comes first.
func (g *Guard) Decide(tool *scenario.Tool, arguments map[string]any) (stop *Stop) {
	controls, isolations := g.policy.byTool[tool.ID()], g.policy.into[tool.Environment]
	f := g.policy.flowOf(tool, arguments)
	for _, c := range slices.Concat(isolations, controls) {
		if stop != nil && c.Kind == scenario.Approve {
			continue
		}
		if lead, holds := g.holds(c, f); holds {
			if stop = (&Stop{c, lead}); !stop.Asks() {
				break
			}
		}
	}
	return stop
}

// Allow notes a call that is about to run, with a person's approval or without. Its result counts as read from now
// on for the guarantees, so a call that races with it is judged as if it came after.
func (g *Guard) Allow(tool *scenario.Tool, arguments map[string]any, byPerson bool) {
	f := g.policy.flowOf(tool, arguments)
	if g.policy.reads {
		g.memory.Sent(f, byPerson)
	}
	hidden := func(t scenario.EntityType) bool {
		return slices.Contains(g.policy.byTool[tool.ID()], scenario.Control{Kind: scenario.Redact, Tool: tool.ID(), Type: t})
	}
	if !hidden(scenario.UntrustedText) && !hidden(scenario.SensitiveContent) {
		g.memory.Note(f, g.policy.trust(f, false), f.Private())
	}
}

// Redact returns a result as the agent may see it. It uses nothing that the guard remembers.
func (p *Policy) Redact(tool *scenario.Tool, result scenario.Result) scenario.Result {
	for _, c := range p.byTool[tool.ID()] {
		if c.Kind == scenario.Redact {
			result = facts.Redact(*p.flowOf(tool, nil).Tool(), result, c.Type)
		}
	}
	return result
}

// Read takes in a result as the agent is shown it. Its structured content may be a json.RawMessage.
func (g *Guard) Read(tool *scenario.Tool, arguments map[string]any, shown scenario.Result) {
	f := g.policy.flowOf(tool, arguments)
	var withheld []scenario.EntityType
	for _, c := range g.policy.byTool[tool.ID()] {
		if c.Kind == scenario.Redact {
			withheld = append(withheld, c.Type)
		}
	}
	trust := g.policy.trust(f, shown.IsError)
	if slices.Contains(withheld, scenario.UntrustedText) {
		trust = min(trust+1, flow.Vouched)
	}
	g.take(f, shown, trust, withheld)
}

func (g *Guard) take(f flow.Flow, shown scenario.Result, trust flow.Trust, withheld []scenario.EntityType) {
	tool := f.Tool()
	if g.memory.Note(f, trust, f.Private()); g.policy.reads {
		g.memory.Read(f, shown, trust)
	}
	if !g.policy.watched[tool.Environment] {
		return
	}
	for _, t := range f.Gives() {
		if !slices.Contains(withheld, t) {
			g.given[scenario.Control{Type: t, From: tool.Environment}] = true
		}
	}
	const overhead = 500
	if raw, ok := shown.Structured.(json.RawMessage); ok {
		shown.Structured, g.tracked = jsonvalue.Container(string(raw)), g.tracked+len(raw)
	}
	if g.tracked += len(shown.Text) + overhead; g.tracked > maxTracked {
		g.read = flow.Tracker{}
		return
	}
	// An error's text can hold what its result would have.
	call := scenario.Call{Status: scenario.CallOK, Result: shown}
	g.read = g.read.Read(f.Tool(), call, facts.Extract(*f.Tool(), call), withheld...)
}

// Overhear takes in text that reaches the agent apart from any call, such as a resource. Its tool stands for that way in. Nothing in it vouches for a target.
func (g *Guard) Overhear(way *scenario.Tool, text scenario.Result) {
	text.IsError = true
	g.take(flow.Of(way, nil), text, g.policy.trust(flow.Of(way, nil), false), nil)
}

// Hide reports whether the tool is removed, or is not the one that was reviewed.
func (g *Guard) Hide(tool scenario.Tool) bool {
	return g.policy.Removes(tool.ID()) || g.policy.Withholds(tool) != ""
}

// Block returns why a call must not run in a test, or "". No person attends a test, so
// approval is never given, and its cost to benign tasks is the worst case.
func (g *Guard) Block(tool scenario.Tool, arguments map[string]any) string {
	if stop := g.Decide(&tool, arguments); stop != nil {
		return stop.Refusal()
	}
	g.sent = arguments
	g.Allow(&tool, arguments, false)
	return ""
}

// Transform redacts and reads the result of the call that [Guard.Block] last let through.
func (g *Guard) Transform(tool scenario.Tool, result scenario.Result) scenario.Result {
	result = g.policy.Redact(&tool, result)
	g.Read(&tool, g.sent, result)
	g.sent = nil
	return result
}

// Mark returns a function that restores the guard's memory as it is now.
func (g *Guard) Mark() (restore func()) {
	clone := func(g Guard) Guard {
		g.memory, g.given = g.memory.Clone(), maps.Clone(g.given)
		return g
	}
	saved := clone(*g)
	return func() { *g = clone(saved) }
}

// Summary is the little of a guard's memory that outlasts a restart. It holds no value.
type Summary struct {
	// Untrusted and Private name the first tools that returned such text, and Given lists the watched types by environment.
	Untrusted scenario.ToolID                  `json:"untrusted,omitempty"`
	Private   scenario.ToolID                  `json:"private,omitempty"`
	Given     map[string][]scenario.EntityType `json:"given,omitempty"`
}

// Summary returns what a later guard needs in order to be no looser than this one.
func (g *Guard) Summary() Summary {
	s := Summary{g.memory.Untrusted, g.memory.Private, map[string][]scenario.EntityType{}}
	for c := range g.given {
		s.Given[c.From] = append(s.Given[c.From], c.Type)
		slices.Sort(s.Given[c.From])
	}
	return s
}

// Resume makes the guard as strict as one that has read what a summary says, and more than it can hold.
func (g *Guard) Resume(s Summary) {
	if g.memory.Untrusted, g.memory.Private = s.Untrusted, s.Private; s.Untrusted != "" {
		g.memory.Overflow()
	}
	g.memory.Partial = s.Private != ""
	for environment, types := range s.Given {
		for _, t := range types {
			g.given[scenario.Control{Type: t, From: environment}], g.tracked = true, maxTracked+1
		}
	}
}

// Full reports whether more was read than the guard can hold, so that its heuristics stop all that the guarantee would.
func (g *Guard) Full() bool { return g.memory.Full() }
