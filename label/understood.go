package label

import (
	"slices"

	"github.com/pivotmap/pivotmap/scenario"
)

// knownWords gathers every word of the vocabulary.
func (x *lexicon) knownWords() map[string]bool {
	sets := []*phraseSet{&x.verbs}
	for _, set := range x.lists() {
		sets = append(sets, set)
	}
	for i := range x.rules {
		sets = append(sets, &x.rules[i].nouns)
	}
	known := map[string]bool{}
	for _, set := range sets {
		for _, entry := range set.ordered {
			for _, word := range entry {
				known[word] = true
			}
		}
	}
	return known
}

// foreign reports whether nothing shows a tool to be described in English. A
// word of such a tool that looks like a noun or a weak verb may mean anything.
func (x *lexicon) foreign(r *reading) bool {
	const shortestVerb, share = 3, 0.6
	if r.verb.inName && !r.verb.weak || r.lead.sure() && len(r.lead.words[0]) >= shortestVerb {
		return false
	}
	if len(r.summary) == 0 && len(r.name) > 1 && len(r.name[0]) > shortestVerb && x.qualifiers.hasWord(r.name[0]) {
		return false // "current_weather"
	}
	var function, known float64
	for _, word := range r.prose {
		if x.english.hasWord(word) {
			function++
		}
	}
	// These are words of other languages too, so they count only beside a verb that we know.
	if r.lead.found() && slices.ContainsFunc(r.summary, func(word string) bool { return isArticle(word) || word == "to" }) {
		return false
	}
	// A long text in another language may quote an English phrase.
	if function > 0 && function >= float64(len(r.prose))/25 {
		return false
	}
	text := slices.Concat(r.name, r.summary)
	for _, word := range text {
		if x.known[word] || slices.Contains(r.service, word) {
			known++
		}
	}
	return known < share*float64(len(text)) || len(text) == 0
}

// opensWithUnknownVerb reports whether a name's first word is one that we do not know, used as a verb would be.
func (x *lexicon) opensWithUnknownVerb(r *reading) bool {
	if len(r.name) < 2 || x.known[r.name[0]] || slices.Contains(r.service, r.name[0]) {
		return false
	}
	return len(r.summary) == 0 || r.summary[0] == r.name[0]
}

func notUnderstood(r *reading, reason string) (scenario.Effect, scenario.Evidence) {
	r.tool.NotUnderstood = true
	return scenario.Write, inferred(0.3, "%s; assumed to do harm", reason)
}

// assumed is the evidence for a flag of a tool whose language we cannot read.
func assumed() scenario.Evidence {
	return inferred(0.3, "its words are not understood, so the worst is assumed")
}
