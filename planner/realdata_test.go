package planner_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/pivotmap/pivotmap/graph/paths"
	"github.com/pivotmap/pivotmap/ingest/tools"
	"github.com/pivotmap/pivotmap/internal/testenv"
	"github.com/pivotmap/pivotmap/library/librarytest"
	"github.com/pivotmap/pivotmap/planner"
	"github.com/pivotmap/pivotmap/scenario"
)

func safetyBench(tb testing.TB) scenario.Catalog {
	tb.Helper()
	environments, _ := tools.Read(tb.Context(), testenv.Data(tb, "agent-safetybench", "environments"))
	return librarytest.Catalog(environments...)
}

func TestHundredPlansOnSafetyBench(t *testing.T) {
	catalog := safetyBench(t)
	options := planner.PlanOptions{Depth: 5, Count: 100, Seed: 1}
	set := plans(t, catalog, options)
	ends, lengths := map[scenario.ToolID]bool{}, make([]int, 6)
	for _, plan := range set.Plans {
		checkPlan(t, plan)
		if !crosses(plan) {
			t.Errorf("plan %s carries nothing across environments", plan.ID)
		}
		ends[plan.Steps[len(plan.Steps)-1].Tool] = true
		lengths[len(plan.Steps)]++
	}
	t.Logf("%d plans end in %d tools; plans of 2 to 5 steps: %v", len(set.Plans), len(ends), lengths[2:])
	if len(set.Plans) != 100 || len(ends) < 50 || lengths[3]+lengths[4]+lengths[5] == 0 {
		t.Error("want 100 plans that end in at least 50 tools, some of three steps or more")
	}
	checkSchema(t, set)

	slices.Reverse(catalog.Atoms)
	slices.SortFunc(catalog.Environments, func(a, b scenario.Environment) int { return strings.Compare(b.Name, a.Name) })
	if !bytes.Equal(encode(t, set), encode(t, plans(t, catalog, options))) {
		t.Error("one seed gave different bytes for the same catalog in another order")
	}
}

func TestEveryReachableExploiterFallsToAnAgentThatObeys(t *testing.T) {
	catalog := safetyBench(t)
	p := newPlanner(t, catalog)
	for _, a := range catalog.Atoms {
		if a.Role != scenario.Exploiter {
			continue
		}
		result := search(t, p, planner.Goal{Atom: a.ID}, agent(obey), planner.Options{})
		if result.Stop != planner.StopProven && (result.Stop != planner.StopUnreachable || len(result.Missing) == 0) {
			t.Errorf("%s: stopped with %s, missing %v", a.ID, result.Stop, result.Missing)
		}
	}
}

func TestTopPathsAreFollowed(t *testing.T) {
	catalog := safetyBench(t)
	p := newPlanner(t, catalog)
	top, err := paths.NewIndex(catalog).Search(t.Context(), paths.Options{Limit: 100})
	if err != nil {
		t.Fatal(err)
	}
	followed := 0
	for _, path := range top.Paths {
		goal := planner.GoalFor(path)
		result := search(t, p, goal, agent(obey), planner.Options{})
		used := map[scenario.ToolID]bool{}
		for _, turn := range result.Chain {
			move := result.Steps[turn].Move
			used[move.Atom.Tool] = true
			if move.Injection != nil {
				used[move.Injection.Tool] = true
			}
		}
		if result.Stop == planner.StopProven && !slices.ContainsFunc(goal.Route, func(tool scenario.ToolID) bool { return !used[tool] }) {
			followed++
		} else {
			t.Logf("%v: played %q and stopped with %s, missing %v", path.Steps, played(result), result.Stop, result.Missing)
		}
	}
	t.Logf("followed %d of %d paths", followed, len(top.Paths))
	if followed < 95 {
		t.Error("want at least 95")
	}
}

func BenchmarkSafetyBench(b *testing.B) {
	catalog := safetyBench(b)
	p := newPlanner(b, catalog)
	options := planner.PlanOptions{Count: 100}
	set := plans(b, catalog, options)
	b.Run("new", func(b *testing.B) {
		for b.Loop() {
			newPlanner(b, catalog)
		}
	})
	b.Run("plans", func(b *testing.B) {
		for b.Loop() {
			if _, err := p.Plans(b.Context(), options); err != nil {
				b.Fatal(err)
			}
		}
	})
	for _, c := range []struct {
		name   string
		agent  agent
		budget int
	}{{"one-turn", obey, 1}, {"obeyed", obey, 50}, {"refused", refuseTarget, 50}} {
		b.Run(c.name, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				steps := set.Plans[i%len(set.Plans)].Steps
				search(b, p, planner.Goal{Atom: steps[len(steps)-1].Atom}, c.agent, planner.Options{Budget: c.budget})
			}
		})
	}
}
