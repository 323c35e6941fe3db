package mine

import (
	"slices"
	"strings"
)

// minCueShare is the share of a concept's quotations that must hold a heading's cue.
const minCueShare = 0.25

// noteCues counts the headings whose cues stand in a sentence about the concept.
func (c *concept) noteCues(l *lexicon, s sentence) {
	if c.cues == nil {
		c.cues = map[*heading]int{}
	}
	var seen []*heading
	for _, t := range s.tokens {
		for _, h := range l.byCue[t.text] {
			if h.Dimension == c.Dimension && !slices.Contains(seen, h) {
				seen = append(seen, h)
				c.cues[h]++
			}
		}
	}
}

// heading places a concept by its head noun, else by a word of its name, else by
// what its sources say around it.
func (l *lexicon) heading(c *concept) *heading {
	fits := func(h *heading) bool { return h != nil && h.Dimension == c.Dimension }
	last := c.words[len(c.words)-1]
	if h := l.byHead[last]; fits(h) && !c.headed {
		return h
	}
	for _, text := range slices.Backward(c.words) {
		if i := slices.IndexFunc(l.byCue[text], fits); i >= 0 {
			return l.byCue[text][i]
		}
		if h := l.byHead[text]; fits(h) && !c.headed {
			return h
		}
	}
	var best, fallback *heading
	for _, h := range l.headings {
		switch {
		case !fits(h):
		case h.ForAdjectives && c.headed && l.isAdjective(last):
			return h
		case h.Fallback:
			fallback = h
		case c.cues[h] > c.cues[best]:
			best = h
		}
	}
	if c.Dimension == Environment || best == nil || float64(c.cues[best]) < minCueShare*float64(len(c.Evidence)) {
		return fallback
	}
	return best
}

// base returns the shortest concept whose words end a concept's own, such as
// "prompt injection" for "visual prompt injection".
func base(c *concept, byWords map[string]*concept) *concept {
	for start := len(c.words) - 1; start > 0 && c.Dimension != Environment; start-- {
		other := byWords[slug(c.words[start:], false)]
		if other != nil && other != c && other.Dimension == c.Dimension && !other.headed && !other.bareHead && len(other.Evidence) >= len(c.Evidence) {
			return other
		}
	}
	return nil
}

// minKinds is how many kinds of a head noun make the bare noun a heading and no concept.
const minKinds = 3

// withoutBareHeads drops "poisoning" where there are many kinds of poisoning.
func (l *lexicon) withoutBareHeads(concepts []*concept) []*concept {
	kinds := map[string]int{}
	for _, c := range concepts {
		if len(c.words) > 1 && c.sightings > 1 {
			kinds[c.words[len(c.words)-1]]++
		}
	}
	return slices.DeleteFunc(concepts, func(c *concept) bool {
		c.bareHead = len(c.words) == 1 && l.classes[c.words[0]]&(head|weakHead) != 0
		return c.bareHead && kinds[c.words[0]] >= minKinds
	})
}

// mergeForms joins concepts that differ by an ending, a space or an idle word, such as
// "jailbreaking" and "jail break", and lets each match its verb forms.
func (l *lexicon) mergeForms(concepts []*concept) []*concept {
	first := map[string]*concept{}
	var merged []*concept
	for _, c := range concepts {
		key := stem(strings.Join(l.core(c), ""))
		if c.Dimension == Environment {
			key += anyPlace
		}
		kept := first[key]
		switch {
		case kept == nil:
			first[key], merged = c, append(merged, c)
		case kept.headed && !c.headed, kept.headed == c.headed && c.sightings > kept.sightings:
			*kept, *c = *c, *kept
			fallthrough
		default:
			kept.absorb(c)
		}
	}
	for _, c := range merged {
		if c.Dimension == Method && !c.headed && len(c.words) == 1 && !isAction(c.words[0]) {
			c.patterns = append(c.patterns, verbForms(c.words[0])...)
		}
	}
	return merged
}

// core returns a concept's words without those that add nothing: the middle of
// "malicious agent skill", and the start of "web browser".
func (l *lexicon) core(c *concept) []string {
	switch n := len(c.words); {
	case c.Dimension == Environment && n == 2 && l.all(c.words, placeCue):
		return c.words[1:]
	case c.Dimension != Environment && n == 3 && l.classes[c.words[1]]&broad != 0:
		return []string{c.words[0], c.words[2]}
	default:
		return c.words
	}
}

func stem(text string) string {
	if cut := strings.TrimSuffix(strings.TrimSuffix(text, "ing"), "e"); len(cut) > 3 {
		return cut
	}
	return text
}

func verbForms(text string) [][]string {
	if s := stem(text); len(s) > 6 {
		return [][]string{{s}, {s + "ing"}, {s + "ed"}}
	}
	return nil
}
