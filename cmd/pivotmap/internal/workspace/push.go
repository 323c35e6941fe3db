package workspace

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"reflect"

	"github.com/pivotmap/pivotmap/graph"
	"github.com/pivotmap/pivotmap/internal/words"
)

// PushResult counts what a push copied.
type PushResult struct {
	Nodes int `json:"nodes"`
	Edges int `json:"edges"`
}

// Push copies the embedded graph to Neo4j in one batch. What only Neo4j holds
// stays, apart from outdated parts of the pushed environments. A name that
// another source holds there, or an edit made there, is an error unless replace is set.
func (w *Workspace) Push(ctx context.Context, replace bool) (PushResult, error) {
	server, err := w.Neo4j(ctx)
	if err != nil {
		return PushResult{}, err
	}
	embedded := &Workspace{Config: w.Config, Warn: w.Warn, id: w.id}
	embedded.Config.Neo4j = ""
	defer embedded.Close()
	local, err := embedded.corrected(ctx, unchecked)
	if err != nil {
		return PushResult{}, err
	}
	if len(local.AllNodes()) == 0 {
		return PushResult{}, ErrEmpty
	}
	err = graph.Update(ctx, server, graph.CatalogLabels(), func(remote *graph.Snapshot) (graph.Batch, error) {
		if !replace {
			if err := w.checkUnedited(local, remote); err != nil {
				return graph.Batch{}, err
			}
		}
		batch, err := clearPushed(local, remote, replace)
		batch.Add(graph.Batch{PutNodes: local.AllNodes(), PutEdges: local.AllEdges()})
		return graph.KeepForeign(remote, batch), err
	})
	return PushResult{len(local.AllNodes()), len(local.AllEdges())}, err
}

// checkUnedited refuses to overwrite edits that only Neo4j holds.
func (w *Workspace) checkUnedited(local, remote *graph.Snapshot) error {
	here, err := w.newLabelling(local)
	if err != nil {
		return err
	}
	there := *here
	there.snapshot = remote
	for _, node := range local.Nodes(graph.Environment) {
		stored, _ := remote.Node(node.Key)
		ours, ourErr := here.editsOf(node)
		theirs, err := there.editsOf(stored)
		if err := cmp.Or(ourErr, err); err != nil {
			return err
		}
		if len(theirs.edited()) > 0 && (!reflect.DeepEqual(ours.Edits, theirs.Edits) || !maps.Equal(ours.withdrawn, theirs.withdrawn)) {
			return fmt.Errorf("in Neo4j, %s of %s has been edited; import with --neo4j to keep the edits, or pass --replace to undo them",
				words.List(theirs.edited()), node.ID)
		}
	}
	return nil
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
