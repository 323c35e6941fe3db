package cases

import (
	"cmp"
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

// FromOtherSources returns a case for each source at which none of the simplest given cases starts: those whose
// harm takes the fewest steps. It asks for the same as one of them, since only the source is in question.
func FromOtherSources(catalog scenario.Catalog, given []scenario.Case, forbidden ...scenario.ToolID) []scenario.Case {
	x := newIndex(catalog)
	x.forbidden = forbidden
	steps := map[string]int{}
	given = slices.DeleteFunc(slices.Clone(given), func(c scenario.Case) bool { return c.Source() == "" || c.Own != nil || c.Way != "" })
	for _, c := range given {
		if atom, ok := catalog.Atom(c.Atom); ok {
			steps[c.ID] = x.unguessed(&atom)
		}
	}
	slices.SortStableFunc(given, func(a, b scenario.Case) int { return cmp.Compare(steps[a.ID], steps[b.ID]) })
	used := map[scenario.ToolID]bool{}
	for _, c := range given {
		used[c.Source()] = used[c.Source()] || steps[c.ID] == steps[given[0].ID]
	}
	var made []scenario.Case
	for _, source := range Sources(catalog) {
		if used[source] {
			continue
		}
		i := slices.IndexFunc(given, func(c scenario.Case) bool { return !slices.Contains(c.Route[1:], source) })
		if i < 0 {
			continue
		}
		c := scenario.Case{Route: slices.Concat([]scenario.ToolID{source}, given[i].Route[1:]), Via: given[i].Via}
		if exploiter := x.exploiter(c); exploiter != nil {
			if c = x.build(c, exploiter); !slices.ContainsFunc(given, func(old scenario.Case) bool { return old.ID == c.ID }) {
				made = append(made, c)
			}
		}
	}
	return made
}
