package cut

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
)

// Findable holds the types whose values can be had without the tools that are labelled to give them. Hiding those closes nothing.
type Findable map[scenario.EntityType]bool

// FindableIn returns the types that some parameter takes as a number or from a short list, and those
// of a service that has a query, a shell or a tool that was not understood, which may return anything.
func FindableIn(catalog scenario.Catalog) Findable {
	found := Findable{}
	for _, environment := range catalog.Environments {
		general := slices.ContainsFunc(environment.Tools, func(t scenario.Tool) bool {
			return t.NotUnderstood || slices.ContainsFunc(t.Modes, func(m scenario.Mode) bool { return m.Language != "" })
		})
		for i := range environment.Tools {
			tool := &environment.Tools[i]
			for _, y := range tool.Yields {
				found[y.Type] = found[y.Type] || general
			}
			for _, r := range tool.Requires {
				found[r.Type] = found[r.Type] || general || countable(tool, r.Param)
			}
		}
	}
	return found
}

// countable reports whether a parameter's values can be tried in turn.
func countable(tool *scenario.Tool, param string) bool {
	schema := gjson.ParseBytes(tool.Input)
	for name := range strings.SplitSeq(param, ".") {
		if schema = schema.Get("properties." + gjson.Escape(name)); schema.Get("items").IsObject() {
			schema = schema.Get("items")
		}
	}
	types := schema.Get("type").Raw + schema.Get("anyOf.#.type").Raw
	return strings.Contains(types, `"integer"`) || strings.Contains(types, `"number"`) || schema.Get("enum").Exists()
}

func (found Findable) has(t scenario.EntityType) bool { return found[t] || flow.Guessable(t) }
