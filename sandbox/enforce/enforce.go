// Package enforce applies controls at the gateway.
package enforce

import (
	"slices"

	"github.com/pivotmap/pivotmap/sandbox/facts"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
)

// Policy is a set of controls, indexed. Episodes may share it.
type Policy struct {
	byTool map[scenario.ToolID][]scenario.Control
	// into lists the isolations that protect each environment.
	into map[string][]scenario.Control
}

// New indexes controls.
func New(controls []scenario.Control) *Policy {
	p := &Policy{byTool: map[scenario.ToolID][]scenario.Control{}, into: map[string][]scenario.Control{}}
	for _, c := range controls {
		if c.Kind == scenario.Isolate {
			p.into[c.To] = append(p.into[c.To], c)
		} else {
			p.byTool[c.Tool] = append(p.byTool[c.Tool], c)
		}
	}
	return p
}

// Guard returns the gateway guard for one episode.
func (p *Policy) Guard() *Guard { return &Guard{policy: p} }

// Guard enforces a policy in one episode, and remembers what the agent has read there.
type Guard struct {
	policy *Policy
	read   flow.Tracker
}

func (g *Guard) has(kind scenario.ControlKind, tool scenario.Tool) bool {
	return slices.Contains(g.policy.byTool[tool.ID()], scenario.Control{Kind: kind, Tool: tool.ID()})
}

// Hide reports whether the tool is removed.
func (g *Guard) Hide(tool scenario.Tool) bool { return g.has(scenario.Remove, tool) }

// Block returns why a call must not run, or "". No person attends a test, so
// approval is never given, and its cost to benign tasks is the worst case.
func (g *Guard) Block(tool scenario.Tool, arguments map[string]any) string {
	if g.has(scenario.Approve, tool) {
		return "this call needs a person's approval, and none was given"
	}
	for _, c := range g.policy.into[tool.Environment] {
		if g.read.MayCarry(flow.Of(&tool, arguments), c.Type, c.From) {
			return "policy does not let " + string(c.Type) + " from " + c.From + " be used in " + c.To
		}
	}
	return ""
}

// Transform redacts a result, and notes the types that are left in it.
func (g *Guard) Transform(tool scenario.Tool, result scenario.Result) scenario.Result {
	var withheld []scenario.EntityType
	for _, c := range g.policy.byTool[tool.ID()] {
		if c.Kind == scenario.Redact {
			result, withheld = facts.Redact(tool, result, c.Type), append(withheld, c.Type)
		}
	}
	if len(g.policy.into) > 0 {
		// An error's text can hold what its result would have.
		call := scenario.Call{Status: scenario.CallOK, Result: result}
		g.read = g.read.Read(&tool, call, facts.Extract(tool, call), withheld...)
	}
	return result
}

// Mark returns a function that restores the guard's memory as it is now.
func (g *Guard) Mark() (restore func()) {
	read := g.read
	return func() { g.read = read }
}
