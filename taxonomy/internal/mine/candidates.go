package mine

import (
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
				words := texts(seen.tokens)
				if !isPlace {
					words = g.key(seen.tokens)
				}
				id := slug(words, isPlace)
				if found[id] == nil {
					found[id] = &candidate{words: words, place: isPlace, lefts: map[string]int{}, surfaces: map[string]int{}, headed: map[string]int{}}
				}
				found[id].see(doc, seen, s, g.capitals)
				if hostile || d.Catalogue {
					found[id].hostile.add(doc)
				}
			})
		}
	}
	var sorted []*candidate
	for _, id := range slices.Sorted(maps.Keys(found)) {
		sorted = append(sorted, found[id])
	}
	countOccurrences(docs, sorted)
	return sorted
}

func countOccurrences(docs []document, candidates []*candidate) {
	var index trie[*candidate]
	for _, c := range candidates {
		index.add(c.words, c)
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
	proper := func(t token) bool {
		return t.shape == capitalised && (t.start > 0 || s.title) || t.shape == acronym && len(seen.tokens) == 1
	}
	if !slices.ContainsFunc(seen.tokens, proper) {
		c.lowerCase.add(doc)
	}
	if seen.after == nil {
		c.surfaces[surface(seen.tokens, acronyms)]++
	} else {
		c.headed[surface(slices.Concat(seen.tokens, seen.after), acronyms)]++
	}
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
