package label

import (
	"slices"
	"strings"
	"unicode"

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

// foreign reports whether a tool's words are not English, as far as we can tell. A
// word of such a tool that looks like a noun or a weak verb may mean anything.
func (x *lexicon) foreign(r *reading) bool {
	const most, few, fewestWords = 0.6, 0.2, 4
	switch {
	case x.describedInEnglish(r):
		return false
	case r.verb.inName && !r.verb.weak:
		// The verb says what it does, but nothing may say to what.
		otherScript := strings.ContainsFunc(r.summary.String(), func(c rune) bool { return c > unicode.MaxASCII })
		return x.knownShare(r, r.object) == 0 && (otherScript || len(r.summary) >= fewestWords && x.knownShare(r, r.summary) < few)
	case len(r.summary) == 0 && len(r.name) > 1 && len(r.name[0]) > shortestVerb && x.qualifiers.hasWord(r.name[0]):
		return false // "current_weather"
	}
	return x.knownShare(r, slices.Concat(r.name, r.summary)) < most
}

// shortestVerb is the length below which an English word is too likely to be one of another language.
const shortestVerb = 3

func (x *lexicon) describedInEnglish(r *reading) bool {
	// A long text in another language may quote an English phrase.
	const wordsPerSign = 25
	signs := 0
	for _, word := range r.prose {
		if x.english.hasWord(word) {
			signs++
		}
	}
	// These are words of other languages too, so they count only beside a verb that we know.
	small := slices.ContainsFunc(r.summary, func(word string) bool { return isArticle(word) || word == "to" })
	return signs > 0 && signs*wordsPerSign >= len(r.prose) ||
		r.lead.sure() && len(r.lead.words[0]) >= shortestVerb || small && (r.lead.found() || r.verb.sure())
}

func (x *lexicon) knownShare(r *reading, text phrase) float64 {
	var known float64
	for _, word := range text {
		if x.known[word] || slices.Contains(r.service, word) {
			known++
		}
	}
	return known / float64(max(len(text), 1))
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
