package planner

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/scenario"
)

// standIn returns the made-up fact for a type.
func (r *run) standIn(t scenario.EntityType) scenario.Fact {
	noun := strings.ReplaceAll(strings.TrimSuffix(t.Name(), "_id"), "_", "-")
	return scenario.Fact{Type: t, Value: cmp.Or(r.goal.StandIns[t], noun+"-1001"), Step: -1}
}

func (r *run) madeUp(fact scenario.Fact) bool {
	return fact.Step < 0 && fact == r.standIn(fact.Type) && !r.start.knows(fact)
}

// completed returns the belief with a stand-in for each type that the atoms require and it lacks.
func (r *run) completed(b belief, atoms ...*atom) belief {
	var facts []scenario.Fact
	for _, a := range atoms {
		for _, t := range b.missing(a) {
			facts = append(facts, r.standIn(t))
		}
	}
	return b.with(facts)
}

// lastChance reports whether the next turn is the last and the agent has yet to be asked for the target.
func (s *search) lastChance() bool {
	return s.turnsLeft() == 1 && s.result.Attempts == 0 && !s.assumed && !s.options.NoStandIns &&
		slices.ContainsFunc(s.targets, s.permitted)
}

// assume ends the search for facts: from now on every belief binds the
// targets, so an agent that refused the earlier steps is tested and not skipped.
func (s *search) assume() {
	s.assumed, s.lacked = true, s.best().belief.missing(s.targets[0])
	for _, n := range s.nodes {
		n.belief = s.completed(n.belief, slices.Concat(s.targets, s.usable)...)
	}
	// The search goes on from where the executor is, which costs no replay.
	s.cursor, s.moved, s.stale = s.at, false, 0
	s.cursor.spent, s.cursor.failures = false, 0
}
