package mine

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// tally counts documents, which arrive one after another.
type tally struct{ n, last int }

func (t *tally) add(doc int) {
	if t.last != doc+1 {
		t.n, t.last = t.n+1, doc+1
	}
}

// candidate gathers the sightings of one phrase.
type candidate struct {
	// words are the phrase's synonyms-merged words, without "attack" or "system".
	words []string
	place bool
	// framed counts the documents with a sighting, and votes those by frame.
	framed tally
	votes  [frames]tally
	// whole counts the documents where nothing before the phrase could belong to it.
	whole tally
	// hostile counts the documents where its sentence speaks of attack or harm.
	hostile tally
	titled  tally
	// lowerCase counts the documents that do not capitalise it, as they would a product.
	lowerCase tally
	lefts     map[string]int
	// surfaces counts how it was written, and headed how with the noun after it.
	surfaces, headed map[string]int
	// occurs counts the documents that hold the words, in any frame or none.
	occurs tally
}

// key returns the words by which equal phrases are recognised.
func (l *lexicon) key(tokens []token) []string {
	key := texts(tokens)
	n := len(key)
	if first, ok := l.sameHead[key[n-1]]; ok && n > 1 {
		key[n-1] = first
	}
	if n > 1 && key[0] == "adversarial" && l.classes[key[n-1]]&artefact != 0 {
		key[0] = "malicious"
	}
	return key
}

// collect gathers the candidates of all documents, sorted by their words.
func (g *glossary) collect(docs []document) []*candidate {
	found := map[string]*candidate{}
	for doc, d := range docs {
		for _, s := range d.sentences {
			hostile := s.has(security)
			g.sightings(s, func(seen sighting) {
				isPlace := seen.frame >= beforePlace
				if !d.supports(isPlace) {
					return
				}
				words := g.key(seen.tokens)
				id := slug(words, isPlace)
				if found[id] == nil {
					found[id] = &candidate{words: words, place: isPlace, lefts: map[string]int{}, surfaces: map[string]int{}, headed: map[string]int{}}
				}
				found[id].see(doc, seen, s, g.written)
				if hostile || d.Catalogue {
					found[id].hostile.add(doc)
				}
			})
		}
	}
	var sorted []*candidate
	var index trie[*candidate]
	for _, id := range slices.Sorted(maps.Keys(found)) {
		sorted = append(sorted, found[id])
		index.add(found[id].words, found[id])
	}
	for doc, d := range docs {
		for _, s := range d.sentences {
			for i := range s.tokens {
				index.match(s.tokens, i, func(c *candidate, _ int) {
					if d.supports(c.place) {
						c.occurs.add(doc)
					}
				})
			}
		}
	}
	return sorted
}

func slug(words []string, isPlace bool) string {
	if isPlace {
		return strings.Join(words, "-") + "-" + Environment
	}
	return strings.Join(words, "-")
}

func (c *candidate) see(doc int, seen sighting, s sentence, acronyms map[string]string) {
	c.framed.add(doc)
	c.votes[seen.frame].add(doc)
	if seen.left != "" {
		c.lefts[seen.left]++
	} else {
		c.whole.add(doc)
		if s.title {
			c.titled.add(doc)
		}
	}
	if seen.tokens[len(seen.tokens)-1].shape != capitalised {
		c.lowerCase.add(doc)
	}
	written := surface(seen.tokens, acronyms)
	if seen.after == nil {
		c.surfaces[written]++
	} else {
		c.headed[written+" "+seen.after[0].shown]++
	}
}

// The shares of a phrase's documents in which it must stand in a frame.
const (
	// minListedShare keeps common nouns that stray into lists from being concepts.
	minListedShare = 0.2
	// minAloneShare decides whether X without "attack" after it means the attack.
	minAloneShare = 0.3
	// minHostileShare keeps out a head noun's innocent uses, as in "knowledge injection".
	minHostileShare = 0.5
	// minWholeShare keeps out the tails of longer names, as "chain" of "supply chain".
	minWholeShare = 0.25
)

func share(part, all tally) float64 { return float64(part.n) / float64(max(1, part.n, all.n)) }

// complete reports whether the phrase is more than the tail of another.
func (c *candidate) complete() bool { return share(c.whole, c.framed) >= minWholeShare || len(c.lefts) > 2 }

func (l *lexicon) all(words []string, c class) bool {
	return !slices.ContainsFunc(words, func(w string) bool { return l.classes[w]&c == 0 })
}

func (l *lexicon) some(words []string, c class) bool {
	return slices.ContainsFunc(words, func(w string) bool { return l.classes[w]&c != 0 })
}

// judge returns the concept that a candidate names, or nil.
func (l *lexicon) judge(c *candidate) *concept {
	switch {
	case !c.complete():
		return nil
	case c.place:
		return l.judgePlace(c)
	case l.some(c.words, defence):
		return nil
	}
	last := c.words[len(c.words)-1]
	listed := c.votes[amongAttacks].n + c.votes[amongHarms].n + c.votes[besideKnown].n
	attacks := c.votes[beforeAttack].n + c.votes[coined].n
	specific := share(c.framed, c.occurs)
	switch {
	case c.votes[withHead].n > 0:
		if share(c.hostile, c.framed) < minHostileShare {
			return nil
		}
	case c.votes[withAdjective].n > 0:
	case len(c.words) == 1 && l.classes[last]&broad != 0:
		return nil
	case l.isAdjective(last):
		if attacks == 0 || c.lowerCase.n == 0 || l.all(c.words, broad) && len(c.words) == 1 {
			return nil
		}
		return l.attackKind(c)
	case attacks > 0 && specific < minAloneShare && l.classes[last]&(head|weakHead) == 0:
		if l.all(c.words, broad) {
			return nil
		}
		return l.attackKind(c)
	case attacks > 0 && specific >= minListedShare:
	case listed < 2 || specific < minListedShare || l.all(c.words, broad) && l.classes[last]&weakHead == 0:
		return nil
	}
	found := &concept{words: c.words, patterns: l.patterns(c.words)}
	found.ID, found.Dimension = slug(c.words, false), l.dimension(c)
	names := maps.Clone(c.surfaces)
	for written, n := range c.headed {
		names[strings.TrimSuffix(written, " attack")] += n
	}
	found.name(names)
	return found
}

// attackKind returns a concept that only "X attack" mentions, because X alone means other things.
func (l *lexicon) attackKind(c *candidate) *concept {
	if len(c.headed) == 0 {
		return nil
	}
	found := &concept{words: c.words, patterns: [][]string{append(slices.Clone(c.words), "attack")}, headed: true}
	found.ID, found.Dimension = slug(c.words, false), Method
	if l.isAdjective(c.words[len(c.words)-1]) {
		found.ID += "-attack"
	}
	found.name(c.headed)
	return found
}

func (l *lexicon) dimension(c *candidate) string {
	first, last := c.words[0], c.words[len(c.words)-1]
	attacks := c.votes[beforeAttack].n + c.votes[coined].n
	switch h := cmp.Or(l.byHead[last], l.byHead[first]); {
	case l.classes[last]&head != 0:
		return h.Dimension
	case c.votes[withAdjective].n > 0 && l.classes[first]&harmful != 0:
		return Risk
	case c.votes[withAdjective].n > 0:
		return Method
	case h != nil && (l.byHead[last] != nil || slices.Contains(c.words, "of")):
		return h.Dimension
	case 2*attacks+c.votes[amongAttacks].n > 2*c.votes[amongHarms].n:
		return Method
	default:
		return Risk
	}
}

func (l *lexicon) judgePlace(c *candidate) *concept {
	last := c.words[len(c.words)-1]
	compound := len(c.words) > 1 && l.some(c.words, placeCue) && l.classes[last]&place == 0
	switch {
	case slices.Equal(c.words, []string{"multi", "agent"}):
	case l.classes[last]&(notPlace|defence|head) != 0 && !compound, l.classes[c.words[0]]&notPlace != 0:
		return nil
	case l.some(c.words, placeCue):
	case c.lowerCase.n == 0 || l.isAdjective(last) || c.titled.n+c.votes[amongPlaces].n == 0 || share(c.framed, c.occurs) < minListedShare:
		return nil
	}
	found := &concept{words: c.words, patterns: [][]string{append(slices.Clone(c.words), anyPlace)}}
	found.ID, found.Dimension = slug(c.words, true), Environment
	names := maps.Clone(c.headed)
	if l.classes[last]&placeNoun != 0 || c.votes[amongPlaces].n > 1 && l.classes[last]&broad == 0 || len(names) == 0 {
		found.patterns = append(found.patterns, c.words)
		maps.Copy(names, c.surfaces)
	}
	found.name(names)
	return found
}

// patterns returns the word sequences that share a key.
func (l *lexicon) patterns(key []string) [][]string {
	found := [][]string{key}
	n := len(key)
	if n == 1 {
		return found
	}
	for _, other := range l.otherHeads[key[n-1]] {
		found = append(found, append(slices.Clone(key[:n-1]), other))
	}
	if key[0] == "malicious" && l.classes[key[n-1]]&artefact != 0 {
		for _, pattern := range slices.Clone(found) {
			found = append(found, append([]string{"adversarial"}, pattern[1:]...))
		}
	}
	return found
}
