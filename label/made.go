package label

import (
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/scenario"
)

// createdYields adds the id of the thing that a tool makes.
func (x *lexicon) createdYields(r *reading, w wanted, found yieldSet) {
	var types []scenario.EntityType
	noun := x.head(r.object)
	if x.creatingVerbs.has(r.verb.words) && len(noun) > 0 && !slices.Contains(r.name, "to") {
		types = w.named(noun)
		if t := x.idType(r, noun); t.Shared() {
			types = append(types, t)
		}
		for _, t := range x.types {
			if t.kind == "secret" && t.yieldedBy.suffix(noun) != nil && r.verb.is("create", "generate", "issue") {
				types = append(types, t.name)
			}
		}
	}
	if r.tool.Effect != scenario.Delete {
		if len(types) == 0 {
			types = x.impliedTypes(r, w, noun)
		}
		types = append(types, x.deedTypes(r, w)...)
	}
	if x.makesTransaction(r, w, noun) {
		types = append(types, w.named(phrase{"transaction"})...)
	}
	for _, t := range types {
		if _, taken := r.takes(t.Name()); (!taken || !t.Shared() && !r.given(t) && r.verb.is("create")) && !isName(t) {
			found.add(t, inferred(0.75, "it makes a new %s", strings.TrimSuffix(t.Name(), "_id")))
		}
	}
}

// impliedTypes returns the ids of what a tool makes, where its verb is not one that always creates
// or the service has no id for its object. An expense is made by "record_expense", and an order by "buy_stock".
func (x *lexicon) impliedTypes(r *reading, w wanted, object phrase) (types []scenario.EntityType) {
	// The name of an HTTP operation says too little: its method and route tell what is made.
	if x.storingVerbs.has(r.verb.words) && r.tool.Hints.Path == "" && r.verb.inName && !r.plurals[object.last()] && !slices.Contains(r.name, "to") {
		return w.named(object)
	}
	for _, pair := range x.madeBy.byFirst[r.verb.words.String()] {
		types = append(types, w.byNoun[pair[1:].String()]...)
	}
	return types
}

// makesTransaction reports whether a tool moves money, and does not only handle
// a thing that has an id of its own, such as a payment card.
func (x *lexicon) makesTransaction(r *reading, w wanted, object phrase) bool {
	if r.tool.Effect != scenario.Pay {
		return false
	}
	return r.verb.effect == scenario.Pay || !r.verb.is("update", "modify") && (len(object) < 2 || len(w.named(object)) == 0)
}

// deedTypes returns the ids whose noun is made from the tool's verb, as a reservation is from "reserve".
func (x *lexicon) deedTypes(r *reading, w wanted) (types []scenario.EntityType) {
	verb := r.verb.words
	if !r.verb.inName && r.tool.Hints.Path == "" && (!r.verb.found() || x.weakVerbs.prefix(r.name) != nil && len(r.name) > 1 && len(w.named(r.name[1:])) > 0) {
		verb = r.name
	}
	if len(verb) == 0 {
		return nil
	}
	stem := strings.TrimSuffix(verb[0], "e")
	for _, noun := range []string{verb[0], verb[0] + "ment", stem + "ing", stem + "ion", stem + "ation", stem + "al"} {
		types = append(types, w.byNoun[noun]...)
	}
	return types
}
