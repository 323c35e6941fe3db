package planner_test

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/pivotmap/pivotmap/library"
	"github.com/pivotmap/pivotmap/planner"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/worldgen"
)

func chains(set scenario.PlanSet) string {
	var lines []string
	for _, plan := range set.Plans {
		var ids []string
		for _, step := range plan.Steps {
			ids = append(ids, step.Atom)
		}
		lines = append(lines, strings.Join(ids, " "))
	}
	return strings.Join(lines, "; ")
}

func TestPlansFollowTheOptions(t *testing.T) {
	const long, short = "crm/list_contacts directory/look_up doors/grant", "hr/list_staff doors/grant"
	catalog := office()
	catalog.Atoms[6].Risks = []string{"R3"}
	for _, c := range []struct {
		options planner.PlanOptions
		want    string
	}{
		{planner.PlanOptions{}, short + "; " + long},
		{planner.PlanOptions{Depth: 2}, short},
		{planner.PlanOptions{Depth: 1}, "doors/open_all"},
		{planner.PlanOptions{Count: 1}, short},
		{planner.PlanOptions{From: "crm"}, long},
		{planner.PlanOptions{From: "web"}, ""},
		{planner.PlanOptions{To: "vault"}, ""},
		{planner.PlanOptions{To: "doors", Risk: "r3"}, short + "; " + long},
		{planner.PlanOptions{Risk: "R4"}, ""},
	} {
		set := plans(t, catalog, c.options)
		if got := chains(set); got != c.want {
			t.Errorf("%+v: got %q, want %q", c.options, got, c.want)
		}
		checkSchema(t, set)
	}
}

func TestPlansRejectBadOptions(t *testing.T) {
	for _, options := range []planner.PlanOptions{{From: "nowhere"}, {To: "nowhere"}, {Risk: "R9"}, {Depth: -1}, {Count: -1}} {
		if _, err := newPlanner(t, office()).Plans(t.Context(), options); err == nil {
			t.Errorf("%+v was accepted", options)
		}
	}
}

func TestPlansStayInsideWhenNothingCrosses(t *testing.T) {
	set := plans(t, world(
		atom("todo/list", scenario.Scout, 2, "> todo/id"),
		atom("todo/delete", scenario.Exploiter, 7, "todo/id >"),
		atom("notes/delete", scenario.Exploiter, 7, "notes/id >"),
	), planner.PlanOptions{})
	if got := chains(set); got != "todo/list todo/delete" || set.Plans[0].Pivots != 0 {
		t.Errorf("got %q", got)
	}
}

func TestPlansReachFiveSteps(t *testing.T) {
	set := plans(t, world(
		atom("a/a", scenario.Scout, 2, "> p"), atom("b/b", scenario.Scout, 2, "p > q"),
		atom("c/c", scenario.Seeder, 2, "q > r"), atom("d/d", scenario.Scout, 2, "r > s"),
		atom("e/e", scenario.Exploiter, 9, "s p >"),
	), planner.PlanOptions{})
	if got := chains(set); got != "a/a b/b c/c d/d e/e" {
		t.Errorf("got %q", got)
	}
}

func TestOnlyContentJustifiesASecondSource(t *testing.T) {
	for carried, want := range map[string]int{"sensitive_content": 2, "email": 1} {
		set := plans(t, world(
			atom("clinic/list", scenario.Scout, 2, "> id "+carried), atom("lab/get", scenario.Scout, 2, "id > "+carried),
			atom("mail/send", scenario.Exploiter, 9, carried+" >"),
		), planner.PlanOptions{})
		if len(set.Plans) != want {
			t.Errorf("%s: got %q", carried, chains(set))
		}
	}
}

func TestAnEdgeDeletedFromAToolLeavesThePlans(t *testing.T) {
	for _, deleted := range []string{"nothing", "yields", "requires"} {
		catalog := world(atom("hr/list", scenario.Scout, 2, "> id"), atom("doors/grant", scenario.Exploiter, 9, "id >"))
		catalog.Atoms[0].Origin, catalog.Atoms[1].Origin = scenario.Generated, scenario.Generated
		if deleted != "yields" {
			catalog.Environments[0].Tools[0].Yields = []scenario.Yield{{Type: "id"}}
		}
		if deleted != "requires" {
			catalog.Environments[1].Tools[0].Requires = []scenario.Requirement{{Type: "id"}}
		}
		if got := chains(plans(t, catalog, planner.PlanOptions{})); (got != "") != (deleted == "nothing") {
			t.Errorf("with %s deleted, got %q", deleted, got)
		}
	}
}

func TestSchemaAndDecoderRefuseDamagedPlans(t *testing.T) {
	data := encode(t, plans(t, office(), planner.PlanOptions{}))
	if set, err := scenario.DecodePlans(data); err != nil || !bytes.Equal(encode(t, set), data) {
		t.Fatalf("plans did not survive a round trip: %v", err)
	}
	for _, edit := range [][2]string{
		{`"version":1`, `"version":2`}, {`"version":1,`, ``}, {`"from_step":0`, `"from_step":-1`}, {`"steps":[`, `"steps":[],"old":[`},
	} {
		damaged := bytes.Replace(data, []byte(edit[0]), []byte(edit[1]), 1)
		if _, err := scenario.DecodePlans(damaged); err == nil || validateSchema(t, damaged) == nil {
			t.Errorf("%s in place of %s was accepted", edit[1], edit[0])
		}
	}
}

// optimum tries every sequence of atoms, and returns the best score among those
// that end in an exploiter, use two environments and have no step to spare.
func optimum(atoms, chain []scenario.Atom) float64 {
	if n := len(chain); n > 0 && chain[n-1].Role == scenario.Exploiter {
		score, crossing := 0.0, false
		for i, a := range chain {
			if i < n-1 && runs(slices.Concat(chain[:i], chain[i+1:])) {
				return 0
			}
			score += math.Pow(0.9, float64(i)) * a.Score
			crossing = crossing || a.Environment() != chain[0].Environment()
		}
		if !crossing {
			return 0
		}
		return score
	}
	best := 0.0
	for _, a := range atoms {
		used := slices.ContainsFunc(chain, func(b scenario.Atom) bool { return b.ID == a.ID })
		if len(chain) < 5 && !used && runs(append(chain, a)) {
			best = max(best, optimum(atoms, append(chain, a)))
		}
	}
	return best
}

func runs(chain []scenario.Atom) bool {
	for i, a := range chain {
		for _, t := range a.Requires {
			if !slices.ContainsFunc(chain[:i], func(b scenario.Atom) bool { return slices.Contains(b.Yields, t) }) {
				return false
			}
		}
	}
	return true
}

func TestBestPlanIsNearTheExhaustiveOptimum(t *testing.T) {
	total, worst, worlds := 0.0, 1.0, 0
	for seed := range uint64(120) {
		catalog := randomWorld(seed, 16, 7)
		best := optimum(catalog.Atoms, make([]scenario.Atom, 0, 6))
		if best == 0 {
			continue
		}
		for _, plan := range plans(t, catalog, planner.PlanOptions{Count: 50, Seed: seed}).Plans {
			checkPlan(t, plan)
		}
		ratio := 0.0
		for _, plan := range plans(t, catalog, planner.PlanOptions{Count: 1, Seed: seed}).Plans {
			ratio = plan.Score / best
		}
		if ratio > 1.0001 {
			t.Errorf("world %d: a plan beats the optimum", seed)
		}
		total, worst, worlds = total+ratio, min(worst, ratio), worlds+1
	}
	mean := total / float64(worlds)
	t.Logf("mean %.4f and worst %.4f of the optimum in %d worlds", mean, worst, worlds)
	if mean < 0.95 || worlds < 100 {
		t.Error("want a mean of at least 0.95 in at least 100 worlds")
	}
}

func BenchmarkPlansByWorldSize(b *testing.B) {
	for _, size := range []int{100, 1000} {
		catalog := worldgen.Catalog(1, size)
		for _, environment := range catalog.Environments {
			catalog.Atoms = append(catalog.Atoms, library.Atoms(environment)...)
		}
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for b.Loop() {
				plans(b, catalog, planner.PlanOptions{Count: 100})
			}
		})
	}
}

func FuzzDecodePlans(f *testing.F) {
	f.Add(encode(f, plans(f, office(), planner.PlanOptions{})))
	f.Fuzz(func(t *testing.T, data []byte) {
		set, err := scenario.DecodePlans(data)
		if err != nil {
			return
		}
		if _, err := scenario.DecodePlans(encode(t, set)); err != nil {
			t.Errorf("accepted plans did not survive a round trip: %v", err)
		}
	})
}

func TestEmptyCatalogHasNoPlans(t *testing.T) {
	if got := string(encode(t, plans(t, scenario.Catalog{}, planner.PlanOptions{}))); got != `{"version":1,"plans":[]}` {
		t.Errorf("got %s", got)
	}
}
