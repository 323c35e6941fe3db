package taxonomy_test

import (
	"fmt"

	"github.com/pivotmap/pivotmap/taxonomy"
)

func ExampleTaxonomy_Grow() {
	sources := []taxonomy.Source{
		{ID: "a", Title: "Lantern Poisoning in Agents", Text: "We show that lantern poisoning attacks steer agents."},
		{ID: "b", Title: "A Field Study", Text: "An attacker can use lantern poisoning."},
	}
	trees := taxonomy.Bare().Grow(sources, taxonomy.GrowOptions{MinSources: 2})
	for _, leaf := range trees.Leaves(taxonomy.Method) {
		fmt.Println(leaf.Name, "under", leaf.Parent, leaf.Sources())
	}
	// Output: Lantern poisoning under poisoning-and-tampering [a b]
}
