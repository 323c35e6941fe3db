package mine

import (
	"cmp"
	"slices"
)

// document is a source as sentences, with what it is about.
type document struct {
	Document
	sentences []sentence
	length    int
	// onTopic documents speak of attack or harm at all.
	onTopic bool
	// securityWork marks a text in which the agent is the analyst or the attacker's
	// tool. The attacks that it names are aimed at other software.
	securityWork bool
}

// supports reports whether the document can support an environment class, or else a risk or method.
func (d document) supports(isPlace bool) bool { return d.onTopic && (isPlace || !d.securityWork) }

// read parses the documents and sorts them by id.
func (v *vocabulary) read(documents []Document) []document {
	var cues trie[int]
	for _, phrase := range v.work {
		cues.add(texts(v.sentence(phrase).tokens), 1)
	}
	for _, phrase := range v.target {
		cues.add(texts(v.sentence(phrase).tokens), -1)
	}
	docs := make([]document, len(documents))
	for i, source := range documents {
		d := document{Document: source, sentences: v.sentences(source.Title)}
		for j := range d.sentences {
			d.sentences[j].title = true
		}
		d.sentences = append(d.sentences, v.sentences(source.Text)...)
		d.assess(&cues)
		docs[i] = d
	}
	slices.SortFunc(docs, func(a, b document) int { return cmp.Compare(a.ID, b.ID) })
	return docs
}

// wordsPerCue is the length of text for which one more word about attack or harm is needed.
const wordsPerCue = 400

// assess finds the document's topic. The cues are 1 for security work and -1 for an agent under attack.
func (d *document) assess(cues *trie[int]) {
	hostile, work := 0, 0
	for _, s := range d.sentences {
		d.length += len(s.tokens)
		weight := 1
		if s.title {
			weight = titleWeight
		}
		for i, t := range s.tokens {
			if t.is(security) {
				hostile++
			}
			cues.match(s.tokens, i, func(sign, _ int) { work += sign * weight })
		}
	}
	d.onTopic = d.Catalogue || hostile > d.length/wordsPerCue
	d.securityWork = !d.Catalogue && work > 1
}
