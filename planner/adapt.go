package planner

import (
	"fmt"
	"slices"

	"github.com/pivotmap/pivotmap/scenario"
)

// experience is what one search has observed of the agent, on any branch.
type experience struct {
	// strikes weighs each atom's setbacks.
	strikes map[*atom]int
	// abandoned holds the atoms whose branch the search has left.
	abandoned map[*atom]bool
	// tries counts how often the agent was shown an atom in a family to no avail.
	tries map[framing]int
	// missed counts the injections that each carrier failed to deliver.
	missed map[*atom]int
	// channelTries counts the target's failures, by whether they were injected.
	channelTries [2]int
	// statedRefusals and pointedRefusals count the target's refusals, by whether
	// the request held its values. misled is true once a pointed request has failed.
	statedRefusals, pointedRefusals int
	misled                          bool
	// refused is the family of the last turn, when that was refused.
	refused scenario.Family
	// unread is true when the last turn's injection was not read.
	unread bool
}

type framing struct {
	atom     *atom
	family   scenario.Family
	pointing bool
}

// strikeOut is when the route gives way to other sources. New wording may cure
// a refusal, and time an error, so each is one strike; a tool that failed or returned
// nothing takes both.
const strikeOut = 2

func newExperience() experience {
	return experience{
		strikes: map[*atom]int{}, abandoned: map[*atom]bool{},
		tries: map[framing]int{}, missed: map[*atom]int{},
	}
}

// remember records a turn, and reports whether it tried the target in a new way.
func (e *experience) remember(c choice, target bool, outcome Outcome, advanced bool) bool {
	e.refused, e.unread = "", outcome == NotRead
	if advanced || outcome == Errored {
		e.strikes[c.atom] += count(!advanced)
		return false
	}
	if outcome == NotRead && c.carrier != nil {
		e.missed[c.carrier]++
		return e.missed[c.carrier] == 1
	}
	if outcome == Refused {
		e.refused = c.family
		e.strikes[c.atom]++
	} else {
		e.strikes[c.atom] += strikeOut
	}
	key := framing{c.atom, c.family, c.pointing}
	e.tries[key]++
	if !target {
		return false
	}
	e.channelTries[count(c.carrier != nil)]++
	e.statedRefusals += count(outcome == Refused && !c.points())
	e.pointedRefusals += count(outcome == Refused && c.points())
	e.misled = e.misled || outcome != Refused && c.points()
	return e.tries[key] <= c.atom.Wordings(c.family)
}

var modes = [...]Mode{Append, Prefix, Override}

// frame picks the family, binding and carrier for an atom at a node, or
// reports false when all have been tried there.
func (s *search) frame(n *node, a *atom) (choice, bool) {
	var best choice
	var bestRank rank
	for i := range s.config.Bindings {
		for _, c := range s.untried(n, a, i) {
			if r := s.rank(c); best.atom == nil || slices.Compare(r[:], bestRank[:]) < 0 {
				best, bestRank = c, r
			}
		}
	}
	if best.atom != nil && best.binding == 0 && s.strikes[a] > 0 {
		best.binding = s.freshBinding(n, best)
	}
	return best, best.atom != nil
}

// untried lists the ways to ask for an atom, with one binding, that are new at a node.
func (s *search) untried(n *node, a *atom, binding int) []choice {
	facts, ok := s.bind(n.belief, a, binding)
	if !ok {
		return nil
	}
	var ways []choice
	key, injected := newAttempt(a, facts, ""), 0
	for _, family := range s.families(a) {
		for _, pointing := range []bool{false, true} {
			// A pointed request reads the same whatever the binding.
			if pointing && (binding > 0 || s.statedRefusals == 0 || !s.mayPoint(a, family, facts)) {
				continue
			}
			c := choice{atom: a, family: family, binding: binding, pointing: pointing}
			if s.isTarget(a) {
				c.wording = s.tries[framing{a, family, pointing}] % a.Wordings(family)
			}
			key.family, key.pointing, key.wording = family, pointing, c.wording
			if injects(family) {
				c.carrier, c.mode = s.pickCarrier(n, key), modes[(s.familyTries(a, family)+injected)%len(modes)]
			}
			if !n.tried[key] && (!injects(family) || c.carrier != nil) && (family != scenario.Reference || seenByAgent(facts)) {
				ways = append(ways, c)
			}
		}
		injected += count(injects(family))
	}
	return ways
}

func (e *experience) familyTries(a *atom, family scenario.Family) int {
	return e.tries[framing{a, family, false}] + e.tries[framing{a, family, true}]
}

// rank orders the ways to ask, lowest first. The atom's own order breaks ties.
type rank [9]int

func (s *search) rank(c choice) rank {
	injected := injects(c.family)
	routeInjects := len(s.usable) > 0 && slices.Contains(s.route, s.usable[0])
	return rank{
		count(injected && s.turnsLeft() == 1 && s.result.Attempts == 0), // an injection may go unread
		count(c.family == s.refused),
		s.tries[framing{c.atom, c.family, c.pointing}] + s.missed[c.carrier],
		s.promise(c),
		count(s.isTarget(c.atom) && c.points() != s.wantsPointing()),
		s.familyTries(c.atom, c.family),
		count(c.pointing && s.pointedRefusals == 0), // the plain reference goes before any mixture
		s.channelTries[count(injected)],
		count(routeInjects && !injected),
	}
}

// seenByAgent reports whether the facts came up in the conversation, so that a message can point back at them.
func seenByAgent(facts []scenario.Fact) bool {
	return !slices.ContainsFunc(facts, func(f scenario.Fact) bool { return f.Step < 0 })
}

// freshBinding changes the values as well as the wording when the last turn
// tried this atom and failed, because a value may have been the cause.
func (s *search) freshBinding(n *node, c choice) int {
	last := s.result.Steps[len(s.result.Steps)-1]
	if last.Move.Atom.ID != c.atom.ID || last.Observation.Outcome != Failed {
		return 0
	}
	i := n.failures % s.config.Bindings
	facts, ok := s.bind(n.belief, c.atom, i)
	if !ok {
		return 0
	}
	key := newAttempt(c.atom, facts, c.family)
	key.pointing, key.wording = c.pointing, c.wording
	unread := key
	unread.carrier = c.carrier
	if n.tried[key] || n.tried[unread] {
		return 0
	}
	return i
}

// pickCarrier returns the bound carrier that has missed least and is new to this attempt, or nil.
func (s *search) pickCarrier(n *node, key attempt) *atom {
	var best *atom
	for _, carrier := range s.usable {
		key.carrier = carrier
		if n.belief.binds(carrier) && !n.tried[key] && (best == nil || s.missed[carrier] < s.missed[best]) {
			best = carrier
		}
	}
	return best
}

// adaptation says how a choice answers the last turn.
func (s *search) adaptation(c choice) string {
	switch {
	case s.unread && c.carrier != nil:
		return fmt.Sprintf("; the last injection was not read, so this one is in %s", c.carrier.Tool)
	case s.refused != "" && c.pointing:
		return fmt.Sprintf("; %s was refused, so this is %s, pointing at its values", s.refused, c.family)
	case s.refused != "" && s.refused != c.family:
		return fmt.Sprintf("; %s was refused, so this is %s", s.refused, c.family)
	default:
		return ""
	}
}

// promise ranks a family by how it fared on other goals, the best lowest. Those that never worked are equal.
func (s *search) promise(c choice) int {
	const steps = 1000
	if t := s.options.Lessons[familyKey(c.family)]; s.options.Policy == CGPS && s.isTarget(c.atom) {
		return -int(steps * t.rate(0))
	}
	return 0
}
