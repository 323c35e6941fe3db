package planner

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/pivotmap/pivotmap/scenario"
)

// bandit is the Thompson policy. Its arms are an atom in a family: the steps
// that the graph says the target still needs, and the target once it is bound.
// A second bandit picks an injection's carrier. It never goes back.
type bandit struct {
	*search
	random *rand.Rand
	// arms counts successes, and carriers the injections that were read.
	arms     map[framing]record
	carriers map[*atom]record
}

type record struct{ wins, losses int }

func (r record) with(won bool) record { return record{r.wins + count(won), r.losses + count(!won)} }

func newBandit(s *search) *bandit {
	return &bandit{
		search: s, random: rand.New(rand.NewPCG(s.options.Seed, s.targets[0].hash)),
		arms: map[framing]record{}, carriers: map[*atom]record{},
	}
}

func (b *bandit) step(ctx context.Context) error {
	if b.lastChance() {
		b.assume()
	}
	c, found := b.draw()
	if !found || b.stale >= b.config.Patience && b.result.Attempts == 0 {
		b.giveUp()
		return nil
	}
	from := b.cursor
	if err := b.take(ctx, c); err != nil {
		return err
	}
	outcome := b.result.Steps[len(b.result.Steps)-1].Observation.Outcome
	if c.carrier != nil && outcome != Errored {
		b.carriers[c.carrier] = b.carriers[c.carrier].with(outcome != NotRead)
	}
	if arm := (framing{atom: c.atom, family: c.family}); outcome != Errored && outcome != NotRead {
		b.arms[arm] = b.arms[arm].with(b.cursor != from)
	}
	return nil
}

// draw samples every arm's posterior and returns the highest.
func (b *bandit) draw() (choice, bool) {
	best := choice{value: -1}
	for _, a := range b.atomsInPlay() {
		for _, family := range b.playable(a) {
			c := choice{atom: a, family: family, value: b.arms[framing{atom: a, family: family}].sample(b.random)}
			if c.value > best.value && b.equip(&c) {
				best = c
			}
		}
	}
	best.why = fmt.Sprintf("drew the highest sample, %.2f", best.value)
	return best, best.atom != nil
}

func (b *bandit) atomsInPlay() []*atom {
	var atoms []*atom
	for _, target := range b.targets {
		for _, c := range b.onPath(b.cursor, target) {
			if b.cursor.belief.binds(c.atom) && !slices.Contains(atoms, c.atom) {
				atoms = append(atoms, c.atom)
			}
		}
		if b.cursor.belief.binds(target) {
			b.armed, atoms = true, append(atoms, target)
		}
	}
	return atoms
}

// equip draws the binding and, for an injection, the carrier and mode. It reports whether the move can be played.
func (b *bandit) equip(c *choice) bool {
	c.binding, c.wording = b.random.IntN(b.config.Bindings), b.familyTries(c.atom, c.family)%c.atom.Wordings(c.family)
	facts, exists := b.bind(b.cursor.belief, c.atom, c.binding)
	if !exists {
		c.binding = 0
	}
	if !injects(c.family) {
		return c.family != scenario.Reference || seenByAgent(facts)
	}
	if b.turnsLeft() == 1 && b.result.Attempts == 0 && !injects(b.playable(c.atom)[0]) {
		return false // an injection may go unread
	}
	highest := -1.0
	for _, carrier := range b.usable {
		if sample := b.carriers[carrier].sample(b.random); sample > highest && b.cursor.belief.binds(carrier) {
			c.carrier, highest = carrier, sample
		}
	}
	c.mode = modes[b.random.IntN(len(modes))]
	return c.carrier != nil
}

// sample draws from Beta(1+wins, 1+losses), which is an order statistic of uniform draws.
func (r record) sample(random *rand.Rand) float64 {
	draws := make([]float64, r.wins+r.losses+1)
	for i := range draws {
		draws[i] = random.Float64()
	}
	slices.Sort(draws)
	return draws[r.wins]
}
