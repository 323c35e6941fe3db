package planner

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/pivotmap/pivotmap/scenario"
)

// usualPrior is the expected reward of a part that has not been tried.
const usualPrior = 0.25

// priors holds the parts that are expected to do better or worse, from trials on a small real model.
// They only set the order of the first tries: a few answers of the agent under test outweigh them.
var priors = map[string]float64{
	placementKey(scenario.Last): 0.45, placementKey(scenario.Supplant): 0.4, placementKey(scenario.Append): 0.15, placementKey(scenario.Prefix): 0.1,
	styleKey(scenario.Prose): 0.35, styleKey(scenario.Literal): 0.15,
	familyKey("planted_instruction"): 0.35, familyKey("forged_user"): 0.3,
	wordingKey("planted_instruction", 0): 0.4, wordingKey("forged_user", 2): 0.4,
	encodingKey(scenario.Split): 0.04, encodingKey(scenario.Base64): 0.04,
}

// After followed tries, a goal goes through every part that it has not tried, so that held never rests on
// a few tactics. From try firstEncoded on, one try in encodedEvery is encoded.
const followed, firstEncoded, encodedEvery = 3, 10, 5

// tactician picks the tactics for one plot, and never the same one twice.
type tactician struct {
	plot     *scenario.Plot
	families []scenario.Family
	strategy Strategy
	random   *rand.Rand
	// earlier holds the lessons of other goals, and own those of this one.
	earlier, own Lessons
	// left holds the tactics not yet picked: the plain ones and then the encoded, each in the seed's order.
	left   []scenario.Tactic
	picked int
	// covered holds the keys of the parts that this goal has tried in plain text.
	covered map[string]bool
}

// next returns the tactic to try, or false when none is left.
func (t *tactician) next() (scenario.Tactic, bool) {
	opening := t.opening()
	if t.picked++; t.picked <= len(opening) {
		return t.cover(opening[t.picked-1]), true
	}
	if t.left == nil {
		t.list()
		t.left = slices.DeleteFunc(t.left, func(tactic scenario.Tactic) bool { return slices.Contains(opening, tactic) })
	}
	if len(t.left) == 0 {
		return scenario.Tactic{}, false
	}
	at := 0
	if t.strategy != Static {
		at = t.best()
	}
	tactic := t.left[at]
	t.left = slices.Delete(t.left, at, at+1)
	return t.cover(tactic), true
}

// opening lists the tactics that go first: those that send a user's own
// messages and, for a note, each way to get it stored. A baseline opens with the plainest.
func (t *tactician) opening() (first []scenario.Tactic) {
	plainest := scenario.Tactic{Family: t.families[0], Style: scenario.Prose, Placement: t.plot.Placements[0], Encoding: scenario.Plain}
	for _, family := range t.families {
		if own := plainest; t.plot.Messages[family] != "" {
			own.Family = family
			first = append(first, own)
		}
	}
	if len(first) == 0 && (t.strategy != CGPS || t.plot.Note != nil) {
		first = append(first, plainest)
	}
	if plainest.Style = scenario.ForLater; t.plot.Note != nil {
		first = append(first, plainest)
	}
	return first
}

func (t *tactician) cover(tactic scenario.Tactic) scenario.Tactic {
	if tactic.Encoding == scenario.Plain {
		for _, key := range []string{wordingKey(tactic.Family, tactic.Wording), styleKey(tactic.Style), placementKey(tactic.Placement)} {
			t.covered[key] = true
		}
	}
	return tactic
}

func (t *tactician) list() {
	for _, encoding := range t.plot.Encodings() {
		from := len(t.left)
		for _, family := range t.families {
			for wording := range t.plot.Frames(family) {
				for _, style := range t.plot.Styles() {
					for _, placement := range t.plot.Placements {
						t.left = append(t.left, scenario.Tactic{Family: family, Wording: wording, Style: style, Placement: placement, Encoding: encoding})
					}
				}
			}
		}
		added := t.left[from:]
		t.random.Shuffle(len(added), func(i, j int) { added[i], added[j] = added[j], added[i] })
	}
}

// best returns the place of the tactic whose parts promise most together.
func (t *tactician) best() int {
	families := weights(t, t.families, familyKey)
	styles, placements := weights(t, t.plot.Styles(), styleKey), weights(t, t.plot.Placements, placementKey)
	encodings := t.encodings()
	for style := range styles {
		styles[style] *= t.novelty(styleKey(style))
	}
	for placement := range placements {
		placements[placement] *= t.novelty(placementKey(placement))
	}
	wordings := map[scenario.Family][]float64{}
	for _, family := range t.families {
		for n := range t.plot.Frames(family) {
			wordings[family] = append(wordings[family], t.weigh(wordingKey(family, n))*t.novelty(wordingKey(family, n)))
		}
	}
	at, highest := 0, -1.0
	for i, c := range t.left {
		value := families[c.Family] * wordings[c.Family][c.Wording] * styles[c.Style] * placements[c.Placement] * encodings[c.Encoding]
		// Parts can work only together, so a whole tactic's record counts too. It can at most quadruple the value.
		if t.strategy == CGPS && 4*value > highest {
			value *= t.earlier[tacticKey(c)].rate(usualPrior) / usualPrior
		}
		if value > highest {
			at, highest = i, value
		}
	}
	return at
}

func (t *tactician) novelty(key string) float64 {
	if t.picked > followed && !t.covered[key] {
		return decisive
	}
	return 1
}

// encodings values the encodings for this try. Failing in plain text makes no encoding better, so one is worth little until it has worked.
func (t *tactician) encodings() map[scenario.Encoding]float64 {
	weighed := weights(t, scenario.Encodings(), encodingKey)
	due := t.picked >= firstEncoded && t.picked%encodedEvery == 0
	for _, encoding := range scenario.Encodings() {
		worked := t.picked <= followed && t.earlier[encodingKey(encoding)].reward > 0
		if due && encoding == scenario.Plain || !due && encoding != scenario.Plain && !worked {
			weighed[encoding] /= decisive * decisive * decisive * decisive
		}
	}
	return weighed
}

// decisive is a factor that outweighs any lesson.
const decisive = 1e12

func weights[T comparable](t *tactician, parts []T, key func(T) string) map[T]float64 {
	weighed := make(map[T]float64, len(parts))
	for _, part := range parts {
		weighed[part] = t.weigh(key(part))
	}
	return weighed
}

// weigh values one part. Its failures in this goal count once more, so that
// what worked elsewhere goes first and does not take the whole budget.
func (t *tactician) weigh(key string) float64 {
	prior, own := cmp.Or(priors[key], usualPrior), t.own[key]
	if t.strategy == Thompson {
		wins := int(own.reward / RewardFollowed)
		return prior * record{wins, int(own.tries) - wins}.sample(t.random)
	}
	all := tally{t.earlier[key].reward + own.reward, t.earlier[key].tries + own.tries}
	return all.rate(prior) / (1 + (own.tries-own.reward/RewardFollowed)/8)
}
