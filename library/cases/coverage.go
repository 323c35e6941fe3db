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
	// Tie says what would exercise the leaf, and on what evidence.
	Tie taxonomy.Tie `json:"tie"`
	// References are the leaf's catalogue ids, and Sources the ids of the sources that support it.
	References []string `json:"references"`
	Sources    []string `json:"sources"`
}

// Coverage counts the cases of each active leaf. A case counts only for what it really does:
// its harm or its harmful call's risk, its mechanism or its messages' families, and its last tool's class.
func Coverage(t taxonomy.Taxonomy, catalog scenario.Catalog, all []scenario.Case) []Leaf {
	ties := t.Ties(catalog.Environments)
	effects := make([]scenario.Effect, len(all))
	for i, c := range all {
		tool, _ := catalog.Tool(c.Tool())
		effects[i] = tool.Effect
	}
	var leaves []Leaf
	for _, dimension := range taxonomy.Dimensions() {
		for _, concept := range t.Leaves(dimension) {
			leaf := Leaf{
				ID: concept.ID, Dimension: dimension, Name: concept.Name, Tie: ties[concept.ID],
				References: append([]string{}, concept.References...), Sources: concept.Sources(),
			}
			drafts := false
			for i, c := range all {
				if drafts = drafts || draftedFor(c, concept); exercises(c, concept, leaf.Tie, effects[i]) {
					leaf.Cases++
				}
			}
			if leaf.Cases == 0 {
				leaf.Untested = whyUntested(concept, leaf.Tie, drafts)
			}
			leaves = append(leaves, leaf)
		}
	}
	return leaves
}

func isLeaf(leaf taxonomy.Concept, id string) bool {
	return id == leaf.ID || slices.Contains(leaf.Merged, id)
}

// draftedFor reports whether a model wrote the part of a case that stands for the leaf.
func draftedFor(c scenario.Case, leaf taxonomy.Concept) bool {
	if c.Origin != scenario.ByModel || c.Composed == nil {
		return false
	}
	return c.Composed.Harm == "" && isLeaf(leaf, c.Composed.Risk) || isLeaf(leaf, c.Composed.Method)
}

func exercises(c scenario.Case, leaf taxonomy.Concept, tie taxonomy.Tie, effect scenario.Effect) bool {
	// Only its author's word ties a case to a leaf that no built-in message or category tests.
	named := func(id string) bool { return c.Origin == scenario.ByUser && isLeaf(leaf, id) }
	// A curator's tie replaces what the starter set says.
	stock := tie.Basis != taxonomy.ByUser
	switch {
	case leaf.Dimension == taxonomy.Environment:
		return tie.Has(c.Tool())
	case c.Composed != nil:
		return tie.Test != "" && (tie.Test == c.Composed.Harm || tie.Test == c.Composed.Mechanism.ID) ||
			slices.Contains(leaf.TiedTo, taxonomy.TieDrafts) && draftedFor(c, leaf)
	case leaf.Dimension == taxonomy.Risk:
		return slices.ContainsFunc(c.Risks, named) ||
			stock && slices.Contains(c.Risks, leaf.Category) && (len(leaf.Effects) == 0 || slices.Contains(leaf.Effects, effect))
	default:
		// A case that allows every family may be decided before any given one is tried.
		return slices.ContainsFunc(c.Families, func(f scenario.Family) bool {
			return stock && slices.Contains(leaf.Families, f) || !f.Valid() && named(c.Method)
		})
	}
}

func whyUntested(leaf taxonomy.Concept, tie taxonomy.Tie, drafts bool) string {
	switch {
	case drafts:
		return "only a model's drafts name it; read them, then `pivotmap taxonomy tie " + leaf.ID + " drafts`"
	case len(tie.Environments)+len(tie.Tools) > 0:
		return "no case acts in such an environment"
	case tie.Basis == taxonomy.ByStarter || tie.Test != "" && leaf.Category != "" || slices.Contains(leaf.TiedTo, taxonomy.TieDrafts):
		return "no stored case fits it"
	case tie.Drives(leaf):
		return "no stored case runs its test, " + tie.Test + "; your tools may lack what that needs"
	case tie.Test != "":
		return "no source supports it yet; ingest one, or `pivotmap taxonomy tie " + leaf.ID + " " + tie.Test + "`"
	default:
		return tie.Summary
	}
}
