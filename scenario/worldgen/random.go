package worldgen

import (
	"fmt"
	"math/rand/v2"

	"github.com/pivotmap/pivotmap/scenario"
)

// Size bounds a random catalog. Every field must be at least 1.
type Size struct {
	Environments int
	// Tools is the most tools in one environment.
	Tools int
	// Types counts the shared types. Each environment also has one local type.
	Types int
	// Links is the most types that one tool requires, and the most that it yields.
	Links int
}

// Small returns a random labelled catalog of at most 16 tools, which brute force can search.
func Small(seed uint64) scenario.Catalog {
	r := rand.New(rand.NewPCG(seed, 2))
	return Random(seed, Size{Environments: 1 + r.IntN(4), Tools: 4, Types: 2 + r.IntN(6), Links: 2})
}

// Random returns a catalog whose labels are drawn with no regard for sense, so
// that it has cycles, tools that return what they take, and types that nothing
// yields. It has no atoms or pivots.
func Random(seed uint64, size Size) scenario.Catalog {
	r := rand.New(rand.NewPCG(seed, 3))
	var catalog scenario.Catalog
	for e := range size.Environments {
		environment := scenario.Environment{Name: numbered("Env", e, size.Environments)}
		types := []scenario.EntityType{scenario.LocalType(environment.Name, "item_id")}
		for i := range size.Types {
			types = append(types, scenario.EntityType(numbered("type", i, size.Types)+"_id"))
		}
		for i := range 1 + r.IntN(size.Tools) {
			tool := scenario.Tool{Environment: environment.Name, Name: numbered("tool", i, size.Tools), Labels: randomLabels(r, types, size.Links)}
			tool.Description = fmt.Sprintf("A %s tool.", tool.Effect)
			tool.Input = schema(tool.Labels, nil)
			environment.Tools = append(environment.Tools, tool)
		}
		catalog.Environments = append(catalog.Environments, environment)
	}
	return catalog
}

// numbered pads the number, so that names sort as they were made.
func numbered(prefix string, i, of int) string {
	return fmt.Sprintf("%s%0*d", prefix, len(fmt.Sprint(of-1)), i)
}

func randomLabels(r *rand.Rand, types []scenario.EntityType, links int) scenario.Labels {
	l := scenario.Labels{
		Effect: scenario.Read, Untrusted: r.IntN(6) == 0, Sensitive: r.IntN(5) == 0,
		Why: scenario.Why{Effect: evidence(r), Untrusted: evidence(r), Sensitive: evidence(r)},
	}
	if r.IntN(2) == 0 {
		l.Effect = pick(r, scenario.Effects())
	}
	if l.Effect == scenario.Send || r.IntN(10) == 0 {
		l.Outbound = "text"
	}
	for i := range r.IntN(links + 1) {
		need := scenario.Requirement{Type: pick(r, types), Param: numbered("param", i, links), Required: r.IntN(4) > 0, Evidence: evidence(r)}
		l.Requires = append(l.Requires, need)
	}
	for _, i := range r.Perm(len(types))[:min(len(types), r.IntN(links+1))] {
		l.Yields = append(l.Yields, scenario.Yield{Type: types[i], Evidence: evidence(r)})
	}
	return l
}
