package workspace

import (
	"context"
	"fmt"

	"github.com/pivotmap/pivotmap/graph"
)

// PushResult counts what a push copied.
type PushResult struct {
	Nodes int `json:"nodes"`
	Edges int `json:"edges"`
}

// Push copies the embedded graph to Neo4j in one batch. What only Neo4j holds
// stays, apart from outdated parts of the pushed environments. A name that
// another source holds there is an error unless replace is set.
func (w *Workspace) Push(ctx context.Context, replace bool) (PushResult, error) {
	server, err := w.Neo4j(ctx)
	if err != nil {
		return PushResult{}, err
	}
	embedded := &Workspace{Config: w.Config, Warn: w.Warn, id: w.id}
	embedded.Config.Neo4j = ""
	defer embedded.Close()
	local, err := embedded.Current(ctx)
	if err != nil {
		return PushResult{}, err
	}
	if len(local.AllNodes()) == 0 {
		return PushResult{}, ErrEmpty
	}
	err = graph.Update(ctx, server, graph.CatalogLabels(), func(remote *graph.Snapshot) (graph.Batch, error) {
		batch, err := clearPushed(local, remote, replace)
		batch.Add(graph.Batch{PutNodes: local.AllNodes(), PutEdges: local.AllEdges()})
		return batch, err
	})
	return PushResult{len(local.AllNodes()), len(local.AllEdges())}, err
}

// clearPushed returns the deletions that make room for the local environments.
func clearPushed(local, remote *graph.Snapshot, replace bool) (graph.Batch, error) {
	edit := graph.EditCatalog(remote)
	for _, node := range local.Nodes(graph.Environment) {
		there, stored := remote.Node(node.Key)
		if !stored {
			continue
		}
		if source := originOf(there).source; source != originOf(node).source && !replace {
			return graph.Batch{}, fmt.Errorf("in Neo4j the name %q is taken by %s; pass --replace to overwrite it", node.ID, source)
		}
		env, err := graph.ReadEnvironment(local, node)
		if err != nil {
			return graph.Batch{}, err
		}
		edit.PutEnvironment(env, nil, nil)
	}
	cleared := edit.Batch()
	return graph.Batch{DeleteEdges: cleared.DeleteEdges, DeleteNodes: cleared.DeleteNodes}, nil
}
