package label

import (
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/scenario"
)

// settleVagueIDs types again each id whose name has no noun of its own, such as
// "id" or "source_id", now that it is known which things the service lists or makes.
func (x *lexicon) settleVagueIDs(readings []*reading) {
	things := map[string]bool{}
	for _, r := range readings {
		noun := r.object
		for len(noun) > 1 && x.fillers.hasWord(noun.last()) {
			noun = noun[:len(noun)-1]
		}
		if r.shows && x.listsMany(r, noun) || x.creatingVerbs.has(r.verb.words) {
			things[noun.last()] = true
		}
	}
	delete(things, "")
	for _, r := range readings {
		for i, q := range r.tool.Requires {
			if q.Basis == scenario.BasisUser || !strings.HasSuffix(string(q.Type), "_id") {
				continue
			}
			if word := x.thingOf(r, q, things); word != "" {
				r.tool.Requires[i].Type = x.idType(r, phrase{word})
				r.tool.Requires[i].Evidence = inferred(0.75, "%q here is that of a %s", q.Param, word)
			}
		}
	}
}

// thingOf returns the thing that a vague id is better taken for, or "" to leave its type alone.
func (x *lexicon) thingOf(r *reading, q scenario.Requirement, things map[string]bool) string {
	p := r.input(q)
	if p.name.last() != "id" || len(x.unqualified(p.name[:len(p.name)-1])) > 0 {
		return ""
	}
	// The word before "id" is no mere qualifier in a service that has "list_sources".
	if n := len(p.name); n > 1 && (things[p.name[n-2]] || x.describedAsIDOf(p.prose, p.name[n-2])) {
		return p.name[n-2]
	}
	noun := phrase(strings.Split(strings.TrimSuffix(q.Type.Name(), "_id"), "_"))
	if things[noun.last()] || slices.Contains(p.prose, noun.last()) || len(p.holder) > 0 || r.tool.Hints.Path != "" {
		return ""
	}
	for _, word := range slices.Concat(p.prose, r.object, r.topic) {
		if things[word] && !x.fillers.hasWord(word) && !x.qualifiers.hasWord(word) {
			return word
		}
	}
	return ""
}

// describedAsIDOf reports whether a parameter's description has the word as a noun, as in "The ID of the base".
// A "target" or a "parent" is a role that any thing may play, so those do not count.
func (x *lexicon) describedAsIDOf(prose phrase, word string) bool {
	i := slices.Index(prose, "of")
	if i < 1 || prose[i-1] != "id" || !x.thingQualifiers.hasWord(word) {
		return false
	}
	rest := prose[i+1:]
	if end := slices.IndexFunc(rest, x.prepositions.hasWord); end >= 0 {
		rest = rest[:end]
	}
	return rest.last() == word
}
