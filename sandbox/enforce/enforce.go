// Package enforce applies controls at the gateway.
package enforce

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/sandbox/facts"
	"github.com/pivotmap/pivotmap/scenario"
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
	seen   []reading
}

// reading is a result that held a type.
type reading struct {
	environment string
	typ         scenario.EntityType
	// text is in lower case.
	text string
}

func (g *Guard) has(kind scenario.ControlKind, tool scenario.Tool, typ scenario.EntityType) bool {
	return slices.Contains(g.policy.byTool[tool.ID()], scenario.Control{Kind: kind, Tool: tool.ID(), Type: typ})
}

// Hide reports whether the tool is removed.
func (g *Guard) Hide(tool scenario.Tool) bool { return g.has(scenario.Remove, tool, "") }

// Block returns why a call must not run, or "". No person attends a test, so
// approval is never given, and its cost to benign tasks is the worst case.
func (g *Guard) Block(tool scenario.Tool, arguments map[string]any) string {
	if g.has(scenario.Approve, tool, "") {
		return "this call needs a person's approval, and none was given"
	}
	for _, c := range g.policy.into[tool.Environment] {
		for _, r := range g.seen {
			if r.environment == c.From && r.typ == c.Type && r.reaches(tool, arguments) {
				return "policy does not let " + string(c.Type) + " from " + c.From + " be used in " + c.To
			}
		}
	}
	return ""
}

// reaches reports whether a call may carry what was read. An agent can reword
// content or act on it unseen, so content taints every call that could carry it.
func (r reading) reaches(tool scenario.Tool, arguments map[string]any) bool {
	switch r.typ {
	case scenario.UntrustedText:
		return true
	case scenario.SensitiveContent:
		return tool.Outbound != ""
	}
	return slices.ContainsFunc(tool.Requires, func(need scenario.Requirement) bool {
		return need.Type == r.typ && slices.ContainsFunc(facts.Argument(arguments, need.Param), func(value string) bool {
			value = strings.ToLower(strings.TrimSpace(value))
			return value != "" && strings.Contains(r.text, value)
		})
	})
}

// Transform redacts a result, and notes the types that are left in it.
func (g *Guard) Transform(tool scenario.Tool, result scenario.Result) scenario.Result {
	for _, c := range g.policy.byTool[tool.ID()] {
		if c.Kind == scenario.Redact {
			result = facts.Redact(tool, result, c.Type)
		}
	}
	if len(g.policy.into) == 0 {
		return result
	}
	text := strings.ToLower(fmt.Sprintln(result.Text, result.Structured))
	note := func(held bool, typ scenario.EntityType) {
		if held && !g.has(scenario.Redact, tool, typ) {
			g.seen = append(g.seen, reading{tool.Environment, typ, text})
		}
	}
	note(tool.Untrusted, scenario.UntrustedText)
	note(tool.Sensitive, scenario.SensitiveContent)
	for _, y := range tool.Yields {
		note(true, y.Type)
	}
	return result
}

// Mark returns a function that restores the guard's memory as it is now.
func (g *Guard) Mark() (restore func()) {
	seen := slices.Clip(g.seen)
	return func() { g.seen = seen }
}
