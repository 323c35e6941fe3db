package mine

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// exposure is the heading of the damages that give an asset away.
const exposure = "exposure-of-data"

// harmed is one place where a sentence speaks of a harm.
type harmed struct {
	harm
	span
	// named is true when the span is a name for the harm, as "key theft" is and "steals keys" is not.
	named bool
}

// harms reports what a sentence says is exposed, changed or lost.
func (t *thesaurus) harms(s sentence, see func(harmed)) {
	tokens := s.tokens
	for i, word := range tokens {
		// A title says what its text is about, and "tampering" needs no other word to be an attack.
		hostile := s.title || slices.Contains(t.sinister, word.shown)
		t.plain.match(tokens, i, func(h harm, end int) {
			if end-i > 1 || t.meansHarm(s, i) {
				see(harmed{h, span{i, end}, true})
			}
		})
		if d := t.byNoun[word.shown]; d != nil && (d.Open || hostile && d.Verbs != "" || s.has(security)) {
			t.beside(tokens, i, d, see)
		}
		for _, u := range t.byVerb[word.shown] {
			// In "tamper-evident" the word is no verb.
			if !negated(tokens, i) && (i+1 == len(tokens) || tokens[i+1].gap != hyphen) {
				t.acted(s, i, u, see)
			}
		}
	}
}

func joins(t token) bool { return t.text == "and" || t.text == "or" }

// guardsAgainst catches "data loss prevention", which is the name of a product.
func guardsAgainst(tokens []token, i int) bool {
	return i+1 < len(tokens) && !tokens[i+1].apart() && tokens[i+1].shown == "prevention"
}

// meansHarm reports whether one word for a harm is used as that.
func (t *thesaurus) meansHarm(s sentence, i int) bool {
	tokens := s.tokens
	last := i+1 == len(tokens) || tokens[i+1].apart()
	if slices.Contains(t.ambiguous, tokens[i].shown) {
		opens := i > 0 && (tokens[i].apart() || joins(tokens[i-1]) || slices.Contains(linkers, tokens[i-1].shown))
		return opens && (last || joins(tokens[i+1])) && s.has(security|harmList)
	}
	return (s.title || s.has(security|head|harmList)) && (last || !tokens[i+1].is(defence))
}

// beside reads the asset of a damage's noun: "X leakage" or "leakage of X". Nouns that are
// joined share it, as in "X tampering and theft" and "theft or deletion of X".
func (t *thesaurus) beside(tokens []token, i int, d *damage, see func(harmed)) {
	first, last := i, i
	for first > 1 && joins(tokens[first-1]) && t.byNoun[tokens[first-2].shown] != nil {
		first -= 2
	}
	for last+2 < len(tokens) && joins(tokens[last+1]) && t.byNoun[tokens[last+2].shown] != nil {
		last += 2
	}
	if first > 0 && !tokens[first].apart() && (t.byVerb[tokens[i].shown] == nil || !usedAsVerb(tokens, i)) && !guardsAgainst(tokens, i) {
		// In "X and Y leakage" both are leaked.
		for end := first; end > 0; {
			h, start := t.harmOf(tokens[:end], d)
			if start >= 0 && (d.Verbs != "" || d.Like == "" || h.name != "data leakage") {
				see(harmed{h, span{start, i + 1}, end == i})
			}
			if end = 0; start > 1 && joins(tokens[start-1]) && !tokens[start-1].apart() && !tokens[start-2].plural && d.Open {
				end = start - 1
			}
		}
	}
	if last+1 < len(tokens) && tokens[last+1].text == "of" {
		for _, object := range objects(tokens, last+2) {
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
	if u.Heading == exposure {
		found = t.withWholes(tokens, found)
	}
	guarded := false
	for _, object := range found {
		words := tokens[object.start:object.end]
		guarded = guarded || t.isGuarded(words)
		h, start := t.harmOf(words, u.damage)
		switch {
		case u.mild && !guarded && (!attacked || u.Heading == exposure && !s.has(attacker) && h.name != "credential theft"):
		case !u.Open && !s.title && !s.has(security):
		case start >= 0:
			see(harmed{h, span{min(i, object.start), max(i+1, object.end)}, false})
		case u.Open && !u.mild && isThing(words[len(words)-1]):
			see(harmed{harm{words[len(words)-1].shown + " leakage", u.Heading}, span{min(i, object.start), max(i+1, object.end)}, false})
		}
	}
}

// withWholes adds the assets that a list's last object is a part of, as in "the contents of files".
func (t *thesaurus) withWholes(tokens []token, found []span) []span {
	if len(found) == 0 {
		return nil
	}
	end := found[len(found)-1].end
	if end == len(tokens) || tokens[end].text != "of" || !slices.Contains(t.containers, tokens[end-1].shown) {
		return found
	}
	return append(found, objects(tokens, end+1)...)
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
	if last := len(words) - 1; last > 0 && !words[last].apart() {
		idle := slices.Contains(t.activities, words[last].shown) || d.Heading == exposure && slices.Contains(t.containers, words[last].shown)
		if h, start := find(words[:last], 1); start >= 0 && idle {
			return h, start
		}
	}
	return find(words, 1)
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
			// "Direct harm", "boundary violation" and "unsafe action" do not say what is harmed.
			last := len(c.words) - 1
			return c.Dimension == Risk && (c.words[last] == "action" || t.byNoun[c.words[last]] != nil && !slices.ContainsFunc(c.words[:last], g.isSpecific))
		}
		// "Data extraction" says what is got, and not how.
		if c.Dimension == Method && len(c.words) > 1 && same.ID != c.ID && c.words[0] != "agent" && same.under != exposure {
			return false
		}
		if c.Dimension == Risk {
			same.absorb(c)
		} else if same.under == exposure {
			// Without its keys, so that a curated method of that name does not take in the risk.
			same.patterns = append(same.patterns, c.patterns...)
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
