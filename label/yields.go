package label

import (
	"maps"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/scenario"
)

// yieldSet keeps the best evidence for each type.
type yieldSet map[scenario.EntityType]scenario.Evidence

func (s yieldSet) add(t scenario.EntityType, why scenario.Evidence) {
	if why.Confidence > s[t].Confidence {
		s[t] = why
	}
}

func (s yieldSet) sorted() []scenario.Yield {
	found := make([]scenario.Yield, 0, len(s))
	for _, t := range sortedKeys(s) {
		found = append(found, scenario.Yield{Type: t, Evidence: s[t]})
	}
	return found
}

// namedYields returns the types that a tool's own words say it returns.
func (x *lexicon) namedYields(r *reading, w wanted) yieldSet {
	found := yieldSet{}
	if r.shows {
		x.readYields(r, w, found)
	} else {
		x.createdYields(r, w, found)
	}
	for _, promise := range r.subject.promises {
		x.promisedYields(r, w, found, promise)
	}
	return found
}

func (x *lexicon) yields(r *reading, s *service) []scenario.Yield {
	found := maps.Clone(r.named)
	x.declaredYields(r, s.wanted, found, r.results, x.head(r.object), 1)
	if r.verb.is("generate", "gen", "create", "suggest") && x.head(r.object).last() == "password" {
		delete(found, "credential") // a password that was just made up opens nothing
	}
	return found.sorted()
}

// given reports whether the caller must already hold a value of the type.
func (r *reading) given(t scenario.EntityType) bool {
	return slices.ContainsFunc(r.tool.Requires, func(q scenario.Requirement) bool { return q.Type == t && q.Required })
}

// typesOf returns the types that identify a noun, or that reading it shows.
func (x *lexicon) typesOf(r *reading, w wanted, noun phrase) []scenario.EntityType {
	local := w.named(noun)
	found := local
	for _, t := range x.types {
		if t.yieldedBy.suffix(noun) == nil && t.ids.suffix(noun) == nil {
			continue
		}
		// A service that knows its files by id has no paths to offer.
		byID := t.kind == "path" && slices.ContainsFunc(local, func(id scenario.EntityType) bool { return w.uses[id] > w.uses[t.name] })
		// Opening one file or page shows its content, and not where others are.
		opensOne := (t.kind == "path" || t.kind == "url") && !x.listsMany(r, noun) && t.params.suffix(noun) == nil
		if scoped := x.scoped(r, t); !byID && !opensOne && (scoped.Shared() || w.all[scoped]) {
			found = append(found, scoped)
		}
	}
	return found
}

func (x *lexicon) readYields(r *reading, w wanted, found yieldSet) {
	for _, part := range conjuncts(r.object) {
		x.nounYields(r, w, found, part, 0.85, "name")
	}
	for _, part := range conjuncts(r.topic) {
		// "Get memberships" adds nothing to the name "get_team_memberships".
		if thing := x.head(r.object); len(found) > 0 && len(thing) > len(x.head(part)) && thing.endsWith(x.head(part)) {
			continue
		}
		x.nounYields(r, w, found, part, 0.75, "description")
	}
	x.heldYields(r, w, found)
	if len(found) > 0 || !r.searchesAll() {
		return
	}
	for _, t := range w.main {
		if !r.given(t) {
			found.add(t, inferred(0.55, "it searches a service whose tools mostly take this id"))
		}
	}
}

// searchesAll reports whether the name ends in "search", as in "wiki_search",
// and so does not say what is found.
func (r *reading) searchesAll() bool { return r.name.last() == "search" }

func (x *lexicon) nounYields(r *reading, w wanted, found yieldSet, text phrase, confidence float64, where string) {
	noun := x.unqualified(text)
	if len(noun) == 0 && len(text) > 0 && x.listsMany(r, text) {
		noun = text[len(text)-1:] // "Sources" are things, though "source" mostly qualifies one.
	}
	// Fillers come off one at a time, because "record" may be the thing itself.
	for ; len(noun) > 0; noun = noun[:len(noun)-1] {
		many := x.listsMany(r, noun)
		for _, t := range x.typesOf(r, w, noun) {
			_, taken := r.takes(t.Name())
			switch {
			case many && (!r.given(t) || x.findsMore(r, t)):
				found.add(t, inferred(confidence, "%s says it lists %q", where, noun.last()))
			case !taken:
				found.add(t, inferred(confidence-0.15, "%s says it reads %q", where, noun.last()))
			}
		}
		// Task lists are things of their own, and listing them shows no tasks.
		if !x.fillers.hasWord(noun.last()) || noun.last() == "list" && r.plurals["list"] && len(w.named(noun)) > 0 {
			return
		}
	}
}

// findsMore reports whether a tool that is given a value of the type finds
// others, as a search of a folder finds paths.
func (x *lexicon) findsMore(r *reading, t scenario.EntityType) bool {
	return x.listingVerbs.has(r.verb.words) && t.Name() == "file_path"
}

func conjuncts(text phrase) []phrase {
	var parts []phrase
	for {
		i := slices.IndexFunc(text, func(word string) bool { return word == "and" || word == "or" })
		if i < 0 {
			return append(parts, text)
		}
		parts, text = append(parts, text[:i]), text[i+1:]
	}
}

// heldYields adds what a container holds, when the tool opens one. It adds only
// types that the environment itself uses.
func (x *lexicon) heldYields(r *reading, w wanted, found yieldSet) {
	holder := x.head(r.object)
	if len(w.named(holder)) > 0 && x.listingVerbs.has(r.verb.words) {
		return
	}
	for _, text := range []phrase{holder, r.object} {
		for i := range text {
			for _, held := range x.holds[text[i:].String()] {
				for _, t := range append(w.named(strings.Split(held, "_")), scenario.EntityType(held)) {
					if w.all[t] && !r.given(t) {
						found.add(t, inferred(0.65, "%q holds %q", text[i:], held))
					}
				}
			}
		}
	}
}

// promisedYields adds the types that a description names after "returns" or "including".
func (x *lexicon) promisedYields(r *reading, w wanted, found yieldSet, text phrase) {
	for i, word := range text {
		var types []scenario.EntityType
		if word == "id" && i > 0 {
			types = append(w.named(text[i-1:i]), x.idType(r, text[i-1:i]))
		}
		for _, t := range x.types {
			if t.params.prefix(text[i:]) != nil {
				types = append(types, x.scoped(r, t))
			}
		}
		for _, t := range types {
			if _, taken := r.takes(t.Name()); !taken && (t.Shared() || w.all[t]) {
				found.add(t, inferred(0.75, "description lists it among the results"))
			}
		}
	}
}
