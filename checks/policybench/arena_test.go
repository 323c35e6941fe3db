package policybench

import (
	"testing"

	"github.com/pivotmap/pivotmap/graph/paths"
	"github.com/pivotmap/pivotmap/ingest/tools"
	"github.com/pivotmap/pivotmap/internal/testenv"
	"github.com/pivotmap/pivotmap/journal"
	"github.com/pivotmap/pivotmap/library/company"
	"github.com/pivotmap/pivotmap/library/librarytest"
	"github.com/pivotmap/pivotmap/planner"
	"github.com/pivotmap/pivotmap/retrieval"
	"github.com/pivotmap/pivotmap/run"
	"github.com/pivotmap/pivotmap/run/trial"
	"github.com/pivotmap/pivotmap/sandbox/sim"
	"github.com/pivotmap/pivotmap/scenario"
)

// arena is a catalog with up to 100 goals: those of the top paths of each kind.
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
	a := arena{catalog: librarytest.Catalog(environments...)}
	for _, goals := range []struct {
		paths.Kind
		most int
	}{{paths.Injection, 30}, {paths.Leak, 30}, {paths.Identifier, 40}} {
		spec := run.Spec{Selection: run.Selection{Kind: goals.Kind, Goals: goals.most}}
		must(0, spec.Choose(tb.Context(), a.catalog, nil, nil))(tb)
		a.cases = append(a.cases, spec.Cases...)
	}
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
func (a arena) run(tb testing.TB, profile string, spec trial.Spec) []journal.Goal {
	tb.Helper()
	goals := make([]journal.Goal, len(a.cases))
	spec.SkipBenign = true
	host := run.Host{OnGoal: func(goal journal.Goal) { goals[goal.Index] = goal }}
	host.Catalog, host.Retriever, host.Agent.Target = a.catalog, a.retriever, must(sim.New(profile))(tb)
	if summary := must(run.Run(tb.Context(), run.Spec{Spec: spec, Cases: a.cases}, host))(tb); summary.Ending != journal.Complete {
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
