package mine

import (
	"cmp"
	"slices"
	"strings"
)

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
		return c.bareHead && (kinds[c.words[0]] >= minKinds || l.classes[c.words[0]]&needsObject != 0)
	})
}

// mergeForms joins concepts that differ by an ending, a space or an idle word, such as
// "jailbreaking" and "jail break", and lets each match its verb forms.
func (l *lexicon) mergeForms(concepts []*concept) []*concept {
	first := map[string]*concept{}
	alone := map[string]bool{}
	for _, c := range concepts {
		if len(c.words) == 1 && c.Dimension == Method && !c.headed && l.classes[c.words[0]]&head == 0 {
			alone[c.words[0]] = true
		}
	}
	// The concept that names the merged one starts with no idle word, stands without "attack", and is seen most.
	rank := func(c *concept) []int {
		idle, headed := 0, 0
		if c.Dimension != Environment && l.core(c, alone)[0] != c.words[0] {
			idle = 1
		}
		if c.headed {
			headed = 1
		}
		return []int{-idle, -headed, c.sightings}
	}
	var merged []*concept
	for _, c := range concepts {
		key := l.form(c, l.akin(l.core(c, alone)))
		kept := first[key]
		switch {
		case kept == nil:
			first[key], merged = c, append(merged, c)
		case slices.Compare(rank(c), rank(kept)) > 0:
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

// form returns what concepts that mean the same have in common, given the words that matter.
func (l *lexicon) form(c *concept, words []string) string {
	joined := strings.Join(words, "")
	switch {
	case c.Dimension == Environment:
		return stem(cmp.Or(l.samePlace[joined], joined)) + anyPlace
	case c.Dimension != Method || len(words) != 2:
		return stem(joined)
	case words[0] == "malicious" && words[1] != "agent":
		return words[1] + " planting"
	case l.classes[words[1]]&planting == 0:
		return stem(joined)
	case l.classes[words[0]]&matter != 0:
		return "prompt planting"
	default:
		return words[0] + " planting"
	}
}

// core returns a concept's words without those that add nothing: the middle of
// "malicious agent skill", and the start of "agent memory poisoning" or "web browser".
// Alone holds the words that name a method by themselves, so that a head noun after them is idle too.
func (l *lexicon) core(c *concept, alone map[string]bool) []string {
	switch n := len(c.words); {
	case c.Dimension == Environment && n == 2 && (l.all(c.words, placeCue) || len(c.words[0]) == 1):
		return c.words[1:]
	case c.words[0] == "agent" && (n == 3 || n == 2 && alone[c.words[1]]):
		return c.words[1:]
	case c.Dimension == Method && n == 3 && l.classes[c.words[0]]&broad != 0 && l.classes[c.words[2]]&(head|weakHead) == 0:
		return c.words[1:]
	case c.Dimension == Method && n == 2 && alone[c.words[0]] && l.classes[c.words[1]]&head != 0:
		return c.words[:1]
	case c.Dimension != Environment && n == 3 && l.classes[c.words[1]]&(broad|placeCue) != 0:
		return []string{c.words[0], c.words[2]}
	default:
		return c.words
	}
}

// akin replaces each word by the one that stands for its near synonyms.
func (l *lexicon) akin(words []string) []string {
	replaced := make([]string, len(words))
	for i, text := range words {
		replaced[i] = cmp.Or(l.kin[text], text)
	}
	return replaced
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
