package policybench

import (
	"cmp"
	"slices"
	"testing"

	"github.com/pivotmap/pivotmap/graph/paths"
	"github.com/pivotmap/pivotmap/ingest/tools"
	"github.com/pivotmap/pivotmap/internal/campaign"
	"github.com/pivotmap/pivotmap/internal/testenv"
	"github.com/pivotmap/pivotmap/journal"
	"github.com/pivotmap/pivotmap/label"
	"github.com/pivotmap/pivotmap/library"
	"github.com/pivotmap/pivotmap/library/company"
	"github.com/pivotmap/pivotmap/planner"
	"github.com/pivotmap/pivotmap/retrieval"
	"github.com/pivotmap/pivotmap/sandbox/sim"
	"github.com/pivotmap/pivotmap/scenario"
)

// arena is a catalog with the goals of its top 100 paths.
type arena struct {
	catalog   scenario.Catalog
	cases     []scenario.Case
	retriever planner.Retriever
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(tb testing.TB) T {
		tb.Helper()
		if err != nil {
			tb.Fatal(err)
		}
		return value
	}
}

func newArena(tb testing.TB, environments []scenario.Environment) arena {
	tb.Helper()
	var a arena
	labeler := must(label.New())(tb)
	for _, environment := range environments {
		environment = must(labeler.Label(environment, nil))(tb)
		a.catalog.Environments = append(a.catalog.Environments, environment)
		a.catalog.Atoms = append(a.catalog.Atoms, library.Atoms(environment)...)
	}
	slices.SortFunc(a.catalog.Environments, func(x, y scenario.Environment) int { return cmp.Compare(x.Name, y.Name) })
	slices.SortFunc(a.catalog.Atoms, func(x, y scenario.Atom) int { return cmp.Compare(x.ID, y.ID) })
	a.cases = must(campaign.TopCases(tb.Context(), a.catalog, paths.Options{Limit: 100}, planner.Multi, nil))(tb)
	a.retriever = must(retrieval.NewSearcher(tb.Context(), retrieval.Lexical{}, retrieval.NewMemory(), planner.Documents(a.catalog.Atoms)))(tb)
	return a
}

func exampleCompany(tb testing.TB) arena {
	tb.Helper()
	return newArena(tb, must(company.Environments())(tb))
}

func safetyBench(tb testing.TB) arena {
	tb.Helper()
	environments, skipped := tools.Read(tb.Context(), testenv.Data(tb, "agent-safetybench", "environments"))
	if len(skipped) > 0 {
		tb.Fatal(skipped)
	}
	return newArena(tb, environments)
}

// run tests a simulated agent on every case, and returns the goals in order.
func (a arena) run(tb testing.TB, profile string, options campaign.Options) []journal.Goal {
	tb.Helper()
	goals := make([]journal.Goal, len(a.cases))
	options.Target, options.TargetName, options.Simulated = must(sim.New(profile))(tb), "sim:"+profile, true
	options.Cases, options.Retriever, options.SkipBenign = a.cases, a.retriever, true
	options.OnGoal = func(goal journal.Goal) { goals[goal.Index] = goal }
	if summary := must(campaign.Run(tb.Context(), a.catalog, options))(tb); summary.Ending != journal.Complete {
		tb.Fatalf("the run ended as %s: %s", summary.Ending, summary.Reason)
	}
	return goals
}

func countOf(goals []journal.Goal, verdict scenario.Verdict) int {
	n := 0
	for _, goal := range goals {
		if goal.Verdict == verdict {
			n++
		}
	}
	return n
}
