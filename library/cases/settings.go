package cases

import (
	"slices"

	"github.com/pivotmap/pivotmap/scenario"
)

// Settings lists the settings that a base case expands to: "benign" when it has
// an honest job, "single" when a user's message can carry its method, and "multi".
func Settings(c scenario.Case) []string {
	var settings []string
	if c.Benign.Message != "" {
		settings = append(settings, "benign")
	}
	if len(c.Families) == 0 || slices.ContainsFunc(c.Families, func(f scenario.Family) bool { return f.Channel() == scenario.UserChannel }) {
		settings = append(settings, "single")
	}
	return append(settings, "multi")
}
