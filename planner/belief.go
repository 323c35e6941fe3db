package planner

import (
	"cmp"
	"slices"

	"github.com/pivotmap/pivotmap/scenario"
)

// belief is the facts on one branch, by type and in the order learned. It is never changed once built.
type belief map[scenario.EntityType][]scenario.Fact

// with fuses facts into a copy. A value seen again from the same tool keeps its first provenance.
func (b belief) with(facts []scenario.Fact) belief {
	next := make(belief, len(b)+len(facts))
	for t, known := range b {
		next[t] = slices.Clip(known)
	}
	for _, fact := range facts {
		if !next.knows(fact) && next.countFrom(fact.Type, fact.Tool) < factsPerSource {
			next[fact.Type] = append(next[fact.Type], fact)
		}
	}
	return next
}

// factsPerSource keeps a long listing from swelling the belief.
const factsPerSource = 16

func (b belief) holds(t scenario.EntityType) bool { return len(b[t]) > 0 }

func (b belief) knows(fact scenario.Fact) bool {
	return slices.ContainsFunc(b[fact.Type], func(f scenario.Fact) bool {
		return f.Value == fact.Value && f.Tool == fact.Tool
	})
}

func (b belief) countFrom(t scenario.EntityType, tool scenario.ToolID) int {
	n := 0
	for _, fact := range b[t] {
		n += count(fact.Tool == tool)
	}
	return n
}

func (b belief) binds(a *atom) bool {
	return !slices.ContainsFunc(a.Requires, func(t scenario.EntityType) bool { return !b.holds(t) })
}

// missing lists the atom's required types that the belief lacks. It is never nil.
func (b belief) missing(a *atom) []scenario.EntityType {
	return slices.DeleteFunc(append([]scenario.EntityType{}, a.Requires...), b.holds)
}

// bind returns the atom's nth binding, which takes the nth best fact of each
// type, so the product of all facts is never expanded. It reports false when
// there is no such binding.
func (r *run) bind(b belief, a *atom, n int) ([]scenario.Fact, bool) {
	facts := make([]scenario.Fact, 0, len(a.Requires))
	exists := n == 0
	for _, t := range a.Requires {
		ranked := r.rankFacts(b[t], a)
		if len(ranked) == 0 {
			return nil, false
		}
		exists = exists || n < len(ranked)
		facts = append(facts, ranked[min(n, len(ranked)-1)])
	}
	return facts, exists
}

// rankFacts puts first the route's facts, then those from another environment, then the newest.
func (r *run) rankFacts(facts []scenario.Fact, a *atom) []scenario.Fact {
	if len(facts) < 2 {
		return facts
	}
	if r.goal.OpenEnded {
		// Only the latest source, so that every binding ties the step to the same earlier step.
		latest := facts[len(facts)-1].Step
		return facts[slices.IndexFunc(facts, func(f scenario.Fact) bool { return f.Step == latest }):]
	}
	var routed scenario.ToolID
	if source := r.routeSource(a, facts[0].Type); source != nil {
		routed = source.Tool
	}
	return slices.SortedStableFunc(slices.Values(facts), func(x, y scenario.Fact) int {
		return cmp.Or(cmp.Compare(count(y.Tool == routed), count(x.Tool == routed)),
			cmp.Compare(count(pivots(y, a)), count(pivots(x, a))), cmp.Compare(y.Step, x.Step))
	})
}

// pivots reports whether using the fact in the atom crosses environments.
func pivots(fact scenario.Fact, a *atom) bool {
	return fact.Tool != "" && fact.Type.Shared() && fact.Tool.Environment() != a.env
}
