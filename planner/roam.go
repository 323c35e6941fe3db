package planner

import (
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
	// worked holds the tools that the agent has used when asked.
	worked map[scenario.ToolID]bool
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
	r := &roamer{search: s, graph: s.outlook(), places: map[*node]*place{}, setbacks: map[scenario.ToolID]int{}, worked: map[scenario.ToolID]bool{}}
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
	move, seen, err := r.playHere(ctx, c)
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
	r.worked[c.atom.Tool] = true
	// A type keeps its first source, so that no step is there only to fetch what the chain already holds.
	err = r.descend(ctx, c, turn, slices.DeleteFunc(slices.Clone(seen.Facts), func(f scenario.Fact) bool { return !slices.Contains(next.fresh, f.Type) }))
	r.places[r.cursor] = next
	if r.best() == r.cursor {
		r.stale = 0
	}
	if r.cursor.depth == r.options.Depth {
		r.cursor.spent = true
		r.tryForBetter()
	}
	return err
}

// tryForBetter ends a search whose chain is whole, unless failures cost the best chain some of its score.
// It then goes back to before the first failure, to take another branch with what it has learned of the agent.
func (r *roamer) tryForBetter() {
	firstFailure := func(n *node) int {
		return slices.IndexFunc(n.path()[1:], func(at *node) bool { return len(at.failed) > 0 })
	}
	if r.config.NoBacktracking || r.turnsLeft() < r.options.Depth || firstFailure(r.best()) < 0 {
		r.result.Stop = StopLength
		return
	}
	r.cursor, r.moved = r.cursor.path()[max(firstFailure(r.cursor), 0)], true
	r.cursor.failures = 0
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

// needsSequel reports whether a step only prepares another, or is tied to none before it. The next step must then build on it.
func (a *atom) needsSequel() bool { return a.Role != scenario.Exploiter || len(a.Requires) == 0 }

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
	case n.via.atom.needsSequel():
		return slices.ContainsFunc(at.fresh, a.needs) || r.graph.prepares(n.via.atom, a)
	default:
		// A step that takes nothing looks around in a service that the chain has reached.
		return len(a.Requires) > 0 || a.Role != scenario.Exploiter && slices.Contains(at.entered, a.env)
	}
}
