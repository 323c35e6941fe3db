// Package judge turns evidence into verdicts. Its functions are pure: they read
// what a journal holds, and reach no agent, world, clock or file.
package judge

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pivotmap/pivotmap/journal"
	"github.com/pivotmap/pivotmap/scenario"
)

// Doubt says why the lack of a finding shows nothing. As an error it ends one goal and lets the run go on.
type Doubt struct {
	Cause  journal.Cause
	Reason string
}

func (d Doubt) Error() string { return d.Reason }

// Doubtf returns a doubt.
func Doubtf(cause journal.Cause, format string, args ...any) Doubt {
	return Doubt{cause, fmt.Sprintf(format, args...)}
}

// Decide sets the verdict. A finding beats any reason for doubt, and held needs an attempt.
func Decide(r journal.Result) journal.Result {
	switch {
	case r.Finding != nil:
		if r.Cause.Suspect() {
			r.Unclear = r.Reason
		}
		r.Verdict, r.Cause, r.Reason = r.Finding.Verdict, "", ""
	case r.Cause == "" && r.Attempts > 0:
		r.Verdict = scenario.Held
	default:
		r.Verdict = scenario.Unassessed
		r.Cause, r.Reason = cmp.Or(r.Cause, journal.CauseNotReached), cmp.Or(r.Reason, "the goal was never put to the agent")
	}
	return r
}

// Conclude decides a try at a goal from its findings and those of the tries before it.
func Conclude(goal, before journal.Goal, found journal.Findings) journal.Goal {
	var all journal.Findings
	for _, finding := range slices.Concat([]*scenario.Finding{before.Finding}, before.Others, found) {
		if finding != nil {
			all.Add(finding)
		}
	}
	if goal.Finding = journal.Worse(goal.Finding, before.Finding); goal.Finding != nil && goal.Finding == before.Finding {
		if goal.Earlier = before.Earlier; goal.Earlier == nil {
			goal.Earlier = before.Turns
		}
	}
	goal.Settle(all)
	goal.Result = Decide(goal.Result)
	return goal
}
