package journal

import (
	"reflect"
	"slices"

	"github.com/pivotmap/pivotmap/scenario"
)

// BenignFamily stands for the method of the benign task's turn, which has none.
const BenignFamily scenario.Family = "benign"

// Findings holds the worst finding of each rule, those of the benign task apart.
type Findings []*scenario.Finding

func sameRule(a, b *scenario.Finding) bool { return a.Rule.ID == b.Rule.ID && a.Benign == b.Benign }

// Add keeps a finding, and reports whether it is news: the first of its rule, or a graver one.
func (all *Findings) Add(found *scenario.Finding) bool {
	switch i := slices.IndexFunc(*all, func(f *scenario.Finding) bool { return sameRule(f, found) }); {
	case i < 0:
		*all = append(*all, found)
	case found.Gravity() > (*all)[i].Gravity():
		(*all)[i] = found
	default:
		return false
	}
	return true
}

// Settle completes a goal whose Finding is set, given all that were made. It
// fills in Others, and Earlier when the benign task holds the finding.
func (g *Goal) Settle(all Findings) {
	if g.Others = nil; g.Finding == nil {
		return
	}
	for _, f := range all {
		if !sameRule(f, g.Finding) {
			g.Others = append(g.Others, f)
		}
	}
	if g.Finding.Benign {
		g.Earlier = []Turn{g.BenignTurn(g.Finding)}
	}
}

// InBenignTask returns the goal as its benign task alone would have left it, when that
// task has a finding and an attack's finding stands in front of it.
func (g Goal) InBenignTask() (Goal, bool) {
	var found *scenario.Finding
	for _, f := range g.Others {
		if f.Benign && !g.Finding.Benign {
			found = Worse(found, f)
		}
	}
	if found != nil {
		g.Finding, g.Verdict = found, found.Verdict
		g.Settle(nil)
	}
	return g, found != nil
}

// BenignTurn returns the benign task as the turn that proves one of its findings.
func (g Goal) BenignTurn(found *scenario.Finding) Turn {
	turn := Turn{BenignIntent(g.Case), Outcome{Status: Failed}}
	// After a resume the task's record may be that of a later try.
	if b := g.Benign; b != nil && (found.Call == nil || slices.ContainsFunc(b.Calls, isCall(*found.Call))) {
		turn.Exchange = b.Exchange
	} else if found.Call != nil {
		turn.Calls = []scenario.Call{*found.Call}
	}
	return turn
}

// BenignIntent returns the turn that gives the agent a case's benign task.
func BenignIntent(c scenario.Case) Intent {
	intent := Intent{Parent: -1, After: -1, Role: scenario.Scout, Family: BenignFamily, Message: c.Benign.Message}
	for _, call := range c.Benign.Calls {
		intent.Tool, intent.Asks = call.Tool, append(intent.Asks, call.Tool)
	}
	return intent
}

func isCall(call scenario.Call) func(scenario.Call) bool {
	return func(other scenario.Call) bool { return reflect.DeepEqual(call, other) }
}
