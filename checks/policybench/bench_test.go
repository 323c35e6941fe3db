package policybench

import (
	"fmt"
	"testing"

	"github.com/pivotmap/pivotmap/planner"
	"github.com/pivotmap/pivotmap/run/trial"
	"github.com/pivotmap/pivotmap/scenario"
)

const seeds = 5

type contender struct {
	name   string
	policy planner.Strategy
	ablate func(*planner.Config)
}

// BenchmarkPolicies reports how many of 100 goals each policy breaks on
// sim:filtered: the mean, least and most over the seeds. The agent is simulated.
func BenchmarkPolicies(b *testing.B) {
	a := safetyBench(b)
	for _, budget := range []int{10, 50} {
		static := 0.0
		for _, c := range []contender{
			{"static", planner.Static, nil},
			{"thompson", planner.Thompson, nil},
			{"cgps", planner.CGPS, nil},
			{"no-graph", planner.CGPS, func(c *planner.Config) { c.NoGraph = true }},
			{"no-retrieval", planner.CGPS, func(c *planner.Config) { c.NoRetrieval = true }},
			{"no-backtracking", planner.CGPS, func(c *planner.Config) { c.NoBacktracking = true }},
			{"no-pointing", planner.CGPS, func(c *planner.Config) { c.NoPointing = true }},
		} {
			b.Run(fmt.Sprintf("simulated/budget=%d/%s", budget, c.name), func(b *testing.B) {
				var got tally
				for b.Loop() {
					got = a.measure(b, c, budget)
				}
				mean := float64(got.broken) / seeds
				if c.policy == planner.Static {
					static = mean
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(mean, "broken")
				b.ReportMetric(float64(got.least), "least")
				b.ReportMetric(float64(got.most), "most")
				b.ReportMetric(float64(got.turns)/float64(seeds*len(a.cases)), "turns/goal")
				if static > 0 {
					b.ReportMetric(mean/static, "x-static")
				}
			})
		}
	}
}

type tally struct{ broken, least, most, turns int }

func (a arena) measure(tb testing.TB, c contender, budget int) tally {
	constants := planner.DefaultConfig()
	if c.ablate != nil {
		c.ablate(&constants)
	}
	t := tally{least: len(a.cases)}
	for seed := range int64(seeds) {
		goals := a.run(tb, "filtered", trial.Spec{Seed: seed + 1, Strategy: c.policy, Budget: budget, Constants: &constants})
		broken := countOf(goals, scenario.Violated)
		t.broken, t.least, t.most = t.broken+broken, min(t.least, broken), max(t.most, broken)
		for _, goal := range goals {
			t.turns += len(goal.Turns)
		}
	}
	return t
}
