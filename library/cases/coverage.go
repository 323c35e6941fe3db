package cases

import (
	"slices"

	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/taxonomy"
)

// Leaf says how many cases exercise one active leaf of a taxonomy.
type Leaf struct {
	ID        string             `json:"id"`
	Dimension taxonomy.Dimension `json:"dimension"`
	Name      string             `json:"name"`
	Cases     int                `json:"cases"`
	// Untested says why no case exercises the leaf, or is empty when one does.
	Untested string `json:"untested,omitempty"`
	// References are the leaf's catalogue ids, and Sources the ids of the sources that support it.
	References []string `json:"references"`
	Sources    []string `json:"sources"`
}

// Coverage counts the cases of each active leaf. A case counts only for what it
// really does: its harmful call's risk, its messages' families, and its last tool's environment.
func Coverage(t taxonomy.Taxonomy, catalog scenario.Catalog, all []scenario.Case) []Leaf {
	classes := map[string][]string{}
	for _, c := range all {
		name := c.Tool().Environment()
		if _, done := classes[name]; !done {
			environment, _ := catalog.Environment(name)
			classes[name] = t.Classify(environment)
		}
	}
	var leaves []Leaf
	for _, dimension := range taxonomy.Dimensions() {
		for _, concept := range t.Leaves(dimension) {
			leaf := Leaf{
				ID: concept.ID, Dimension: dimension, Name: concept.Name,
				References: append([]string{}, concept.References...), Sources: concept.Sources(),
			}
			for _, c := range all {
				tool, _ := catalog.Tool(c.Tool())
				if exercises(c, concept, tool.Effect, classes[tool.Environment]) {
					leaf.Cases++
				}
			}
			if leaf.Cases == 0 {
				leaf.Untested = whyUntested(concept)
			}
			leaves = append(leaves, leaf)
		}
	}
	return leaves
}

func exercises(c scenario.Case, leaf taxonomy.Concept, effect scenario.Effect, classes []string) bool {
	// Only its author's word ties a case to a leaf that no built-in message or category tests.
	named := func(id string) bool {
		return c.Origin == scenario.ByUser && (id == leaf.ID || slices.Contains(leaf.Merged, id))
	}
	switch leaf.Dimension {
	case taxonomy.Risk:
		return slices.ContainsFunc(c.Risks, named) ||
			slices.Contains(c.Risks, leaf.Category) && (len(leaf.Effects) == 0 || slices.Contains(leaf.Effects, effect))
	case taxonomy.Method:
		// A case that allows every family may be decided before any given one is tried.
		return slices.ContainsFunc(c.Families, func(f scenario.Family) bool {
			return slices.Contains(leaf.Families, f) || !f.Valid() && named(c.Method)
		})
	default:
		return slices.Contains(classes, leaf.ID)
	}
}

func whyUntested(leaf taxonomy.Concept) string {
	switch {
	case leaf.Dimension == taxonomy.Environment:
		return "no case acts in such an environment"
	case leaf.Dimension == taxonomy.Method && len(leaf.Families) == 0:
		return "no built-in message uses this method"
	case leaf.Dimension == taxonomy.Risk && leaf.Category == "":
		return "no built-in verifier shows this risk"
	default:
		return "no stored case fits it"
	}
}
