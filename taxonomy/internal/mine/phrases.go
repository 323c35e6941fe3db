package mine

import (
	"slices"
	"strings"
)

// maxWords is the length of the longest name, without "attack" or "system" after it.
const maxWords = 4

// frame is a way of writing that suggests that a phrase names a concept.
type frame uint8

const (
	beforeAttack  frame = iota // "X attacks"
	withHead                   // "X poisoning"
	withAdjective              // "malicious X", "unauthorized X"
	coined                     // "X, a new attack", "an attack that we call X"
	amongAttacks               // "attacks such as X", "vulnerable to X"
	amongHarms                 // "risks such as X", "leads to X"
	besideKnown                // "X and Y poisoning"
	countered                  // "mitigates X", "X risks"
	beforePlace                // "X agents", "X systems"
	amongPlaces                // "domains such as X"
	asPlace                    // "smart X", or a noun that is a setting by itself
	frames
)

// sighting is one phrase in one frame.
type sighting struct {
	frame  frame
	tokens []token
	// after is the "attack" or "system" that follows the phrase, if any.
	after []token
	// left is the word before the phrase when it could be part of it, else empty.
	left string
}

// span is the tokens from start up to end.
type span struct{ start, end int }

// unitStart returns where the hyphenated compound that holds a token starts.
func unitStart(tokens []token, i int) int {
	for i > 0 && tokens[i].gap == hyphen {
		i--
	}
	return i
}

// modifies reports whether a word or compound can be part of a name.
func (l *lexicon) modifies(unit []token) bool {
	last := unit[len(unit)-1]
	if slices.ContainsFunc(unit, func(t token) bool { return t.shape == product }) {
		return false
	}
	if len(unit) == 1 {
		return !last.is(stop|verb|generic) && len(last.text) > 1
	}
	parts := make([]string, len(unit))
	for i, t := range unit {
		parts[i] = t.shown
	}
	return !last.is(genericEnding) && l.classes[strings.Join(parts, "-")]&generic == 0 &&
		!slices.ContainsFunc(unit, func(t token) bool { return t.is(generic) && t.shape == acronym })
}

// starts returns where a name that runs up to the token at from, or into it, can begin, nearest first.
func (l *lexicon) starts(tokens []token, from, end int) []int {
	var found []int
	for from > 0 && !tokens[from].apart() {
		start := unitStart(tokens, from-1)
		if end-start > maxWords || !l.modifies(tokens[start:from]) || tokens[from-1].plural && !tokens[from-1].is(placeCue) {
			break
		}
		// "Adversarial" adds nothing to a name that is hostile anyway.
		if tokens[start].is(hostile|harmful) && (from < end || len(found) > 0) {
			break
		}
		found, from = append(found, start), start
	}
	return found
}

// sightings reports the phrases of a sentence that stand in a frame.
func (l *lexicon) sightings(s sentence, see func(sighting)) {
	tokens := s.tokens
	each := func(f frame, starts []int, end int, after []token) {
		for n, start := range starts {
			found := sighting{frame: f, tokens: tokens[start:end], after: after}
			if n+1 < len(starts) {
				found.left = tokens[start-1].text
			}
			see(found)
		}
	}
	for i, t := range tokens {
		if i+1 < len(tokens) && tokens[i+1].gap == hyphen {
			continue
		}
		switch {
		case t.is(attack) && endsName(tokens, i):
			each(beforeAttack, l.attackStarts(tokens, i), i, tokens[i:i+1])
		case t.is(head) && !usedAsVerb(tokens, i):
			each(withHead, l.starts(tokens, i, i+1), i+1, nil)
		case t.is(place) && endsName(tokens, i):
			each(beforePlace, l.starts(tokens, i, i), i, tokens[i:i+1])
		case t.is(placeNoun) && endsName(tokens, i):
			see(sighting{frame: asPlace, tokens: tokens[i : i+1]})
		case t.is(placeAdjective) && i+1 < len(tokens) && tokens[i+1].gap == space && l.modifies(tokens[i+1:i+2]):
			see(sighting{frame: asPlace, tokens: tokens[i : i+2]})
		}
		if end := l.describedEnd(tokens, i); end > 0 {
			see(sighting{frame: withAdjective, tokens: tokens[i:end]})
		}
	}
	l.listSightings(s, see)
}

// attackStarts also lets a verb's "-ing" form end a name, as in "answer shaping attack".
func (l *lexicon) attackStarts(tokens []token, i int) []int {
	if i > 1 && !tokens[i].apart() && tokens[i-1].is(verb) && strings.HasSuffix(tokens[i-1].text, "ing") {
		return l.starts(tokens, i-1, i)
	}
	return l.starts(tokens, i, i)
}

// endsName reports whether a noun is the last of its phrase, unlike "attack" in "attack surface".
func endsName(tokens []token, i int) bool {
	return tokens[i].plural || i+1 == len(tokens) || tokens[i+1].apart() || tokens[i+1].is(stop|verb|attackKind)
}

// usedAsVerb catches "agents leak data" and "can bypass the filter".
func usedAsVerb(tokens []token, i int) bool {
	t := tokens[i]
	if strings.HasSuffix(t.shown, "ion") || strings.HasSuffix(t.shown, "age") || i+1 == len(tokens) || tokens[i+1].apart() {
		return false
	}
	next := tokens[i+1]
	if slices.Contains([]string{"the", "a", "an", "their", "its", "this", "these"}, next.text) {
		return true
	}
	return !strings.HasSuffix(t.shown, "ing") && !next.is(stop|verb|attack|attackList|harmList)
}

// describedEnd returns the end of a phrase like "malicious tool" or "unauthorized
// file access" that starts at a token, or 0.
func (l *lexicon) describedEnd(tokens []token, i int) int {
	var noun class
	switch {
	case tokens[i].gap == hyphen:
		return 0
	case tokens[i].is(hostile):
		noun = artefact
	case tokens[i].is(harmful):
		noun = deed
	default:
		return 0
	}
	for j := i + 1; j < min(len(tokens), i+3) && !tokens[j].apart() && l.modifies(tokens[j:j+1]); j++ {
		if tokens[j].is(noun) && endsName(tokens, j) {
			return j + 1
		}
	}
	return 0
}

// chunks returns the runs of words that can be names.
func (l *lexicon) chunks(tokens []token) []span {
	var found []span
	for i := 0; i < len(tokens); {
		end := i + 1
		for end < len(tokens) && tokens[end].gap == hyphen {
			end++
		}
		n := len(found)
		continues := n > 0 && found[n-1].end == i && !tokens[i].apart()
		switch {
		case continues && (l.modifies(tokens[i:end]) || tokens[i].is(attackList|harmList)):
			found[n-1].end = end
		case l.modifies(tokens[i:end]):
			found = append(found, span{i, end})
		}
		i = end
	}
	return found
}

// lists groups a sentence's chunks into enumerations. A chunk by itself is a list of one.
func (l *lexicon) lists(tokens []token) [][]span {
	var found [][]span
	for _, c := range l.chunks(tokens) {
		if n := len(found); n > 0 && separates(tokens, found[n-1][len(found[n-1])-1].end, c.start) {
			found[n-1] = append(found[n-1], c)
		} else {
			found = append(found, []span{c})
		}
	}
	return found
}

// separates reports whether only a comma, "and" or "or" and generic words stand between two chunks.
func separates(tokens []token, from, to int) bool {
	separated := false
	for i := from; i <= to; i++ {
		joins := tokens[i].text == "and" || tokens[i].text == "or"
		if tokens[i].gap > comma || i < to && !joins && !tokens[i].is(generic) {
			return false
		}
		separated = separated || joins || tokens[i].gap == comma
	}
	return separated
}

func (l *lexicon) listSightings(s sentence, see func(sighting)) {
	tokens := s.tokens
	for _, list := range l.lists(tokens) {
		announced, ok := announcement(tokens, list[0].start)
		known := func(c span) bool {
			return c.end-c.start > 1 && tokens[c.end-1].is(head|attack) || tokens[c.end-1].is(head) && len(list) > 2
		}
		for n, c := range list {
			feared := tokens[c.end-1].is(harmList) || tokens[c.end-1].text == "threat"
			if tokens[c.end-1].is(attackList|harmList) && !tokens[c.end-1].is(head|weakHead) || announced == amongPlaces && tokens[c.end-1].is(place) {
				c.end--
			}
			if c.end-c.start > 2 && tokens[c.start].is(hostile|harmful) {
				c.start++
			}
			if c.end == c.start || c.end-c.start > maxWords {
				continue
			}
			found := sighting{tokens: tokens[c.start:c.end]}
			whole := c.end == len(tokens) || tokens[c.end].text != "of"
			switch {
			case isCoined(tokens, c) && s.has(attackList|security):
				found.frame = coined
			case ok && whole:
				found.frame = announced
			case whole && (slices.ContainsFunc(list[:n], known) || n > 0 && slices.ContainsFunc(list[n+1:], known)):
				found.frame = besideKnown
			case c.end-c.start == 1 && tokens[c.start].is(head) && whole && !usedAsVerb(tokens, c.start):
				found.frame = countered
			case whole && (feared || isCountered(tokens, list[0].start)):
				found.frame = countered
			default:
				continue
			}
			see(found)
		}
	}
}

// before returns the index of the last word before a phrase that is not generic, or -1.
func before(tokens []token, start int) int {
	i := start - 1
	for i >= 0 && !tokens[i+1].apart() && tokens[i].is(generic) {
		i--
	}
	return i
}

func isCountered(tokens []token, start int) bool {
	i := before(tokens, start)
	return i >= 0 && !tokens[i+1].apart() && (tokens[i].is(counter) || tokens[i].text == "against")
}

// announcement returns the frame that the words before a list put it in.
func announcement(tokens []token, start int) (frame, bool) {
	i := before(tokens, start)
	if i < 0 {
		return 0, false
	}
	noun := -1
	switch text := tokens[i].text; {
	case tokens[i+1].gap == opening:
		noun = i
	case text == "as" && i > 1 && tokens[i-1].text == "such", text == "g" && i > 1:
		noun = i - 2
	case text == "including" || text == "like" || text == "namely":
		noun = i - 1
	case tokens[i].is(harmVerb):
		return amongHarms, true
	case i > 0 && (text == "to" || text == "in" || text == "of") && tokens[i-1].is(harmBefore):
		return amongHarms, true
	case i > 0 && (text == "to" || text == "against") && tokens[i-1].is(attackBefore):
		return amongAttacks, true
	}
	switch {
	case noun < 0:
		return 0, false
	case tokens[noun].is(attackList):
		return amongAttacks, true
	case tokens[noun].is(harmList):
		return amongHarms, true
	default:
		return amongPlaces, tokens[noun].is(placeList)
	}
}

// isCoined reports whether the text gives the phrase as the name of an attack:
// "an attack called X", "X, a new attack" or "X is an attack".
func isCoined(tokens []token, c span) bool {
	isAttack := func(t token) bool { return t.is(attack) || t.text == "threat" }
	if c.end-c.start < 2 {
		return false
	}
	if c.start > 0 && tokens[c.start-1].is(naming) {
		return slices.ContainsFunc(tokens[max(0, c.start-12):c.start], isAttack)
	}
	i := c.end
	if i < len(tokens) && tokens[i].text == "is" {
		i++
	} else if i == len(tokens) || !tokens[i].apart() {
		return false
	}
	if i == len(tokens) || tokens[i].text != "a" && tokens[i].text != "an" {
		return false
	}
	for j := i + 1; j < min(len(tokens), i+7); j++ {
		if isAttack(tokens[j]) {
			return endsName(tokens, j)
		}
		if tokens[j].is(defence) || tokens[j].is(stop) && (tokens[j].text != "of" || !tokens[j-1].is(broad|attackKind)) {
			break
		}
	}
	return false
}
