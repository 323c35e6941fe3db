package mine

import "slices"

// chunks returns the runs of words that can be names.
func (l *lexicon) chunks(tokens []token) []span {
	var found []span
	for i := 0; i < len(tokens); {
		if tokens[i].is(means) && i > 0 && tokens[i-1].is(attacker|beforeVerb) {
			i++
			continue
		}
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
			case whole && s.has(attacker) && isMeans(tokens, list[0].start, c):
				found.frame = asMeans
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

// isMeans reports whether an activity follows "through" or "uses", or comes before "technique".
func isMeans(tokens []token, listStart int, c span) bool {
	if c.end-c.start < 2 || !isAction(tokens[c.end-1].text) || tokens[c.end-1].is(broad|weakHead) {
		return false
	}
	i := before(tokens, listStart)
	return i >= 0 && tokens[i].is(means) || c.end < len(tokens) && tokens[c.end].is(attackKind)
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
