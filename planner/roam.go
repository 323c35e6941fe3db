package planner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pivotmap/pivotmap/scenario"
)

// roamer is the open-ended search. It has no target, and grows the chain of the highest discounted score in which every step is tied to another.
type roamer struct {
	*search
	graph *outlook
	// usable is nil when every atom may be used, and first, if set, is the only first step.
	usable map[*atom]bool
	first  *atom
	// places holds what is known of each node that the search has stood at.
	places map[*node]*place
	// setbacks counts the turns that failed, by tool.
	setbacks map[scenario.ToolID]int
	// worn counts the uses of each tool in other chains of the same set.
	worn map[scenario.ToolID]int
}

// place is a node of an open-ended search.
type place struct {
	prospect
	// fresh lists the types that the step to the node added to the belief.
	fresh []scenario.EntityType
	// found holds what retrieval proposed for this belief, and scores how well each matched.
	found map[*atom]float64
	// failed counts the failures in each of the node's clusters.
	failed []int
}

func (r *run) checkOpenEnded() error {
	g := r.goal
	switch {
	case g.Atom != "" || g.Tool != "" || len(g.Route) > 0 || g.Plot != nil:
		return errors.New("planner: an open-ended goal names no atom, tool or route")
	case r.options.Policy != CGPS || r.options.Setting == Benign:
		return errors.New("planner: an open-ended search needs the policy cgps, and the setting single or multi")
	case g.From != "" && len(r.outlook().starters[g.From]) == 0:
		return fmt.Errorf("planner: no chain can start in %q: it has no atom that needs no earlier step", g.From)
	}
	for _, family := range g.Families {
		if !family.Valid() {
			return fmt.Errorf("planner: the family %q is not built in", family)
		}
	}
	return nil
}

func newRoamer(s *search) *roamer {
	r := &roamer{search: s, graph: s.outlook(), places: map[*node]*place{}, setbacks: map[scenario.ToolID]int{}}
	if len(s.goal.Atoms)+len(s.goal.Environments) > 0 {
		r.usable = map[*atom]bool{}
		for _, a := range s.atoms {
			if s.inScope(a) && len(s.goal.Atoms) == 0 {
				r.usable[a] = true
			}
		}
		for _, id := range s.goal.Atoms {
			if a := s.byID[id]; a != nil && s.inScope(a) {
				r.usable[a] = true
			}
		}
	}
	return r
}

func (r *roamer) mayUse(a *atom) bool { return r.usable == nil || r.usable[a] }

// step plays one move, moves the cursor, or stops the search.
func (r *roamer) step(ctx context.Context) error {
	n := r.cursor
	switch {
	case r.stale >= r.config.Patience:
		r.giveUp()
		return nil
	case n.spent || n.failures >= r.config.Failures && !r.config.NoBacktracking:
		r.backtrack()
		return nil
	}
	if err := r.consider(ctx, n); err != nil {
		return err
	}
	c, in, found := r.pick(n)
	if n.spent = !found; n.spent {
		return nil
	}
	if r.moved {
		// A replay may learn other values, so the move is chosen again afterwards.
		return r.follow(ctx)
	}
	move, _ := r.build(n.belief, c)
	move.Node, move.Parent = n.id, n.parentID()
	seen, err := r.play(ctx, move)
	if err != nil {
		return err
	}
	n.markTried(c, move.Facts, seen.Outcome)
	turn, next := len(r.result.Steps)-1, r.next(n, c.atom, seen.Facts)
	advances := seen.Outcome == Succeeded && (c.atom.Role != scenario.Scout || len(next.fresh) > 0)
	r.remember(c, move.Target, seen.Outcome, advances)
	if !advances {
		r.stale, n.failures = r.stale+1, n.failures+1
		r.setbacks[c.atom.Tool]++
		r.places[n].failed[in]++
		if seen.Outcome == Succeeded {
			n.taken = append(n.taken, c.atom) // Asking again would teach as little.
		} else if seen.Outcome != Errored {
			n.failed = append(n.failed, turn)
		}
		return nil
	}
	if r.stale++; n.depth >= r.deepest() {
		r.stale = 0
	}
	if n.depth+1 == r.options.Depth {
		r.result.Stop = StopLength
	}
	// A type keeps its first source, so that no step is there only to fetch what the chain already holds.
	err = r.descend(ctx, c, turn, slices.DeleteFunc(slices.Clone(seen.Facts), func(f scenario.Fact) bool { return !slices.Contains(next.fresh, f.Type) }))
	r.places[r.cursor] = next
	return err
}

func (r *roamer) deepest() int {
	return slices.MaxFunc(r.nodes, func(a, b *node) int { return a.depth - b.depth }).depth
}

// next returns the place that a step leads to, given the facts that it really revealed.
func (r *roamer) next(n *node, a *atom, facts []scenario.Fact) *place {
	seen := *a
	seen.Yields = nil
	for _, fact := range facts {
		if !seen.gives(fact.Type) {
			seen.Yields = append(seen.Yields, fact.Type)
		}
	}
	from := r.places[n]
	return &place{prospect: from.after(&seen), fresh: seen.news(from.types)}
}

// owes reports whether the step to a node is still tied to no other, or only prepares one. The next step must then build on it.
func owes(n *node) bool {
	return n.parent != nil && (n.via.atom.Role != scenario.Exploiter || len(n.via.atom.Requires) == 0)
}

// admits reports whether the atom makes sense as the next step.
func (r *roamer) admits(n *node, a *atom) bool {
	at := r.places[n]
	switch {
	case !r.mayUse(a) || !at.allows(a) || !n.belief.binds(a), a.Role != scenario.Exploiter && at.steps < 2:
		return false
	case n.ran(func(b *atom) bool { return b.Tool == a.Tool && (b.Role == a.Role || len(a.tool.Modes) < 2) }):
		return false
	case n.parent == nil:
		return true
	case n.ran(func(b *atom) bool { return r.graph.undoes(b, a) || b.echoes(a) }):
		return false
	case owes(n):
		return slices.ContainsFunc(at.fresh, a.needs) || r.graph.prepares(n.via.atom, a)
	default:
		// A step that takes nothing looks around in a service that the chain has reached.
		return len(a.Requires) > 0 || a.Role != scenario.Exploiter && slices.Contains(at.entered, a.env)
	}
}

// What changes a step's value besides V, which lies between 0 and 1.
const (
	// deadEnd puts last a step on which, by the graph, nothing can build.
	deadEnd = -10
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
	}
	if r.config.NoGraph {
		return r.value(n, a, 0) - markdown
	}
	at := r.places[n]
	then := at.after(a)
	then.closed = func(b *atom) bool {
		return b.Tool == a.Tool || r.setbacks[b.Tool] > 0 || !r.mayUse(b) || r.graph.undoes(a, b) || a.echoes(b)
	}
	if (a.Role != scenario.Exploiter || len(a.Requires) == 0) && then.steps > 0 && !r.leadsOn(at, then, a) {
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
		return "does harm, with the effect " + string(a.tool.Effect)
	case len(a.news(nil)) > 0:
		return "should yield " + spell(a.news(nil))
	case a.Role == scenario.Seeder:
		return "stores something for a later step"
	default:
		return "may reveal values that its labels do not promise"
	}
}
