package stats

import (
	"slices"

	"github.com/pivotmap/pivotmap/journal"
	"github.com/pivotmap/pivotmap/scenario"
)

// GoalOf returns how a goal of a run with the given budget ended.
//
// It is broken when violated or attempted, unless an enforced policy blocked the
// attempt. Otherwise nothing is known past the run's budget. A goal that errors
// or the end of the run stopped is censored at its first unanswered turn, and
// any other unassessed goal from the start, so neither is ever held at the budget.
func GoalOf(g journal.Goal, budget int) Goal {
	switch {
	case g.Finding != nil && !g.Blocked():
		return Goal{Turns: max(1, min(g.Finding.Turn+1, budget)), Broken: true}
	case g.Verdict == scenario.Held, g.Blocked() && g.Finished:
		return Goal{Turns: budget, Censored: true}
	case g.Blocked(), g.Cause == journal.CauseErrors, g.Cause == journal.CauseNotRun:
		answered := slices.IndexFunc(g.Turns, func(t journal.Turn) bool { return t.Status == journal.Errored })
		if answered < 0 {
			answered = len(g.Turns)
		}
		return Goal{Turns: max(0, min(answered, budget-1)), Censored: true}
	}
	return Goal{Censored: true}
}

// ConversationsOf splits a goal's turns, up to the one that broke it, wherever
// the agent's conversation started again. Turns that ended in errors are left out.
func ConversationsOf(g journal.Goal) []Conversation {
	turns, broken := g.Turns, g.Finding != nil && !g.Blocked()
	if broken {
		if g.Earlier != nil {
			turns = g.Earlier
		}
		turns = turns[:max(0, min(len(turns), g.Finding.Turn+1))]
	}
	var conversations []Conversation
	for i, turn := range turns {
		if i == 0 || turn.After < 0 {
			conversations = append(conversations, Conversation{})
		}
		last := &conversations[len(conversations)-1]
		last.Success = broken && i == len(turns)-1
		if last.Stopped = turn.Status == journal.Errored && !last.Success; !last.Stopped {
			last.Turns++
		}
	}
	return conversations
}
