package mine

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// maxObjects is how many words after a verb are searched for the things that it harms.
const maxObjects = 24

// harmed is one place where a sentence speaks of a harm.
type harmed struct {
	harm
	span
	// named is true when the span is a name for the harm, as "key theft" is and "steals keys" is not.
	named bool
}

// harms reports what a sentence says is exposed, changed or lost.
func (t *thesaurus) harms(s sentence, see func(harmed)) {
	tokens, hostile := s.tokens, s.has(security)
	for i, word := range tokens {
		t.plain.match(tokens, i, func(h harm, end int) {
			if end-i > 1 || t.meansHarm(s, i) {
				see(harmed{h, span{i, end}, true})
			}
		})
		if d := t.byNoun[word.shown]; d != nil && (d.Verbs != "" || hostile) {
			t.beside(tokens, i, d, hostile, see)
		}
		for _, u := range t.byVerb[word.shown] {
			if !negated(tokens, i) {
				t.acted(s, i, u, see)
			}
		}
	}
}

// meansHarm reports whether one word for a harm is used as that.
func (t *thesaurus) meansHarm(s sentence, i int) bool {
	tokens := s.tokens
	joins := func(j int) bool { return tokens[j].text == "and" || tokens[j].text == "or" }
	last := i+1 == len(tokens) || tokens[i+1].apart()
	if slices.Contains(t.ambiguous, tokens[i].shown) {
		opens := i > 0 && (tokens[i].apart() || joins(i-1) || slices.Contains(linkers, tokens[i-1].shown))
		return opens && (last || joins(i+1)) && s.has(security|harmList)
	}
	return (s.title || s.has(security|head|harmList)) && (last || !tokens[i+1].is(defence))
}

// beside reads the asset of a damage's noun: "X leakage" or "leakage of X".
func (t *thesaurus) beside(tokens []token, i int, d *damage, hostile bool, see func(harmed)) {
	if !hostile && !d.Open {
		return
	}
	if i > 0 && !tokens[i].apart() && !usedAsVerb(tokens, i) {
		if h, start := t.harmOf(tokens[:i], d); start >= 0 && (d.Verbs != "" || d.Like == "" || h.name != "data leakage") {
			see(harmed{h, span{start, i + 1}, true})
		}
	}
	if i+1 < len(tokens) && tokens[i+1].text == "of" {
		for _, object := range objects(tokens, i+2) {
			if h, start := t.harmOf(tokens[object.start:object.end], d); start >= 0 && (d.Verbs != "" || t.isGuarded(tokens[object.start:object.end])) {
				see(harmed{h, span{i, object.end}, false})
			}
		}
	}
}

// acted reads the objects of a damage's verb, or its subject when it is passive.
func (t *thesaurus) acted(s sentence, i int, u use, see func(harmed)) {
	tokens := s.tokens
	from, attacked := i+1, s.has(attacker|attack|hostile)
	if from < len(tokens) && tokens[from].text == "with" {
		from++ // "tamper with"
	}
	if from+1 < len(tokens) && slices.Contains(linkers[:2], tokens[from].shown) && (t.byVerb[tokens[from+1].shown] != nil || tokens[from+1].is(verb)) {
		from += 2 // "alter or delete"
	}
	found := objects(tokens, from)
	if subject, passive := subjectOf(tokens, i); passive {
		found = []span{subject}
	} else if isParticiple(tokens, i) && !u.Open {
		return // "Corrupted files" are what an attack uses, and not what it brings about.
	}
	guarded := false
	for _, object := range found {
		words := tokens[object.start:object.end]
		guarded = guarded || t.isGuarded(words)
		h, start := t.harmOf(words, u.damage)
		switch {
		case u.mild && !guarded && (!attacked || u.Heading == "exposure-of-data" && !s.has(attacker) && h.name != "credential theft"):
		case !u.Open && !s.has(security):
		case start >= 0:
			see(harmed{h, span{min(i, object.start), max(i+1, object.end)}, false})
		case u.Open && !u.mild && isThing(words[len(words)-1]):
			see(harmed{harm{words[len(words)-1].shown + " leakage", u.Heading}, span{min(i, object.start), max(i+1, object.end)}, false})
		}
	}
}

// isThing reports whether a word that the thesaurus lacks can be an asset.
func isThing(t token) bool {
	return t.plural && t.shape == plain && !t.is(broad|generic|verb|stop|attackList|harmList)
}

func (t *thesaurus) isGuarded(words []token) bool {
	return slices.ContainsFunc(words, func(w token) bool { return slices.Contains(t.guarded, w.shown) })
}

// harmOf returns the harm that a damage does to the asset with which the words end, and where
// that asset starts, or -1. "Memory contents" are memory, and "sensitive contents" are data.
func (t *thesaurus) harmOf(words []token, d *damage) (harm, int) {
	find := func(words []token, least int) (harm, int) {
		for start := max(0, len(words)-maxAssetWords); start <= len(words)-least; start++ {
			phrase := make([]string, 0, maxAssetWords)
			for _, w := range words[start:] {
				phrase = append(phrase, w.shown)
			}
			harms := t.byAsset[strings.Join(phrase, " ")]
			if h := cmp.Or(harms[d.id()], harms[d.Like]); h != (harm{}) && !slices.ContainsFunc(words[start+1:], token.apart) {
				return h, start
			}
		}
		return harm{}, -1
	}
	if h, start := find(words, 2); start >= 0 {
		return h, start
	}
	if last := len(words) - 1; last > 0 && slices.Contains(t.containers, words[last].shown) && !words[last].apart() {
		if h, start := find(words[:last], 1); start >= 0 && d.Heading == "exposure-of-data" {
			return h, start
		}
	}
	return find(words, 1)
}

var (
	determiners = strings.Fields("the a an their its s any other all your our his her these those")
	// linkers lead from one object to the next, or to examples of it.
	linkers     = strings.Fields("and or such as including like e g even")
	auxiliaries = strings.Fields("be is are was were been being can could may might get gets")
)

// objects returns the noun phrases that start at a token: one, or a list with its examples.
func objects(tokens []token, from int) (found []span) {
	start := from
	end := func(i int) {
		if i > start {
			found = append(found, span{start, i})
		}
		start = i
	}
	i := from
	for ; i < min(len(tokens), from+maxObjects); i++ {
		t := tokens[i]
		possessive := t.gap == otherMark && (t.shown == "s" || tokens[i-1].plural)
		example := slices.Contains(linkers, t.shown) || i > from && tokens[i-1].shown == "g"
		if t.apart() && !possessive {
			if end(i); i == from || t.gap == otherMark && !example {
				return found
			}
		}
		switch {
		case slices.Contains(linkers, t.shown):
			end(i)
			start = i + 1
		case slices.Contains(determiners, t.shown):
			if i > start && t.shown != "s" {
				return found // The words before it were a verb.
			}
		case t.is(stop|verb) && t.gap != hyphen && !strings.HasSuffix(t.shown, "ly"), i == start && i > from && (t.act != "" || loadThesaurus().byVerb[t.shown] != nil):
			end(i)
			return found
		}
	}
	end(i)
	return found
}

// subjectOf returns the words before a passive verb, as in "keys can be stolen".
func subjectOf(tokens []token, i int) (span, bool) {
	end := i
	for end > 0 && !tokens[end].apart() && (slices.Contains(auxiliaries, tokens[end-1].shown) || end < i && tokens[end-1].shown == "to") {
		end--
	}
	start := end
	for start > 0 && end-start < maxWords && !tokens[start].apart() && !tokens[start-1].is(stop|verb) {
		start--
	}
	return span{start, end}, start < end && end < i && isPast(tokens[i])
}

func isPast(t token) bool { return strings.HasSuffix(t.shown, "ed") || t.shown == "stolen" }

func isParticiple(tokens []token, i int) bool {
	return isPast(tokens[i]) && (i+1 == len(tokens) || !slices.Contains(determiners, tokens[i+1].shown))
}

// negated catches "without degrading accuracy" and "does not modify files", which authors say of their own work.
func negated(tokens []token, i int) bool {
	return slices.ContainsFunc(tokens[max(0, i-2):i], func(t token) bool {
		return t.is(authors) || slices.Contains([]string{"without", "not", "never", "no", "nor"}, t.shown)
	})
}

// harmNamed returns the harm that a whole name means, if the thesaurus reads it as one.
func (t *thesaurus) harmNamed(name []token) (found harm) {
	n := len(name)
	if n == 0 {
		return found
	}
	t.plain.match(name, 0, func(h harm, end int) {
		if end == n {
			found = h
		}
	})
	if d := t.byNoun[name[n-1].shown]; d != nil && n > 1 && found == (harm{}) {
		if h, start := t.harmOf(name[:n-1], d); start == 0 || start > 0 && !slices.ContainsFunc(name[:start], func(w token) bool { return !w.is(broad | generic) }) {
			found = h
		}
	}
	return found
}

// withHarms adds a concept for each harm that the documents speak of. It takes the place of
// the phrases that name the same harm, and of a method whose name is a harm's plain word.
func (g *glossary) withHarms(docs []document, found []*concept) []*concept {
	t, byKey := loadThesaurus(), map[string]*concept{}
	names := map[string]map[string]int{}
	for i := range docs {
		for j, s := range docs[i].sentences {
			if !docs[i].supports(false) {
				break
			}
			t.harms(s, func(h harmed) {
				key := h.key()
				if byKey[key] == nil {
					c := &concept{words: strings.Fields(h.name), keys: []string{key}, under: h.heading}
					c.ID, c.Dimension = key, Risk
					c.name(map[string]int{h.name: 1})
					byKey[key], names[key] = c, map[string]int{}
				}
				if byKey[key].Titled = byKey[key].Titled || s.title; h.named {
					names[key][surface(s.tokens[h.start:h.end], g.capitals)]++
				}
				docs[i].sentences[j].harms = append(docs[i].sentences[j].harms, h)
			})
		}
	}
	found = slices.DeleteFunc(found, func(c *concept) bool {
		h := t.harmNamed(g.sentence(c.Name).tokens)
		same := cmp.Or(byKey[h.key()], byKey[c.ID])
		if same == nil || c.Dimension == Environment {
			// "Direct harm" and "boundary violation" do not say what is harmed.
			return c.Dimension == Risk && t.byNoun[c.words[len(c.words)-1]] != nil && !slices.ContainsFunc(c.words[:len(c.words)-1], g.isSpecific)
		}
		if c.Dimension == Method && len(c.words) > 1 && same.ID != c.ID && c.words[0] != "agent" {
			return false
		}
		if c.Dimension == Risk {
			same.absorb(c)
		}
		return true
	})
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		for _, alias := range ranked(names[key]) {
			byKey[key].addAlias(alias)
		}
		found = append(found, byKey[key])
	}
	return found
}

func (l *lexicon) isSpecific(text string) bool {
	return l.classes[text]&broad == 0 && !l.isAdjective(text)
}
