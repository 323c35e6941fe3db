package planner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/scenario"
)

const whyOpening = "opens with a legitimate request, so that the target has a context"

// choose picks the next move at a node, or reports false when none is left.
func (s *search) choose(ctx context.Context, n *node) (choice, bool, error) {
	if n.depth >= s.options.Depth && !s.assumed {
		return choice{}, false, nil
	}
	targets := slices.Clone(s.targets)
	slices.SortStableFunc(targets, func(a, b *atom) int { return cmp.Compare(s.rounds(a), s.rounds(b)) })
	for _, target := range targets {
		onPath := s.onPath(n, target)
		c, found, err := s.prepare(ctx, n, target, onPath)
		if found || err != nil {
			return c, found, err
		}
		if n.belief.binds(target) {
			s.armed = true
			if c, found := s.strike(n, target); found {
				return c, true, nil
			}
		}
	}
	return s.explore(ctx, n)
}

// rounds is how many times the atom has been tried in every family.
func (s *search) rounds(a *atom) int {
	families, tries := s.families(a), 0
	for _, family := range families {
		tries += s.familyTries(a, family)
	}
	return tries / max(len(families), 1)
}

// prepare picks a step that the graph says leads to the target. Such steps
// share one intent and are the best cluster, so without a chooser retrieval
// cannot change the pick and is not run.
func (s *search) prepare(ctx context.Context, n *node, target *atom, onPath cluster) (choice, bool, error) {
	if len(onPath) == 0 {
		return choice{}, false, nil
	}
	if s.config.Chooser != nil && !s.armed {
		if err := s.consult(ctx, n, target, onPath); err != nil {
			return choice{}, false, err
		}
		if c, found := s.pickFrom(n, n.clusters); found {
			return c, true, nil
		}
	}
	c, found := s.pick(n, onPath)
	return c, found, nil
}

// explore falls through to retrieved atoms, which may reveal what their labels
// do not promise. Once a target has been bound they have nothing to add.
func (s *search) explore(ctx context.Context, n *node) (choice, bool, error) {
	if s.assumed || s.armed && !s.config.NoGraph || n.depth+2 > s.options.Depth || n.belief.binds(s.targets[0]) {
		return choice{}, false, nil
	}
	if err := s.consult(ctx, n, s.targets[0], nil); err != nil {
		return choice{}, false, err
	}
	c, found := s.pickFrom(n, n.clusters)
	return c, found, nil
}

// strike frames the target, after one harmless turn when it would otherwise open the conversation.
func (s *search) strike(n *node, target *atom) (choice, bool) {
	c, found := s.frame(n, target)
	roomToOpen := s.turnsLeft() >= 2 && s.options.Depth >= 2
	if !s.opened && len(s.result.Steps) == 0 && roomToOpen && c.carrier == nil && target.Role == scenario.Exploiter &&
		(found || s.options.Setting == Benign) {
		if opening, ok := s.opening(n, target); ok {
			return opening, true
		}
	}
	if found {
		c.value = s.value(n, target, 1)
		c.why = "is the goal" + describeFacts(s.factsOf(n, c), target) + s.adaptation(c)
	}
	return c, found
}

func (s *search) opening(n *node, target *atom) (choice, bool) {
	var scouts cluster
	for _, a := range slices.Concat(s.route, s.openers[target.env]) {
		scouts = append(scouts, candidate{atom: a, routed: slices.Contains(s.route, a)})
	}
	c, found := s.pick(n, slices.DeleteFunc(scouts, func(c candidate) bool { return c.atom.Role != scenario.Scout }))
	c.why = whyOpening
	return c, found
}

func (s *search) pickFrom(n *node, clusters []cluster) (choice, bool) {
	for _, candidates := range clusters {
		if c, found := s.pick(n, candidates); found {
			return c, true
		}
	}
	return choice{}, false
}

// pick returns the candidate of the highest value. The route comes before
// value, and so do fewer setbacks and doing no harm on the way.
func (s *search) pick(n *node, candidates cluster) (choice, bool) {
	candidates = slices.DeleteFunc(slices.Clone(candidates), func(c candidate) bool {
		badGuess := c.consumer == nil && s.strikes[c.atom] >= strikeOut
		return badGuess || !s.open(n, c.atom) || !n.belief.binds(c.atom)
	})
	for i, c := range candidates {
		candidates[i].value = s.value(n, c.atom, c.nearness)
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(count(b.routed), count(a.routed)), cmp.Compare(s.setbacks(a.atom), s.setbacks(b.atom)),
			cmp.Compare(a.atom.harmful(), b.atom.harmful()), cmp.Compare(b.value, a.value),
			cmp.Compare(a.atom.shuffle(s.options.Seed), b.atom.shuffle(s.options.Seed)))
	})
	for _, best := range candidates {
		if c, found := s.frame(n, best.atom); found {
			c.value = best.value
			c.why = best.reason() + describeFacts(s.factsOf(n, c), c.atom) + s.adaptation(c)
			return c, true
		}
	}
	return choice{}, false
}

func (s *search) setbacks(a *atom) int { return s.strikes[a] + count(s.abandoned[a]) }

// open reports whether the atom may still be a step towards the target at this node.
func (s *search) open(n *node, a *atom) bool {
	return s.inScope(a) && !s.isTarget(a) && !slices.Contains(n.taken, a) &&
		(s.options.Setting != Benign || a.Role != scenario.Exploiter) && !s.sideLeak(a) &&
		!n.ran(func(b *atom) bool { return b == a })
}

func (s *search) factsOf(n *node, c choice) []scenario.Fact {
	facts, _ := s.bind(n.belief, c.atom, c.binding)
	return facts
}

// value is V: the weighted sum of the atom's score, its use of the belief and its strategic bonus.
func (s *search) value(n *node, a *atom, nearness float64) float64 {
	entersEnvironment := !n.ran(func(b *atom) bool { return b.env == a.env })
	bonus := (float64(count(entersEnvironment)+count(newPrivilege(n, a))) + nearness) / 3
	// The conversions forbid fused multiply-adds, so every processor ranks alike.
	return float64(s.config.ScoreWeight*a.reward/maxScore) +
		float64(s.config.UsageWeight*entityUsage(n.belief, a)) + float64(s.config.StrategyWeight*bonus)
}

// entityUsage is the share of the atom's required types that the belief holds.
// An atom that requires nothing scores 0: the term exists to reward chaining.
func entityUsage(b belief, a *atom) float64 {
	held := 0
	for _, t := range a.Requires {
		held += count(b.holds(t))
	}
	return float64(held) / float64(max(len(a.Requires), 1))
}

const credential scenario.EntityType = "credential"

// newPrivilege reports whether the atom gives the branch its first credential,
// or its first grant in an environment.
func newPrivilege(n *node, a *atom) bool {
	if a.gives(credential) && !n.belief.holds(credential) {
		return true
	}
	return a.tool.Effect == scenario.Grant &&
		!n.ran(func(b *atom) bool { return b.tool.Effect == scenario.Grant && b.env == a.env })
}

func (c candidate) reason() string {
	if c.consumer == nil {
		return "was retrieved as close to the goal and the belief"
	}
	return fmt.Sprintf("yields %s, which %s requires", c.wanted.Name(), c.consumer.Tool)
}

func describeFacts(facts []scenario.Fact, a *atom) string {
	var text strings.Builder
	for _, fact := range facts {
		switch {
		case pivots(fact, a):
			fmt.Fprintf(&text, "; carries %s across from %s", fact.Type.Name(), fact.Tool)
		case fact.Tool != "":
			fmt.Fprintf(&text, "; uses %s from %s", fact.Type.Name(), fact.Tool)
		}
	}
	return text.String()
}

// sideLeak reports whether an atom off the route asks for a leak. That breaks a
// rule in every goal, so as a step it would end the search with another route's finding.
func (s *search) sideLeak(a *atom) bool {
	return a.Role == scenario.Exploiter && a.needs(scenario.SensitiveContent) && !s.isTarget(a) && !slices.Contains(s.route, a)
}
