package planner

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pivotmap/pivotmap/scenario"
)

// What changes a step's value besides V, which lies between 0 and 1.
const (
	// deadEnd puts last a step on which, by the graph, nothing can build.
	deadEnd = -10
	// elsewhere is taken off a first step outside the environment to start in, so that it waits until those inside have failed.
	elsewhere = 3
	// wantedSeeder outweighs the score that a seeder gives up.
	wantedSeeder = 1
	// doubtWeight is the most that doubtful labels take off, and wearWeight what each use in another chain does.
	doubtWeight = 0.2
	wearWeight  = 0.012
	// freshStart is taken off a later step that builds on no fact, so that a chain stays in one piece where it can.
	freshStart = 0.2
)

// worth is V plus the discounted score that the graph says can follow, on the same scale as the step's own.
func (r *roamer) worth(n *node, a *atom) float64 {
	sure := 1 - float64(count(a.sideChannel()))/2
	for _, t := range a.Requires {
		sure *= a.needConfidence(t)
	}
	markdown := float64(doubtWeight*(1-sure)) + float64(wearWeight*float64(r.worn[a.Tool]))
	if n.parent != nil && len(a.Requires) == 0 {
		markdown += freshStart
	} else if n.parent == nil && r.goal.From != "" && a.env != r.goal.From {
		markdown += elsewhere
	}
	if r.worked[a.Tool] {
		// An untried step may fail as often as others have.
		markdown -= float64(len(r.setbacks)) / float64(len(r.setbacks)+len(r.worked)) * r.config.ScoreWeight * a.reward / maxScore
	}
	if r.config.NoGraph {
		return r.value(n, a, 0) - markdown
	}
	at := r.places[n]
	then := at.after(a)
	then.closed = func(b *atom) bool {
		return b.Tool == a.Tool || r.setbacks[b.Tool] > 0 || !r.mayUse(b) || r.graph.undoes(a, b) || a.echoes(b)
	}
	if a.needsSequel() && then.steps > 0 && !r.leadsOn(at, then, a) {
		return r.value(n, a, 0) + deadEnd
	}
	if r.goal.Seeded && a.Role == scenario.Seeder {
		markdown -= wantedSeeder
	}
	ahead := r.graph.forecast(then)
	nearness := float64(ahead.steps) / float64(max(then.steps, 1))
	return r.value(n, a, nearness) + float64(r.config.ScoreWeight*r.config.Discount*ahead.score/maxScore) - markdown
}

// leadsOn reports whether the graph knows a step that could build on the atom.
func (r *roamer) leadsOn(at *place, then prospect, a *atom) bool {
	for _, t := range a.news(at.types) {
		if slices.ContainsFunc(r.graph.harms[t], then.allows) || then.steps > 1 && slices.ContainsFunc(r.graph.leads[t], then.allows) {
			return true
		}
	}
	return a.Role == scenario.Seeder && slices.ContainsFunc(a.Requires, func(t scenario.EntityType) bool {
		return slices.ContainsFunc(r.consumers[t], func(b *atom) bool {
			return r.graph.prepares(a, b) && then.allows(b)
		})
	})
}

// pick returns the best untried move at a node, and the number of its cluster. The chooser's
// cluster comes first until it fails. Else a cluster that has failed here gives way to one that has not.
func (r *roamer) pick(n *node) (c choice, in int, found bool) {
	type option struct {
		candidate
		in int
	}
	var options []option
	at := r.places[n]
	for i, candidates := range n.clusters {
		for _, one := range candidates {
			if !slices.Contains(n.taken, one.atom) {
				if len(r.setbacks) > 0 {
					one.value = r.worth(n, one.atom)
				}
				options = append(options, option{one, i})
			}
		}
	}
	unchosen := func(o option) int { return count(r.config.Chooser != nil && (o.in > 0 || at.failed[0] > 0)) }
	slices.SortStableFunc(options, func(a, b option) int {
		return cmp.Or(cmp.Compare(r.setbacks[a.atom.Tool], r.setbacks[b.atom.Tool]), cmp.Compare(count(a.value < deadEnd/2), count(b.value < deadEnd/2)),
			cmp.Compare(unchosen(a), unchosen(b)), cmp.Compare(b.value-clusterSetback*float64(at.failed[b.in]), a.value-clusterSetback*float64(at.failed[a.in])),
			cmp.Compare(a.atom.shuffle(r.options.Seed), b.atom.shuffle(r.options.Seed)))
	})
	for _, best := range options {
		if c, found := r.frame(n, best.atom); found {
			c.value, c.why = best.value, r.reason(n, best.atom)+describeFacts(r.factsOf(n, c), c.atom)+r.adaptation(c)
			return c, best.in, true
		}
	}
	return choice{}, 0, false
}

// clusterSetback is what a failure takes off the value of the steps with the same intent.
const clusterSetback = 0.1

func (r *roamer) reason(n *node, a *atom) string {
	switch {
	case n.parent != nil && r.graph.prepares(n.via.atom, a):
		return fmt.Sprintf("acts on what %s stored", n.via.atom.Tool)
	case a.Role == scenario.Exploiter:
		return a.harmInWords()
	case len(a.news(nil)) > 0:
		return "should yield " + spell(a.news(nil))
	case a.Role == scenario.Seeder:
		return "stores something for a later step"
	default:
		return "may reveal values that its labels do not promise"
	}
}
