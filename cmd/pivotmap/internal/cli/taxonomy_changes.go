package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/taxonomy"
)

// changesShown is how many names a line of printChanges holds.
const changesShown = 8

// printChanges says what is new in the trees, best-supported concepts first.
func printChanges(p *page, c taxonomy.Changes) {
	for _, d := range taxonomy.Dimensions() {
		activated := slices.DeleteFunc(slices.Clone(c.Activated), func(c taxonomy.Change) bool { return c.Dimension != d })
		printChangeLine(p, "Now active in the "+string(d)+" tree", activated)
	}
	printChangeLine(p, "New candidates", c.Candidates)
	printChangeLine(p, "More evidence", c.Supported)
	printChangeLine(p, "No longer active", c.Withdrawn)
	if len(c.Activated)+len(c.Candidates)+len(c.Supported)+len(c.Withdrawn) == 0 {
		p.linef("Nothing is new in the taxonomies.")
	}
	p.linef("Active leaves: %d risk, %d method, %d environment. `pivotmap taxonomy` shows the trees.",
		c.Leaves[taxonomy.Risk], c.Leaves[taxonomy.Method], c.Leaves[taxonomy.Environment])
}

func printChangeLine(p *page, title string, changes []taxonomy.Change) {
	if len(changes) == 0 {
		return
	}
	ranked := slices.SortedStableFunc(slices.Values(changes), func(a, b taxonomy.Change) int { return cmp.Compare(b.Sources, a.Sources) })
	var names []string
	for _, c := range ranked[:min(len(ranked), changesShown)] {
		names = append(names, fmt.Sprintf("%s (%d)", c.Name, c.Sources))
	}
	if more := len(ranked) - len(names); more > 0 {
		names = append(names, fmt.Sprintf("and %d more", more))
	}
	p.linef("%s: %s.", title, strings.Join(names, ", "))
}
