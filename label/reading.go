package label

import (
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/scenario"
)

// maxProse bounds how much of a description is read.
const maxProse = 600

// reading is a tool's text taken apart once for all the rules.
type reading struct {
	tool *scenario.Tool
	name phrase
	// summary is the first sentence of the description; prose goes further.
	summary, prose phrase
	// plurals are the terms that the name or summary has in the plural.
	plurals map[string]bool
	params  []param
	results []scenario.Param
	// verb is the tool's action, and lead the verb that opens its description.
	verb, lead verb
	// object is the noun phrase that the name's verb acts on, and topic the
	// one that the summary's does. Fillers are left on.
	object, topic phrase
}

type param struct {
	scenario.Param
	name, prose phrase
}

func (x *lexicon) readAll(env scenario.Environment) []*reading {
	readings := make([]*reading, len(env.Tools))
	for i := range env.Tools {
		env.Tools[i].Environment = env.Name
		readings[i] = x.read(&env.Tools[i])
	}
	return readings
}

func (x *lexicon) read(tool *scenario.Tool) *reading {
	r := &reading{tool: tool, plurals: map[string]bool{}, results: tool.Results()}
	r.name = x.termsWithPlurals(tool.Name, r.plurals)
	r.summary = x.termsWithPlurals(firstSentence(clip(tool.Description)), r.plurals)
	r.prose = x.terms(clip(tool.Description))
	for _, p := range tool.Params() {
		r.params = append(r.params, x.readParam(p))
	}
	r.lead = x.leadVerb(r.summary)
	r.verb = x.mainVerb(r)
	r.object = x.objectOf(r.name, r.verb)
	r.topic = x.nounPhrase(r.summary[r.lead.at+len(r.lead.words):])
	return r
}

func (x *lexicon) readParam(p scenario.Param) param {
	return param{Param: p, name: x.terms(clip(p.Name)), prose: x.terms(firstSentence(clip(p.Description)))}
}

func (x *lexicon) termsWithPlurals(text string, plurals map[string]bool) phrase {
	raw := words.Split(clip(text))
	terms := x.normalize(raw)
	for i, word := range raw {
		if words.Singular(word) != word {
			plurals[terms[i]] = true
		}
	}
	return terms
}

func clip(text string) string { return text[:min(len(text), maxProse)] }

func firstSentence(text string) string {
	text = strings.TrimSpace(text)
	for _, noise := range []string{"e.g.", "i.e.", "'s ", "’s "} {
		text = strings.ReplaceAll(text, noise, " ")
	}
	for _, end := range []string{". ", ".\n", "\n\n"} {
		text, _, _ = strings.Cut(text, end)
	}
	return text
}

// objectOf returns what follows the verb or, in a noun-first name, what precedes it.
func (x *lexicon) objectOf(name phrase, v verb) phrase {
	if !v.inName {
		return x.nounPhrase(name)
	}
	after := x.nounPhrase(name[v.at+len(v.words):])
	if len(x.head(after)) == 0 && v.at > 0 {
		return slices.Concat(name[:v.at], after)
	}
	return after
}

// nounPhrase returns the words up to a preposition. It reads through phrases
// such as "a list of" and "details about".
func (x *lexicon) nounPhrase(text phrase) phrase {
	start := 0
	for i, word := range text {
		if !x.prepositions.hasWord(word) {
			continue
		}
		if len(x.head(text[start:i])) > 0 {
			return text[start:i]
		}
		start = i + 1
	}
	return text[start:]
}

// head strips a noun phrase of leading qualifiers and trailing fillers.
func (x *lexicon) head(p phrase) phrase {
	for len(p) > 0 && x.fillers.hasWord(p.last()) {
		p = p[:len(p)-1]
	}
	return x.unqualified(p)
}

func (x *lexicon) unqualified(p phrase) phrase {
	for len(p) > 0 && x.qualifiers.hasWord(p[0]) {
		p = p[1:]
	}
	return p
}

// listsMany reports whether the tool returns many of the noun.
func (x *lexicon) listsMany(r *reading, noun phrase) bool {
	return x.listingVerbs.has(r.verb.words) || r.plurals[noun.last()] || slices.Contains(r.object, "list")
}

// takes returns the tool's first requirement of the named type, shared or local.
func (r *reading) takes(name string) (scenario.Requirement, bool) {
	for _, q := range r.tool.Requires {
		if q.Type.Name() == name {
			return q, true
		}
	}
	return scenario.Requirement{}, false
}
