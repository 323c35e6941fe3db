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
	if (x.creatingVerbs.has(r.verb.words) || x.storesNew(r, noun)) && len(noun) > 0 && !slices.Contains(r.name, "to") {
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
		types = slices.Concat(types, x.impliedTypes(r, w), x.deedTypes(r, w))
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

// storesNew reports whether a tool makes its object although its verb does not always create, as "record_expense" does.
// The name of an HTTP operation says too little for this: its method and route tell what is made.
func (x *lexicon) storesNew(r *reading, object phrase) bool {
	return x.storingVerbs.has(r.verb.words) && r.verb.inName && r.tool.Hints.Path == "" && !r.plurals[object.last()]
}

// impliedTypes returns the ids of what a verb makes whatever its object is, as "buy" makes an order.
func (x *lexicon) impliedTypes(r *reading, w wanted) (types []scenario.EntityType) {
	if r.verb.effect == scenario.Send && r.tool.Effect != scenario.Send {
		return nil // Sending money makes no message.
	}
	for _, pair := range x.madeBy.byFirst[r.verb.words.String()] {
		types = append(types, w.named(pair[1:])...)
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
	// "review_album" makes a review, although its description says "Rate an album".
	actsOnThing := x.weakVerbs.prefix(r.name) != nil && len(w.named(r.name[1:])) > 0
	if !r.verb.inName && r.tool.Hints.Path == "" && (!r.verb.found() || actsOnThing) {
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
