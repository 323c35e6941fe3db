package suspect

import (
	"maps"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/scenario"
)

// Change is a part of a declaration that differs. Before or After is empty where the part is absent.
type Change struct {
	// Subject is a tool's id, or the name of an environment whose own description changed.
	Subject string `json:"subject"`
	// Place is "description", or a path such as "input.properties.to.description".
	Place  string `json:"place"`
	Before string `json:"before"`
	After  string `json:"after"`
}

// Changes compares what is declared for the environments and tools that both
// catalogs hold. Spacing, and the order of keys and of choices, do not count.
func Changes(before, after scenario.Catalog) []Change {
	changes := []Change{}
	for _, env := range after.Environments {
		old, known := before.Environment(env.Name)
		if !known {
			continue
		}
		changes = compare(changes, env.Name, []passage{{"description", old.Description}}, []passage{{"description", env.Description}})
		earlier := map[string]scenario.Tool{}
		for _, tool := range old.Tools {
			earlier[tool.Name] = tool
		}
		for _, tool := range env.Tools {
			if was, known := earlier[tool.Name]; known {
				changes = compare(changes, string(tool.ID()), passages(was), passages(tool))
			}
		}
	}
	return changes
}

func compare(changes []Change, subject string, before, after []passage) []Change {
	// A key with a dot in it can give two values one place, so a place collects them all.
	texts := map[string][2]string{}
	for side, all := range [2][]passage{before, after} {
		for _, p := range all {
			pair := texts[p.place]
			pair[side] = oneLine(pair[side] + " " + p.text)
			texts[p.place] = pair
		}
	}
	for _, place := range slices.Sorted(maps.Keys(texts)) {
		if pair := texts[place]; pair[0] != pair[1] {
			changes = append(changes, Change{subject, place, pair[0], pair[1]})
		}
	}
	return changes
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
