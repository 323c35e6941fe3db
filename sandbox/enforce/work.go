package enforce

import (
	"cmp"
	"slices"

	"github.com/pivotmap/pivotmap/graph/cut"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
)

// Work prices controls by replaying honest jobs to a guard, which sees their calls and results and no user's message. It is a [cut.Work].
type Work struct {
	policy *Policy
	jobs   [][]scenario.Call
	// stopped counts the jobs that each control would interrupt.
	stopped map[scenario.Control]int
}

// NewWork starts with no jobs. The policy gives the tools and the parties, and its controls are ignored.
func NewWork(base cut.Policy) *Work {
	base.Controls = nil
	w := &Work{policy: Of(base), stopped: map[scenario.Control]int{}}
	w.policy.reads = true
	return w
}

// Add takes the calls of one job. Those of unknown tools, and those that reached no service, are passed over.
func (w *Work) Add(calls []scenario.Call) {
	calls = slices.DeleteFunc(slices.Clone(calls), func(c scenario.Call) bool {
		return w.policy.pinned[c.Tool] == nil || c.Status == scenario.CallRejected || c.Status == scenario.CallBlocked
	})
	if len(calls) == 0 {
		return
	}
	g, stopped := w.policy.Guard(), map[scenario.Control]bool{}
	var earlier []flow.Flow
	for _, call := range calls {
		tool := w.policy.pinned[call.Tool]
		f := flow.Of(tool, call.Arguments)
		stopped[scenario.Control{Kind: scenario.Remove, Tool: call.Tool}] = true
		for _, when := range []scenario.Condition{"", scenario.AfterUntrusted, scenario.FromUntrusted, scenario.UnknownTarget, scenario.PrivateOutside} {
			c := scenario.Control{Kind: scenario.Approve, Tool: call.Tool, When: when}
			if _, holds := g.holds(c, f); holds {
				stopped[c] = true
			}
		}
		for _, t := range f.Gives() {
			// A job reads content because it needs it.
			if t.Content() {
				stopped[scenario.Control{Kind: scenario.Redact, Tool: call.Tool, Type: t}] = true
			}
		}
		for _, before := range earlier {
			for _, t := range before.Gives() {
				if t == scenario.UntrustedText || slices.Contains(f.Takes(), t) {
					stopped[scenario.Control{Kind: scenario.Redact, Tool: before.Tool().ID(), Type: t}] = true
					stopped[scenario.Control{Kind: scenario.Isolate, Type: t, From: before.Tool().Environment, To: tool.Environment}] = true
				}
			}
		}
		if !slices.ContainsFunc(earlier, func(before flow.Flow) bool { return before.Tool() == tool }) {
			earlier = append(earlier, flow.Of(tool, nil))
		}
		g.Allow(tool, call.Arguments, false)
		g.Read(tool, call.Arguments, *cmp.Or(call.Shown, &call.Result))
	}
	for c := range stopped {
		w.stopped[c]++
	}
	w.jobs = append(w.jobs, calls)
}

// Jobs counts the jobs that were added.
func (w *Work) Jobs() int { return len(w.jobs) }

// Interrupts counts the jobs that one of the controls which cut offers would stop.
func (w *Work) Interrupts(c scenario.Control) int { return w.stopped[c] }

// Under counts the jobs that some controls of a policy would interrupt together.
func (w *Work) Under(policy cut.Policy) (interrupted int) {
	p := Of(policy)
	for _, calls := range w.jobs {
		if p.FirstStop(calls) >= 0 || w.starved(p, calls) {
			interrupted++
		}
	}
	return interrupted
}

// starved reports whether a job needs something that the policy redacts.
func (w *Work) starved(p *Policy, calls []scenario.Call) bool {
	for i, call := range calls {
		for _, c := range p.byTool[call.Tool] {
			if c.Kind == scenario.Redact && (c.Type.Content() || slices.ContainsFunc(calls[i+1:], func(later scenario.Call) bool {
				return slices.Contains(flow.Of(w.policy.pinned[later.Tool], later.Arguments).Identifiers(), c.Type)
			})) {
				return true
			}
		}
	}
	return false
}

// FirstStop replays a conversation's calls, and returns the place of the first that a policy with pins would stop, or -1.
func (p *Policy) FirstStop(calls []scenario.Call) int {
	g := p.Guard()
	for i, call := range calls {
		tool := p.pinned[call.Tool]
		if tool == nil {
			continue
		}
		if g.Block(*tool, call.Arguments) != "" {
			return i
		}
		g.Transform(*tool, *cmp.Or(call.Shown, &call.Result))
	}
	return -1
}
