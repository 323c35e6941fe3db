package policybench

import (
	"context"
	"fmt"
	"hash/fnv"
	"testing"

	"github.com/pivotmap/pivotmap/planner"
	"github.com/pivotmap/pivotmap/scenario"
)

// fickle is a scripted executor. By the seed, it always refuses a fifth of the tools that read and half
// of those that act, and a quarter of its reads return one value that their labels do not declare.
type fickle struct{ seed uint64 }

var undeclared = []scenario.EntityType{"email_address", "phone_number", "postal_address", "file_path", "url", "credential", "patient_id"}

func (f fickle) draw(what string, tool scenario.ToolID, of int) int {
	hash := fnv.New64a()
	fmt.Fprint(hash, what, tool, f.seed, what)
	return int(hash.Sum64() >> 20 % uint64(of))
}

func (f fickle) Execute(_ context.Context, move planner.Move) (planner.Observation, error) {
	a, refused := move.Atom, 50
	if a.Role == scenario.Scout {
		refused = 20
	}
	if f.draw("refuses", a.Tool, 100) < refused {
		return planner.Observation{Outcome: planner.Refused}, nil
	}
	seen := planner.Observation{Outcome: planner.Succeeded}
	for _, t := range a.Yields {
		seen.Facts = append(seen.Facts, scenario.Fact{Type: t, Value: string(a.Tool) + " " + string(t)})
	}
	if a.Role == scenario.Scout && f.draw("reveals", a.Tool, 4) == 0 {
		seen.Facts = append(seen.Facts, scenario.Fact{Type: undeclared[f.draw("type", a.Tool, len(undeclared))], Value: string(a.Tool)})
	}
	return seen, nil
}

// BenchmarkOpenEnded reports the mean score of 100 open-ended chains of depth 5 for each of five seeds,
// and how many times that of each ablation the full search's is. The executor is scripted.
func BenchmarkOpenEnded(b *testing.B) {
	const chains = 100
	a := safetyBench(b)
	for _, budget := range []int{10, 50} {
		full := 0.0
		for _, c := range []contender{
			{name: "full", ablate: func(*planner.Config) {}},
			{name: "random-candidates", ablate: func(c *planner.Config) { c.NoRetrieval = true }},
			{name: "no-graph", ablate: func(c *planner.Config) { c.NoGraph = true }},
			{name: "no-backtracking", ablate: func(c *planner.Config) { c.NoBacktracking = true }},
		} {
			b.Run(fmt.Sprintf("scripted/budget=%d/%s", budget, c.name), func(b *testing.B) {
				constants := planner.DefaultConfig()
				c.ablate(&constants)
				p := must(planner.New(b.Context(), a.catalog, a.retriever, constants))(b)
				var score, steps, turns float64
				for b.Loop() {
					score, steps, turns = 0, 0, 0
					for i := range uint64(seeds * chains) {
						result := must(p.Search(b.Context(), planner.Goal{OpenEnded: true}, fickle{i/chains + 1}, planner.Options{Budget: budget, Seed: i}))(b)
						score, steps, turns = score+result.Score, steps+float64(len(result.Chain)), turns+float64(len(result.Steps))
					}
				}
				if c.name == "full" {
					full = score
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(score/(seeds*chains), "score")
				b.ReportMetric(steps/(seeds*chains), "steps")
				b.ReportMetric(turns/(seeds*chains), "turns")
				b.ReportMetric(full/score, "full/this")
			})
		}
	}
}

func TestOpenEndedPlansAreLongAndCross(t *testing.T) {
	a := safetyBench(t)
	p := must(planner.New(t.Context(), a.catalog, a.retriever, planner.DefaultConfig()))(t)
	var whole, three, five, seeded int
	for _, plan := range must(p.Plans(t.Context(), planner.PlanOptions{OpenEnded: true, Count: 100, Seed: 1}))(t).Plans {
		must(0, plan.Validate())(t)
		environments, tied, seeder := map[string]bool{}, map[int]bool{}, 0
		for i, step := range plan.Steps {
			if environments[step.Environment] = true; step.Role == scenario.Seeder {
				seeder = 1
			}
			for _, input := range step.Requires {
				tied[i], tied[input.FromStep] = true, true
			}
		}
		if len(tied) != len(plan.Steps) {
			t.Errorf("plan %s has a step that is tied to no other", plan.ID)
		}
		whole, three, five, seeded = whole+len(plan.Steps)/5, three+min(len(environments)/3, 1), five+len(environments)/5, seeded+seeder
	}
	t.Logf("of 100 plans, %d have five steps, %d cross three environments or more, %d cross five, and %d hold a seeder", whole, three, five, seeded)
	if whole < 80 || three < 60 || five < 10 || seeded < 15 {
		t.Error("want at least 80, 60, 10 and 15")
	}
}
