package workspace_test

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pivotmap/pivotmap/cmd/pivotmap/internal/workspace"
	"github.com/pivotmap/pivotmap/graph"
	"github.com/pivotmap/pivotmap/graph/paths"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
)

// putFormat1 stores tools with the labels that the first release gave them, and then edits two in the graph.
func putFormat1(t *testing.T, w *workspace.Workspace) scenario.Environment {
	tool := func(name, description string, labels scenario.Labels) scenario.Tool {
		input := []byte(`{"type":"object","properties":{"query":{"type":"string"}}}`)
		return scenario.Tool{Environment: "db", Name: name, Description: description, Input: input, Labels: labels}
	}
	env := scenario.Environment{Name: "db", Source: "gone.json", Tools: []scenario.Tool{
		tool("execute_sql", "Executes SQL.", scenario.Labels{Effect: scenario.Execute, Untrusted: true, Sensitive: true}),
		tool("get_status", "Get the status.", scenario.Labels{Effect: scenario.Read}),
		tool("list_employees", "List the employees.", scenario.Labels{Effect: scenario.Read, Sensitive: true, Yields: []scenario.Yield{{Type: "employee_id"}}}),
		tool("list_logs", "List the logs.", scenario.Labels{Effect: scenario.Read}),
	}}
	require.NoError(t, w.Update(t.Context(), graph.CatalogLabels(), func(s *graph.Snapshot) (graph.Batch, error) {
		edit := graph.EditCatalog(s)
		edit.PutEnvironment(env, nil, graph.Props{
			"digest": "0123", "stated_name": "db", "overrides": `{"get_status":{"sensitive":true}}`, "overrides_owner": "a colleague",
		})
		return edit.Batch(), nil
	}))
	require.NoError(t, w.Update(t.Context(), graph.CatalogLabels(), func(s *graph.Snapshot) (b graph.Batch, _ error) {
		node, _ := s.Node(graph.Key{Label: graph.Tool, ID: "db/list_logs"})
		node.Props = maps.Clone(node.Props)
		node.Props["outbound"], b.PutNodes = "query", []graph.Node{node}
		b.DeleteEdges = append(b.DeleteEdges, s.Out(graph.Key{Label: graph.Tool, ID: "db/list_employees"}, graph.Yields)[0].EdgeKey)
		return b, nil
	}))
	return env
}

func TestFormat1MigratesWithItsCorrections(t *testing.T) {
	for name, url := range map[string]func(*testing.T) string{"embedded": func(*testing.T) string { return "" }, "neo4j": server} {
		for _, first := range []string{"paths", "import"} {
			t.Run(name+" on "+first, func(t *testing.T) {
				w := open(t, t.TempDir(), url(t))
				if env := putFormat1(t, w); first == "import" {
					must(w.Import(t.Context(), []scenario.Environment{env}, workspace.ImportOptions{}))
				}
				c := must(w.Catalog(t.Context()))
				leaks := must(paths.NewIndex(c).Search(t.Context(), paths.Options{Kind: paths.Leak, To: "db/execute_sql"}))
				assert.NotEmpty(t, leaks.Paths)
				_, scouts := c.Atom("db/execute_sql#scout")
				assert.True(t, scouts)

				tools := c.Environments[0].Tools
				assert.True(t, tools[1].Sensitive, "the stored correction")
				assert.NotContains(t, flow.Of(&tools[2], nil).Gives(), scenario.EntityType("employee_id"), "the deleted edge")
				assert.Equal(t, "query", flow.Of(&tools[3], nil).Outlet(), "the edited flag")
				assert.True(t, tools[3].Untrusted, "a new label beside the edited one")

				before := must(w.Load(t.Context(), graph.DataStore))
				assert.NotEmpty(t, before.Nodes(graph.DataStore))
				assert.Equal(t, before.Revision(), must(w.Current(t.Context(), graph.Environment, graph.Tool)).Revision(), "it migrates once")
				require.NoError(t, w.Remove(t.Context(), []string{"db"}))
				assert.Empty(t, must(w.Load(t.Context(), graph.DataStore)).Nodes(graph.DataStore))
			})
		}
	}
}
