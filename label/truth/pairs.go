package truth

import (
	"slices"

	"github.com/pivotmap/pivotmap/scenario"
)

// Pair asks whether one HTTP operation returns an id that another requires.
type Pair struct {
	// From and To are indices of tools, and Param is the parameter of To that takes the id.
	From, To int
	Param    string
	// Linked is the answer that the declared result of From gives.
	Linked bool
}

// Pairs pairs each operation that declares a result with each required id, such
// as "task_id", that it does not take itself. Each id is asked about through the
// first tool that requires it, or the ids that most tools take would decide a figure.
func Pairs(tools []scenario.Tool, results []Result) []Pair {
	var uses, pairs []Pair
	var nouns []string
	taken := make([]map[string]bool, len(tools))
	for i, tool := range tools {
		taken[i] = map[string]bool{}
		for _, p := range tool.Params() {
			noun := IDNoun(p.Name)
			taken[i][noun] = true
			if p.Required && noun != "" && !slices.Contains(nouns, noun) {
				uses, nouns = append(uses, Pair{To: i, Param: p.Name}), append(nouns, noun)
			}
		}
	}
	for i, from := range tools {
		for j, pair := range uses {
			if results[i].Fields > 0 && from.Hints.Path != "" && !taken[i][nouns[j]] {
				pair.From, pair.Linked = i, results[i].HoldsID(from, nouns[j])
				pairs = append(pairs, pair)
			}
		}
	}
	return pairs
}

// Type returns the type that the labelled tools give to the pair's parameter, or "".
func (p Pair) Type(labelled []scenario.Tool) scenario.EntityType {
	for _, q := range labelled[p.To].Requires {
		if q.Param == p.Param {
			return q.Type
		}
	}
	return ""
}

// Found reports whether the labelled tools have the link.
func (p Pair) Found(labelled []scenario.Tool) bool { return Yields(labelled[p.From], p.Type(labelled)) }

// Yields reports whether a labelled tool yields the type.
func Yields(tool scenario.Tool, t scenario.EntityType) bool {
	return slices.ContainsFunc(tool.Yields, func(y scenario.Yield) bool { return y.Type == t })
}

// Given reports whether a labelled tool cannot be called without a value of the type.
func Given(tool scenario.Tool, t scenario.EntityType) bool {
	return slices.ContainsFunc(tool.Requires, func(q scenario.Requirement) bool { return q.Type == t && q.Required })
}

// Hide returns a copy of env without declared results, and what they held.
func Hide(env scenario.Environment) (scenario.Environment, []Result) {
	env.Tools = slices.Clone(env.Tools)
	results := make([]Result, len(env.Tools))
	for i, tool := range env.Tools {
		results[i], env.Tools[i].Output = Of(tool), nil
	}
	return env, results
}
