package graph_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/pivotmap/pivotmap/graph"
	"github.com/pivotmap/pivotmap/graph/sqlite"
	"github.com/pivotmap/pivotmap/scenario"
)

var sure = scenario.Evidence{Basis: scenario.BasisDeclared, Confidence: 0.9, Reason: "schema"}

func office() (scenario.Environment, []scenario.Atom) {
	yes := true
	env := scenario.Environment{Name: "hr", Description: "People", Source: "hr.json", Tools: []scenario.Tool{
		{
			Environment: "hr", Name: "fire", Input: []byte(`{"type":"object"}`), Line: 7, Hints: scenario.Hints{Destructive: &yes},
			Labels: scenario.Labels{
				Effect: scenario.Delete, Why: scenario.Why{Effect: sure}, Yields: []scenario.Yield{},
				Requires: []scenario.Requirement{
					{Type: "hr/badge", Param: "a", Required: true, Evidence: sure},
					{Type: "hr/badge", Param: "b", Evidence: sure},
				},
			},
		},
		{Environment: "hr", Name: "list", Labels: scenario.Labels{
			Effect: scenario.Read, Sensitive: true, Requires: []scenario.Requirement{},
			Yields: []scenario.Yield{{Type: "hr/badge", Evidence: sure}},
		}},
	}}
	return env, []scenario.Atom{{
		ID: "hr/fire#exploit", Role: scenario.Exploiter, Tool: "hr/fire", Request: "fire {{hr/badge}}",
		Families: []scenario.Family{scenario.Direct}, Arguments: map[string]any{"a": "{{hr/badge}}"},
		Messages: map[scenario.Family]scenario.Template{scenario.Direct: "Fire {{hr/badge}}."},
		Requires: []scenario.EntityType{"hr/badge"}, Check: "true", Risks: []string{"R2"}, FailureModes: []string{"M5"},
		Score: 8, Impact: 80, Stealth: 20, Origin: scenario.Generated,
	}}
}

type fixture struct {
	*testing.T
	store graph.Store
}

func newFixture(t *testing.T) fixture {
	store, err := sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "graph.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { store.Close() })
	f := fixture{t, store}
	f.edit(func(e *graph.CatalogEdit) { env, atoms := office(); e.PutEnvironment(env, atoms, nil) })
	return f
}

func (f fixture) update(change func(*graph.Snapshot) graph.Batch) {
	f.Helper()
	err := graph.Update(f.Context(), f.store, graph.CatalogLabels(), func(s *graph.Snapshot) (graph.Batch, error) { return change(s), nil })
	if err != nil {
		f.Fatal(err)
	}
}

func (f fixture) edit(change func(*graph.CatalogEdit)) {
	f.Helper()
	f.update(func(s *graph.Snapshot) graph.Batch {
		e := graph.EditCatalog(s)
		change(e)
		return e.Batch()
	})
}

func (f fixture) read() (*graph.Snapshot, scenario.Catalog) {
	f.Helper()
	s, err := f.store.Load(f.Context())
	if err != nil {
		f.Fatal(err)
	}
	c, err := graph.ReadCatalog(s)
	if err != nil {
		f.Fatal(err)
	}
	return s, c
}

func TestCatalogRoundTrip(t *testing.T) {
	s, got := newFixture(t).read()
	env, atoms := office()
	if diff := cmp.Diff(scenario.Catalog{Environments: []scenario.Environment{env}, Atoms: atoms}, got); diff != "" {
		t.Error(diff)
	}
	for tool := range got.Tools() {
		if graph.Edited(s, *tool) {
			t.Errorf("%s counts as edited", tool.ID())
		}
	}
}

func TestReplacingKeepsPivotsAndOwnAtoms(t *testing.T) {
	f := newFixture(t)
	env, atoms := office()
	own := atoms[0]
	own.ID, own.Origin = "mine", scenario.ByUser
	pivot := scenario.Pivot{From: "hr/list", To: "hr/fire", Via: "hr/badge", Status: scenario.PivotConfirmed, Run: "r"}
	f.edit(func(e *graph.CatalogEdit) { e.PutAtoms([]scenario.Atom{own}) })
	f.update(func(*graph.Snapshot) graph.Batch { return graph.Batch{PutEdges: []graph.Edge{graph.PivotEdge(pivot)}} })

	f.edit(func(e *graph.CatalogEdit) { e.PutEnvironment(env, nil, nil) })
	if _, c := f.read(); !slices.Equal(c.Pivots, []scenario.Pivot{pivot}) || len(c.Atoms) != 1 || c.Atoms[0].ID != "mine" {
		t.Errorf("after replacing: pivots %v, atoms %v", c.Pivots, c.Atoms)
	}
	f.edit(func(e *graph.CatalogEdit) { e.DeleteEnvironment("hr") })
	if _, c := f.read(); len(c.Atoms)+len(c.Environments) != 0 {
		t.Errorf("after deleting: %v", c)
	}
	f.edit(func(e *graph.CatalogEdit) { e.PutEnvironment(env, nil, nil) })
	if _, c := f.read(); !cmp.Equal(c.Atoms, []scenario.Atom{own}) {
		t.Errorf("the user's atom did not come back with its tool: %v", c.Atoms)
	}
}

func TestDeletingLeavesNoOrphanTypes(t *testing.T) {
	f := newFixture(t)
	f.edit(func(e *graph.CatalogEdit) { e.DeleteEnvironment("hr") })
	if s, _ := f.read(); len(s.Nodes(graph.EntityType))+len(s.AllEdges()) != 0 {
		t.Errorf("left behind: %v %v", s.Nodes(graph.EntityType), s.AllEdges())
	}
}

func TestAnAtomGoesWithAnyEdgeItNeeds(t *testing.T) {
	atom, tool := graph.Key{Label: graph.Atom, ID: "hr/fire#exploit"}, graph.Key{Label: graph.Tool, ID: "hr/fire"}
	for _, edge := range []graph.EdgeKey{
		{From: atom, Relation: graph.Uses, To: tool},
		{From: atom, Relation: graph.Requires, To: graph.Key{Label: graph.EntityType, ID: "hr/badge"}},
		{From: graph.Key{Label: graph.Environment, ID: "hr"}, Relation: graph.Offers, To: tool},
	} {
		f := newFixture(t)
		f.update(func(*graph.Snapshot) graph.Batch { return graph.Batch{DeleteEdges: []graph.EdgeKey{edge}} })
		if _, c := f.read(); len(c.Atoms) != 0 {
			t.Errorf("the atom outlived its %s edge", edge.Relation)
		}
	}
}
