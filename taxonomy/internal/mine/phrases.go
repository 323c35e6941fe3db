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
	asMeans                    // "attackers use X"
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
			each(beforePlace, l.placeStarts(tokens, i), i, tokens[i:i+1])
		case t.is(placeNoun) && endsName(tokens, i):
			see(sighting{frame: asPlace, tokens: tokens[withLetter(tokens, i) : i+1]})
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

// withLetter returns where a word starts, counting a prefix like that of "e-commerce".
func withLetter(tokens []token, i int) int {
	if tokens[i].gap == hyphen && len(tokens[i-1].text) == 1 {
		return i - 1
	}
	return i
}

// placeStarts leaves out what is probably a verb, as in "to confuse agents".
func (l *lexicon) placeStarts(tokens []token, i int) []int {
	return slices.DeleteFunc(l.starts(tokens, i, i), func(start int) bool {
		if start == 0 || tokens[start].apart() || tokens[start].is(placeCue) || tokens[start+1].gap == hyphen {
			return false
		}
		left := tokens[start-1]
		return left.is(beforeVerb) || left.text == "to" || left.plural && !left.is(verb)
	})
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
