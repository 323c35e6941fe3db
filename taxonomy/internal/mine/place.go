package mine

import "slices"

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
	if i := slices.IndexFunc(l.headings, func(h *heading) bool { return h.ID == c.under }); i >= 0 {
		return l.headings[i]
	}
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
	for start := len(c.words) - 1; start > 0 && c.Dimension != Environment && c.under == ""; start-- {
		other := byWords[slug(c.words[start:], false)]
		if other != nil && other != c && other.Dimension == c.Dimension && !other.headed && !other.bareHead && len(other.Evidence) >= len(c.Evidence) {
			return other
		}
	}
	return nil
}
