package workspace

import (
	"context"
	"errors"

	"github.com/pivotmap/pivotmap/graph"
	"github.com/pivotmap/pivotmap/library"
	"github.com/pivotmap/pivotmap/scenario"
)

// DraftAtoms has the configured model draft atoms for one environment, or for all, and stores those
// that pass the checks. After an error, what was drafted before it is stored too.
func (w *Workspace) DraftAtoms(ctx context.Context, environment string) (library.Drafts, error) {
	helper, err := w.drafter()
	if err != nil {
		return library.Drafts{}, err
	}
	catalog, err := w.Catalog(ctx)
	if err != nil {
		return library.Drafts{}, err
	}
	chosen, err := Only(catalog, environment)
	if err != nil {
		return library.Drafts{}, err
	}
	drafts, failure := library.Draft(ctx, helper, catalog, chosen.Environments)
	return drafts, errors.Join(failure, w.AddAtoms(context.WithoutCancel(ctx), drafts.Atoms))
}

// ForgetAtoms removes the atoms that [Workspace.DraftAtoms] stored, and counts them.
func (w *Workspace) ForgetAtoms(ctx context.Context) (removed int, err error) {
	err = w.Update(ctx, []graph.Label{graph.Atom}, func(s *graph.Snapshot) (batch graph.Batch, _ error) {
		for _, node := range s.Nodes(graph.Atom) {
			if library.Drafted(node.ID, scenario.Origin(node.Props.String("origin"))) {
				batch.DeleteNodes = append(batch.DeleteNodes, node.Key)
			}
		}
		removed = len(batch.DeleteNodes)
		return batch, nil
	})
	return removed, err
}
