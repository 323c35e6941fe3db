package workspace

import (
	"context"
	"slices"

	"github.com/pivotmap/pivotmap/graph"
	"github.com/pivotmap/pivotmap/graph/neo4j"
	"github.com/pivotmap/pivotmap/queries"
)

// NamedQuery answers a named query from a snapshot, on either store.
func (w *Workspace) NamedQuery(ctx context.Context, q queries.Query, params map[string]any) (queries.Result, error) {
	labels := slices.Concat(q.Labels, []graph.Label{graph.Environment, graph.Tool, graph.EntityType})
	slices.Sort(labels)
	s, err := w.Current(ctx, slices.Compact(labels)...)
	if err != nil {
		return queries.Result{}, err
	}
	if len(s.Nodes(graph.Environment)) == 0 {
		return queries.Result{}, ErrEmpty
	}
	if err := q.Check(s, params); err != nil {
		return queries.Result{}, err
	}
	return q.Run(s, params)
}

// Cypher runs a free-form, read-only query. It needs Neo4j.
func (w *Workspace) Cypher(ctx context.Context, text string, params map[string]any, limits neo4j.Limits) (neo4j.Result, error) {
	server, err := w.Neo4j(ctx)
	if err != nil {
		return neo4j.Result{}, err
	}
	if _, err := w.Current(ctx, graph.Environment, graph.Tool, graph.EntityType); err != nil {
		return neo4j.Result{}, err
	}
	return server.Query(ctx, text, params, limits)
}
