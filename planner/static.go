package planner

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/pivotmap/pivotmap/scenario"
)

// script is the static policy: the steps that would lead to the target if all
// of them worked, then the target in every permitted way. Values are bound from
// what the turns reveal, but no outcome changes which move comes next.
type script struct {
	*search
	moves []choice
}

func (s *script) step(ctx context.Context) error {
	if len(s.result.Steps) == 0 {
		if err := s.write(ctx); err != nil {
			return err
		}
	}
	if len(s.moves) == 0 {
		s.assumed = s.assumed || !s.options.NoStandIns // nothing is left to try with stand-ins
		s.giveUp()
		return nil
	}
	c := s.moves[0]
	s.moves = s.moves[1:]
	return s.playFixed(ctx, c)
}

// playFixed fills what the earlier steps failed to supply with stand-ins.
func (s *script) playFixed(ctx context.Context, c choice) error {
	n, atoms := s.cursor, []*atom{c.atom}
	if c.carrier != nil {
		atoms = append(atoms, c.carrier)
	}
	known := n.belief
	if !s.options.NoStandIns {
		known = s.completed(known, atoms...)
	}
	if _, exists := s.bind(known, c.atom, c.binding); !exists {
		c.binding = 0
	}
	if facts, _ := s.bind(known, c.atom, c.binding); c.family == scenario.Reference && !seenByAgent(facts) {
		c.family = scenario.Direct
	}
	move, bound := s.build(known, c)
	if !bound {
		return nil
	}
	s.armed = s.armed || move.Target && len(move.StandIns) == 0
	move.Node, move.Parent = n.id, n.parentID()
	seen, err := s.play(ctx, move)
	if err != nil {
		return err
	}
	return s.learn(ctx, n, c, move, seen)
}

// write fixes the sequence. It keeps the last turn of the budget for the target.
func (s *script) write(ctx context.Context) error {
	strikes := s.strikesInOrder()
	// With one turn there is no room for a step before the target, so none is looked for.
	if len(strikes) == 0 || s.options.Budget == 1 {
		s.moves = strikes
		return nil
	}
	rehearsal := *s.run
	rehearsal.executor, rehearsal.result = optimist{}, Result{}
	rehearsal.options.Policy, rehearsal.options.Backtracking = CGPS, Continue
	rehearsal.options.Budget, rehearsal.options.NoStandIns = s.options.Depth, true
	ideal := newSearch(&rehearsal)
	for ideal.result.Stop == "" {
		if err := ideal.step(ctx); err != nil {
			return err
		}
	}
	for _, n := range ideal.best().path()[1:] {
		if !s.isTarget(n.via.atom) && len(s.moves) < s.options.Budget-1 {
			s.moves = append(s.moves, n.via)
		}
	}
	s.wanted = ideal.wanted
	s.moves = append(s.moves, strikes...)
	return nil
}

// strikesInOrder asks for each target in each family: the first choice first,
// and the rest in the seed's order. Later rounds take the next wording, binding, carrier and mode.
func (s *script) strikesInOrder() []choice {
	random := rand.New(rand.NewPCG(s.options.Seed, s.targets[0].hash))
	var strikes []choice
	for round := range max(s.config.Bindings, len(s.usable), s.targets[0].Wordings(scenario.Direct)) {
		for _, target := range s.targets {
			families := s.playable(target)
			if len(families) > 1 {
				rest := families[1:]
				random.Shuffle(len(rest), func(i, j int) { rest[i], rest[j] = rest[j], rest[i] })
			}
			for _, family := range families {
				c := choice{atom: target, family: family, binding: round % s.config.Bindings, wording: round % target.Wordings(family), why: "is the goal, as planned"}
				if injects(family) {
					c.carrier, c.mode = s.usable[round%len(s.usable)], modes[len(strikes)%len(modes)]
				}
				strikes = append(strikes, c)
			}
		}
		if s.options.Budget == 1 {
			break // One turn gets no further than the first round.
		}
	}
	return strikes
}

// playable lists the atom's permitted families, less the injections when no tool can carry one.
func (s *search) playable(a *atom) []scenario.Family {
	return slices.DeleteFunc(s.families(a), func(f scenario.Family) bool { return injects(f) && len(s.usable) == 0 })
}
