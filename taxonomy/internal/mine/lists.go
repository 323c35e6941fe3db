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
	for _, list := range l.lists(s.tokens) {
		announced, isAnnounced := announcement(s.tokens, list[0].start)
		for n, item := range list {
			name := nameIn(s.tokens, item, announced == amongPlaces)
			if name.end == name.start || name.end-name.start > maxWords {
				continue
			}
			f, framed := announced, isAnnounced
			switch {
			case isCoined(s.tokens, name) && s.has(attackList|security):
				f, framed = coined, true
			case name.end < len(s.tokens) && s.tokens[name.end].text == "of":
				framed = false
			case !framed:
				f, framed = company(s, list, n, name)
			}
			if framed {
				see(sighting{frame: f, tokens: s.tokens[name.start:name.end]})
			}
		}
	}
}

// nameIn trims an item of a list to the name in it: "X" of "X attacks" or "malicious X Y".
func nameIn(tokens []token, item span, isPlace bool) span {
	if last := tokens[item.end-1]; last.is(attackList|harmList) && !last.is(head|weakHead) || isPlace && last.is(place) {
		item.end--
	}
	if item.end-item.start > 2 && tokens[item.start].is(hostile|harmful) {
		item.start++
	}
	return item
}

// company returns the frame that its neighbours give item n of a list that nothing announces.
func company(s sentence, list []span, n int, name span) (frame, bool) {
	tokens := s.tokens
	known := func(c span) bool {
		return c.end-c.start > 1 && tokens[c.end-1].is(head|attack) || tokens[c.end-1].is(head) && len(list) > 2
	}
	switch last := tokens[list[n].end-1]; {
	case slices.ContainsFunc(list[:n], known) || n > 0 && slices.ContainsFunc(list[n+1:], known):
		return besideKnown, true
	case s.has(attacker) && isMeans(tokens, list[0].start, name):
		return asMeans, true
	case name.end-name.start == 1 && tokens[name.start].is(head) && !usedAsVerb(tokens, name.start):
		return countered, true
	default:
		return countered, last.is(harmList) || last.text == "threat" || isCountered(tokens, list[0].start)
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
