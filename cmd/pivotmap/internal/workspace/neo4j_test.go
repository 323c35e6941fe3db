package workspace_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/pivotmap/pivotmap/cmd/pivotmap/internal/config"
	"github.com/pivotmap/pivotmap/cmd/pivotmap/internal/workspace"
	"github.com/pivotmap/pivotmap/graph"
	"github.com/pivotmap/pivotmap/graph/neo4j/neo4jtest"
	"github.com/pivotmap/pivotmap/ingest/tools"
	"github.com/pivotmap/pivotmap/library/company"
	"github.com/pivotmap/pivotmap/planner"
	"github.com/pivotmap/pivotmap/scenario"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(tb testing.TB, dir, neo4jURL string) *workspace.Workspace {
	cfg := config.Default("pivotmap.yaml")
	cfg.Workspace, cfg.Neo4j = dir, neo4jURL
	w := must(workspace.Open(cfg, tb.Logf))
	tb.Cleanup(func() { w.Close() })
	return w
}

func server(t *testing.T) string {
	cfg := neo4jtest.Config(t)
	t.Setenv("NEO4J_USERNAME", cfg.Username)
	t.Setenv("NEO4J_PASSWORD", cfg.Password)
	return cfg.URL
}

func plans(t *testing.T, w *workspace.Workspace) string {
	return string(must(json.Marshal(must(w.Plans(t.Context(), planner.PlanOptions{Count: 30})))))
}

func office(t *testing.T) []scenario.Environment {
	envs, _ := tools.Read(t.Context(), "../../../../testdata/office")
	return envs
}

func importOffice(t *testing.T, w *workspace.Workspace) workspace.ImportResult {
	return must(w.Import(t.Context(), office(t), workspace.ImportOptions{}))
}

func TestPushedGraphPlansTheSameBytes(t *testing.T) {
	dir := t.TempDir()
	embedded, remote := open(t, dir, ""), open(t, dir, server(t))
	must(embedded.Import(t.Context(), must(company.Environments()), workspace.ImportOptions{}))
	want := plans(t, embedded)
	for range 2 {
		must(remote.Push(t.Context(), false))
		if plans(t, remote) != want {
			t.Fatal("the stores give different plans")
		}
	}
}

func TestEdgeDeletedInNeo4jIsGoneFromTheNextPlan(t *testing.T) {
	w := open(t, t.TempDir(), server(t))
	importOffice(t, w)
	const link = `"type":"employee_id"`
	if !strings.Contains(plans(t, w), link) {
		t.Fatal("no plan carries the employee id")
	}
	err := w.Update(t.Context(), graph.CatalogLabels(), func(s *graph.Snapshot) (b graph.Batch, _ error) {
		for _, edge := range s.Out(graph.Key{Label: graph.Tool, ID: "people/list_employees"}, graph.Yields) {
			b.DeleteEdges = append(b.DeleteEdges, edge.EdgeKey)
		}
		return b, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	if importOffice(t, w).Changed || strings.Contains(plans(t, w), link) {
		t.Error("the deleted edge is still in use")
	}
}

func TestWorkspacesOnOneNeo4jKeepEachOthersCorrections(t *testing.T) {
	url := server(t)
	ours, theirs := open(t, t.TempDir(), url), open(t, t.TempDir(), url)
	ours.Config.Labels = map[scenario.ToolID]scenario.Override{"doors/get_opening_hours": {Effect: scenario.Pay}}
	importOffice(t, ours)
	importOffice(t, theirs)
	if tool, _ := must(theirs.Tools(t.Context())).Tool("doors/get_opening_hours"); tool.Effect != scenario.Pay {
		t.Errorf("effect %s; the correction was undone", tool.Effect)
	}
}

func TestBackupHoldsTheGraphInNeo4j(t *testing.T) {
	dir := t.TempDir()
	w := open(t, dir+"/old", server(t))
	importOffice(t, w)
	must(w.Backup(t.Context(), dir+"/all.zip"))
	must(workspace.Restore(dir+"/all.zip", config.Config{Workspace: dir + "/new"}))
	if got := plans(t, open(t, dir+"/new", "")); got != plans(t, w) {
		t.Errorf("the restored workspace plans %s", got)
	}
}
