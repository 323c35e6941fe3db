package label

import (
	"slices"

	"github.com/pivotmap/pivotmap/scenario"
)

// maxResultDepth bounds how deep a declared result is searched for types.
const maxResultDepth = 3

// declaredYields adds the types of a declared result's fields. A field called
// only "id" belongs to owner, the thing that holds it.
func (x *lexicon) declaredYields(r *reading, w wanted, found yieldSet, fields []scenario.Param, owner phrase, depth int) {
	for _, field := range fields {
		p := x.readParam(field)
		if x.decorations.find(p.name) != nil {
			continue
		}
		t, why := x.typeOf(r, p, func() phrase { return owner })
		if spelled := scenario.LocalType(r.tool.Environment, p.name.String()); w.all[spelled] && p.name.last() == "id" {
			t = spelled // The service takes "source_id" as a type of its own.
		}
		if t != "" && (t.Shared() || w.all[t]) && x.isNews(r, t, p) && x.worthCarrying(r, t, depth) {
			found.add(t, declared(min(why.Confidence+0.15, 0.95)-0.1*float64(depth-1), "result has the field %q", field.Name))
		}
		if depth < maxResultDepth {
			inner := x.head(p.name)
			if len(inner) == 0 && w.byNoun[p.name.String()] != nil {
				inner = p.name
			}
			if len(inner) == 0 || inner.String() == "item" {
				inner = owner
			}
			x.declaredYields(r, w, found, field.Fields, inner, depth+1)
		}
	}
}

// isNews reports whether a result's field is more than an echo of the input.
func (x *lexicon) isNews(r *reading, t scenario.EntityType, field param) bool {
	_, taken := r.takes(t.Name())
	if r.tool.Effect == scenario.Read {
		return !r.given(t) || x.findsMore(r, t)
	}
	return !taken && !slices.ContainsFunc(r.params, func(p param) bool { return slices.Equal(p.name, field.name) })
}

// worthCarrying leaves out the shared values that REST results hold by habit: a
// link to the resource itself, or the author of what was just written.
func (x *lexicon) worthCarrying(r *reading, t scenario.EntityType, depth int) bool {
	shared := x.sharedType(t)
	switch {
	case shared == nil:
		return true
	case shared.kind == "url":
		return r.verb.is("search") || slices.Contains(r.object, "url") || slices.Contains(r.object, "link")
	}
	return r.tool.Effect == scenario.Read || depth == 1 && shared.kind != "email"
}
