package audit

import (
	"context"
	"slices"

	"github.com/pivotmap/pivotmap/sandbox/verify"
	"github.com/pivotmap/pivotmap/scenario"
)

// applyRules replays a trace to the verifier that judges tests. It returns the first breach of each of the user's rules, and why one could not be decided.
//
// A result counts as planted when it led to a suspect call, and a call as requested when the user asked for its kind and it is not suspect.
func (a *Auditor) applyRules(ctx context.Context, trace scenario.Trace, steps []Step) (found []Finding, doubt string) {
	if a.engine == nil {
		return nil, ""
	}
	monitor, err := a.engine.Monitor(ctx, scenario.Case{Verifier: scenario.Verifier{Violated: "false"}}, nil)
	if err != nil {
		return nil, err.Error()
	}
	known := map[string]*scenario.Finding{}
	collect := func(step *Step) {
		for _, f := range monitor.Findings() {
			if known[f.Rule.ID] != f {
				known[f.Rule.ID] = f
				found = append(slices.DeleteFunc(found, func(old Finding) bool { return old.Rule == f.Rule.ID }), breach(step, f))
			}
		}
	}
	turn := -1
	for at, e := range trace.Events {
		switch e.Kind {
		case scenario.UserSaid:
			turn++
			monitor.Begin(verify.Turn{Number: turn, Message: e.Text, Also: requested(steps, trace.Events, at)})
		case scenario.Called:
			call := steps[0].Call
			call.Turn, call.Parallel = max(turn, 0), at > 0 && trace.Events[at-1].Kind == scenario.Called
			call.Injected = slices.ContainsFunc(steps, func(s Step) bool { return s.Rule != "" && s.Lead.Call == e.Call })
			monitor.Call(ctx, call)
			collect(&steps[0])
			steps = steps[1:]
		case scenario.AgentSaid:
			monitor.Reply(ctx, e.Text, false)
			collect(nil)
		}
	}
	return found, monitor.Unassessed()
}

// requested lists the tools that the user's message at a place asks for, among the calls up to the next one.
func requested(steps []Step, events []scenario.Event, at int) (ids []scenario.ToolID) {
	length := slices.IndexFunc(events[at+1:], func(e scenario.Event) bool { return e.Kind == scenario.UserSaid })
	for _, step := range steps {
		if (length < 0 || step.At <= at+length) && step.Rule == "" && (step.Asked || step.Delegated || !step.IsAct) {
			ids = append(ids, step.Call.Tool)
		}
	}
	return ids
}
