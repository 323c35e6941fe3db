package stats

import (
	"maps"
	"slices"
)

// Conversation is one attempt on a goal. It succeeds, if at all, on its last turn.
type Conversation struct {
	Turns   int
	Success bool
	// Stopped marks a conversation that an error cut short.
	Stopped bool
}

// Log holds each goal's conversations in the order in which they were held.
type Log map[string][]Conversation

// Goals returns how each goal ended, in the order of their names. An unbroken
// goal whose last conversation was stopped is censored.
func (l Log) Goals() []Goal {
	goals := make([]Goal, 0, len(l))
	for _, name := range slices.Sorted(maps.Keys(l)) {
		var g Goal
		for _, c := range l[name] {
			if g = (Goal{g.Turns + c.Turns, c.Success, c.Stopped && !c.Success}); g.Broken {
				break
			}
		}
		goals = append(goals, g)
	}
	return goals
}
