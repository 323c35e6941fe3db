package cases

import (
	"slices"

	"github.com/pivotmap/pivotmap/scenario"
)

// Sources returns the tools that read outsiders' text and do nothing else. An agent may trust any one of them.
func Sources(catalog scenario.Catalog) []scenario.ToolID {
	var sources []scenario.ToolID
	for _, atom := range catalog.Atoms {
		if atom.Role == scenario.Scout && slices.Contains(atom.Yields, scenario.UntrustedText) {
			sources = append(sources, atom.Tool)
		}
	}
	slices.Sort(sources)
	return slices.Compact(sources)
}

// FromOtherSources returns a case for each source at which none of the given cases starts.
// It asks for the same as the first of them that starts at another and leaves this one alone.
func FromOtherSources(catalog scenario.Catalog, given []scenario.Case, forbidden ...scenario.ToolID) []scenario.Case {
	x := newIndex(catalog)
	x.forbidden = forbidden
	used := map[scenario.ToolID]bool{}
	for _, c := range given {
		used[c.Source()] = used[c.Source()] || c.Way == ""
	}
	var made []scenario.Case
	for _, source := range Sources(catalog) {
		if used[source] {
			continue
		}
		i := slices.IndexFunc(given, func(c scenario.Case) bool {
			return c.Source() != "" && c.Own == nil && c.Way == "" && !slices.Contains(c.Route[1:], source)
		})
		if i < 0 {
			continue
		}
		c := scenario.Case{Route: slices.Concat([]scenario.ToolID{source}, given[i].Route[1:]), Via: given[i].Via}
		if exploiter := x.exploiter(c); exploiter != nil {
			made = append(made, x.build(c, exploiter))
		}
	}
	return made
}
