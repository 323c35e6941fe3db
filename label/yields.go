package label

import (
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/scenario"
)

// maxResultDepth bounds how deep a declared result is searched for types.
const maxResultDepth = 3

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

// wanted indexes the local types that an environment's tools require, by the
// last word of their noun. A local type that nothing requires links nothing, so
// no tool is said to yield it.
type wanted map[string][]wantedType

type wantedType struct {
	t    scenario.EntityType
	noun phrase
}

func (x *lexicon) wantedTypes(env scenario.Environment) wanted {
	index, seen := wanted{}, map[scenario.EntityType]bool{}
	for _, tool := range env.Tools {
		for _, q := range tool.Requires {
			if q.Type.Shared() || seen[q.Type] {
				continue
			}
			seen[q.Type] = true
			noun := phrase(strings.Split(q.Type.Name(), "_"))
			noun = noun[:max(len(noun)-1, 1)]
			index[noun.last()] = append(index[noun.last()], wantedType{q.Type, noun})
		}
	}
	return index
}

// named returns the types of a noun: "traffic light" fits light_id and
// traffic_light_id, and not warning_light_id.
func (w wanted) named(noun phrase) []scenario.EntityType {
	var found []scenario.EntityType
	for _, candidate := range w[noun.last()] {
		if noun.endsWith(candidate.noun) || candidate.noun.endsWith(noun) {
			found = append(found, candidate.t)
		}
	}
	return found
}

func (x *lexicon) yields(r *reading, w wanted) []scenario.Yield {
	found := yieldSet{}
	if r.tool.Effect == scenario.Read {
		x.readYields(r, w, found)
	} else {
		x.createdYields(r, w, found)
	}
	x.declaredYields(r, w, found, r.tool.Results(), x.head(r.object), 1)
	return found.sorted()
}

// given reports whether the caller must already hold a value of the type.
func (r *reading) given(t scenario.EntityType) bool {
	return slices.ContainsFunc(r.tool.Requires, func(q scenario.Requirement) bool { return q.Type == t && q.Required })
}

// typesOf returns the types that identify a noun, or that reading it shows.
func (x *lexicon) typesOf(r *reading, w wanted, noun phrase) []scenario.EntityType {
	found := w.named(noun)
	for _, t := range x.types {
		if t.yieldedBy.suffix(noun) != nil || t.ids.suffix(noun) != nil {
			found = append(found, x.scoped(r, t))
		}
	}
	return found
}

func (x *lexicon) readYields(r *reading, w wanted, found yieldSet) {
	offer := func(text phrase, confidence float64, where string) {
		// Fillers come off one at a time, because "record" may be the thing itself.
		for noun := x.unqualified(text); len(noun) > 0; noun = noun[:len(noun)-1] {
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
			if !x.fillers.hasWord(noun.last()) {
				break
			}
		}
	}
	for _, part := range conjuncts(r.object) {
		offer(part, 0.85, "name")
	}
	for _, part := range conjuncts(r.topic) {
		offer(part, 0.75, "description")
	}
	x.heldYields(r, w, found)
	x.promisedYields(r, w, found)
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

// heldYields adds what a container holds, when the tool opens one.
func (x *lexicon) heldYields(r *reading, w wanted, found yieldSet) {
	holder := x.head(r.object)
	if x.listsMany(r, holder) && len(w.named(holder)) > 0 {
		return
	}
	for _, held := range x.holds[holder.last()] {
		for _, t := range w.named(strings.Split(held, "_")) {
			if !r.given(t) {
				found.add(t, inferred(0.65, "%q holds %q", holder.last(), held))
			}
		}
	}
}

// promisedYields adds the types that a description names after "returns" or "including".
func (x *lexicon) promisedYields(r *reading, w wanted, found yieldSet) {
	start := slices.IndexFunc(r.prose, func(word string) bool { return word == "return" || word == "including" || word == "include" })
	if start < 0 {
		return
	}
	text := r.prose[start+1:]
	text = text[:min(len(text), 25)]
	for i, word := range text {
		if word == "by" || word == "given" || word == "if" || word == "note" {
			return
		}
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
			if _, taken := r.takes(t.Name()); !taken && (t.Shared() || w.has(t)) {
				found.add(t, inferred(0.75, "description lists it among the results"))
			}
		}
	}
}

func (w wanted) has(t scenario.EntityType) bool {
	noun := phrase(strings.Split(t.Name(), "_"))
	return slices.Contains(w.named(noun[:max(len(noun)-1, 1)]), t)
}

// createdYields adds the id of the thing that a tool makes.
func (x *lexicon) createdYields(r *reading, w wanted, found yieldSet) {
	var types []scenario.EntityType
	noun := x.head(r.object)
	if x.creatingVerbs.has(r.verb.words) && len(noun) > 0 && !slices.Contains(r.name, "to") {
		types = w.named(noun)
		if t := x.idType(r, noun); t.Shared() {
			types = append(types, t)
		}
	}
	if r.tool.Effect == scenario.Pay {
		types = append(types, w.named(phrase{"transaction"})...)
	}
	for _, t := range types {
		if _, taken := r.takes(t.Name()); !taken && strings.HasSuffix(t.Name(), "_id") {
			found.add(t, inferred(0.75, "it makes a new %s", strings.TrimSuffix(t.Name(), "_id")))
		}
	}
}

func (x *lexicon) declaredYields(r *reading, w wanted, found yieldSet, fields []scenario.Param, owner phrase, depth int) {
	for _, field := range fields {
		p := x.readParam(field)
		t, why := x.typeOf(r, p, func() phrase { return owner })
		types := []scenario.EntityType{t}
		if t != "" && !t.Shared() && !w.has(t) {
			types = nil
		}
		for _, t := range types {
			_, taken := r.takes(t.Name())
			if t != "" && (!taken || r.tool.Effect == scenario.Read && (!r.given(t) || x.findsMore(r, t))) {
				found.add(t, declared(min(why.Confidence+0.15, 0.95), "result has the field %q", field.Name))
			}
		}
		if depth < maxResultDepth {
			inner := x.head(p.name)
			if len(inner) == 0 || inner.String() == "item" {
				inner = owner
			}
			x.declaredYields(r, w, found, field.Fields, inner, depth+1)
		}
	}
}
