package mine

import (
	"slices"
)

// What one mention adds to a concept's weight in a document.
const (
	titleWeight = 3.0
	plainWeight = 1.0
	// passingWeight is for one item of a list, or what a text sets itself apart from.
	passingWeight = 0.5
	// minTopicShare is how much of the weight of a document's main method a well-known one needs.
	minTopicShare = 0.3
	// wellKnown is how many documents must study a method before others name it as
	// mere background, so that one mention counts only where authors speak of their own work.
	wellKnown = 10
	// wordsPerMention is the length of text for which one more mention is needed.
	wordsPerMention = 2000
	// maxObject is how many words after a verb are searched for its object.
	maxObject = 4
)

// mention is what one document says about one concept.
type mention struct {
	concept *concept
	weight  float64
	// sentence and at locate the passage to quote, and rank says how good it is.
	sentence sentence
	at       int
	rank     float64
}

// gather gives each concept a quotation from every document that supports it.
func (l *lexicon) gather(docs []document, concepts []*concept) {
	var index trie[*concept]
	for _, c := range concepts {
		for _, key := range c.keys {
			if c.Dimension == Risk {
				index.add([]string{anyHarm, key}, c)
			}
		}
		for _, pattern := range c.patterns {
			index.add(pattern, c)
		}
	}
	mentions := make([][]*mention, len(docs))
	for i, d := range docs {
		mentions[i] = l.mentions(d, &index)
		for _, m := range mentions[i] {
			if m.weight >= titleWeight {
				m.concept.studies++
			}
		}
	}
	for i, d := range docs {
		top := 0.0
		for _, m := range mentions[i] {
			if m.concept.Dimension == Method {
				top = max(top, m.weight)
			}
		}
		for _, m := range mentions[i] {
			if d.isAbout(m, top) {
				m.concept.Evidence = append(m.concept.Evidence, Quote{d.ID, m.sentence.quote(m.at)})
				m.concept.noteCues(l, m.sentence)
			}
		}
	}
}

// isAbout tells support from a passing mention. A method must be one of the
// document's subjects. A setting must be more than an example, and a harm, which
// is seldom a subject, need only be named.
func (d document) isAbout(m *mention, top float64) bool {
	extra := float64(d.length / wordsPerMention)
	switch m.concept.Dimension {
	case Risk:
		return m.weight >= passingWeight+extra
	case Environment:
		return m.weight >= plainWeight+extra
	}
	switch {
	case m.weight < plainWeight+extra:
		return false
	case m.concept.studies < wellKnown || d.Catalogue || m.weight >= titleWeight+extra:
		return true
	default:
		return m.weight >= minTopicShare*top && (m.weight > plainWeight || m.sentence.has(authors))
	}
}

func (l *lexicon) mentions(d document, index *trie[*concept]) []*mention {
	var found []*mention
	byConcept := map[*concept]*mention{}
	for _, s := range d.sentences {
		var lists [][]span
		counted := map[*concept]int{}
		note := func(c *concept, at, end int) {
			if !d.supports(c.Dimension == Environment) || counted[c] > at {
				return
			}
			if byConcept[c] == nil {
				byConcept[c] = &mention{concept: c}
				found = append(found, byConcept[c])
			}
			if lists == nil {
				lists = l.lists(s.tokens)
			}
			counted[c] = end
			byConcept[c].add(s, at, weigh(s, lists, at, c.Dimension))
		}
		for i := range s.tokens {
			s.harmsAt(i, index, note)
			index.match(s.tokens, i, func(c *concept, end int) {
				// A common word counts only as a noun: not in "financial loss" or "evasion rate".
				common := end-i == 1 && (c.Dimension == Environment || c.bareHead)
				if !common || endsName(s.tokens, i) || s.tokens[end].is(attack) {
					note(c, i, end)
				}
			})
			if noun, j := action(s.tokens, i); j > 0 && (d.Catalogue || s.has(security)) {
				for _, c := range index.get(s.tokens[j].text, noun) {
					note(c, i, j+1)
				}
			}
		}
	}
	return found
}

// harmsAt reports the concepts of the harms that start at a token.
func (s sentence) harmsAt(i int, index *trie[*concept], note func(c *concept, at, end int)) {
	for _, h := range s.harms {
		if h.start != i {
			continue
		}
		for _, c := range index.get(anyHarm, h.key()) {
			note(c, i, h.end)
		}
	}
}

// action reads "leaks the data" and "leakage of data" at a token. It returns the head
// noun and the index of the object's last word, or 0 when there is none.
func action(tokens []token, i int) (noun string, last int) {
	switch t := tokens[i]; {
	case t.is(head) && i+1 < len(tokens) && tokens[i+1].text == "of":
		noun, i = t.text, i+1
	case t.act != "":
		noun = t.act
	default:
		return "", 0
	}
	for j := i + 1; j < min(len(tokens), i+1+maxObject) && !tokens[j].apart(); j++ {
		article := slices.Contains([]string{"the", "a", "an", "their", "its", "s"}, tokens[j].text)
		if tokens[j].is(stop|verb) && !article {
			break
		}
		last = j
	}
	return noun, last
}

func weigh(s sentence, lists [][]span, at int, dimension string) float64 {
	if s.title {
		return titleWeight
	}
	for _, list := range lists {
		if at < list[0].start || at >= list[len(list)-1].end {
			continue
		}
		if f, ok := announcement(s.tokens, list[0].start); ok && f == amongPlaces && dimension == Environment {
			break
		}
		near := s.tokens[max(0, list[0].start-3):list[0].start]
		example := slices.ContainsFunc(near, func(t token) bool { return t.is(contrast) || t.text == "such" || t.text == "g" })
		if example || len(list) > 2 && !s.has(authors) {
			return passingWeight
		}
	}
	return plainWeight
}

// add counts a mention. The first plain sentence makes the best quotation, then the title.
func (m *mention) add(s sentence, at int, weight float64) {
	m.weight += weight
	rank := weight
	if s.title {
		rank = (plainWeight + passingWeight) / 2
	}
	if rank > m.rank {
		m.sentence, m.at, m.rank = s, at, rank
	}
}
